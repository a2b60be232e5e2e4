import { tellDeveloper } from '../core/developer.js';
import { inbox, server } from './wasm.js';

/**
 * For the AI SDK's `onError`: a plain sentence with the failure's kind, status and wait, which `classify` reads in the
 * browser, and none of the provider's text.
 */
export function safeError(error: unknown): string {
  try {
    const wasm = server();
    const { textEnd, end, status } = inbox.put(error);
    return wasm.safeSentence(textEnd, end, status);
  } catch (cause) {
    tellDeveloper(`keepturn: the WebAssembly module could not be loaded (${String(cause)}), so errors stay masked.`);
    return 'An error occurred.';
  }
}
