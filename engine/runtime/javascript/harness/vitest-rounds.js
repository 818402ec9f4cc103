// @ts-nocheck
// Follows the text of a test file, so it must be valid as JavaScript and as TypeScript, and hide none of its names.
import { VitestTestRunner as __precedentRunner } from 'vitest/runners';
import { getFn as __precedentGetFn } from 'vitest/suite';

globalThis.process.playRounds({ Runner: __precedentRunner, getFn: __precedentGetFn, realm: globalThis });
