// Mocha's reporter, which writes a report of the shape that jest and vitest share. Loaded with `--require` as well, it
// keeps mocha from adding the config's `spec` files to the one that was named.
'use strict';

const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { markStart } = require('./mark.cjs');

const { PRECEDENT_TEST_FILE: testFile = '', PRECEDENT_REPORT: report = '' } = process.env;
/** @type {{ files: string[], seconds: number }} */
const joint = process.env.PRECEDENT_JOINT ? require(process.env.PRECEDENT_JOINT) : { files: [testFile], seconds: Infinity };
const { writeFileSync } = fs;
const { uptime } = process;
const loadFromMocha = createRequire(fs.realpathSync(process.argv[1]));
const exported = loadFromMocha('mocha');
const Mocha = exported.Mocha ?? exported;
const { loadFilesAsync } = Mocha.prototype;

/** Those of the files to run that the config's `spec` takes in, if it has one. @param {any} options */
function collected({ spec = [], extension, recursive }) {
  const configured = spec.filter((/** @type {string} */ pattern) => path.resolve(pattern) !== testFile);
  const lookUp = loadFromMocha('mocha/lib/cli/lookup-files.js');
  const lookupFiles = lookUp.lookupFiles ?? lookUp;
  const found = configured.flatMap((/** @type {string} */ pattern) => {
    try {
      return [lookupFiles(pattern, extension, recursive)].flat().map((file) => path.resolve(file));
    } catch {
      // A pattern that matches nothing is only a warning to mocha.
      return [];
    }
  });
  return joint.files.filter((file) => found.length === 0 || found.includes(file));
}

/** @this {any} @param {unknown[]} args */
Mocha.prototype.loadFilesAsync = function (...args) {
  const files = collected(this.options);
  if (!this.files.includes(testFile) || !files.includes(testFile)) throw new Error('No test files found');
  this.files = [...(this.options.file ?? []).map((/** @type {string} */ file) => path.resolve(file)), ...files];
  markStart();
  return loadFilesAsync.apply(this, args);
};

if (process.env.PRECEDENT_ROUNDS) require('./rounds-mocha.cjs').playRounds(Mocha);

module.exports = class Reporter {
  /** @param {import('node:events').EventEmitter} runner */
  constructor(runner) {
    const results = new Map(joint.files.map((file) => [file, /** @type {object[]} */ ([])]));
    let message = '';
    /** @param {string} status */
    const record = (status) => (/** @type {any} */ test, /** @type {unknown} */ error) => {
      const failureMessages = error === undefined ? [] : [String(error)];
      const assertionResults = results.get(test.file || testFile);
      if (test.type !== 'test' || !assertionResults) {
        if (error !== undefined) message += `${test.title}: ${error}\n`;
        return;
      }
      assertionResults.push({ ancestorTitles: test.parent.titlePath(), title: test.title, status, failureMessages });
    };
    runner.on('pass', record('passed')).on('fail', record('failed')).on('pending', record('skipped'));
    runner.on('test', (test) => {
      if (test.file !== testFile && uptime() > joint.seconds) test.pending = true;
    });
    runner.once('end', () => {
      const testResults = [...results].map(([name, assertionResults]) => ({ name, message, assertionResults }));
      writeFileSync(report, JSON.stringify({ testResults }));
    });
  }
};
