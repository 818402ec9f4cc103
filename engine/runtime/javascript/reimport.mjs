// A loader hook. Node never forgets an ES module, so each batch imports the workspace's modules under new URLs.

/** @type {Int32Array} */
let generation;

/** @param {Int32Array} shared */
export function initialize(shared) {
  generation = shared;
}

/** @type {import('node:module').ResolveHook} */
export async function resolve(specifier, context, nextResolve) {
  const resolved = await nextResolve(specifier, context);
  const batch = Atomics.load(generation, 0);
  if (batch === 0 || !resolved.url.startsWith('file:') || resolved.url.includes('/node_modules/')) return resolved;
  const url = new URL(resolved.url);
  url.searchParams.set('batch', String(batch));
  return { ...resolved, url: url.href };
}
