import type { Rule } from '../generated/Rule.js';
import { server } from './wasm.js';

/** The built-in rules, to put beside your own in `keepModel` or `recover`. */
export function builtinRules(): Rule[] {
  return server().defaultRules() as Rule[];
}
