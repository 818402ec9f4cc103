// Notes what the module's functions are called with, and which members the code asks of a program's objects.
'use strict';

const { encode } = require('./encode.cjs');

const CALLS_PER_FUNCTION = 2;
const MAX_CALLS = 16;
const MAX_ASKED = 128;

class Tracer {
  /** @param {any} global */
  constructor(global) {
    this.global = global;
    /** @type {[number, [string, unknown][]][]} */
    this.calls = [];
    /** @type {Map<string, [number, string]>} */
    this.asked = new Map();
    // Encoding runs getters, which are calls too.
    this.isEncoding = false;
  }

  /** @param {number} site @param {object} params */
  enter(site, params) {
    const { calls, global } = this;
    if (this.isEncoding || calls.length >= MAX_CALLS) return;
    if (calls.filter(([other]) => other === site).length >= CALLS_PER_FUNCTION) return;
    this.isEncoding = true;
    calls.push([site, Object.entries(params).map(([name, value]) => [name, encode(value, { full: true, global })])]);
    this.isEncoding = false;
  }

  /** @param {number} number @param {object} object */
  asking(number, object) {
    /** @param {string | symbol} key */
    const note = (key) => {
      if (this.isEncoding || typeof key !== 'string' || this.asked.size >= MAX_ASKED) return;
      if (key in object && !Object.hasOwn(object, key)) return;
      this.asked.set(`${number} ${key}`, [number, key]);
    };
    return new Proxy(object, {
      get: (_, key) => (note(key), Reflect.get(object, key)),
      has: (_, key) => (note(key), Reflect.has(object, key)),
    });
  }

  report() {
    return { calls: this.calls, asked: [...this.asked.values()] };
  }
}

module.exports = { Tracer };
