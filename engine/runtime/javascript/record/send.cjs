// Writes a record as JSON, and sends it to `precedent record`.
'use strict';

const { closeSync, constants, openSync, writeSync } = require('node:fs');
const { join } = require('node:path');
const { threadId } = require('node:worker_threads');
const { attempt } = require('../encode.cjs');
const { state } = require('./objects.cjs');

/** @typedef {import('./objects.cjs').Handle} Handle */

const MAX_OBJECTS = 24;
// With its heading, the most that a pipe takes in one piece.
const CHUNK = 4000;

/**
 * With the objects that it refers to, and only the events on these: a test cannot stand in for any other.
 * @param {object} record @param {Map<Handle, string>} names @param {import('./listener.cjs').Event[]} events
 */
function written(record, names, events) {
  /** @type {Handle[]} */
  const handles = [];
  /** @type {string[]} */
  const described = [];
  state.spell = (handle) => {
    if (!handles.includes(handle) && handles.length < MAX_OBJECTS) handles.push(handle);
    return handles.includes(handle) ? ['ref', handles.indexOf(handle)] : ['unavailable'];
  };
  /** @param {object} value */
  const dump = (value) => {
    const text = JSON.stringify(value);
    while (described.length < handles.length) {
      const { kind, makers, uses, fields, class: name } = handles[described.length];
      described.push(JSON.stringify({ class: name, kind, makers, uses, fields: makers.length ? null : fields }));
    }
    return text;
  };
  const used = [...names].filter(([handle]) => events.some((event) => event.on === handle));
  const opening = dump({ ...record, names: used.map(([value, name]) => ({ name, value })) });
  const told = events.flatMap((event) => (!event.on || handles.includes(event.on) ? [dump(event)] : []));
  return `${opening.slice(0, -1)},"events":[${told}],"objects":[${described}]}`;
}

/** The pipe is opened anew each time, and never waits for a reader that is gone. @param {string} session @param {string} json */
function send(session, json) {
  const line = json.replace(/[^\0-\x7f]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const pipe = attempt(() => openSync(join(session, 'pipe'), constants.O_WRONLY | constants.O_NONBLOCK));
  if (pipe === undefined) return;
  for (let at = 0; at < line.length;) {
    try {
      writeSync(
        pipe,
        `${process.pid}-${threadId} ${at + CHUNK < line.length ? '+' : '.'}${line.slice(at, at + CHUNK)}\n`,
      );
      at += CHUNK;
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EAGAIN') break;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  closeSync(pipe);
}

module.exports = { send, written };
