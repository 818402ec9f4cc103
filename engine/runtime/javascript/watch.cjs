// Notes what a program asks of its surroundings, and keeps it from the process's exit, input and output.
'use strict';

const crypto = require('node:crypto');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const os = require('node:os');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { calledByOwnCode, calledForOwnCode } = require('./origin.cjs');

const { existsSync } = fs;
const LOOKUPS = [
  'access',
  'exists',
  'lstat',
  'open',
  'opendir',
  'readdir',
  'readFile',
  'rm',
  'rmdir',
  'stat',
  'unlink',
];
const RANDOM = ['getRandomValues', 'randomBytes', 'randomFill', 'randomFillSync', 'randomInt', 'randomUUID'];
const PRINTERS = ['debug', 'dir', 'error', 'group', 'info', 'log', 'table', 'trace', 'warn'];
const MAX_PATHS = 32;
/** A program that reads the clock more often is waiting for it. */
const MAX_CLOCK_READS = 5000;
/** In an unseeded probe, programs take turns at this many dates, which differ in month, weekday and hour. */
const DATES = 12;
const DATE_STEP = (31 * 24 + 2) * 3600 * 1000;
// Finding the caller costs microseconds, and a library may ask for the same thing thousands of times.
const MAX_CALLER_CHECKS = 12;

/**
 * Replaces a function with one that has the same properties.
 * @param {any} owner @param {string} name @param {(call: () => any, args: any[]) => any} around
 */
function wrap(owner, name, around) {
  if (typeof owner?.[name] !== 'function') return;
  const apply = (/** @type {Function} */ target, /** @type {unknown} */ self, /** @type {any[]} */ args) =>
    around(() => Reflect.apply(target, self, args), args);
  Reflect.set(owner, name, new Proxy(owner[name], { apply }));
}

/** What one program or import did. */
class Trace {
  /** @type {Set<string>} */
  env = new Set();
  /** `home`, `clock`, `date`, `random`, `removal`, `pending`, `lingering` and `console.METHOD`. @type {Set<string>} */
  touched = new Set();
  /** Whether each path existed. @type {Map<string, boolean>} */
  paths = new Map();
  /** @type {string | null} */
  stopped = null;
  clockReads = 0;
  /** What each clock said when it was first read. @type {Map<string, number>} */
  clocks = new Map();
  /** @type {Map<string, number>} */
  checks = new Map();
  /** What puts things back, oldest first. @type {(() => void)[]} */
  undo = [];

  /** @param {Set<string>} notes @param {string} name @param {() => boolean} counts */
  note(notes, name, counts) {
    const checks = this.checks.get(name) ?? 0;
    if (notes.has(name) || checks >= MAX_CALLER_CHECKS) return;
    this.checks.set(name, checks + 1);
    if (counts()) notes.add(name);
  }

  report() {
    return { env: [...this.env], touched: [...this.touched], paths: [...this.paths] };
  }
}

class Watch {
  /** @param {any} global @param {{ clockShift: number, seeded: boolean }} settings */
  constructor(global, settings) {
    /** @type {Trace | null} */
    this.trace = null;
    this.seed = 0;
    /** The milliseconds by which the clocks ran ahead, in place of waiting. */
    this.skipped = 0;
    this.programs = 0;
    this.watchEnv(global.process);
    this.watchClock(global, settings.clockShift * 1000, settings.seeded ? 0 : 1);
    this.watchRandom(global, settings.seeded);
    this.watchFiles();
    if (!settings.seeded) this.disguiseMachine();
    for (const owner of new Set([global.process, process])) this.guardProcess(owner);
    for (const name of PRINTERS) {
      wrap(global.console, name, (call) =>
        this.trace ? this.trace.note(this.trace.touched, `console.${name}`, calledByOwnCode) : call(),
      );
    }
    syncBuiltinESMExports();
  }

  begin() {
    this.seed = 0;
    this.programs += 1;
    return (this.trace = new Trace());
  }

  end() {
    this.trace = null;
  }

  /** @param {string} name */
  touch(name) {
    this.trace?.note(this.trace.touched, name, calledForOwnCode);
  }

  readClock() {
    this.touch('clock');
    if (this.trace && ++this.trace.clockReads > MAX_CLOCK_READS) this.stop('it waited for too long');
  }

  /** @param {string} reason @returns {never} */
  stop(reason) {
    if (this.trace) this.trace.stopped ??= reason;
    throw new Error(reason);
  }

  /** @param {NodeJS.Process} owner */
  watchEnv(owner) {
    const { env } = owner;
    const setByRunner = env.NODE_ENV === undefined ? null : 'NODE_ENV';
    /** @param {string | symbol} name */
    const read = (name) => {
      if (typeof name !== 'string' || name === setByRunner || name in Object.prototype) return;
      this.trace?.note(this.trace.env, name, calledByOwnCode);
    };
    /** @param {string | symbol} name */
    const remember = (name) => {
      const old = Reflect.get(env, name);
      this.trace?.undo.push(() =>
        old === undefined ? Reflect.deleteProperty(env, name) : Reflect.set(env, name, old),
      );
    };
    owner.env = new Proxy(env, {
      get: (_, name) => (read(name), Reflect.get(env, name)),
      has: (_, name) => (read(name), Reflect.has(env, name)),
      set: (_, name, value) => (remember(name), Reflect.set(env, name, value)),
      deleteProperty: (_, name) => (remember(name), Reflect.deleteProperty(env, name)),
    });
  }

