// Describes any value as JSON, for `runner/wire.rs`. It works across realms, never throws and uses up no iterator.
'use strict';

const { types } = require('node:util');

/**
 * @typedef {object} Options
 * @property {boolean} full Go deep, and run getters, `toString` and iterators. Otherwise none of the value's code runs.
 * @property {any} global The global object of the code that made the value.
 * @property {(promise: Promise<unknown>) => void} [onPromise]
 * @property {(value: object) => unknown} [refer] Describes all but plain data, for which it gives nothing.
 *
 * @typedef {{ value: unknown, parent: Task | null, depth: number, slot: unknown[], index: number }} Task
 */

const FULL = { levels: 5, items: 24, fields: 48, values: 400 };
const OUTLINE = { levels: 1, items: 6, fields: 16, values: 24 };
const RECORDED = { levels: 6, items: 40, fields: 0, values: 200 };
const MAX_TEXT = 2000;
const MAX_ITERATED = 1000;
const MAX_PROTOTYPES = 32;
const UNAVAILABLE = ['unavailable'];
const UNREAD = Symbol('unread');
const LONE_SURROGATE = /\p{Surrogate}/u;
// A DOM node has hundreds of getters, most of which lead to the rest of the document.
const NODE_FIELDS = ['nodeName', 'textContent', 'className', 'value', 'checked', 'disabled', 'outerHTML'];

/** @param {object} object @param {PropertyKey} key */
const ownValue = (object, key) => Object.getOwnPropertyDescriptor(object, key)?.value;

/** The prototypes of a value, nearest first, without `Object.prototype`. @param {object} value */
function prototypesOf(value) {
  const chain = [];
  for (let at = Object.getPrototypeOf(value); at && chain.length < MAX_PROTOTYPES; at = Object.getPrototypeOf(at)) {
    if (Object.getPrototypeOf(at) === null && ownValue(at, 'constructor')?.name === 'Object') break;
    chain.push(at);
  }
  return chain;
}

/** @param {any} constructor @param {any} global */
function nameOf(constructor, global) {
  const name = typeof constructor?.name === 'string' ? constructor.name : '';
  const isGlobal =
    name !== '' && [global, globalThis].some((realm) => realm[name]?.prototype === constructor.prototype);
  return [name, isGlobal ? '' : null, null];
}

/** @param {object[]} prototypes */
const constructorsOf = (prototypes) => prototypes.map((at) => ownValue(at, 'constructor')).filter(Boolean);

/** The class of any value, primitives included. @param {unknown} value @param {any} global */
function classOf(value, global) {
  if (value === null || value === undefined) return [String(value), null, null];
  return nameOf(constructorsOf(prototypesOf(Object(value)))[0] ?? Object, global);
}

/** @param {string} text */
function encodeText(text) {
  if (text.length > MAX_TEXT) return ['long', text.length];
  return LONE_SURROGATE.test(text) ? ['ill', Array.from(text, (character) => character.codePointAt(0))] : text;
}

/** @param {number} number */
function encodeNumber(number) {
  if (Object.is(number, -0)) return ['float', '-0'];
  return Number.isSafeInteger(number) ? number : ['float', String(number)];
}

/** @param {unknown} value */
function encodeScalar(value) {
  switch (typeof value) {
    case 'undefined':
      return ['undefined'];
    case 'number':
      return encodeNumber(value);
    case 'bigint':
      return ['bigint', String(value)];
    case 'string':
      return encodeText(value);
    case 'symbol':
      return UNAVAILABLE;
    default:
      return value;
  }
}

/** @param {unknown} value @returns {value is object} */
const isObject = (value) => (typeof value === 'object' && value !== null) || typeof value === 'function';

/** @template T @param {Iterable<T>} iterable @param {number} count */
function take(iterable, count) {
  /** @type {T[]} */
  const items = [];
  if (count > 0) for (const item of iterable) if (items.push(item) >= count) break;
  return items;
}

class Encoder {
  /** @param {Options} options */
  constructor(options) {
    this.options = options;
    this.limits = options.refer ? RECORDED : options.full ? FULL : OUTLINE;
    /** @type {Task[]} */
    this.queue = [];
    this.count = 0;
  }

