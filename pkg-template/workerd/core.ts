import { precompiled } from '../core/precompiled.js';
import compiled from '../wasm/core.wasm';

precompiled.core = compiled;

export * from '../index.js';
