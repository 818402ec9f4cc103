// Forgets the workspace's modules, so that the next batch imports them afresh. Dependencies stay loaded.
'use strict';

const { registerHooks } = require('node:module');

/** @param {string} file */
const isInWorkspace = (file) =>
  !file.includes('/node_modules/') && !file.startsWith(__dirname) && !file.endsWith('.node');

/**
 * For the modules that Node itself loads. Those that the set-up loaded stay, with what it did to them, unless the
 * subject is one of them.
 * @param {() => string} resolveSubject @param {boolean} usesImport
 */
function nodeModules(resolveSubject, usesImport) {
  const setUp = new Set(Object.keys(require.cache));
  try {
    if (setUp.has(resolveSubject())) setUp.clear();
  } catch {
    // The subject is not one that `require` can load.
  }
  let batch = 0;
  /**
   * Node never forgets an ES module, so each batch imports the workspace's modules under new URLs.
   * @type {import('node:module').ResolveHookSync}
   */
  const resolve = (specifier, context, nextResolve) => {
    const resolved = nextResolve(specifier, context);
    const isOwn = resolved.url.startsWith('file:') && !resolved.url.includes('/node_modules/');
    if (batch === 0 || !isOwn || !context.conditions.includes('import')) return resolved;
    const url = new URL(resolved.url);
    url.searchParams.set('batch', String(batch));
    return { ...resolved, url: url.href };
  };
  if (usesImport) registerHooks({ resolve });
  return () => {
    batch += 1;
    for (const [file, loaded] of Object.entries(require.cache)) {
      if (!isInWorkspace(file) || setUp.has(file)) continue;
      // Its parent would keep every copy alive.
      if (loaded?.parent) loaded.parent.children = loaded.parent.children.filter((child) => child !== loaded);
      delete require.cache[file];
    }
  };
}

/**
 * Jest can only forget all modules at once, so each dependency is first registered as a mock of itself.
 * @param {any} jest @param {NodeJS.Require | undefined} load
 */
function jestModules(jest, load) {
  const kept = new Set();
  return () => {
    for (const file of Object.keys(load?.cache ?? {})) {
      if (!file.includes('/node_modules/') || kept.has(file)) continue;
      kept.add(file);
      try {
        const exports = load?.(file);
        jest.doMock(file, () => exports);
      } catch {
        // It will be loaded again.
      }
    }
    jest.resetModules();
  };
}

module.exports = { jestModules, nodeModules };
