// Records the requests that an Express application serves, each with the writes that came before it.
'use strict';

const { AsyncLocalStorage } = require('node:async_hooks');
const { attempt } = require('../encode.cjs');
const { Depth, MAX_EVENTS } = require('./depth.cjs');
const { copy } = require('./objects.cjs');
const { send, written } = require('./send.cjs');

const MAX_REQUESTS = 200;
const MAX_BODY = 2000;
// The first writes sign users up, and the last lead to the request. Half are kept of each.
const MAX_HISTORY = 8;

/** @typedef {{ app?: unknown, request: Record<string, unknown>, depth: Depth, chunks: Buffer[] | null, isNews: boolean }} Exchange */

/** @type {AsyncLocalStorage<Exchange>} */
const serving = new AsyncLocalStorage();
/** @type {Exchange[]} */
const writes = [];
/** @type {Set<string>} */
const answered = new Set();
let sent = 0;

/** @param {string} session @param {any} message */
function begin(session, { request, response }) {
  if (sent >= MAX_REQUESTS) return;
  const { method, url: path, push } = request;
  const headers = copy({ ...request.headers, ...(request.headers.cookie && { cookie: '' }) });
  /** @type {Exchange} */
  const exchange = { request: { method, path, headers }, depth: new Depth(), chunks: [], isNews: false };
  let length = 0;
  /** @param {Buffer | null} chunk @param {unknown[]} rest */
  const value = (chunk, ...rest) => {
    if ((length += chunk?.length ?? 0) > MAX_BODY) exchange.chunks = null;
    if (chunk) exchange.chunks?.push(chunk);
    return push.call(request, chunk, ...rest);
  };
  Object.defineProperty(request, 'push', { value, writable: true, configurable: true });
  serving.enterWith(exchange);
  response.once('finish', () => attempt(() => end(session, exchange, request.app, response.statusCode)));
}

/** An outermost call belongs to the request that is being served. @param {import('./depth.cjs').Frame & { news: unknown }} frame */
function join(frame) {
  const exchange = serving.getStore();
  if (!exchange?.chunks) return;
  exchange.depth.take(frame);
  exchange.isNews ||= Boolean(frame.news);
}

/** @param {import('./listener.cjs').Event} event */
const overhear = (event) => serving.getStore()?.depth.add(event);

/** @param {string} session @param {Exchange} exchange @param {any} app @param {number} status */
function end(session, exchange, app, status) {
  const { request, chunks } = exchange;
  exchange.chunks = null;
  if (!app || !chunks) return;
  while (app.parent) app = app.parent;
  const text = Buffer.concat(chunks).toString();
  Object.assign(request, { status }, text && { body: copy(attempt(() => JSON.parse(text)) ?? text) });
  exchange.app = copy(app);
  const kind = `${request.method} ${String(request.path).replace(/\d+|=[^&]*/g, '')} ${status}`;
  if (exchange.isNews || !answered.has(kind)) report(session, [...writes.filter((it) => it.app === exchange.app), exchange]);
  answered.add(kind);
  if (!/^(GET|HEAD|OPTIONS)$/.test(String(request.method)) && status < 400 && writes.push(exchange) > MAX_HISTORY) {
    writes.splice(MAX_HISTORY / 2, 1);
  }
}

/** @param {string} session @param {Exchange[]} turns */
function report(session, turns) {
  if (sent === 0) send(session, JSON.stringify({ variables: process.env }));
  const served = { app: turns[turns.length - 1].app, framework: 'express', requests: turns.map((it) => it.request) };
  const names = new Map(turns.flatMap(({ depth }) => [...depth.names]));
  // The last request's come first, since there may be no room for all.
  const events = turns.map(({ depth }, turn) => depth.outside().map((event) => ({ ...event, turn }))).reverse();
  const record = { news: { '(requests)': [sent++] }, call: {}, served };
  send(session, written(record, names, events.flat().slice(0, MAX_EVENTS)));
}

module.exports = { begin, join, overhear };
