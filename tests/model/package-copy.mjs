// Tabs share storage and nothing else, so each page gets its own copy of the package, with its own globals.

import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { compileFunction } from 'node:vm';
import { buildSync } from 'esbuild';

const PAGE_GLOBALS = `globalThis window self global process document location navigator console fetch crypto Math Date
  performance setTimeout clearTimeout setInterval clearInterval addEventListener removeEventListener localStorage
  sessionStorage indexedDB IDBKeyRange FinalizationRegistry WebAssembly`.split(/\s+/);

const { outputFiles } = buildSync({
  stdin: {
    contents: `export { init } from 'keepturn'; export { keepChat } from 'keepturn/ai-sdk';`,
    resolveDir: fileURLToPath(new URL('.', import.meta.url)),
  },
  bundle: true,
  write: false,
  globalName: 'keepturn',
  external: ['*.bytes.js'],
  logLevel: 'error',
});
const evaluate = compileFunction(`'use strict';${outputFiles[0].text};return keepturn`, PAGE_GLOBALS, {
  filename: 'keepturn-in-page.js',
});
const wasm = new WebAssembly.Module(readFileSync(new URL('../../pkg/wasm/core.wasm', import.meta.url)));

/** The real `instantiate` takes real time, which is a good part of a story's. */
const WebAssemblyAtOnce = Object.create(WebAssembly, {
  instantiate: { value: async (module, imports) => new WebAssembly.Instance(module, imports) },
});

export async function loadPackage(window) {
  const globals = { ...window, WebAssembly: WebAssemblyAtOnce };
  const keepturn = evaluate(...PAGE_GLOBALS.map((name) => globals[name]));
  await keepturn.init(wasm);
  return keepturn;
}
