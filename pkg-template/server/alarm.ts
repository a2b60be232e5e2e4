import { pause } from '../core/pause.js';

/** A wait that a change ends, also one that came before the wait began. */
export class Alarm {
  #hasRung = false;
  #wake: AbortController | undefined;

  readonly ring = (): void => {
    this.#hasRung = true;
    this.#wake?.abort(null);
  };

  /** Returns whether it has rung. */
  async wait(ms: number, signal: AbortSignal): Promise<boolean> {
    if (!this.#hasRung && !signal.aborted) {
      signal.addEventListener('abort', this.ring);
      await pause(ms, (this.#wake = new AbortController()).signal);
      signal.removeEventListener('abort', this.ring);
    }
    const hasRung = this.#hasRung;
    [this.#hasRung, this.#wake] = [false, undefined];
    return hasRung;
  }
}

/** How often a store that tells of no changes is asked. */
export const POLL_MS = 100;
