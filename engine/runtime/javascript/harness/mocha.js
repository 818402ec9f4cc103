// @ts-nocheck
// Stands where the test file will, so it must be valid in any project: CommonJS or ESM, JavaScript or TypeScript.
{
  const probe = process.startProbe({
    framework: 'mocha',
    global: globalThis,
    require: typeof require === 'function' ? require : undefined,
    import: (specifier) => import(specifier),
  });

  // Only a test that fails is run again.
  (globalThis.it || globalThis.test)('probe', () => probe.serve().then(() => Promise.reject(new Error('again'))))
    .timeout(0)
    .retries(1e9);
}
