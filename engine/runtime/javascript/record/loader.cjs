// Runs in each Node process of a recorded command. When a module loader reads a chosen source file, it gets the watched copy.
'use strict';

const fs = require('node:fs');
const nodeModule = require('node:module');
const { join, resolve } = require('node:path');
const { fileURLToPath } = require('node:url');

// A compiler, a linter or a test that reads a source file must get the file itself.
const LOADERS = /node:internal\/modules\/|\/(jest-runtime|@jest\/transform|tsx\/dist)\//;
const VITE = /\/vite\/dist\/node\//;
const SOURCE = /\.[cm]?[jt]sx?$/;

const session = process.env.PRECEDENT_RECORD ?? '';
const { readFileSync, realpathSync } = fs;

/** @type {Record<string, string> | undefined} */
let files;

function isReadByLoader() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, {
    prepareStackTrace: (/** @type {unknown} */ _, /** @type {unknown} */ frames) => frames,
    stackTraceLimit: 6,
  });
  const frames = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const reader = frames.map((frame) => frame.getFileName() ?? '').find((file) => file !== __filename) ?? '';
  return LOADERS.test(reader) || (VITE.test(reader) && 'VITEST' in process.env);
}

/** Where the file's watched copy is. @param {unknown} path */
function copyOf(path) {
  try {
    const name = path instanceof URL ? fileURLToPath(path) : path;
    if (typeof name !== 'string' || !SOURCE.test(name)) return undefined;
    files ??= JSON.parse(readFileSync(join(session, 'javascript-files'), 'utf8'));
    return files?.[name.includes('/node_modules/') ? resolve(name) : realpathSync(name)];
  } catch {
    return undefined;
  }
}

/** @template {string | Buffer} T @param {string} copy @param {T} content @returns {T} */
function substitute(copy, content) {
  try {
    const [watched, original] = JSON.parse(readFileSync(copy, 'utf8'));
    // The file may have been edited since the command began.
    if (String(content).replace(/^\uFEFF/, '') !== original) return content;
    return typeof content === 'string' ? watched : /** @type {T} */ (Buffer.from(watched));
  } catch {
    return content;
  }
}

/** @param {any} owner @param {string} name */
function intercept(owner, name) {
  const read = owner[name];
  /** @this {unknown} @param {unknown[]} args */
  owner[name] = function (...args) {
    const copy = copyOf(args[0]);
    const content = Reflect.apply(read, this, args);
    if (copy === undefined || !isReadByLoader()) return content;
    return content instanceof Promise ? content.then((text) => substitute(copy, text)) : substitute(copy, content);
  };
}

intercept(fs, 'readFileSync');
intercept(fs.promises, 'readFile');
nodeModule.syncBuiltinESMExports();

// Jest hands its sandboxes a copy of `process`, but none of the other globals.
Object.defineProperty(process, Symbol.for('precedent.record'), {
  /** @param {string} file @param {import('./recorder.cjs').Declared[]} functions @param {number[]} owners @param {any} global */
  value: (file, functions, owners, global) => require('./recorder.cjs').watch(session, file, functions, owners, global),
});

require('node:diagnostics_channel').subscribe('http.server.request.start', (message) => {
  require('../encode.cjs').attempt(() => require('./requests.cjs').begin(session, message));
});
