// Tells the engine that the runner's start-up is over, by a write that fails and so takes its place among the effects.
'use strict';

const { mkdirSync } = require('node:fs');

function markStart() {
  try {
    mkdirSync(`${process.env.PRECEDENT_MARKS}/open`);
  } catch {
    // The attempt is the mark.
  }
}

module.exports = { markStart };
