// Jest's `testRunner`: jest-circus, which runs the loaded file once for each round.
'use strict';

const { realpathSync } = require('node:fs');
const { createRequire } = require('node:module');
const { Rounds } = require('./rounds.cjs');

const circusFile = ['jest-cli', 'jest-config', 'jest-circus'].reduce(
  (from, name) => createRequire(from).resolve(name),
  realpathSync(process.argv[1]),
);

/** @type {import('./rounds.cjs').Shape} */
const SHAPE = {
  children: (node) => node.children,
  title: (node) => node.name,
  arrange: (group, children) => void (group.children = children),
};

/** @param {Rounds} rounds @param {{ name: string, test?: any }} event */
function follow(rounds, { name, test }) {
  if (name === 'test_start' && rounds.isSettled) test.mode = 'skip';
  else if (rounds.isSettled) return;
  else if (name === 'test_start') rounds.begin(test);
  else if (name === 'test_skip' || name === 'test_todo') rounds.end('skipped');
  else if (name === 'test_done') rounds.end(test.errors.length > 0 ? 'failed' : 'passed', test.errors.flat()[0]);
}

/** @param {any} globalConfig @param {any} config @param {any} environment @param {any} runtime @param {string} file */
module.exports = (globalConfig, config, environment, runtime, file) => {
  const own = environment.handleTestEvent?.bind(environment);
  const realm = environment.global;
  /** @type {Rounds | undefined} */
  let rounds;
  environment.handleTestEvent = async (/** @type {any} */ event, /** @type {any} */ state) => {
    await own?.(event, state);
    if (rounds) return follow(rounds, event);
    if (event.name !== 'run_start') return;
    rounds = new Rounds(realm, state.rootDescribeBlock, SHAPE);
    realm[Symbol.for('RETRY_TIMES')] = 0;
    const declared = [...rounds.indices.keys()].map((test) => ({ test, mode: test.mode, timeout: test.timeout }));
    // From jest 30 on, this is another copy of the code than the one that collected the tests.
    const { run, setState } = runtime.requireInternalModule(circusFile);
    setState(state);
    for (;;) {
      await rounds.next();
      for (const { test, mode, timeout } of declared) {
        Object.assign(test, { mode, timeout: rounds.limitOf(test) ?? timeout, concurrent: false });
        Object.assign(test, { errors: [], status: null, seenDone: false });
      }
      for (const group of rounds.groups.keys()) {
        for (const hook of group.hooks) hook.seenDone = false;
      }
      realm[Symbol.for('$$jest-matchers-object')]?.state.snapshotState?.clear();
      await run();
    }
  };
  const circus = createRequire(circusFile)('jest-circus/runner');
  return (circus.default ?? circus)(globalConfig, config, environment, runtime, file);
};
