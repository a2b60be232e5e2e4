import { expectFunction, isObject } from '../core/arguments.js';
import type { Begin } from '../generated/Begin.js';
import { STEER_PART } from '../stream/wire.js';
import type { Journal } from './journal.js';
import { readEvents } from './reader.js';
import { EVENTS, PRELUDE, checkSize } from './records.js';
import { safeError } from './safe-error.js';
import { Subtask } from './subtask.js';
import { server } from './wasm.js';
import type { Writer } from './writer.js';

/** A chunk of the AI SDK's UI message stream. */
export interface Chunk {
  type: string;
}

export type Body = Record<string, unknown>;

/** `start` is the turn's position in the output log. */
type Begun = Begin & { start: number };

/** One input's answer. It outlives the connection that asked for it. */
export class Turn {
  readonly conversation: string;
  /** @internal The turn goes on until its pipes are done, whether or not the app awaits them. */
  piped: Promise<unknown> | undefined;
  readonly #journal: Journal;
  readonly #writer: Writer;
  readonly #begin: Begun;
  #isClosed = false;
  #hasText = false;
  #steering: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(
    journal: Journal,
    writer: Writer,
    begin: Begun,
    /** The request's JSON. A follow-up, which is a steer or a queued message, has the fields of the request before it too. */
    readonly body: Body,
    /** Aborts on Stop, and when the lease is lost. */
    readonly signal: AbortSignal,
    private readonly onError: (error: unknown) => void,
  ) {
    this.conversation = journal.conversation;
    this.#journal = journal;
    this.#writer = writer;
    this.#begin = begin;
  }

  /** After Stop it does nothing. A `prelude` reaches only a reader that has nothing of the message yet. */
  write<Written extends Chunk>(chunk: Written, { prelude = false } = {}): void {
    if (!isObject(chunk) || typeof chunk.type !== 'string')
      throw new Error('keepturn: chunk must be an object with a type');
    if (this.#isOver) return;
    const event = checkSize(JSON.stringify(chunk));
    this.#writer.event(event, prelude ? PRELUDE : EVENTS);
    if (!this.#hasText || chunk.type !== 'text-delta') this.#hasText = this.#journal.ledger.noteWritten(event);
  }

  /** Writes all of `stream`, or up to Stop. If it breaks, the turn fails with the `safeError` of the cause. */
  pipe<Written extends Chunk>(stream: ReadableStream<Written>, onWritten?: (chunk: Written) => void): Promise<void> {
    expectFunction(stream?.getReader, 'stream must be a ReadableStream of chunks: stream.getReader');
    const piping = this.#pipe(stream.getReader(), onWritten);
    this.piped = Promise.all([this.piped, piping]);
    return piping;
  }

  async #pipe<Written extends Chunk>(
    reader: ReadableStreamDefaultReader<Written>,
    onWritten?: (chunk: Written) => void,
  ): Promise<void> {
    const cancel = (): void => void reader.cancel(this.signal.reason).catch(() => {});
    this.signal.addEventListener('abort', cancel);
    try {
      for (let next; !this.signal.aborted && !(next = await reader.read()).done;) {
        this.write(next.value);
        onWritten?.(next.value);
        if (this.#writer.isFull) await this.#writer.flush();
      }
    } catch (error) {
      if (!this.#isOver) this.onError(error);
      this.fail(error);
    } finally {
      this.signal.removeEventListener('abort', cancel);
      cancel();
    }
  }

  /** Call it between steps. It returns the messages that the person has sent meanwhile, and shows them in the answer. */
  takeSteers(): Promise<Body[]> {
    // One call at a time, or two could take one steer.
    const taking = this.#steering.then(() => this.#takeSteers());
    this.#steering = taking.catch(() => {});
    return taking;
  }

  async #takeSteers(): Promise<Body[]> {
    const taken: Body[] = [];
    if (!this.#isOver) await this.#journal.syncInput();
    for (const [at, record] of this.#isOver ? [] : (this.#journal.ledger.steers() as [number, string][])) {
      const { messages } = await this.#journal.body(at);
      if (this.#isOver) break;
      const message = (messages as Body[]).at(-1)!;
      this.write({ type: STEER_PART, id: message.id, data: { parts: message.parts } });
      this.#writer.control(record);
      this.#journal.ledger.note(0, record);
      taken.push(message);
    }
    return (await this.#writer.flush()) === undefined ? [] : taken;
  }

  /** For a follow-up: the turns since the last request that had the whole conversation, each with its body and its chunks. */
  async earlier(): Promise<{ body: Body; chunks: Chunk[] }[]> {
    return Promise.all(
      this.#begin.earlier.map(async ([at, start]) => ({
        body: await this.#journal.body(at),
        chunks: await this.#chunksFrom(start),
      })),
    );
  }

  /** What this turn's readers have been given so far, steers and subtasks included, with adjacent deltas merged. */
  async chunks(): Promise<Chunk[]> {
    await this.#writer.flush();
    return this.#chunksFrom(this.#begin.start);
  }

  async #chunksFrom(start: number): Promise<Chunk[]> {
    const { store, conversation } = this.#journal;
    let events = '';
    for await (const part of readEvents(store, conversation, { record: start, skip: 0 }, false)) events += part;
    const lines = server().mergeDeltas(events).split('\n');
    return lines
      .filter((line) => line.startsWith('data: {'))
      .map((line) => JSON.parse(line.slice('data: '.length)) as Chunk);
  }

  /** @internal Tells the readers what is safe to say of `error`. */
  fail(error: unknown): void {
    this.write({ type: 'error', errorText: safeError(error) });
  }

  /** @internal Ends the writing. */
  close(): void {
    this.#isClosed = true;
  }

  get #isOver(): boolean {
    return this.#isClosed || this.signal.aborted;
  }

  subtask(name: string): Subtask {
    return Subtask.under(this.#writer, [], name);
  }
}
