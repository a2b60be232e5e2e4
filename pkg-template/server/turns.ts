import { expectFunction, expectOptions, expectString } from '../core/arguments.js';
import { tellDeveloper } from '../core/developer.js';
import type { Decision } from '../generated/Decision.js';
import { HEADERS } from '../stream/wire.js';
import { Journal } from './journal.js';
import { Loop } from './loop.js';
import { memoryStore } from './memory-store.js';
import { type Asked, Refusal, parse } from './request.js';
import { streamTurn } from './response.js';
import { type Settings, Shift } from './shift.js';
import type { Store } from './store.js';
import { Subtask, type SubtaskHandle } from './subtask.js';
import type { Turn } from './turn.js';

export interface TurnsOptions {
  /** Asked before anything of a conversation is read or written. Only `true` lets the request through. */
  authorize(request: Request, asked: { conversation: string; action: Asked['action'] }): boolean | Promise<boolean>;
  /** Answers one turn. */
  run?(turn: Turn): void | Promise<void>;
  /** In place of `run`: the app's own loop, called when a conversation has work. It ends when there is no more. */
  loop?(turns: Loop): Promise<void>;
  /** Memory by default. */
  store?: Store;
  /** How soon a turn whose process has died ends as failed. 10 s by default. */
  leaseMs?: number;
  /** How long the logs of an idle conversation are kept. One hour by default. */
  retainMs?: number;
  /** Keeps a serverless function alive while its turn runs: `after` in Next.js, `ctx.waitUntil` elsewhere. */
  waitUntil?(work: Promise<void>): void;
  /** `console.error` by default. */
  onError?(error: unknown): void;
}

export interface Turns {
  /** Answers POST at the chat's URL, and GET at that URL and at `<URL>/<conversation>/stream`. */
  handle(request: Request): Promise<Response>;
  /** A loop that waits for more turns until it is left, for a worker. Then give neither `run` nor `loop`. */
  loop(conversation: string, options?: { signal?: AbortSignal }): Loop;
  /** A subtask that another process has started. */
  subtask(handle: SubtaskHandle): Subtask;
}

function checked(options: TurnsOptions): Settings {
  expectOptions(options, ['authorize', 'run', 'loop', 'store', 'leaseMs', 'retainMs', 'waitUntil', 'onError']);
  expectFunction(options.authorize, 'options.authorize');
  for (const name of ['run', 'loop', 'waitUntil', 'onError'] as const)
    if (options[name] !== undefined) expectFunction(options[name], `options.${name}`);
  if (options.run && options.loop) throw new Error('keepturn: options must have run or loop, and not both');
  const { store = memoryStore(), leaseMs = 10_000, retainMs = 3_600_000, onError = console.error } = options;
  for (const [name, ms] of Object.entries({ leaseMs, retainMs })) {
    if (!Number.isSafeInteger(ms) || ms <= 0)
      throw new Error(`keepturn: options.${name} must be a whole number of milliseconds above 0`);
  }
  return { store, leaseMs, retainMs, onError };
}

/** Turns that outlive their connections, on web-standard `Request` and `Response`. */
export function createTurns(options: TurnsOptions): Turns {
  const settings = checked(options);
  const { store, onError } = settings;
  /** The conversations that this process is working on, and whether each was woken again meanwhile. */
  const working = new Map<string, boolean>();

  async function eachTurn(loop: Loop): Promise<void> {
    for await (const turn of loop) {
      const running = (async () => options.run!(turn))().catch((error: unknown) => {
        if (!turn.signal.aborted) onError(error);
        turn.fail(error);
      });
      // A handler that ignores Stop does not hold up the next message.
      await Promise.race([running, loop.shift!.ended]);
    }
  }

  async function work(conversation: string): Promise<void> {
    const runLoop = options.run ? eachTurn : options.loop;
    do {
      working.set(conversation, false);
      const loop = new Loop(settings, conversation, { waits: false });
      try {
        await (runLoop ? runLoop(loop) : Shift.take(settings, conversation, false, () => {}));
      } catch (error) {
        onError(error);
        loop.shift?.turn?.fail(error);
      }
      await loop.shift?.end(false);
      // The app may have left its loop with inputs still waiting.
      if (options.loop && loop.count > 0) working.set(conversation, true);
    } while (working.get(conversation));
    working.delete(conversation);
  }

  function wake(conversation: string): void {
    if (working.has(conversation)) return void working.set(conversation, true);
    const done = work(conversation);
    options.waitUntil?.(done);
  }

  /** Appends the input, unless the ledger decides otherwise. Another request may get in between, and then it asks again. */
  async function submit(asked: Exclude<Asked, { action: 'resume' }>, journal: Journal): Promise<number | undefined> {
    const decision = (
      asked.action === 'stop' ? journal.ledger.stop(asked.turn) : journal.ledger.accept(asked.offer)
    ) as Decision;
    if (decision.type === 'refuse') throw new Refusal(decision.status, decision.cause);
    if (decision.type !== 'append') return decision.type === 'join' ? decision.at : undefined;
    const record = `${decision.record}\n${asked.action === 'stop' ? '' : asked.body}`;
    const at = await store.append(asked.conversation, 'input', [record], { end: decision.at });
    if (at === undefined) return Journal.using(store, asked.conversation, (fresh) => submit(asked, fresh));
    return at;
  }

  async function respond(asked: Asked, journal: Journal, url: string): Promise<Response> {
    const source = { store, conversation: asked.conversation, wake: () => wake(asked.conversation) };
    if (asked.action === 'resume') {
      const at = journal.ledger.wanted(asked.turn);
      const place = asked.place ?? (at === undefined ? undefined : { at, withPrelude: true });
      if (!journal.ledger.isIdle()) source.wake();
      return place ? streamTurn(source, journal, place, url) : new Response(null, { status: 204 });
    }
    const at = await submit(asked, journal);
    source.wake();
    if (asked.action !== 'send') return new Response(null, { status: 202 });
    await journal.sync();
    return streamTurn(source, journal, { at: at!, withPrelude: false }, url);
  }

  return {
    async handle(request) {
      expectFunction(request?.headers?.get, 'request must be a web-standard Request: request.headers.get');
      try {
        const asked = await parse(request);
        const { conversation, action } = asked;
        const verdict: unknown = await options.authorize(request, { conversation, action });
        if (verdict && verdict !== true)
          tellDeveloper('keepturn: authorize must return true to let a request through.');
        if (verdict !== true) throw new Refusal(403, 'Forbidden.');
        return await Journal.using(store, conversation, (journal) => respond(asked, journal, request.url));
      } catch (error) {
        if (!(error instanceof Refusal)) onError(error);
        const { status, message } =
          error instanceof Refusal ? error : { status: 503, message: 'The service is unavailable.' };
        return new Response(message, {
          status,
          headers: {
            'content-type': 'text/plain; charset=utf-8',
            [HEADERS.refusal]: '1',
            'access-control-expose-headers': HEADERS.refusal,
          },
        });
      }
    },
    loop(conversation, { signal } = {}) {
      expectString(conversation, 'conversation');
      return new Loop(settings, conversation, { waits: true, signal });
    },
    subtask: (handle) => Subtask.from(store, handle),
  };
}
