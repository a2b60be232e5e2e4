// A model's two methods, each as many attempts as it takes.

import type { Attempt } from '../../generated/Attempt.js';
import type { Sign } from '../../generated/Sign.js';
import { SILENT } from '../lease.js';
import { Attempts, type Caller } from './attempts.js';
import {
  CLOSED_EARLY,
  type Call,
  type Finish,
  type Model,
  type Part,
  failureOf,
  isCutShort,
  sumUsage,
  withoutItemId,
} from './protocol.js';
import { Splice } from './splice.js';

/** Less than a tab's, which would otherwise end the request first. */
const STALL_MS = 240_000;

function signOf({ type, text }: Part): Sign[] {
  if (type === 'text') return /\S/.test(text!) ? ['content'] : [];
  return type === 'file' || type.startsWith('tool-') ? ['content'] : [];
}

export async function generate(caller: Caller, given: Call): Promise<Awaited<ReturnType<Model['doGenerate']>>> {
  const attempts = new Attempts(caller, given, given.abortSignal);
  try {
    for (let usage: unknown; ;) {
      const [model, call] = await attempts.begin();
      let result;
      try {
        result = await model.doGenerate(call);
      } catch (error) {
        // Half of a body is a broken connection, and no fault of the request.
        const { statusCode, cause } = Object(error) as { statusCode?: number; cause?: Error };
        const isHalf = statusCode === 200 && cause?.name === 'AI_JSONParseError';
        await attempts.ended({ end: 'error' }, isHalf ? new Error(CLOSED_EARLY) : (error ?? ''));
        continue;
      }
      attempts.responded();
      usage = sumUsage(usage, result.usage);
      const signs: Sign[] = isCutShort(result) ? ['content'] : ['step', ...result.content.flatMap(signOf)];
      const content = attempts.index > 0 ? result.content.map(withoutItemId) : result.content;
      if (await attempts.ended({ end: 'finish', signs }, undefined)) return { ...result, content, usage };
    }
  } finally {
    attempts.end();
  }
}

/** One streaming call. Its parts go out as they come, and it reads on while they are wanted. */
class Streaming {
  readonly #cancelled = new AbortController();
  readonly #signal: AbortSignal;
  readonly #attempts: Attempts;
  readonly #splice: Splice;
  readonly #stream: ReadableStream<Part>;
  #out!: ReadableStreamDefaultController<Part>;
  /** Ends the wait of a call whose reader has fallen behind. */
  #resume: (() => void) | undefined;
  #usage: unknown;

