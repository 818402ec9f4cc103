// Serves the engine's batches from inside a test, which the runner repeats so that the project's hooks fire.
'use strict';

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { Channel } = require('./channel.cjs');
const { attempt } = require('./encode.cjs');
const { Evaluator, messageOf } = require('./evaluate.cjs');
const { jestModules, nodeModules } = require('./modules.cjs');
const { turn } = require('./timers.cjs');

/**
 * @typedef {import('./evaluate.cjs').Import} Import
 * @typedef {import('./evaluate.cjs').Program} Program
 *
 * @typedef {object} Harness What only the test file can reach.
 * @property {'vitest' | 'jest' | 'mocha'} framework
 * @property {any} global
 * @property {any} [mocks] `vi` or `jest`.
 * @property {Record<string, unknown>} [names] The runner's API, for programs that do not import it.
 * @property {NodeJS.Require} [require]
 * @property {(specifier: string) => Promise<any>} import
 */

// Taken before the project's code can stub them.
const { mkdtempSync, rmSync } = fs;
const TEMPORARY_PREFIX = path.join(os.tmpdir(), 'test-');

class Probe {
  /** @param {Harness} harness @param {string} folder */
  constructor(harness, folder) {
    const { global, mocks, framework } = harness;
    /** @type {import('./evaluate.cjs').Settings & { subject: Import, importFuel: number }} */
    this.settings = JSON.parse(fs.readFileSync(path.join(folder, 'settings.json'), 'utf8'));
    const { subject } = this.settings;
    this.harness = harness;
    this.channel = new Channel(folder);
    new global.Function(fs.readFileSync(path.join(__dirname, 'counters.js'), 'utf8'))();
    this.evaluator = new Evaluator(global, mocks, this.settings);
    const resolveSubject = () => harness.require?.resolve(subject.specifier) ?? '';
    this.resets =
      framework === 'jest'
        ? [jestModules(mocks, harness.require)]
        : [nodeModules(resolveSubject, framework === 'mocha' && !this.requires(subject)), () => mocks?.resetModules()];
    /** This batch's modules. @type {Map<string, { exports: any } | { error: string }>} */
    this.modules = new Map();
    /** @type {Set<string>} */
    this.loadedBefore = new Set();
    this.symbols = new Set(Object.getOwnPropertySymbols(global));
    this.isReady = false;
    this.isFresh = true;
    this.wasServed = false;
  }

  /** Whether an import comes down to `require`, as written or once transformed. @param {Import} wanted */
  requires(wanted) {
    return this.harness.require !== undefined && (wanted.required || this.harness.framework === 'jest');
  }

  /** The body of the test. */
  async serve() {
    this.wasServed = true;
    for (const event of ['uncaughtException', 'unhandledRejection']) {
      process.removeAllListeners(event).on(event, (error) => this.evaluator.uncaught(error));
    }
    if (!this.isReady) await this.importSubject();
    /** @type {{ programs: Program[], resumes: boolean } | null} */
    const request = await this.channel.receive();
    if (request === null) process.kill(process.pid, 'SIGKILL');
    else await this.runBatch(request.programs, request.resumes);
  }

  /** For the hook after the test: a set-up hook that fails would keep the test from ever running. @param {any} error */
  checkServed(error) {
    if (!this.wasServed) this.channel.send({ say: 'broken', error: messageOf(error?.message ?? error) }, true);
    this.wasServed = false;
  }

  async importSubject() {
    const { channel, evaluator } = this;
    channel.send({ say: 'hello', pid: process.pid }, true);
    // The set-up may have imported it already, out of our sight.
    if (this.harness.framework !== 'vitest' || evaluator.counters.take().length > 0) this.reset();
    const trace = evaluator.watch.begin();
    evaluator.timers.begin(false);
    const loaded = await this.load(this.settings.subject);
    await turn();
    if (evaluator.timers.isBusy) trace.touched.add('pending');
    evaluator.timers.end();
    evaluator.watch.end();
    const error = 'error' in loaded ? loaded.error : trace.stopped;
    channel.send(error === null ? { say: 'imported' } : { say: 'unimportable', error }, true);
    channel.send({ say: 'result', actionSites: Array.from(evaluator.counters.take()), ...trace.report() }, true);
    this.isReady = true;
  }

