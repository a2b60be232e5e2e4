import type { Change } from './store.js';

/** A store's listeners in this process. */
export class Watchers {
  readonly #listeners = new Map<string, Set<(change: Change) => void>>();

  add(conversation: string, listener: (change: Change) => void): () => void {
    const listeners = this.#listeners.get(conversation) ?? new Set();
    this.#listeners.set(conversation, listeners.add(listener));
    return () => void (listeners.delete(listener) && listeners.size === 0 && this.#listeners.delete(conversation));
  }

  tellAll(): void {
    for (const conversation of this.#listeners.keys()) this.tell(conversation, {});
  }

  tell(conversation: string, change: Change): void {
    for (const listener of this.#listeners.get(conversation) ?? []) listener(change);
  }
}
