// Puts back the stubs, fake timers, globals, listeners and DOM that a program changed, and leaves those of the project's set-up.
'use strict';

const { attempt } = require('./encode.cjs');
const { calledByOwnCode } = require('./origin.cjs');
const { wrap } = require('./watch.cjs');

const MAY_SET_GLOBALS = /\b(globalThis|global|window|stubGlobal)\b/;

class Restorer {
  /** @param {any} global @param {any} mocks `vi` or `jest`. @param {import('./watch.cjs').Watch} watch */
  constructor(global, mocks, watch) {
    this.global = global;
    this.mocks = mocks;
    /** What libraries would run after each test, by name. @type {Map<string, () => unknown>} */
    this.cleanups = new Map();
    wrap(mocks, 'spyOn', (call, [owner, name, access]) => {
      const wasSpy = !access && owner?.[name]?._isMockFunction;
      const spy = call();
      if (!wasSpy) watch.trace?.undo.push(() => spy.mockRestore());
      return spy;
    });
    for (const target of [global.window, global.document]) {
      wrap(target, 'addEventListener', (call, args) => {
        if (watch.trace && calledByOwnCode()) watch.trace.undo.push(() => target.removeEventListener(...args));
        return call();
      });
    }
    wrap(mocks, 'replaceProperty', (call) => {
      const replaced = call();
      watch.trace?.undo.push(() => replaced.restore());
      return replaced;
    });
  }

  /** Learns how to clean up after a library. @param {string} specifier @param {any} exports */
  adopt(specifier, exports) {
    if (specifier === 'sinon') this.cleanups.set(specifier, () => (exports.default ?? exports).restore());
    if (specifier.startsWith('@testing-library/') && 'cleanup' in exports)
      this.cleanups.set(specifier, exports.cleanup);
  }

  /**
   * Runs `load` inside a test as if at the top of a test file, where a module may declare hooks and tests.
   * @template T @param {() => Promise<T>} load
   */
  async collecting(load) {
    const { global } = this;
    /** @type {any} */
    const ignore = new Proxy(() => {}, { get: (_, key) => (key === 'then' ? undefined : ignore), apply: () => ignore });
    const now = (/** @type {() => unknown} */ hook) => void attempt(hook);
    const afterEach = (/** @type {() => unknown} */ hook) => void this.cleanups.set(String(hook), hook);
    const ignored = ['describe', 'it', 'test', 'beforeEach', 'afterAll', 'after'].map((name) => [name, ignore]);
    const standIns = Object.entries({ ...Object.fromEntries(ignored), beforeAll: now, before: now, afterEach });
    const real = standIns.filter(([name]) => name in global).map(([name, standIn]) => [name, global[name], standIn]);
    for (const [name, , standIn] of real) global[name] = standIn;
    try {
      return await load();
    } finally {
      for (const [name, original] of real) global[name] = original;
    }
  }

  /** Notes how things stand, and gives the function that restores them. @param {string} text The program's. */
  save(text) {
    const { global, mocks } = this;
    const globals = MAY_SET_GLOBALS.test(text) ? Object.getOwnPropertyDescriptors(global) : null;
    /** @type {[any, string][]} */
    const places = [
      [global, 'Date'],
      [global, 'setTimeout'],
      [global, 'console'],
      [global.console, 'error'],
      [global.console, 'warn'],
      [global.Date, 'now'],
      [global.Math, 'random'],
      [global.process, 'env'],
      [global.process, 'argv'],
    ];
    const values = places.map(([owner, name]) => owner[name]);
    const hadFakeTimers = 'clock' in global.setTimeout;
    const body = global.document?.body;
    const lastNode = body?.lastChild;
    return () => {
      for (const cleanup of this.cleanups.values()) Promise.resolve(attempt(cleanup)).catch(() => {});
      const areTimersChanged = global.Date !== values[0] || global.setTimeout !== values[1];
      if (hadFakeTimers) {
        attempt(() => (areTimersChanged ? mocks.useFakeTimers() : mocks.clearAllTimers()));
      } else if (areTimersChanged) {
        attempt(() => (mocks ? mocks.useRealTimers() : global.setTimeout.clock.uninstall()));
      }
      if (globals) restoreProperties(global, globals);
      places.forEach(([owner, name], index) => {
        if (owner[name] !== values[index] && !(hadFakeTimers && owner === global))
          Reflect.set(owner, name, values[index]);
      });
      while (body?.lastChild && body.lastChild !== lastNode) body.lastChild.remove();
    };
  }
}

/** @param {object} owner @param {PropertyDescriptorMap} saved */
function restoreProperties(owner, saved) {
  for (const name of Object.keys(owner)) if (!Object.hasOwn(saved, name)) Reflect.deleteProperty(owner, name);
  for (const [name, old] of Object.entries(saved)) {
    const now = Object.getOwnPropertyDescriptor(owner, name);
    if (!now || !Object.is(now.value, old.value) || now.get !== old.get) Reflect.defineProperty(owner, name, old);
  }
}

module.exports = { Restorer };
