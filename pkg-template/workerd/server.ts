import { precompiled } from '../core/precompiled.js';
import compiled from '../wasm/server.wasm';

precompiled.server = compiled;

export * from '../server/index.js';
