// Notes what the assertions of an existing test file see, for `living/update`, which rewrites them to call this.
'use strict';

const { appendFileSync } = require('node:fs');
const { encode } = require('./encode.cjs');

class Watch {
  /** @param {string} folder @param {number} id @param {unknown} global */
  constructor(folder, id, global) {
    this.file = `${folder}/watched.jsonl`;
    this.id = id;
    this.global = global;
    /** @type {unknown[]} One value, unless it was never seen. */
    this.actual = [];
    /** @type {unknown[]} */
    this.wanted = [];
    /** @type {string | null} */
    this.failure = null;
  }

  /** @template T @param {T} value */
  value(value) {
    this.actual = [value];
    return value;
  }

  /** @template T @param {T} value */
  expected(value) {
    this.wanted.push(value);
    return value;
  }

  /** @param {any} promise */
  resolved(promise) {
    promise?.then?.(this.value.bind(this), () => {});
    return promise;
  }

  /** Takes a function that throws, a promise that rejects, or the error itself. @param {any} source @returns {unknown} */
  thrown(source) {
    const note = (/** @type {any} */ error) => this.value([error?.message, error]);
    if (typeof source === 'function') {
      return () => {
        try {
          return this.thrown(source());
        } catch (error) {
          note(error);
          throw error;
        }
      };
    }
    if (typeof source?.then === 'function') source.then(undefined, note);
    else if (typeof source?.stack === 'string') note(source);
    return source;
  }

  /** @param {unknown} error */
  fail(error) {
    this.failure = String(error).replace(/\p{Surrogate}/gu, '?');
  }

  end() {
    const { id, failure, global } = this;
    const all = (/** @type {unknown[]} */ values) => values.map((value) => encode(value, { full: true, global }));
    const seen = failure === null ? [[], []] : [all(this.actual), all(this.wanted)];
    appendFileSync(this.file, `${JSON.stringify([id, failure, ...seen])}\n`);
  }
}

module.exports = { Watch };