  reset() {
    for (const reset of this.resets) reset();
    this.modules.clear();
    // A module that must exist only once keeps its state there.
    const { global } = this.harness;
    for (const key of Object.getOwnPropertySymbols(global)) {
      if (!this.symbols.has(key)) Reflect.deleteProperty(global, key);
    }
  }

  /** @param {Import} wanted */
  async load(wanted) {
    const { specifier } = wanted;
    let loaded = this.modules.get(`${this.requires(wanted)} ${specifier}`);
    if (loaded) return loaded;
    if (this.isReady && !this.loadedBefore.has(specifier)) this.channel.send({ say: 'loading', specifier }, true);
    this.loadedBefore.add(specifier);
    this.evaluator.counters.begin(-1, this.settings.importFuel, false);
    try {
      loaded = await this.evaluator.restorer.collecting(async () => ({
        exports: this.requires(wanted) ? this.harness.require?.(specifier) : await this.harness.import(specifier),
      }));
      this.evaluator.restorer.adopt(specifier, loaded.exports);
    } catch (error) {
      loaded = { error: messageOf(error) };
    }
    this.modules.set(`${this.requires(wanted)} ${specifier}`, loaded);
    return loaded;
  }

  /** The names that a program can use. Throws if an import failed. @param {Program} program */
  scopeOf(program) {
    const { names, require } = this.harness;
    /** @type {Map<string, unknown>} */
    const scope = new Map(Object.entries({ ...names, ...(require && { require }) }));
    for (const wanted of program.imports) {
      const { name, specifier, member } = wanted;
      const loaded = this.modules.get(`${this.requires(wanted)} ${specifier}`);
      if (!loaded || 'error' in loaded) throw loaded?.error;
      const { exports } = loaded;
      if (member === null || (member === 'default' && this.requires(wanted) && !exports?.__esModule)) {
        scope.set(name, exports);
      } else if (exports[member] !== undefined || member in exports) {
        scope.set(name, exports[member]);
      } else {
        throw `${specifier} does not export ${member}`;
      }
    }
    return scope;
  }

  /** @param {Program[]} programs @param {boolean} resumes It takes over the modules of the last batch. */
  async runBatch(programs, resumes) {
    const { channel, evaluator } = this;
    if (!this.isFresh && !resumes) this.reset();
    this.isFresh = false;
    evaluator.watch.begin();
    evaluator.timers.begin(false);
    for (const program of programs) for (const wanted of program.imports) await this.load(wanted);
    await turn();
    evaluator.timers.end();
    evaluator.watch.end();
    channel.send({ say: 'started' }, true);
    for (const program of programs) {
      // The only fixture that there is in JavaScript is a temporary folder.
      const folders = program.fixtures.map((name) => /** @type {const} */ ([name, mkdtempSync(TEMPORARY_PREFIX)]));
      let report;
      try {
        report = await evaluator.run(program, new Map([...this.scopeOf(program), ...folders]));
      } catch (error) {
        report = { invalid: messageOf(error) };
      }
      for (const [, folder] of folders) attempt(() => rmSync(folder, { recursive: true, force: true }));
      channel.send({ say: 'result', ...report }, program.waits);
    }
    channel.send({ say: 'done' });
  }
}

/** @param {Harness} harness @param {string} folder */
function start(harness, folder) {
  try {
    fs.mkdirSync(path.join(folder, 'claimed'));
  } catch {
    // Several of the config's projects run this file, and another serves already.
    return { serve: () => new Promise(() => {}), checkServed: () => {} };
  }
  const probe = new Probe(harness, folder);
  return { serve: () => probe.serve(), checkServed: (/** @type {unknown} */ error) => probe.checkServed(error) };
}

module.exports = { start };
