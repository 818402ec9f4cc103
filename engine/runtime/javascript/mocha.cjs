// Mocha's reporter, which writes a report of the shape that jest and vitest share. Loaded with `--require` as well, it
// keeps mocha from adding the config's `spec` files to the one that was named.
'use strict';

const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { markStart } = require('./mark.cjs');

const { PRECEDENT_TEST_FILE: testFile = '', PRECEDENT_REPORT: report = '' } = process.env;
const { writeFileSync } = fs;
const loadFromMocha = createRequire(fs.realpathSync(process.argv[1]));
const exported = loadFromMocha('mocha');
const Mocha = exported.Mocha ?? exported;
const { loadFilesAsync } = Mocha.prototype;

/** Whether the config's `spec`, if it has one, takes in the test file. @param {any} options */
function collects({ spec = [], extension, recursive }) {
  const configured = spec.filter((/** @type {string} */ pattern) => path.resolve(pattern) !== testFile);
  const lookUp = loadFromMocha('mocha/lib/cli/lookup-files.js');
  const lookupFiles = lookUp.lookupFiles ?? lookUp;
  const finds = (/** @type {string} */ pattern) =>
    [lookupFiles(pattern, extension, recursive)].flat().some((file) => path.resolve(file) === testFile);
  return configured.length === 0 || configured.some(finds);
}

/** @this {any} @param {unknown[]} args */
Mocha.prototype.loadFilesAsync = function (...args) {
  let isCollected = this.files.includes(testFile);
  try {
    isCollected &&= collects(this.options);
  } catch {
    // A pattern that matches nothing is only a warning to mocha.
  }
  if (!isCollected) throw new Error('No test files found');
  this.files = [...(this.options.file ?? []).map((/** @type {string} */ file) => path.resolve(file)), testFile];
  markStart();
  return loadFilesAsync.apply(this, args);
};

if (process.env.PRECEDENT_ROUNDS) require('./rounds-mocha.cjs').playRounds(Mocha);

module.exports = class Reporter {
  /** @param {import('node:events').EventEmitter} runner */
  constructor(runner) {
    /** @type {object[]} */
    const assertionResults = [];
    let message = '';
    /** @param {string} status */
    const record = (status) => (/** @type {any} */ test, /** @type {unknown} */ error) => {
      const failureMessages = error === undefined ? [] : [String(error)];
      if (test.type !== 'test' || (test.file && test.file !== testFile)) {
        if (error !== undefined) message += `${test.title}: ${error}\n`;
        return;
      }
      assertionResults.push({ ancestorTitles: test.parent.titlePath(), title: test.title, status, failureMessages });
    };
    runner.on('pass', record('passed')).on('fail', record('failed')).on('pending', record('skipped'));
    runner.once('end', () => {
      writeFileSync(report, JSON.stringify({ testResults: [{ name: testFile, message, assertionResults }] }));
    });
  }
};
