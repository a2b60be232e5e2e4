/** A wait that a change ends, also one that came before the wait began. */
export class Alarm {
  #hasRung = false;
  #wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.#hasRung = true;
    this.#wake?.();
  };

  /** Returns whether it has rung. */
  async wait(ms: number, signal: AbortSignal | undefined): Promise<boolean> {
    if (!this.#hasRung && !signal?.aborted) {
      let timer: ReturnType<typeof setTimeout> | undefined;
      signal?.addEventListener('abort', this.ring);
      await new Promise<void>((resolve) => (timer = setTimeout((this.#wake = resolve), Math.min(ms, 2 ** 31 - 1))));
      clearTimeout(timer);
      signal?.removeEventListener('abort', this.ring);
    }
    const hasRung = this.#hasRung;
    [this.#hasRung, this.#wake] = [false, undefined];
    return hasRung;
  }
}

/** How often a store that tells of no changes is asked. */
export const POLL_MS = 100;
