// Remembers of each object that is no plain data what it is and how it was made, without keeping it alive.
'use strict';

const fs = require('node:fs');
const { types } = require('node:util');
const { UNAVAILABLE, classOf, encode, encodeScalar, isObject, ownValue, prototypesOf } = require('../encode.cjs');

// What is done with these is an effect: on a store, or on another machine.
const OUTSIDE_CLASSES =
  /(Database|DatabaseSync|Statement|StatementSync|Client|Pool|Connection|Socket|Redis|Mail|Collection)$/;
const OUTSIDE_FUNCTIONS = /^(fetch|random|randomUUID|randomBytes|randomInt|(exec|execFile|spawn)(Sync)?)$/;
const CLIENT_METHODS = ['prepare', 'query', 'transaction'];
const MAX_DEPTH = 4;
const MAX_KEYS = 40;
const MAX_TEXT = 20000;

/** @typedef {Record<string, any>} Call */

const state = {
  ticks: 0,
  depth: 0,
  metLive: false,
  metStranger: false,
  global: globalThis,
  /** How the record that is being written refers to an object. @type {(handle: Handle) => unknown} */
  spell: () => UNAVAILABLE,
};
/** @type {WeakMap<object, Handle>} */
const known = new WeakMap();
/** By prototype. @type {WeakMap<object, { name: unknown[], isClient: boolean }>} */
const classes = new WeakMap();
/** The names of the project's classes. @type {Set<string>} */
const ownClasses = new Set();

/** Stands for an object in records. */
class Handle {
  /** @param {unknown[]} name @param {string} kind */
  constructor(name, kind) {
    this.class = name;
    this.kind = kind;
    this.isOutside = false;
    /** A test may have to stand in for it, so what is done with it counts. */
    this.isLive = kind === 'foreign';
    this.born = state.ticks++;
    /** @type {Call[]} */
    this.makers = [];
    /** @type {Call[]} */
    this.uses = [];
    /** @type {unknown} */
    this.fields = undefined;
  }

  toJSON() {
    return state.spell(this);
  }
}

/** @param {object} value */
function isPlain(value) {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Whether it can be copied: a collection, a date, or a plain object without methods. @param {any} value */
function isData(value) {
  if (typeof value === 'function' || types.isProxy(value) || types.isModuleNamespaceObject(value)) return false;
  if (!isPlain(value)) return Array.isArray(value) || types.isMap(value) || types.isSet(value) || types.isDate(value);
  if (known.has(value) || value === Math || Symbol.toStringTag in value) return false;
  let count = 0;
  for (const key in value) {
    const own = Object.getOwnPropertyDescriptor(value, key);
    if (own?.get || typeof own?.value === 'function') return false;
    if (++count > MAX_KEYS) break;
  }
  return true;
}

/** What to construct its class with, for a value. @param {any} value @param {string} name */
function argumentsFor(value, name) {
  if (types.isNativeError(value)) return [ownValue(value, 'message')];
  if (types.isRegExp(value)) return [value.source, value.flags];
  if (name === 'Buffer') return value.length < MAX_TEXT ? [value.toString()] : null;
  return value instanceof URL || value instanceof URLSearchParams ? [String(value)] : null;
}

/** A client is also told by its methods, as its name may have been minified. @param {object} value */
function describeClass(value) {
  const prototype = Object.getPrototypeOf(value) ?? Object.prototype;
  let described = classes.get(prototype);
  if (!described) {
    const name = classOf(value, state.global);
    const has = (/** @type {object} */ at) => CLIENT_METHODS.some((key) => typeof ownValue(at, key) === 'function');
    described = { name, isClient: OUTSIDE_CLASSES.test(String(name[0])) || prototypesOf(value).some(has) };
    classes.set(prototype, described);
  }
  return described;
}

/** @param {any} value */
function meet(value) {
  if (typeof value === 'function') {
    const handle = new Handle([String(ownValue(value, 'name') ?? ''), null, null], 'function');
    handle.isOutside = OUTSIDE_FUNCTIONS.test(String(handle.class[0]));
    return handle;
  }
  if (types.isProxy(value)) return new Handle(['Object', '', null], 'foreign');
  const { name, isClient } = describeClass(value);
  const className = String(name[0]);
  const args = argumentsFor(value, className);
  const isInert = args || (name[1] === '' && !isPlain(value) && !/^(Response|Request|Headers)$/.test(className));
  const kind = isPlain(value) ? 'plain' : ownClasses.has(className) ? 'own' : isInert ? 'inert' : 'foreign';
  const handle = new Handle(name, kind);
  known.set(value, handle);
  handle.isOutside = value === fs || value === fs.promises || (kind === 'foreign' && isClient);
  if (args) handle.makers.push({ args: args.map((value) => ({ value })) });
  if (kind === 'plain' && !handle.isOutside && !(Symbol.toStringTag in value)) {
    const keys = Object.keys(value).slice(0, MAX_KEYS);
    handle.fields = ['literal', keys.length, keys, keys.map((key) => copy(ownValue(value, key)))];
    handle.isLive = true;
  }
  return handle;
}

/** Nothing for plain data. @param {unknown} value */
function handleOf(value) {
  if (!isObject(value)) return undefined;
  let handle = known.get(value);
  try {
    if (!handle && !isData(value)) known.set(value, (handle = meet(value)));
  } catch {
    // An object that refuses to be looked at must not stop the program.
  }
  return handle;
}

/** @param {object} value */
function refer(value) {
  const handle = handleOf(value);
  state.metLive ||= handle?.isLive === true;
  state.metStranger ||= handle?.kind === 'own' && handle.makers.length === 0;
  return handle;
}

/** A value as it is now. @param {unknown} value */
function copy(value) {
  if (typeof value === 'string' ? value.length <= MAX_TEXT : value === null || typeof value === 'boolean') return value;
  if (!isObject(value)) return encodeScalar(value);
  if (handleOf(value)) return refer(value);
  if (state.depth >= MAX_DEPTH) return UNAVAILABLE;
  state.depth++;
  try {
    return encode(value, { full: false, global: state.global, refer });
  } finally {
    state.depth--;
  }
}

module.exports = { Handle, OUTSIDE_FUNCTIONS, copy, handleOf, known, ownClasses, state };
