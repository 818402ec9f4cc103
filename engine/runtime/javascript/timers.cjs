// Follows a program's timers and I/O, to know how long it is worth waiting for, and to clear what it leaves behind.
'use strict';

const { createHook } = require('node:async_hooks');
const { setImmediate, setTimeout } = require('node:timers');
const { wrap } = require('./watch.cjs');

/** The milliseconds that a program may wait, as its timers count them, so that load on the machine changes nothing. */
const PATIENCE = 250;
/** The naps, of a millisecond each, that a program gets for I/O. */
const IO_NAPS = 50;
const SOON = 60_000;
const MAX_DELAY = 2 ** 31 - 1;
const FREE_TURNS = 4;
const MAX_SKIPS = 1000;
const NOT_IO = new Set(['PROMISE', 'Microtask', 'TickObject', 'Immediate']);

/** Lets the event loop go round once. @returns {Promise<void>} */
const turn = () => new Promise((resolve) => setImmediate(resolve));

/** @typedef {{ due: number, hurry: () => void }} Timer */

class Timers {
  /** @param {any} global @param {import('./watch.cjs').Watch} watch */
  constructor(global, watch) {
    this.watch = watch;
    /** `null` between programs. @type {Map<unknown, Timer> | null} */
    this.pending = null;
    this.now = 0;
    this.clear = global.clearTimeout.bind(global);
    this.isScheduling = false;
    this.sawIo = false;
    this.sawImmediate = false;
    this.hook = createHook({
      init: (_, type) => {
        if (this.isScheduling) return;
        this.sawImmediate ||= type === 'Immediate';
        this.sawIo ||= !NOT_IO.has(type);
      },
    });
    // Fake timers from the project's set-up never fire by themselves.
    if ('clock' in global.setTimeout) return;
    wrap(global, 'setTimeout', (call, args) => this.track(call, args, false));
    wrap(global, 'setInterval', (call, args) => this.track(call, args, true));
    for (const name of ['clearTimeout', 'clearInterval']) {
      wrap(global, name, (call, [timer]) => (this.pending?.delete(timer), call()));
    }
  }

  /** @template T @param {() => T} schedule */
  unseen(schedule) {
    this.isScheduling = true;
    try {
      return schedule();
    } finally {
      this.isScheduling = false;
    }
  }

  /** @param {() => unknown} call @param {any[]} args @param {boolean} repeats */
  track(call, args, repeats) {
    const { pending } = this;
    const [callback] = args;
    if (!pending || typeof callback !== 'function') return call();
    const delay = Math.max(1, Number(args[1]) || 0);
    const fire = () => {
      this.now = Math.max(this.now, entry.due);
      entry.due = this.now + delay;
      if (!repeats) pending.delete(timer);
    };
    const hurry = () => {
      if (!pending.has(timer)) return;
      if (repeats) timer.refresh?.();
      else this.clear(timer);
      Reflect.apply(args[0], timer, args.slice(2));
    };
    const entry = { due: this.now + delay, hurry };
    // It fires when `wait` says so, and not a turn sooner on a slow machine.
    args[1] = Math.min(delay + SOON, MAX_DELAY);
    args[0] = new Proxy(callback, { apply: (_, self, given) => (fire(), Reflect.apply(callback, self, given)) });
    /** @type {any} */
    const timer = this.unseen(call);
    pending.set(timer, entry);
    return timer;
  }

  /** @param {boolean} isAsync */
  begin(isAsync) {
    this.pending = new Map();
    this.now = 0;
    this.sawIo = false;
    if (isAsync) this.hook.enable();
  }

  /** Waits until `isOver`, for as long as anything could still bring that about. @param {() => boolean} isOver */
  async wait(isOver) {
    let [quietTurns, turns, naps, skips] = [0, 0, 0, 0];
    do {
      this.sawImmediate = false;
      await this.unseen(turn);
      quietTurns = this.sawImmediate && ++turns < 1000 ? 0 : quietTurns + 1;
      if (isOver() || quietTurns < FREE_TURNS) continue;
      const [next] = [...(this.pending?.values() ?? [])].sort((one, other) => one.due - other.due);
      const isTimerNear = next !== undefined && next.due <= PATIENCE;
      // With no I/O under way, nothing can happen before the next timer, so the clock skips to it.
      if (isTimerNear && !this.sawIo && ++skips < MAX_SKIPS) {
        this.watch.skipped += Math.max(0, next.due - this.now);
        this.unseen(() => setImmediate(next.hurry));
        quietTurns = 0;
        continue;
      }
      if (++naps > (isTimerNear ? 2 * PATIENCE : this.sawIo ? IO_NAPS : 0)) return;
      await new Promise((resolve) => this.unseen(() => setTimeout(resolve, 1)));
      this.watch.skipped += 1;
      if (!isTimerNear || next.due > ++this.now) continue;
      this.unseen(() => setImmediate(next.hurry));
      quietTurns = 0;
    } while (!isOver());
  }

  /** Whether a timer is still to fire. */
  get isBusy() {
    return (this.pending?.size ?? 0) > 0;
  }

  /** Whether one would fire while later tests run. */
  get isImminent() {
    return [...(this.pending?.values() ?? [])].some((timer) => timer.due - this.now < SOON);
  }

  end() {
    this.hook.disable();
    for (const timer of this.pending?.keys() ?? []) this.clear(timer);
    this.pending = null;
  }
}

module.exports = { Timers, turn };
