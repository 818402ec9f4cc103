// Gathers what a call did outside the project, at whatever depth: the view of a test that keeps the project's modules real.
'use strict';

const { written } = require('./send.cjs');

const MAX_EVENTS = 150;

/**
 * @typedef {import('./objects.cjs').Handle} Handle
 * @typedef {import('./listener.cjs').Event} Event
 * @typedef {import('./listener.cjs').Listener & { module: { file: string }, depth?: Depth, cause?: { on: Handle } }} Frame
 */

class Depth {
  constructor() {
    /** In the order in which they ended. @type {Set<Event>} */
    this.events = new Set();
    /** Each as `file:name`. @type {Map<Handle, string>} */
    this.names = new Map();
    /** The project's own objects, whose effects are those of the code inside them. @type {Set<Handle>} */
    this.own = new Set();
  }

  /** @param {Frame} frame */
  take(frame) {
    const { depth, events, names, module } = frame;
    if (depth && depth !== this) {
      depth.events.forEach((event) => this.add(event));
      depth.names.forEach((name, handle) => this.names.set(handle, name));
      depth.own.forEach((handle) => this.own.size < MAX_EVENTS && this.own.add(handle));
    }
    events.forEach((event) => this.add(event));
    names.forEach((name, handle) => this.names.set(handle, `${module.file}:${name}`));
    return this;
  }

  /** @param {Event} event */
  add(event) {
    if (this.events.size < MAX_EVENTS) this.events.add(event);
  }

  outside() {
    return [...this.events].filter(({ on }) => on?.kind !== 'own' && !this.own.has(on));
  }

  /** @param {object} record @param {Frame} frame */
  written(record, frame) {
    return written({ ...record, isDeep: true }, this.take(frame).names, this.outside());
  }
}

/** Hands the effects of a call that has ended to its caller. @param {Frame} frame @param {Frame} parent */
function deepen(frame, parent) {
  const isOwnModule = frame.module === parent.module;
  const on = isOwnModule ? undefined : frame.cause?.on;
  // What no test can make or import must be stubbed whole.
  const isOutOfReach = on && on.kind !== 'own' && on.makers.length === 0 && !parent.names.has(on);
  if (isOutOfReach || (isOwnModule && !frame.depth)) return;
  parent.depth = (parent.depth ?? new Depth()).take(parent).take(frame);
  if (on && !on.isOutside && on.kind !== 'foreign') parent.depth.own.add(on);
}

module.exports = { Depth, MAX_EVENTS, deepen };
