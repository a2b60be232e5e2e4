import { precompiled } from '../core/precompiled.js';
import { inflate, loadError } from '../core/unpack.js';
import instantiate, * as bindings from '../wasm/route.js';

export type Wasm = typeof bindings & { memory: WebAssembly.Memory };

let loading: Promise<Wasm> | undefined;

async function start(): Promise<Wasm> {
  const source = precompiled.route ?? (await inflate((await import('../wasm/route.bytes.js')).default));
  return { ...bindings, memory: (await instantiate({ module_or_path: source })).memory };
}

export function load(): Promise<Wasm> {
  return (loading ??= start().catch((cause: unknown) => {
    loading = undefined;
    throw loadError(cause);
  }));
}
