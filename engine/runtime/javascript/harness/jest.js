// @ts-nocheck
// Stands where the test file will, so it must be valid in any project: CommonJS or ESM, JavaScript or TypeScript.
{
  const load = typeof require === 'function' ? require : undefined;
  const hooks = load ? load('@jest/globals') : globalThis;
  const state = Object.getOwnPropertySymbols(globalThis).find((key) => key.description === 'JEST_STATE_SYMBOL');
  let probe;

  hooks.beforeAll(() =>
    Promise.resolve(load ? hooks : import('@jest/globals')).then((api) => {
      api.jest.retryTimes(1e9);
      probe = process.startProbe({
        framework: 'jest',
        global: globalThis,
        mocks: api.jest,
        names: { expect: api.expect, jest: api.jest },
        require: load,
        import: (specifier) => import(specifier),
      });
    }),
  );

  hooks.afterEach(() => probe.checkServed([globalThis[state]?.currentlyRunningTest?.errors[0]].flat()[0]));

  // Only a test that fails is run again.
  hooks.test('probe', () => probe.serve().then(() => Promise.reject('again')), 2 ** 31 - 1);
}
