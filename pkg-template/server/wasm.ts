import { Inbox } from '../core/inbox.js';
import { precompiled } from '../core/precompiled.js';
import { decode } from '../core/unpack.js';
import bytes from '../wasm/server.bytes.js';
import * as bindings from '../wasm/server.js';

/** Set by `server`. */
export let inbox: Inbox;

/** The module's functions. A server may compile on first use, so nothing here needs an `init`. */
export function server(): typeof bindings {
  inbox ??= new Inbox(bindings.initSync({ module: precompiled.server ?? decode(bytes) }).memory, bindings.inbox());
  return bindings;
}
