// @ts-nocheck
// Stands where the test file will, so it must be valid in any project, as JavaScript and as TypeScript.
import { afterEach, expect, test, vi } from 'vitest';

const probe = process.startProbe({
  framework: 'vitest',
  global: globalThis,
  mocks: vi,
  names: { expect, vi },
  require: typeof require === 'function' ? require : undefined,
  import: (specifier) => import(/* @vite-ignore */ specifier),
});
const options = { repeats: 1e9, retry: 0, timeout: 0 };

afterEach((context) => probe.checkServed(context.task?.result?.errors?.at(-1)));

// Vitest 1.3 began to take the options first, and 4 takes them nowhere else.
if (Number(process.env.PRECEDENT_RUNNER_MAJOR) < 2) test('probe', probe.serve, options);
else test('probe', options, probe.serve);
