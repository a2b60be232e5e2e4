// Processes share the store and nothing else, so each gets its own copy of keepturn/server, with its own globals.

import { fileURLToPath } from 'node:url';
import { compileFunction } from 'node:vm';
import { buildSync } from 'esbuild';
import base64 from '../../../pkg/wasm/server.bytes.js';

const GLOBALS = `require crypto Math Date performance setTimeout clearTimeout setInterval clearInterval
  FinalizationRegistry WebAssembly`.split(/\s+/);

const { outputFiles } = buildSync({
  stdin: {
    contents: `export { createTurns, memoryStore } from 'keepturn/server'; export { answer } from 'keepturn/server/ai-sdk';`,
    resolveDir: fileURLToPath(new URL('.', import.meta.url)),
  },
  bundle: true,
  write: false,
  globalName: 'keepturn',
  external: ['*.bytes.js', 'ai'],
  logLevel: 'error',
});
const evaluate = compileFunction(`'use strict';${outputFiles[0].text};return keepturn`, GLOBALS, {
  filename: 'keepturn-in-process.js',
});
const wasm = new WebAssembly.Module(Buffer.from(base64, 'base64'));

/** Compiling takes longer than a story, so a copy gets no bytes, and the module that is compiled already. */
const WebAssemblyCompiled = Object.create(WebAssembly, {
  Module: {
    value: function Module() {
      return wasm;
    },
  },
});

export function loadServerPackage(given, ai) {
  const globals = { ...given, WebAssembly: WebAssemblyCompiled, require: (name) => (name === 'ai' ? ai : '') };
  return evaluate(...GLOBALS.map((name) => globals[name]));
}
