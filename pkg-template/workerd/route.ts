import { precompiled } from '../core/precompiled.js';
import compiled from '../wasm/route.wasm';

precompiled.route = compiled;

export * from '../route/index.js';
