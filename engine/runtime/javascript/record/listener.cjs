// Notes what one call reads of its environment, and what it calls there. Each method hands its last argument back.
'use strict';

const { types } = require('node:util');
const { isObject } = require('../encode.cjs');
const { OUTSIDE_FUNCTIONS, copy, handleOf } = require('./objects.cjs');

const MAX_EVENTS = 60;
// Before a test fakes it.
const { Date } = globalThis;

/**
 * @typedef {import('./objects.cjs').Handle} Handle
 * @typedef {Record<string, any>} Event
 * @typedef {{ on: Handle, key: string | null, args: unknown[] | null, isEffect: boolean, event?: Event }} Pending
 */

/** The calls that gave a promise. @type {WeakMap<object, Event>} */
const promised = new WeakMap();

class Listener {
  constructor() {
    this.isOpen = false;
    this.hasEffect = false;
    /** @type {Event[]} */
    this.events = [];
    /** @type {Map<Handle, string>} */
    this.names = new Map();
    /** By site. @type {(Pending | undefined)[]} */
    this.pending = [];
    /** The call that is running. @type {Pending | undefined} */
    this.calling = undefined;
    /** @type {Event | undefined} */
    this.waiting = undefined;
    /** @type {Handle | undefined} */
    this.receiver = undefined;
    /** @type {any} */
    this.last = undefined;
  }

  /** @param {Event} event */
  add(event) {
    if (this.events.length < MAX_EVENTS) this.events.push(event);
    return event;
  }

  /** @param {string} name @param {unknown} value */
  named(name, value) {
    const handle = this.isOpen && handleOf(value);
    if (handle) this.names.set(handle, name);
    return value;
  }

  /** @param {unknown} value */
  of(value) {
    if (this.isOpen) this.last = value;
    return value;
  }

  /** @param {string} key @param {unknown} value */
  read(key, value) {
    if (this.isOpen) this.tellRead(key, value);
    return value;
  }

  /** After a destructuring. @param {Record<string, unknown>} parts */
  picked(parts) {
    const { last } = this;
    if (this.isOpen) for (const key in parts) this.tellRead(key, parts[key], last);
    return 0;
  }

  /** @param {string} key @param {unknown} value */
  tellRead(key, value, target = this.last) {
    const on = handleOf(target);
    if (!on?.isLive || on === this.receiver) return;
    if (!this.events.some((event) => event.on === on && event.key === key)) this.add({ on, key, value: copy(value) });
  }

  /** @param {string} variable @param {string | undefined} value */
  variable(variable, value) {
    if (this.isOpen) this.add({ variable, value: value ?? null });
    return value;
  }

  /** @param {Date | number} time */
  now(time) {
    if (this.isOpen && !this.events.some((event) => event.clock)) this.add({ clock: new Date(Number(time)) });
    return time;
  }

  /** @param {number} site @param {string | null} key @param {unknown} target */
  on(site, key, target) {
    if (this.isOpen) {
      const on = handleOf(target);
      this.pending[site] = on && { on, key, args: null, isEffect: false };
    }
    return target;
  }

  /** @param {number} site @param {unknown[]} args */
  given(site, args) {
    if (this.isOpen && (this.calling = this.pending[site])) this.calling.args = args;
    return args;
  }

  /** @param {number} site @param {unknown} value */
  gave(site, value) {
    if (this.isOpen) this.tellCall(this.pending[site], value, false);
    return value;
  }

  /** @param {Pending | undefined} call @param {unknown} value @param {boolean} threw */
  tellCall(call, value, threw) {
    this.calling = undefined;
    if (!call?.args) return;
    const { on, key, args } = call;
    call.args = null;
    const isAsync = types.isPromise(value);
    const isEffect =
      call.isEffect ||
      on.isOutside ||
      (isAsync && on.kind === 'foreign') ||
      (this.names.has(on) && OUTSIDE_FUNCTIONS.test(key ?? ''));
    this.hasEffect ||= isEffect;
    if (this.events.length >= MAX_EVENTS) return;
    if (on === this.receiver || on.kind === 'inert' || !(isEffect || isAsync || on.isLive)) return;
    const given = args.map((arg) => ({ value: copy(arg) }));
    const event = { on, key, args: given, value: isAsync ? ['undefined'] : copy(value), isEffect, isAsync, threw };
    call.event = this.add(event);
    if (isAsync) promised.set(/** @type {object} */ (value), event);
  }

  /** @param {unknown} value */
  awaiting(value) {
    if (this.isOpen) this.waiting = isObject(value) ? promised.get(value) : undefined;
    return value;
  }

  /** @param {unknown} value */
  awaited(value) {
    if (this.isOpen && this.waiting) this.waiting.value = copy(value);
    this.waiting = undefined;
    return value;
  }

  /** @param {unknown} error */
  caught(error) {
    if (this.isOpen && this.waiting) Object.assign(this.waiting, { value: copy(error), threw: true });
    else if (this.isOpen) this.tellCall(this.calling, error, true);
    this.waiting = undefined;
    return error;
  }
}

module.exports = { Listener, MAX_EVENTS };
