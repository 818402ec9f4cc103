// Usage: node mcp-client.mjs BINARY CALLS. Makes each call with the official client, and prints what came back.
// A call with `cancel` is cancelled at its first progress; the next waits until the server has no child.
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const [command, calls] = process.argv.slice(2);
const client = new Client({ name: 'test', version: '1.0.0' });
const transport = new StdioClientTransport({ command, args: ['mcp'], env: process.env });
const faults = [];
client.onerror = (error) => faults.push(error.message);
await client.connect(transport);

const isBusy = () => readFileSync(`/proc/${transport.pid}/task/${transport.pid}/children`, 'utf8') !== '';
const results = [];
for (const { cancel, ...call } of JSON.parse(calls)) {
  const [progress, stop] = [[], new AbortController()];
  const onprogress = ({ message }) => (cancel ? stop.abort() : progress.push(message));
  const result = await client.callTool(call, { onprogress, signal: stop.signal, timeout: 120_000 }).catch((error) => ({
    failure: error.message,
  }));
  while (isBusy()) await setTimeout(20);
  results.push({ ...result, progress });
}
const { tools } = await client.listTools();
await client.close();
console.log(JSON.stringify({ tools, results, faults }));