  constructor(
    private readonly caller: Caller,
    private readonly given: Call,
  ) {
    this.#signal = AbortSignal.any([this.#cancelled.signal, ...(given.abortSignal ? [given.abortSignal] : [])]);
    this.#attempts = new Attempts(caller, given, this.#signal);
    this.#splice = new Splice((part) => this.#out.enqueue(part));
    const source: UnderlyingDefaultSource<Part> = {
      start: (out) => void (this.#out = out),
      pull: () => this.#resume?.(),
      cancel: (reason) => this.#cancelled.abort(reason),
    };
    this.#stream = new ReadableStream(source, { highWaterMark: 64 });
  }

  /** Resolves with the first attempt that has a response. */
  run(): Promise<{ stream: ReadableStream<Part> }> {
    return new Promise((resolve, reject) => {
      let hasResponse = false;
      const onResponse = (result: object): void => {
        hasResponse = true;
        this.#attempts.responded();
        resolve({ ...result, stream: this.#stream });
      };
      const fail = (error: unknown): void => {
        if (!hasResponse) return reject(error);
        if (this.#signal.aborted) return this.#out.error(this.#signal.reason);
        this.#out.enqueue({ type: 'error', error });
        this.#out.close();
      };
      void this.#attemptAll(onResponse)
        .catch(fail)
        .finally(() => this.#attempts.end());
    });
  }

  async #attemptAll(onResponse: (result: object) => void): Promise<void> {
    const [attempts, splice] = [this.#attempts, this.#splice];
    for (;;) {
      const [model, call] = await attempts.begin();
      let hasResponse = false;
      const { finish, error } = await this.#read(model, splice.begin(call, attempts.index > 0), (result) => {
        hasResponse = true;
        onResponse(result);
      });
      this.#signal.throwIfAborted();
      this.#usage = sumUsage(this.#usage, finish?.usage);
      // Two halves of structured output need not make a whole.
      if (error !== undefined && this.given.responseFormat?.type === 'json' && splice.text !== '')
        throw attempts.passOn(error);
      const signs: Sign[] = finish && isCutShort(finish) ? ['content'] : hasResponse ? splice.signs : [];
      const attempt: Partial<Attempt> = {
        signs,
        end: error === undefined ? 'finish' : 'error',
        mayHaveRun: splice.hasActed,
      };
      // Nothing after half a text is no answer to a tool's result.
      if (/\S/.test(splice.text)) attempt.followsResult = false;
      if (await attempts.ended(attempt, error)) {
        splice.finish();
        this.#out.enqueue({ ...finish, type: 'finish', usage: this.#usage } as Part);
        return this.#out.close();
      }
      splice.cut();
    }
  }

  /** Gives one attempt's parts to the splice. */
  async #read(
    model: Model,
    call: Call,
    onResponse: (result: object) => void,
  ): Promise<{ finish?: Finish; error?: unknown }> {
    const { stallMs = STALL_MS } = this.caller.pool.options;
    const hangUp = new AbortController();
    let reader: ReadableStreamDefaultReader<Part> | undefined;
    let [heardAt, isSilent] = [Date.now(), false];
    let finish: Finish | undefined;
    let error: unknown;
    const abort = (): void => hangUp.abort(this.#signal.reason);
    const checkSilence = (): void => {
      const left = this.#resume ? stallMs : heardAt + stallMs - Date.now();
      isSilent = left <= 0;
      if (isSilent) abort();
      else timer = setTimeout(checkSilence, Math.min(left, STALL_MS));
    };
    let timer = setTimeout(checkSilence, Math.min(stallMs, STALL_MS));
    this.#signal.addEventListener('abort', abort);
    // A provider's `fetch` may not heed the signal.
    const hungUp = new Promise<never>((_, reject) =>
      hangUp.signal.addEventListener('abort', () => {
        reject(hangUp.signal.reason);
        this.#resume?.();
        reader?.cancel().catch(() => {});
      }),
    );
    try {
      const result = await Promise.race([model.doStream({ ...call, abortSignal: hangUp.signal }), hungUp]);
      onResponse(result);
      reader = result.stream.getReader();
      for (let part; (part = (await reader.read()).value);) {
        if (part.type !== 'raw' && part.type !== 'ping') heardAt = Date.now();
        if (part.type === 'finish') finish = part as Part & Finish;
        else if (part.type === 'error') error ??= part.error ?? '';
        else if (error === undefined) this.#splice.take(part);
        if (this.#out.desiredSize! > 0 || hangUp.signal.aborted) continue;
        await new Promise<void>((resolve) => (this.#resume = resolve));
        [this.#resume, heardAt] = [undefined, Date.now()];
      }
    } catch (thrown) {
      // A connection that breaks after the last part has cost nothing.
      if (!finish) error ??= thrown ?? '';
    } finally {
      clearTimeout(timer);
      this.#signal.removeEventListener('abort', abort);
    }
    if (isSilent && !finish) return { error: SILENT };
    return { finish, error: error ?? (finish ? failureOf(finish, model) : new Error(CLOSED_EARLY)) };
  }
}

export function stream(caller: Caller, call: Call): Promise<{ stream: ReadableStream<Part> }> {
  return new Streaming(caller, call).run();
}