  /**
   * A program's clock does not follow the machine's speed, or two runs would differ. It stands still in one probe and
   * hurries in another, so that nothing is asserted which depends on how long a call takes.
   * @param {any} global @param {number} shift In milliseconds. @param {number} pace The milliseconds that a read takes.
   */
  watchClock(global, shift, pace) {
    /** @param {string} clock @param {() => unknown} call */
    const read = (clock, call) => {
      this.readClock();
      const time = this.trace?.clocks.get(clock) ?? Number(call());
      this.trace?.clocks.set(clock, time);
      return time + this.skipped;
    };
    const RealDate = global.Date;
    wrap(RealDate, 'now', (call) => {
      this.skipped += this.trace ? pace : 0;
      const time = read('wall', call);
      this.touch('date');
      return time + shift + (this.trace && pace ? (this.programs % DATES) * DATE_STEP : 0);
    });
    global.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
      construct: (_, args, subclass) =>
        Reflect.construct(RealDate, args.length > 0 ? args : [RealDate.now()], subclass),
      apply: () => new RealDate(RealDate.now()).toString(),
    });
    // Temporal would ask the system.
    const { Temporal } = global;
    const instant = () => Temporal.Instant.fromEpochMilliseconds(RealDate.now());
    wrap(Temporal?.Now, 'instant', instant);
    for (const kind of ['zonedDateTime', 'plainDateTime', 'plainDate', 'plainTime']) {
      wrap(Temporal?.Now, `${kind}ISO`, (_, [zone = Temporal.Now.timeZoneId()]) => {
        const zoned = instant().toZonedDateTimeISO(zone);
        return kind === 'zonedDateTime' ? zoned : zoned[`toP${kind.slice(1)}`]();
      });
    }
    const touch = (/** @type {() => unknown} */ call) => (this.readClock(), call());
    wrap(global.performance, 'now', (call) => read('monotonic', call));
    wrap(global.process.hrtime, 'bigint', touch);
    wrap(global.process, 'hrtime', touch);
    wrap(global.process, 'uptime', touch);
  }

  /** @param {any} global @param {boolean} seeded */
  watchRandom(global, seeded) {
    wrap(global.Math, 'random', (call) => {
      this.touch('random');
      if (!seeded || !this.trace) return call();
      // SplitMix32.
      let bits = (this.seed = (this.seed + 0x9e3779b9) | 0);
      bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
      bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
      return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
    });
    for (const owner of [crypto, global.crypto]) {
      for (const name of RANDOM) wrap(owner, name, (call) => (this.touch('random'), call()));
    }
  }

  /** Answers as another machine would, so that a value which depends on it shows as unsteady. */
  disguiseMachine() {
    for (const name of ['arch', 'hostname', 'machine', 'release', 'type', 'version']) {
      wrap(os, name, (call) => (this.trace && calledByOwnCode() ? 'other' : call()));
    }
    for (const name of ['availableParallelism', 'totalmem']) {
      wrap(os, name, (call) => call() + Number(this.trace !== null && calledByOwnCode()));
    }
    wrap(os, 'cpus', (call) => (this.trace && calledByOwnCode() ? [...call(), ...call()] : call()));
  }

  watchFiles() {
    /** @param {() => unknown} call @param {any[]} args */
    const lookUp = (call, [target]) => {
      const { trace } = this;
      if (!trace) return call();
      if (target === 0 || target === '/dev/stdin') this.stop('it read standard input');
      const given = target?.protocol === 'file:' ? fileURLToPath(target.href) : target;
      if (typeof given === 'string' && trace.paths.size < MAX_PATHS && calledForOwnCode()) {
        const absolute = path.resolve(given);
        if (!trace.paths.has(absolute)) trace.paths.set(absolute, existsSync(absolute));
      }
      return call();
    };
    for (const name of LOOKUPS) {
      wrap(fs, name, lookUp);
      wrap(fs, `${name}Sync`, lookUp);
      wrap(fs.promises, name, lookUp);
    }
    for (const name of ['rm', 'rmdir', 'unlink'].flatMap((name) => [name, `${name}Sync`])) {
      for (const owner of [fs, fs.promises]) wrap(owner, name, (call) => (this.touch('removal'), call()));
    }
    for (const name of ['homedir', 'userInfo']) wrap(os, name, (call) => (this.touch('home'), call()));
  }

  /** @param {NodeJS.Process} owner */
  guardProcess(owner) {
    wrap(owner, 'exit', (call) => (this.trace ? this.stop('it tried to exit') : call()));
    wrap(owner, 'chdir', (call) => {
      const old = process.cwd();
      this.trace?.undo.push(() => process.chdir(old));
      return call();
    });
    for (const stream of [owner.stdout, owner.stderr]) {
      wrap(stream, 'write', (call, args) => {
        if (!this.trace) return call();
        if (typeof args.at(-1) === 'function') process.nextTick(args.at(-1));
        return true;
      });
    }
    const stdin = Object.getOwnPropertyDescriptor(owner, 'stdin');
    if (!stdin?.configurable) return;
    const get = () => {
      if (this.trace && calledByOwnCode()) this.trace.stopped ??= 'it read standard input';
      return stdin.get ? stdin.get.call(owner) : stdin.value;
    };
    Object.defineProperty(owner, 'stdin', { get, configurable: true, enumerable: true });
  }
}

module.exports = { Trace, Watch, wrap };
