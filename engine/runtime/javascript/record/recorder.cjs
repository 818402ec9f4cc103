// Watches calls, and sends those that took a new branch to `precedent record`.
'use strict';

const { attempt } = require('../encode.cjs');
const { deepen } = require('./depth.cjs');
const { Listener } = require('./listener.cjs');
const { Handle, copy, handleOf, known, ownClasses, state } = require('./objects.cjs');
const { join, overhear } = require('./requests.cjs');
const { send, written } = require('./send.cjs');

// A function is watched until it has used up its credit, which each new branch restores.
const CREDIT = 2000;
// What a call costs that comes from outside the project or holds a part of the environment, and any other. An effect makes it 1.
const OUTER_COST = 20;
const INNER_COST = 400;
// A branch is news to this many outermost calls, within this many hits.
const CLAIMS = 2;
const MAX_HITS = 12;
const MAX_USES = 6;

/** @typedef {[owner: string | null, name: string, line: number, params: string[], entry: number]} Declared */

/** The call whose own code is running. @type {Frame | null} */
let current = null;
/** @type {Map<string, Module>} */
const modules = new Map();

class Module {
  /** @param {string} session @param {string} file @param {Declared[]} functions @param {number[]} owners */
  constructor(session, file, functions, owners) {
    this.session = session;
    this.file = file;
    this.functions = functions;
    this.owners = owners;
    /** Whether to report a branch. */
    this.open = new Uint8Array(owners.length).fill(1);
    this.hits = new Uint8Array(owners.length);
    /** @type {number[][]} */
    this.claims = [];
    this.credits = new Int32Array(functions.length).fill(CREDIT);
    /** Serves the calls that are not watched. */
    this.idle = new Frame(this, -1);
    for (const [owner] of functions) if (owner) ownClasses.add(owner);
  }

  /** @param {number} index @param {unknown} receiver @param {unknown[]} args @param {Frame} [outer] The call that made this closure. */
  enter(index, receiver, args, outer) {
    if (this.credits[index] <= 0) return this.idle;
    const frame = new Frame(this, index);
    attempt(() => frame.begin(receiver, args, outer));
    frame.cost = frame.parent && !frame.isLive ? INNER_COST : OUTER_COST;
    this.credits[index] -= frame.cost;
    return frame;
  }

  /** Makes the branch news for the running calls in this module, and for the outermost. @param {number} site @param {Frame} own */
  hit(site, own) {
    const claims = (this.claims[site] ??= []);
    const hits = ++this.hits[site];
    /** @type {Frame | null} */
    let frame = own.isOpen ? own : current;
    if (claims.length === 0 && hits <= CLAIMS) this.credits[this.owners[site]] = CREDIT;
    if (frame && claims.length < CLAIMS && (!claims.includes(frame.root.started) || (own.isOpen && hits === 2))) {
      claims.push(frame.root.started);
      frame.root.tellNews(this.file, site);
      for (; frame?.module === this; frame = frame.parent) frame.tellNews(this.file, site);
    }
    if (claims.length >= CLAIMS || hits >= MAX_HITS) this.open[site] = 0;
  }
}

class Frame extends Listener {
  /** @param {Module} module @param {number} index */
  constructor(module, index) {
    super();
    this.module = module;
    this.index = index;
    this.started = state.ticks++;
    /** @type {Frame | null} */
    this.parent = index >= 0 && current?.isOpen ? current : null;
    /** @type {Frame} */
    this.root = this.parent?.root ?? this;
    /** The parent's call that led here. @type {import('./listener.cjs').Pending | undefined} */
    this.cause = this.parent?.calling;
    /** What runs again when this call waits or ends. @type {Frame | null} */
    this.interrupted = this.parent;
    /** @type {Record<string, number[]> | null} */
    this.news = null;
    /** @type {Record<string, any>} */
    this.call = {};
    /** @type {unknown} */
    this.result = undefined;
    /** What it returned, if it made that. @type {Handle | undefined} */
    this.product = undefined;
    /** @type {import('./depth.cjs').Depth | undefined} */
    this.depth = undefined;
    this.cost = 0;
    this.hasThrown = this.isLive = this.isReachable = this.canBeMade = false;
  }

