// Runs one program, and reports what it did.
'use strict';

const { types } = require('node:util');
const { UNAVAILABLE, attempt, classOf, encode } = require('./encode.cjs');
const { ErrorOrigins, PROGRAM } = require('./origin.cjs');
const { Restorer } = require('./restore.cjs');
const { Timers, turn } = require('./timers.cjs');
const { Tracer } = require('./tracer.cjs');
const { Watch } = require('./watch.cjs');

/**
 * @typedef {object} Import
 * @property {string} name
 * @property {string} specifier
 * @property {string | null} member `null` for the whole module.
 * @property {boolean} required
 *
 * @typedef {object} Program
 * @property {Import[]} imports
 * @property {string[]} fixtures
 * @property {boolean} isAsync
 * @property {string[]} steps
 * @property {string[]} before
 * @property {string[]} after
 * @property {boolean} full
 * @property {number} mutant
 * @property {boolean} isTraced
 * @property {boolean} waits The engine takes its effects before the next one starts.
 *
 * @typedef {{ fuel: number, clockShift: number, seeded: boolean }} Settings
 */

const MAX_MESSAGE = 4000;
const MAX_COMPILED = 4096;

/** @param {any} error */
const messageOf = (error) => (attempt(() => String(error)) ?? 'an error').slice(0, MAX_MESSAGE);

/**
 * The `after` expressions close over the steps' variables before these are bound, so they can run whichever step ends
 * the program.
 * @param {Program} program
 */
function bodyOf({ steps, before, after, isAsync }) {
  const thunks = (/** @type {string[]} */ texts) => `[${texts.map((text) => `() => (${text}\n)`)}]`;
  const lines = steps.map((step, index) => {
    const action = index === steps.length - 1 ? `__run.beforeAction(${thunks(before)});` : '';
    return `__run.step = ${index};${action}\n${step}\n;`;
  });
  return `'use strict'; return (${isAsync ? 'async ' : ''}function () { try { __run.after = ${thunks(after)};
${lines.join('')} __run.finish(); } catch (error) { __run.finish({ error }); } });
//# sourceURL=${PROGRAM}`;
}

/** The state of a running program, whose text calls these methods. */
class Run {
  /** @param {Evaluator} evaluator @param {Program} program */
  constructor(evaluator, program) {
    this.evaluator = evaluator;
    this.program = program;
    this.step = 0;
    /** @type {(() => unknown)[]} */
    this.after = [];
    this.isOver = false;
    this.reachedAction = false;
    /** @type {Record<string, any>} */
    this.report = { compared: [] };
    this.tracer = new Tracer(evaluator.global);
  }

  /** @param {(() => unknown)[]} thunks */
  observe(thunks) {
    const { global, counters, settings } = this.evaluator;
    const { full, mutant, isTraced } = this.program;
    if (thunks.length === 0) return [];
    /** @param {Promise<unknown>} promise */
    const onPromise = (promise) => void Promise.prototype.then.call(promise, undefined, () => {});
    counters.begin(mutant, settings.fuel, false);
    const values = thunks.map(
      (thunk) => attempt(() => [encode(thunk(), { full, global, onPromise })]) ?? [UNAVAILABLE],
    );
    counters.take();
    counters.begin(mutant, settings.fuel, isTraced);
    return values.map(([value]) => value);
  }

  /** Takes what the counters hold. @param {string} key */
  collect(key) {
    const { counters, global, settings } = this.evaluator;
    this.report[key] = Array.from(counters.take());
    this.report.outOfFuel ||= counters.exhausted;
    for (const pair of counters.comparisons()) {
      this.report.compared.push(Array.from(pair, (side) => encode(side, { full: false, global })));
    }
    counters.begin(this.program.mutant, settings.fuel, this.program.isTraced);
  }