  /** @param {unknown} value */
  run(value) {
    const root = this.children([value], null);
    for (const task of this.queue) {
      try {
        task.slot[task.index] = this.describe(task.value, task);
      } catch {
        // It stays unavailable.
      }
    }
    return root[0];
  }

  /** Slots for `values`, which are filled when their turn comes. @param {unknown[]} values @param {Task | null} parent */
  children(values, parent) {
    /** @type {unknown[]} */
    const slot = [];
    const depth = parent ? parent.depth + 1 : 0;
    for (const value of values) {
      const hasRoom = this.count++ < this.limits.values;
      if (hasRoom && isObject(value)) this.queue.push({ value, parent, depth, slot, index: slot.length });
      slot.push(hasRoom && !isObject(value) ? encodeScalar(value) : UNAVAILABLE);
    }
    return slot;
  }

  /** How many items of the task's value to describe. @param {Task} task */
  room(task) {
    return task.depth < this.limits.levels ? this.limits.items : 0;
  }

  /** @param {any} value @param {Task} task @returns {unknown} */
  describe(value, task) {
    return this.options.refer?.(value) ?? (typeof value === 'function' ? this.callable(value, task) : this.object(value, task));
  }

  /** @param {any} value @param {Task} task */
  callable(value, task) {
    const calls = value._isMockFunction === true ? value.mock.calls : value.isSinonProxy === true ? value.args : null;
    if (calls) {
      const first = take(/** @type {unknown[][]} */ (calls), this.room(task));
      return ['spy', calls.length, first.map((call) => this.children(call.slice(0, FULL.items), task))];
    }
    const prototype = Object.getOwnPropertyDescriptor(value, 'prototype');
    const isClass = prototype?.value && (!prototype.writable || Object.keys(prototype.value).length > 0);
    return isClass ? ['class', nameOf(value, this.options.global)] : ['function', Math.max(0, value.length | 0)];
  }

  /** @param {any} value @param {Task} task */
  object(value, task) {
    for (let above = task.parent; above; above = above.parent) if (above.value === value) return UNAVAILABLE;
    if (types.isPromise(value)) {
      this.options.onPromise?.(value);
      return ['awaitable'];
    }
    if (!this.options.full && types.isProxy(value)) return UNAVAILABLE;
    const prototypes = prototypesOf(value);
    const owners = [value, ...prototypes];
    /** @param {PropertyKey} key */
    const inherits = (key) => owners.some((at) => Object.hasOwn(at, key) && typeof ownValue(at, key) === 'function');
    if (inherits('then')) return ['awaitable'];
    if (inherits('next') && (inherits(Symbol.iterator) || inherits(Symbol.asyncIterator))) {
      return ['iterator', inherits(Symbol.asyncIterator)];
    }
    const constructors = constructorsOf(prototypes);
    // Fake timers hand out dates of their own subclass.
    if (types.isDate(value) && /^(Clock|Mock)?Date$/.test(constructors[0]?.name)) {
      return ['date', Number.isNaN(Date.prototype.getTime.call(value)) ? null : Date.prototype.toISOString.call(value)];
    }
    if (prototypes.length === 0) {
      const symbols = Object.getOwnPropertySymbols(value);
      if (!symbols.some((key) => Object.prototype.propertyIsEnumerable.call(value, key))) {
        const keys = Object.keys(value);
        const first = keys.slice(0, this.room(task));
        const members = first.map((key) => this.read(value, key));
        return ['literal', keys.length, this.children(first, task), this.children(members, task)];
      }
    }
    const isDecorated = Array.isArray(value) && value.length < MAX_ITERATED && Object.keys(value).length > value.length;
    const builtIn = prototypes.length === 1 && !isDecorated && this.collection(value, task);
    if (builtIn) return builtIn;
    if (this.options.full && this.room(task) === 0) return UNAVAILABLE;
    const fields = this.room(task) > 0 ? this.fields(value, prototypes) : [];
    const text =
      this.options.full && inherits('toString') && !ArrayBuffer.isView(value) ? attempt(() => String(value)) : 0;
    return [
      'instance',
      nameOf(constructors[0] ?? Object, this.options.global),
      constructors.slice(1).map((base) => String(base.name)),
      fields.map(([name]) => name),
      this.children(
        fields.map(([, field]) => field),
        task,
      ),
      typeof text === 'string' && text.length <= MAX_TEXT ? text : null,
      null,
      attempt(() => this.contents(value, task, inherits(Symbol.iterator))) ?? [],
    ];
  }

