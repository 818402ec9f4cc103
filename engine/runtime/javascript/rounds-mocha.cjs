// Makes mocha run the loaded file once for each round.
'use strict';

const { Rounds } = require('./rounds.cjs');

/** @type {import('./rounds.cjs').Shape} */
const SHAPE = {
  children: (node) => (node.type === 'test' ? undefined : [...node.tests, ...node.suites]),
  title: (node) => node.title,
  arrange(group, children) {
    group.tests = children.filter((child) => child.type === 'test');
    group.suites = children.filter((child) => child.type !== 'test');
  },
};

/** A test lasts until the next begins, since its `afterEach` hooks run after mocha has judged it. @param {Rounds} rounds @param {any} runner */
function follow(rounds, runner) {
  /** @type {{ test: unknown, status: 'passed' | 'failed' | 'skipped', error?: unknown } | undefined} */
  let current;
  const end = () => {
    if (current) rounds.end(current.status, current.error);
    current = undefined;
  };
  const begin = (/** @type {unknown} */ test) => {
    if (current && current.test === test) return current;
    end();
    rounds.begin(test);
    return (current = { test, status: 'passed' });
  };
  runner.on('test', begin).on('suite', end).on('end', end);
  runner.on('pending', (/** @type {unknown} */ test) => void (begin(test).status = 'skipped'));
  runner.on('fail', (/** @type {unknown} */ _test, /** @type {unknown} */ error) => {
    if (current) Object.assign(current, { status: 'failed', error });
    if (rounds.round?.mutant !== null) runner.abort();
  });
}

/** @param {any} Mocha */
function playRounds(Mocha) {
  const { run } = Mocha.prototype;
  /** @this {any} */
  Mocha.prototype.run = async function () {
    if (this.suite.hasOnly()) this.suite.filterOnly();
    const rounds = new Rounds(globalThis, this.suite, SHAPE);
    for (const group of rounds.groups.keys()) Object.assign(group, { _onlyTests: [], _onlySuites: [] });
    const declared = [...rounds.indices.keys()].map((test) => ({ test, timeout: test.timeout() }));
    this.cleanReferencesAfterRun(false).reporter(function Follower(/** @type {unknown} */ runner) {
      follow(rounds, runner);
    });
    for (;;) {
      await rounds.next();
      for (const { test, timeout } of declared) test.timeout(rounds.limitOf(test) ?? timeout).retries(0);
      await new Promise((resolve) => run.call(this, resolve));
    }
  };
}

module.exports = { playRounds };
