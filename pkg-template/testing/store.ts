import type { Store } from '../server/stores/store.js';
import { SENTENCES, type Trial } from './store-sentences.js';

export interface StoreCheck {
  /** A sentence of the contract. */
  name: string;
  /** Rejects with an error that names the sentence, if the store breaks it. */
  run(): Promise<void>;
}

const SHOWN_CHARACTERS = 200;

/** JSON with sorted keys, so that equal values have equal text. */
function textOf(value: unknown): string {
  const sorted = (_: string, part: unknown): unknown =>
    part && typeof part === 'object' && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : part;
  return JSON.stringify(value, sorted) ?? 'undefined';
}

const expect: Trial['expect'] = async (what, actual, expected) => {
  const [got, wanted] = [textOf(await actual), textOf(expected)];
  const short = (text: string): string =>
    text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
  if (got !== wanted) throw new Error(`${what} gave ${short(got)}, not ${short(wanted)}`);
};

/**
 * The contract of `Store`, as checks for any test runner. Give it a store that no app is using, and a real clock.
 * The checks can run in any order, or all at once.
 */
export function checkStore(store: Store): StoreCheck[] {
  return Object.entries(SENTENCES).map(([name, check]) => ({
    name,
    async run() {
      try {
        await check({ store, id: `check-${Math.random().toString(36).slice(2)}`, expect });
      } catch (cause) {
        const reason = cause instanceof Error ? cause.message : String(cause);
        throw new Error(`keepturn: the store breaks "${name}": ${reason}`, { cause });
      }
    },
  }));
}