  /** @param {unknown} receiver @param {unknown[]} values @param {Frame} [outer] */
  begin(receiver, values, outer) {
    const { file, functions, open } = this.module;
    const [owner, name, line, params, entry] = functions[this.index];
    state.metLive = state.metStranger = false;
    this.receiver = handleOf(receiver);
    const on = this.receiver && owner ? copy(receiver) : undefined;
    const args = values.map((value, at) => ({ name: params[at], value: copy(value) }));
    for (const { value } of args) if (value instanceof Handle && value.kind === 'function') value.isLive = true;
    this.call = { file, class: owner, name, line, on, args, started: this.started };
    // A closure is reached through what its maker returned.
    if (outer) this.call.on = outer.product;
    this.isLive = state.metLive || this.call.on?.isLive === true;
    this.isReachable = !/^[_#]/.test(name) && !(outer && !outer.product);
    this.canBeMade = this.isReachable && !state.metStranger;
    this.isOpen = true;
    // A constructor is not told when it throws.
    if (name !== 'constructor') current = this;
    if (open[entry]) this.module.hit(entry, this);
  }

  /** @param {string} file @param {number} site */
  tellNews(file, site) {
    const sites = ((this.news ??= {})[file] ??= []);
    if (!sites.includes(site)) sites.push(site);
  }

  /** @template T @param {number} site @param {T} [value] */
  at(site, value) {
    if (this.module.open[site]) this.module.hit(site, this);
    return value;
  }

  /** @param {number} site @param {unknown} condition */
  test(site, condition) {
    return this.at(condition ? site : site + 1, condition);
  }

  /** An inline handler reads it after its function has returned. @param {string} variable @param {string | undefined} value */
  variable(variable, value) {
    if (!this.isOpen) overhear({ variable, value: value ?? null });
    return super.variable(variable, value);
  }

  /** @param {unknown} value */
  returned(value) {
    if (this.isOpen) this.result = value;
    return value;
  }

  /** @param {unknown} error */
  threw(error) {
    this.hasThrown = this.isOpen;
    return this.returned(this.caught(error));
  }

  /** @param {unknown} value */
  suspend(value) {
    if (current === this) current = this.interrupted;
    return this.awaiting(value);
  }

  /** @param {unknown} [value] */
  resume(value) {
    if (this.isOpen && current !== this) [this.interrupted, current] = [null, this];
    return value;
  }

  /** @param {object} instance */
  made(instance) {
    const handle = this.isOpen && handleOf(instance);
    if (handle && handle.class[0] === this.call.class) {
      const { file, class: owner, args } = this.call;
      handle.makers = this.canBeMade ? [{ file, class: owner, args }] : [];
      handle.isLive = this.isLive || this.hasEffect;
    }
    this.leave();
  }

  leave() {
    if (!this.isOpen) return;
    if (current === this) current = this.interrupted;
    this.isOpen = false;
    attempt(() => this.finish());
    // Closures may hold the frame for long.
    this.result = this.last = undefined;
    this.parent = this.interrupted = null;
    this.pending = [];
    this.root = this;
  }

  finish() {
    const { parent, receiver, call, cause, result } = this;
    if (this.hasEffect) this.module.credits[this.index] += this.cost - 1;
    if (this.news && !parent) this.module.credits[this.index] = CREDIT;
    if (this.hasEffect && parent) parent.hasEffect = true;
    if (!parent) join(this);
    else if (this.hasEffect) deepen(this, parent);
    if (parent?.module === this.module) this.names.forEach((name, handle) => parent.names.set(handle, name));
    if (parent?.module === this.module || !this.hasEffect) this.events.forEach((event) => parent?.add(event));
    else if (cause) (cause.event ?? cause).isEffect = true;
    // The caller may never await the promise that it was given.
    if (cause?.event?.isAsync) Object.assign(cause.event, { value: copy(result), threw: this.hasThrown });
    call.ended = state.ticks++;
    if (!this.hasThrown && this.canBeMade && call.name !== 'constructor') {
      const made = handleOf(result);
      if (made && made.born > this.started && ['own', 'plain', 'function'].includes(made.kind)) {
        made.makers[Math.min(1, made.makers.length)] = call;
        made.isLive = this.isLive || this.hasEffect;
        this.product = made;
      }
      const isChange = result === undefined || known.get(/** @type {object} */ (result)) === receiver;
      const isOutermost = parent?.receiver !== receiver && !this.hasEffect;
      if (receiver && isChange && isOutermost && receiver.uses.length < MAX_USES) receiver.uses.push(call);
    }
    if (!this.news || !this.isReachable || !(this.canBeMade || this.events.length > 0)) return;
    const record = { news: this.news, call, [this.hasThrown ? 'threw' : 'returned']: copy(result) };
    send(this.module.session, written(record, this.names, this.events));
    if (this.depth) send(this.module.session, this.depth.written(record, this));
  }
}

/** @param {string} session @param {string} file @param {Declared[]} functions @param {number[]} owners @param {any} global */
function watch(session, file, functions, owners, global) {
  if (modules.size === 0) send(session, JSON.stringify({ variables: process.env }));
  state.global = global;
  // A test runner loads a module once for each test file.
  const module = modules.get(file) ?? new Module(session, file, functions, owners);
  modules.set(file, module);
  return module;
}

module.exports = { watch };
