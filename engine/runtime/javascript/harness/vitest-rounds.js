// @ts-nocheck
// Follows the text of a test file, so it must be valid as JavaScript and as TypeScript, and hide none of its names.
import { TestRunner as __precedentRunner } from 'vitest';

globalThis.process.playRounds({ Runner: __precedentRunner, getFn: __precedentRunner.getTestFn, realm: globalThis });