  /** The keys, then the values. @param {unknown[][]} entries @param {Task} task */
  entries(entries, task) {
    return [0, 1].map((side) =>
      this.children(
        entries.map((entry) => entry[side]),
        task,
      ),
    );
  }

  /** @param {any} value @param {Task} task */
  collection(value, task) {
    const room = this.room(task);
    if (Array.isArray(value) || types.isTypedArray(value)) {
      const items = [];
      while (items.length < Math.min(room, value.length)) items.push(this.read(value, items.length));
      return ['list', value.length, this.children(items, task)];
    }
    if (types.isSet(value)) {
      const size = Reflect.get(Set.prototype, 'size', value);
      return ['set', size, this.children(take(Set.prototype.values.call(value), room), task)];
    }
    if (types.isMap(value)) {
      const size = Reflect.get(Map.prototype, 'size', value);
      return ['map', size, ...this.entries(take(Map.prototype.entries.call(value), room), task)];
    }
    return null;
  }

  /** What an instance holds, as a list of none or one. @param {any} value @param {Task} task @param {boolean} isIterable */
  contents(value, task, isIterable) {
    const builtIn = this.collection(value, task);
    if (builtIn) return [builtIn];
    if (!this.options.full) return [];
    if (types.isBoxedPrimitive(value)) return this.children([value.valueOf()], task);
    if (!isIterable || value[Symbol.iterator]() === value[Symbol.iterator]()) return [];
    const items = take(value, MAX_ITERATED);
    return items.length < MAX_ITERATED ? [this.collection(items, task)] : [];
  }

  /** @param {any} value @param {object[]} prototypes @returns {[string, unknown][]} */
  fields(value, prototypes) {
    const { full } = this.options;
    const isHuge = ArrayBuffer.isView(value) || (Array.isArray(value) && value.length >= MAX_ITERATED);
    const isIndexed = Array.isArray(value) || types.isStringObject(value);
    let names = isHuge ? [] : Object.keys(value).filter((key) => !isIndexed || Number.isNaN(Number(key)));
    if (types.isNativeError(value)) {
      names = ['name', 'message', ...names.filter((name) => name !== 'stack'), ...('cause' in value ? ['cause'] : [])];
    }
    if (types.isRegExp(value)) {
      names.push('source', 'flags');
    } else if (full && 'nodeType' in value && 'ownerDocument' in value) {
      names = NODE_FIELDS.filter((name) => name in value);
    } else if (full && !isHuge) {
      for (const at of prototypes) {
        names.push(...Object.getOwnPropertyNames(at).filter((name) => Object.getOwnPropertyDescriptor(at, name)?.get));
      }
    }
    /** @type {[string, any][]} */
    const fields = take(new Set(names.filter((name) => !name.startsWith('_'))), this.limits.fields).map((name) => [
      name,
      this.read(value, name),
    ]);
    return fields.filter(([, field]) => typeof field !== 'function' || field._isMockFunction || field.isSinonProxy);
  }

  /** @param {any} object @param {string | number} key */
  read(object, key) {
    if (!this.options.full) {
      const own = Object.getOwnPropertyDescriptor(object, key);
      return own && 'value' in own ? own.value : UNREAD;
    }
    try {
      return object[key];
    } catch {
      return UNREAD;
    }
  }
}

/** @template T @param {() => T} action @returns {T | undefined} */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** @param {unknown} value @param {Options} options */
const encode = (value, options) => new Encoder(options).run(value);

module.exports = { UNAVAILABLE, attempt, classOf, encode, encodeScalar, isObject, ownValue, prototypesOf };
