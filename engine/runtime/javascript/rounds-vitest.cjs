// Makes vitest run the loaded file once for each round.
'use strict';

const { clearTimeout, setTimeout } = require('node:timers');
const { Rounds } = require('./rounds.cjs');

/** @type {import('./rounds.cjs').Shape} */
const SHAPE = {
  children: (node) => node.tasks,
  title: (node) => node.name,
  arrange: (group, children) => void (group.tasks = children),
};

/** Vitest fixes a test's own time limit when it collects it. @param {() => unknown} run @param {number} limit */
async function within(run, limit) {
  let timer;
  const late = new Promise((_, reject) => (timer = setTimeout(reject, limit, new Error('it timed out'))));
  try {
    await Promise.race([late, run()]);
  } finally {
    clearTimeout(timer);
  }
}

/** Runs `then` after one of the runner's hooks. @param {any} runner @param {string} name @param {(argument: any) => unknown} then */
function after(runner, name, then) {
  const own = runner[name];
  runner[name] = async function (/** @type {unknown} */ argument) {
    await own?.call(this, argument);
    await then.call(this, argument);
  };
}

/** @param {any} runner @param {any[]} files Vitest runs whatever is added to them. @param {any} realm @param {any} getFn */
async function play(runner, files, realm, getFn) {
  const [file] = files;
  if (file.result?.state === 'fail') return;
  const rounds = new Rounds(realm, file, SHAPE);
  const declared = [...rounds.groups.keys(), ...rounds.indices.keys()].map((task) => ({ task, mode: task.mode }));
  const next = async () => {
    await rounds.next();
    const plain = { result: undefined, pending: false, concurrent: false, shuffle: false, retry: 0, repeats: 0 };
    for (const { task, mode } of declared) Object.assign(task, plain, { mode });
    file.mode = 'run';
  };
  /** @type {any} */
  let current;
  // No hook follows a test that is skipped.
  const end = () => {
    const { state, errors } = current?.result ?? {};
    if (current) rounds.end(state === 'pass' ? 'passed' : state === 'fail' ? 'failed' : 'skipped', errors?.[0]);
    current = undefined;
  };
  runner.onTaskUpdate = async () => {};
  runner.runTask = (/** @type {unknown} */ test) => {
    const limit = rounds.limitOf(test);
    return limit ? within(getFn(test), limit) : getFn(test)();
  };
  after(runner, 'onBeforeRunTask', (test) => {
    end();
    if (rounds.isSettled) test.mode = 'skip';
    else rounds.begin((current = test));
  });
  after(runner, 'onAfterRunTask', end);
  after(runner, 'onAfterRunSuite', async (suite) => {
    end();
    if (suite !== file) return;
    await next();
    files.push(file);
  });
  await next();
}

/** @param {{ Runner: any, getFn: unknown, realm: unknown }} given */
function playRounds({ Runner, getFn, realm }) {
  after(Runner.prototype, 'onBeforeRunFiles', /** @this {unknown} */ function (files) {
    return play(this, files, realm, getFn);
  });
}

module.exports = { playRounds };
