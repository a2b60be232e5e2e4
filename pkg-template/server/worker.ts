import type { Driver } from './driver.js';
import { Loop } from './loop.js';
import type { Turn } from './turn.js';

export interface Runner {
  run?(turn: Turn<never>): void | Promise<void>;
  loop?(turns: Loop<never>): Promise<void>;
}

interface Entry {
  isWokenAgain: boolean;
  done: Promise<void>;
  loop?: Loop<never>;
}

/** How often a long-lived process looks for turns that are due. */
const LOOK_MS = 1000;
const PAGE = 100;

/** Runs the conversations that have work, each in one loop at a time. */
export class Worker {
  readonly #working = new Map<string, Entry>();
  #looking: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly driver: Driver,
    private readonly runner: Runner,
  ) {}

  /** Resolves when this process has nothing more to do for the conversation. */
  wake(conversation: string): Promise<void> {
    const known = this.#working.get(conversation);
    if (known && !known.loop?.isAbandoned) return ((known.isWokenAgain = true), known.done);
    const entry: Entry = { isWokenAgain: true, done: Promise.resolve() };
    this.#working.set(conversation, entry);
    return (entry.done = this.driver.holding(conversation, async () => {
      while (entry.isWokenAgain) {
        entry.isWokenAgain = false;
        // The app may have left its loop with inputs still waiting.
        entry.loop = new Loop(this.driver, conversation, { waits: false });
        if (await this.#work(entry.loop)) entry.isWokenAgain = true;
      }
      if (this.#working.get(conversation) === entry) this.#working.delete(conversation);
    }));
  }

  async #work(loop: Loop<never>): Promise<boolean> {
    const { driver, runner } = this;
    try {
      await (runner.loop ? runner.loop(loop) : this.#runEach(loop));
    } catch (error) {
      driver.settings.onError(error);
      loop.lease?.turn?.fail(error);
    }
    await loop.lease?.end(false);
    return loop.count > 0;
  }

  /** A process with no `run` only ends the turns that are over. */
  async #runEach(loop: Loop<never>): Promise<void> {
    const [{ run }, { signal }] = [this.runner, new AbortController()];
    for (let lease; (lease = await loop.next(signal, run !== undefined));) {
      const turn = lease.turn as Turn<never>;
      const running = (async () => run!(turn))().catch((error: unknown) => {
        if (!turn.signal.aborted) this.driver.settings.onError(error);
        turn.fail(error);
      });
      // A handler that ignores Stop does not hold up the next message.
      await Promise.race([running.then(() => turn.piped), lease.ended]);
      await lease.end(true);
    }
  }

  /** Starts what is due, and returns that work. */
  async startDue(): Promise<Promise<void>[]> {
    const { driver } = this;
    const started = new Map<string, Promise<void>>();
    for (let isMore = true; isMore && driver.stage === 'open';) {
      const notes = (await driver.store.due(Date.now(), PAGE)).filter(({ conversation }) => !started.has(conversation));
      isMore = notes.length > 0;
      const start = async ({ conversation, at }: (typeof notes)[0]): Promise<void> => {
        started.set(conversation, this.wake(conversation));
        // The note may be stale, or its conversation gone.
        const { due } = await driver.step(conversation, { type: 'locate', id: null, message: null });
        await driver.reschedule(conversation, at, due[1]);
      };
      await Promise.all(notes.map((note) => start(note).catch(driver.settings.onError)));
    }
    return [...started.values()];
  }

  /** One timer serves all waiting turns, and keeps no process alive. */
  keepLooking(): void {
    if (this.#looking !== undefined || this.driver.stage !== 'open') return;
    this.#looking = setTimeout(() => {
      // A store that is away is tried again, and its client has told of it.
      void this.startDue()
        .catch(() => {})
        .then(() => ((this.#looking = undefined), this.keepLooking()));
    }, LOOK_MS);
    (this.#looking as { unref?(): void }).unref?.();
  }

  async close(): Promise<void> {
    clearTimeout(this.#looking);
    this.driver.enter('closing');
    await Promise.all([...this.#working.values()].map(({ done }) => done));
    this.driver.enter('closed');
  }
}
