// Plays the engine's rounds on a test file that is loaded once: each runs some of its tests, with a mutant or none.
'use strict';

const fs = require('node:fs');
const { Channel } = require('./channel.cjs');

const COUNTERS = fs.readFileSync(`${__dirname}/counters.js`, 'utf8');
// Taken before a test can fake it.
const now = process.hrtime.bigint;

/**
 * @typedef {object} Round
 * @property {{ index: number, limit: number | null }[]} tests Each with its time limit, in milliseconds.
 * @property {number | null} mutant
 * @property {number | null} fuel
 * @property {boolean} reversed
 */

/**
 * How to read and set a runner's tree of groups and tests.
 * @typedef {object} Shape
 * @property {(node: any) => any[] | undefined} children `undefined` for a test.
 * @property {(node: any) => string} title
 * @property {(group: any, children: any[]) => void} arrange
 */

class Rounds {
  /** @param {any} realm The tests' global object. @param {any} root @param {Shape} shape */
  constructor(realm, root, shape) {
    new realm.Function(COUNTERS)();
    this.counters = realm.__precedent;
    this.channel = new Channel(process.env.PRECEDENT_CHANNEL ?? '');
    this.root = root;
    this.shape = shape;
    /** @type {Map<any, any[]>} */
    this.groups = new Map();
    /** @type {Map<any, number>} */
    this.indices = new Map();
    /** @type {Map<number, number | null>} */
    this.limits = new Map();
    /** @type {Round | undefined} */
    this.round = undefined;
    /** A test has failed under the mutant, so the rest need not run. */
    this.isSettled = false;
    this.began = now();
    this.channel.send({ say: 'collected', tests: this.collect(root, []), sites: this.counters.take() });
  }

  /** @param {any} node @param {string[]} path @returns {string[][]} */
  collect(node, path) {
    const children = this.shape.children(node);
    if (!children) {
      this.indices.set(node, this.indices.size);
      return [path];
    }
    this.groups.set(node, [...children]);
    return children.flatMap((child) => this.collect(child, [...path, this.shape.title(child)]));
  }

  /** Ends the last round, waits for the next, and leaves only its tests in the tree. */
  async next() {
    if (this.round) this.channel.send({ say: 'done' });
    const round = /** @type {Round} */ (await this.channel.receive());
    this.round = round;
    this.isSettled = false;
    this.limits = new Map(round.tests.map(({ index, limit }) => [index, limit]));
    this.prune(this.root, round.reversed);
    this.refuel();
  }

  /** Whether the round has a test at or below `node`. @param {any} node @param {boolean} reversed @returns {boolean} */
  prune(node, reversed) {
    const kept = this.groups.get(node)?.filter((child) => this.prune(child, reversed));
    if (!kept) return this.limits.has(this.indices.get(node) ?? -1);
    this.shape.arrange(node, reversed ? kept.reverse() : kept);
    return kept.length > 0;
  }

  refuel() {
    this.counters.begin(this.round?.mutant ?? -1, this.round?.fuel ?? Infinity, false);
  }

  /** @param {any} test */
  limitOf(test) {
    return this.limits.get(this.indices.get(test) ?? -1) ?? undefined;
  }

  /** @param {any} test */
  begin(test) {
    this.channel.send({ say: 'began', index: this.indices.get(test), sites: this.counters.take() });
    this.refuel();
    this.began = now();
  }

  /** @param {'passed' | 'failed' | 'skipped'} outcome @param {any} [error] */
  end(outcome, error) {
    const status = this.counters.exhausted ? 'failed' : outcome;
    const milliseconds = Number((now() - this.began) / 1_000_000n);
    const message = error === undefined ? '' : String(error?.message ?? error);
    this.channel.send({ say: 'ended', status, message, milliseconds, sites: this.counters.take() });
    this.isSettled ||= status === 'failed' && this.round?.mutant !== null;
  }
}

module.exports = { Rounds };
