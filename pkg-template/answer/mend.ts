import type { Edit } from '../generated/Edit.js';
import type { Part } from '../generated/Part.js';
import type { Tail } from '../generated/Tail.js';

/** The browser's wasm module, or the server's. */
export interface Mender {
  mend(sketch: string): unknown;
}

/** Finished work, in which there is nothing to mend if a step ends with it. */
const SOUND = new Set<Part>(['content', 'result', 'stored_result']);

/** Whether Rust need not see it. That spares a call for each old answer, and a first request the wait for the wasm. */
export function isPlainlySound(parts: Part[]): boolean {
  const said = parts.filter((part) => part !== 'data');
  const leadsOn = (part: Part, next: Part | undefined): boolean =>
    ['step', 'reasoning', 'bound_reasoning', 'blank'].includes(part) &&
    next !== undefined &&
    next !== 'step' &&
    next !== 'steer';
  return parts.length > 0 && said.every((part, at) => SOUND.has(part) || leadsOn(part, said[at + 1]));
}

export function editsFor(wasm: Mender, parts: Part[], tail: Tail): Edit[] {
  const hasFailed = tail === 'cut' || tail === 'ended';
  if (!hasFailed && isPlainlySound(parts)) return parts.map(() => 'keep');
  return wasm.mend(JSON.stringify({ parts, tail })) as Edit[];
}
