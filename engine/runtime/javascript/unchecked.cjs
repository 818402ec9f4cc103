// Turns ts-jest's type checks off in a probe, where counters make inferred types `any`. The gate keeps them on.
'use strict';

const { wrap } = require('./watch.cjs');

function forgoTypeChecks() {
  const Module = require('node:module');
  wrap(Module, '_load', (call, [request]) => {
    const loaded = call();
    const configSet = request.endsWith('/config-set') ? loaded?.ConfigSet?.prototype : undefined;
    if (configSet?.shouldReportDiagnostics) configSet.shouldReportDiagnostics = () => false;
    return loaded;
  });
}

module.exports = { forgoTypeChecks };
