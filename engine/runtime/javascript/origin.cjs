// Tells which file made a call or an error, from V8's raw frames and so without the cost of source maps.
'use strict';

const { fileURLToPath } = require('node:url');

/** The file name of a program's own text. */
const PROGRAM = '<program>';
const NATIVE_ERRORS = ['TypeError', 'RangeError', 'ReferenceError', 'SyntaxError', 'URIError'];
const TOOLING =
  /^node:internal\/modules|\/node_modules\/(@jest\/|jest-|@vitest\/|vite(st|-node)?\/|ts-node\/|tsx\/|@babel\/|jsdom\/|react-dom\/|scheduler\/)/;

const prepare = (/** @type {unknown} */ _, /** @type {NodeJS.CallSite[]} */ frames) => frames;

/** The files of some frames, without built-in functions and our own. @param {NodeJS.CallSite[]} frames */
function filesOf(frames) {
  const files = [];
  for (const frame of frames) {
    const name = frame.getFileName() ?? frame.getScriptNameOrSourceURL();
    const file = name?.startsWith('file:') ? fileURLToPath(name) : name;
    if (file && !file.startsWith(__dirname)) files.push(file);
  }
  return files;
}

/** The files of the running functions, innermost first. */
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: prepare, stackTraceLimit: 12 });
  try {
    const holder = { stack: [] };
    Error.captureStackTrace(holder);
    return filesOf(holder.stack);
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

/** @param {string | undefined} file */
const isOwn = (file) => file !== undefined && !file.startsWith('node:') && !file.includes('/node_modules/');

/** The workspace's code or the program made the running call itself. */
const calledByOwnCode = () => isOwn(callers()[0]);

/** It made the call itself or through a library, as opposed to the runner, a loader or the DOM. */
const calledForOwnCode = () => isOwn(callers().find((file) => isOwn(file) || TOOLING.test(file)));

/** Keeps track of where errors come from. */
class ErrorOrigins {
  /** @param {any} global */
  constructor(global) {
    /** @type {WeakMap<object, string | undefined>} */
    this.files = new WeakMap();
    /** @type {WeakSet<object>} */
    this.constructed = new WeakSet();
    this.realms = [...new Set([global, globalThis])];
    // The interpreter makes its own errors without the global constructors, so only code comes through these.
    for (const name of NATIVE_ERRORS) {
      /** @param {any} target @param {unknown[]} args @param {any} subclass */
      const construct = (target, args, subclass) => {
        const error = Reflect.construct(target, args, subclass === watched ? target : subclass);
        this.constructed.add(error);
        return error;
      };
      /** @type {any} */
      const watched = new Proxy(global[name], {
        construct,
        apply: (target, _, args) => construct(target, args, target),
      });
      global[name] = watched.prototype.constructor = watched;
    }
    /** @param {Error} error @param {NodeJS.CallSite[]} frames */
    this.prepareStackTrace = (error, frames) => {
      this.files.set(error, filesOf(frames)[0]);
      return [Error.prototype.toString.call(error), ...frames].join('\n    at ');
    };
  }

  /** Takes the formatting of stacks over from the runner, which may take it back whenever it loads a file. */
  watch() {
    for (const realm of this.realms) realm.Error.prepareStackTrace = this.prepareStackTrace;
  }

  /** @param {any} error */
  facts(error) {
    if (typeof error?.stack !== 'string') return { origin: null, byInterpreter: false };
    const isNative = NATIVE_ERRORS.includes(error.constructor?.name) && !this.constructed.has(error);
    const isSystem = typeof error.errno === 'number' && typeof error.syscall === 'string';
    const origin = this.files.get(error) ?? null;
    return { origin, byInterpreter: isNative || isSystem || origin?.startsWith('node:') === true };
  }
}

module.exports = { ErrorOrigins, PROGRAM, calledByOwnCode, calledForOwnCode };
