// Prints, as a JSON array, the text of a source file under each of Stryker's mutants.
import { readFileSync } from 'node:fs';
import { Instrumenter } from '@stryker-mutator/instrumenter';

const name = process.argv[2];
const content = readFileSync(name, 'utf8');
const silent = new Proxy({}, { get: () => () => false });
const { mutants } = await new Instrumenter(silent).instrument([{ name, content, mutate: true }], {
  plugins: null,
  excludedMutations: [],
  ignorers: [],
});

const lineStarts = [0, ...[...content.matchAll(/\n/g)].map((match) => match.index + 1)];
/** @param {import('@stryker-mutator/instrumenter').Position} position */
const offset = ({ line, column }) => lineStarts[line] + column;
const needsParentheses = new Set(['LogicalOperator', 'ArithmeticOperator']);

const texts = mutants.map(({ location, mutatorName, replacement }) => {
  const fault = needsParentheses.has(mutatorName) ? `(${replacement})` : replacement;
  // A type error must not count as a test noticing the fault.
  return `// @ts-nocheck\n${content.slice(0, offset(location.start))}${fault}${content.slice(offset(location.end))}`;
});
process.stdout.write(JSON.stringify(texts));
