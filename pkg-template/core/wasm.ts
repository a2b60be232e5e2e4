import instantiate, * as bindings from '../wasm/core.js';
import { Inbox } from './inbox.js';
import { precompiled } from './precompiled.js';
import { bytesOf, inflate, loadError } from './unpack.js';

export type WasmSource = URL | Response | BufferSource | WebAssembly.Module;

let loading: Promise<void> | undefined;
let isLoaded = false;
/** Set by `init`. */
export let inbox: Inbox;

async function load(wasm?: WasmSource): Promise<void> {
  try {
    const isRaw = ArrayBuffer.isView(wasm) || (wasm instanceof URL && wasm.protocol === 'file:');
    const { memory } = await instantiate({
      module_or_path:
        (isRaw ? await bytesOf(wasm as URL | BufferSource) : wasm) ??
        precompiled.core ??
        (await inflate((await import('../wasm/core.bytes.js')).default)),
    });
    inbox = new Inbox(memory, bindings.inbox());
    isLoaded = true;
  } catch (cause) {
    loading = undefined;
    throw loadError(cause);
  }
}

/** Loads the WebAssembly module, once. Adapters, hooks and elements call it for the app. */
export function init(wasm?: WasmSource): Promise<void> {
  return (loading ??= load(wasm));
}

export function isReady(): boolean {
  return isLoaded;
}

/** The module's functions, for the public function called `caller`. */
export function core(caller: string): typeof bindings {
  if (!isLoaded) throw new Error(`keepturn: ${caller}() was called before init() had finished; await init() first`);
  return bindings;
}
