// Takes the place of the project's reporters, which may write files or call services.
'use strict';

const { markStart } = require('./mark.cjs');

module.exports = class Reporter {
  onTestStart() {
    markStart();
  }

  getLastError() {}
};
