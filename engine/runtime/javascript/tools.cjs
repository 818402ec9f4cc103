// Keeps one of the project's tools loaded, and reports what it says of the texts that the engine sends.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { Channel } = require('./channel.cjs');

/** @typedef {{path: string, text: string}} File */
/** @typedef {{rule: string, message: string, start: number[], end: number[]}} Problem Lines and columns are from 1. */
/** @typedef {(files: File[]) => Promise<{text: string, problems: Problem[]}[]>} Check */

const [name, entry, testFile, ...configs] = process.argv.slice(2);
const load = () => require(require.resolve(entry));

/** @type {Record<string, () => Promise<Check>>} */
const tools = { Prettier: prettier, ESLint: eslint, tsc };

/** @returns {Promise<Check>} */
async function prettier() {
  const library = load();
  /** @param {File} file */
  const format = async ({ path: filepath, text }) => {
    const ignores = await Promise.all(configs.map((ignorePath) => library.getFileInfo(filepath, { ignorePath })));
    if (ignores.some((info) => info.ignored)) return { text, problems: [] };
    const options = await library.resolveConfig(filepath, { editorconfig: true });
    try {
      return { text: await library.format(text, { ...options, filepath }), problems: [] };
    } catch (error) {
      // An error with a place is the text's fault, and not Prettier's.
      const { message, loc } = /** @type {any} */ (error);
      if (!loc) throw error;
      return { text, problems: [{ rule: 'syntax', message, start: [1, 1], end: [1, 1] }] };
    }
  };
  return (files) => Promise.all(files.map(format));
}

/** @returns {Promise<Check>} */
async function eslint() {
  const library = load();
  if (!library.ESLint) throw new Error('it is older than version 7');
  const useFlatConfig = path.basename(configs[0]).startsWith('eslint.config.');
  const linter = new (library.loadESLint ? await library.loadESLint({ useFlatConfig }) : library.ESLint)({ fix: true });
  return async (files) => {
    const verdicts = [];
    for (const file of files) {
      /** @type {import('eslint').ESLint.LintResult[]} */
      const [result] = await linter.lintText(file.text, { filePath: file.path });
      const errors = (result?.messages ?? []).filter(({ severity }) => severity === 2);
      const problems = errors.map(({ ruleId, message, line = 1, column = 1, endLine = line, endColumn = column }) => {
        return { rule: ruleId ?? 'syntax', message, start: [line, column], end: [endLine, endColumn] };
      });
      verdicts.push({ text: result?.output ?? file.text, problems });
    }
    return verdicts;
  };
}

/** @returns {Promise<Check>} */
async function tsc() {
  /** @type {typeof import('typescript')} */
  const ts = load();
  const project = findProject(ts);
  if (!project) return async (files) => files.map(({ text }) => ({ text, problems: [] }));
  /** @type {Map<string, string>} */
  let given = new Map();
  const host = {
    ...ts.sys,
    useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
    useSourceOfProjectReferenceRedirect: () => true,
    getCompilationSettings: () => project.options,
    getProjectReferences: () => project.projectReferences,
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    getScriptFileNames: () => [...new Set([...project.fileNames, ...given.keys()])],
    getScriptVersion: (/** @type {string} */ file) => given.get(file) ?? '',
    getScriptSnapshot: (/** @type {string} */ file) => {
      const text = given.get(file) ?? ts.sys.readFile(file);
      return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
    },
  };
  const service = ts.createLanguageService(host);
  /** @param {import('typescript').Diagnostic} diagnostic @returns {Problem} */
  const problem = ({ code, messageText, file, start = 0, length = 0 }) => {
    const place = (/** @type {number} */ offset) => {
      const { line, character } = file?.getLineAndCharacterOfPosition(offset) ?? { line: 0, character: 0 };
      return [line + 1, character + 1];
    };
    const message = ts.flattenDiagnosticMessageText(messageText, '\n');
    return { rule: `TS${code}`, message, start: place(start), end: place(start + length) };
  };
  return async (files) => {
    given = new Map(files.map((file) => [file.path, file.text]));
    return files.map(({ path: file, text }) => {
      const found = [...service.getSyntacticDiagnostics(file), ...service.getSemanticDiagnostics(file)];
      return { text, problems: found.filter(({ category }) => category === ts.DiagnosticCategory.Error).map(problem) };
    });
  };
}

/** The first of the configs, or of those that they refer to, which takes in the test file. */
function findProject(/** @type {typeof import('typescript')} */ ts) {
  const onUnRecoverableConfigFileDiagnostic = () => {};
  const pending = new Set(configs);
  for (const config of pending) {
    const project = ts.getParsedCommandLineOfConfigFile(config, {}, { ...ts.sys, onUnRecoverableConfigFileDiagnostic });
    if (project?.fileNames.includes(testFile)) {
      const [error] = project.errors;
      if (error) throw new Error(ts.flattenDiagnosticMessageText(error.messageText, ' '));
      return project;
    }
    project?.projectReferences?.forEach((other) => pending.add(ts.resolveProjectReferencePath(other)));
  }
  return undefined;
}

async function serve() {
  const channel = new Channel(process.env.PRECEDENT_CHANNEL ?? '');
  const check = await tools[name]();
  for (let request = await channel.receive(); request; request = await channel.receive()) {
    channel.send({ verdicts: await check(JSON.parse(fs.readFileSync(request.file, 'utf8'))) });
  }
}

serve().catch((error) => {
  console.error(String(error?.message ?? error));
  process.exit(2);
});
