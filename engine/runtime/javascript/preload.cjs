// Node loads this before the runner. It gives the harness a way to the probe that passes no transform or module mock.
'use strict';

const folder = process.env.PRECEDENT_CHANNEL ?? '';

Object.assign(process, {
  startProbe: (/** @type {import('./probe.cjs').Harness} */ harness) => require('./probe.cjs').start(harness, folder),
  watchAssertion: (/** @type {number} */ id, /** @type {unknown} */ global) =>
    new (require('./assertions.cjs').Watch)(folder, id, global),
  playRounds: (/** @type {any} */ given) => require('./rounds-vitest.cjs').playRounds(given),
});

// Vitest starts its workers once the config is loaded and the global set-up has run.
if (process.env.VITEST) require('./mark.cjs').markStart();
if (process.env.PRECEDENT_UNCHECKED) require('./unchecked.cjs').forgoTypeChecks();