  /** @param {(() => unknown)[]} thunks */
  beforeAction(thunks) {
    if (this.isOver) return;
    this.collect('setUpSites');
    this.reachedAction = true;
    this.report.before = this.observe(thunks);
  }

  /** @param {{ error: any }} [failure] */
  finish(failure) {
    if (this.isOver) return;
    this.close();
    if (failure) {
      this.report.threw = attempt(() => this.describe(failure.error));
      if (!this.report.threw) this.report.stopped = 'it threw a value that cannot be read';
    }
    if (this.reachedAction) this.report.after = this.observe(this.after);
  }

  close() {
    this.isOver = true;
    this.evaluator.counters.onEntry = null;
    Object.assign(this.report, this.tracer.report());
    this.collect(this.reachedAction ? 'actionSites' : 'setUpSites');
  }

  /** @param {any} error */
  describe(error) {
    const { global, counters, origins } = this.evaluator;
    const isError = types.isNativeError(error) || error instanceof global.Error || error instanceof Error;
    const message = isError ? String(error.message).slice(0, MAX_MESSAGE) : null;
    const facts = origins.facts(error);
    this.report.outOfFuel ||= facts.byInterpreter && message === 'Maximum call stack size exceeded';
    return { step: this.step, class: classOf(error, global), message, raised: counters.wasRaised(error), ...facts };
  }
}

class Evaluator {
  /** @param {any} global @param {any} mocks @param {Settings} settings */
  constructor(global, mocks, settings) {
    this.global = global;
    this.settings = settings;
    this.counters = global.__precedent;
    this.watch = new Watch(global, settings);
    this.timers = new Timers(global, this.watch);
    this.origins = new ErrorOrigins(global);
    this.restorer = new Restorer(global, mocks, this.watch);
    /** @type {Map<string, Function>} */
    this.compiled = new Map();
  }

  /** The same text comes again for each mutant. @param {string} names @param {string} body @returns {Function} */
  compile(names, body) {
    const key = `${names}\n${body}`;
    if (this.compiled.size >= MAX_COMPILED) this.compiled.clear();
    const compiled = this.compiled.get(key) ?? new this.global.Function(names, body);
    this.compiled.set(key, compiled);
    return compiled;
  }

  /** Blames the running program for an error that nothing caught. @param {unknown} error */
  uncaught(error) {
    if (this.watch.trace) this.watch.trace.stopped ??= `it left an error unhandled: ${messageOf(error)}`;
  }

  /** @param {Program} program @param {Map<string, unknown>} scope */
  async run(program, scope) {
    const { counters, timers, watch } = this;
    const run = new Run(this, program);
    const body = bodyOf(program);
    let start;
    try {
      start = this.compile(['__run', ...scope.keys()].join(), body)(run, ...scope.values());
    } catch (error) {
      return { invalid: messageOf(error) };
    }
    const restore = this.restorer.save(body);
    this.origins.watch();
    const trace = watch.begin();
    timers.begin(program.isAsync);
    counters.take();
    counters.begin(program.mutant, this.settings.fuel, program.isTraced);
    if (program.isTraced) counters.onEntry = (/** @type {number} */ site, /** @type {object} */ params) => run.tracer.enter(site, params);
    start();
    // A turn of the event loop also brings out the rejections that nothing handles.
    await (program.isAsync ? timers.wait(() => run.isOver || trace.stopped !== null) : turn());
    if (!run.isOver) {
      run.close();
      trace.stopped ??= 'it waited for too long';
    }
    run.report.outOfFuel ||= counters.exhausted;
    if (timers.isBusy) trace.touched.add(timers.isImminent ? 'pending' : 'lingering');
    const report = { stopped: trace.stopped, ...run.report, ...trace.report() };
    counters.begin(-1, this.settings.fuel, false);
    for (const undo of trace.undo.splice(0).reverse()) attempt(undo);
    attempt(restore);
    timers.end();
    watch.end();
    return report;
  }
}

module.exports = { Evaluator, messageOf };
