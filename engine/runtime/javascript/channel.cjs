// The probe's end of the two pipes to the engine. Each message is a line of JSON.
'use strict';

const fs = require('node:fs');
const path = require('node:path');

// Taken before the project's code can stub them.
const { openSync, read, readSync, writeSync } = fs;
const { parse, stringify } = JSON;
const NEWLINE = 10;

class Channel {
  /** @param {string} folder */
  constructor(folder) {
    this.requests = openSync(path.join(folder, 'requests'), 'r');
    this.replies = openSync(path.join(folder, 'replies'), 'w');
    this.buffer = Buffer.allocUnsafe(1 << 16);
  }

  /** @param {object} message @param {boolean} wait Return only once the engine has taken the effects so far. */
  send(message, wait = false) {
    let line = stringify({ ...message, wait });
    // The engine's strings cannot hold a lone surrogate.
    if (line.includes('\\ud')) line = line.replace(/\\\\|\\ud[89a-f]../g, (found) => (found.length > 2 ? '?' : found));
    const bytes = Buffer.from(`${line}\n`);
    for (let written = 0; written < bytes.length;) written += writeSync(this.replies, bytes, written);
    if (wait) readSync(this.requests, this.buffer, 0, 1, null);
  }

  /** Leaves the event loop free for the runner. `null` when the engine is gone. @returns {Promise<any>} */
  async receive() {
    const chunks = [];
    for (;;) {
      /** @type {number} */
      const count = await new Promise((resolve) => {
        read(this.requests, this.buffer, 0, this.buffer.length, null, (error, got) => resolve(error ? 0 : got));
      });
      if (count === 0) return null;
      chunks.push(Buffer.from(this.buffer.subarray(0, count)));
      if (this.buffer[count - 1] === NEWLINE) return parse(Buffer.concat(chunks).toString());
    }
  }
}

module.exports = { Channel };
