// @ts-nocheck
// As `vitest-rounds.js`, for vitest 4 and earlier.
import { VitestTestRunner as __precedentRunner } from 'vitest/runners';
import { getFn as __precedentGetFn } from 'vitest/suite';

globalThis.process.playRounds({ Runner: __precedentRunner, getFn: __precedentGetFn, realm: globalThis });
