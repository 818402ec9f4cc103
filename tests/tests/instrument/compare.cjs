// Runs the modules of modules.json as written and as instrumented, and fails on the first difference.
const assert = require("node:assert");
const { readFileSync } = require("node:fs");
const { inspect } = require("node:util");

const FUEL = 2000;
const INPUTS = [[0, 1], [2, 2], ["x", null], [-3, " 4"]];

/** @typedef {(a: unknown, b: unknown, log: unknown[]) => unknown} Main */

/**
 * @param {string} text
 * @returns {Main}
 */
function load(text) {
  return new Function(`${text}\nreturn main;`)();
}

/**
 * @param {Main} main
 * @param {unknown[]} input
 */
async function outcome(main, [a, b]) {
  /** @type {unknown[]} */
  const log = [];
  try {
    log.push(await main(a, b, log));
  } catch (error) {
    // The engine's own messages quote the code.
    log.push("threw", error instanceof Error ? (error.name === "Error" ? error.message : error.name) : error);
  }
  return inspect(log, { depth: 6 });
}

/** @param {{ source: string, instrumented: string, mutants: [number, string][] }} module */
async function compare({ source, instrumented, mutants }) {
  const copy = load(instrumented);
  const counters = Reflect.get(globalThis, "__precedent");
  const hit = new Set(counters.take());
  const compared = [];
  const killed = new Set();
  for (const input of INPUTS) {
    counters.begin(-1, FUEL, true);
    const usual = await outcome(copy, input);
    if (counters.exhausted) return { exhausted: true };
    const reached = new Set(counters.take());
    reached.forEach((site) => hit.add(site));
    compared.push(...counters.comparisons());
    assert.equal(usual, await outcome(load(source), input), `${inspect(input)} in\n${source}\n${instrumented}`);
    for (const [site, text] of mutants) {
      counters.begin(site, FUEL, false);
      const faulty = await outcome(copy, input);
      assert.equal(counters.take().includes(site), reached.has(site), `site ${site} of\n${instrumented}`);
      if (counters.exhausted) continue;
      const expected = await outcome(load(text), input);
      assert(faulty === expected, `site ${site}, ${inspect(input)}: ${faulty} is not ${expected} in\n${text}\n${instrumented}`);
      if (faulty !== usual) killed.add(site);
    }
  }
  return { killed: killed.size, hit: [...hit], compared };
}

async function main() {
  const reports = [];
  for (const module of JSON.parse(readFileSync("modules.json", "utf8"))) reports.push(await compare(module));
  process.stdout.write(JSON.stringify(reports));
}

module.exports = { INPUTS };
if (require.main === module) void main();
