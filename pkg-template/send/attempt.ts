import { plainFetch } from '../adapters/refusals.js';
import { isReady } from '../core/wasm.js';
import type { End } from '../generated/End.js';
import type { Sign } from '../generated/Sign.js';
import { type FetchOptions, describe, isEventStream, overlay, withBody } from '../stream/connection.js';
import { Events } from '../stream/events.js';

interface Failure {
  end: End;
  error: unknown;
}

/** As much of a body as is classified. */
const MAX_TEXT = 32_000;

/** What one call of the app's `send` has seen through its `fetch`. Of several requests, the last one counts. */
export class Attempt {
  readonly aborted = new AbortController();
  /** The app has said that some of the answer has come, or an earlier request has brought some. */
  isPartial = false;
  #heardAt = 0;
  #events: Events | undefined;
  #failure: Failure | undefined;
  #path: string | undefined;
  #isOpen = false;

  constructor(private readonly options: FetchOptions) {}

  readonly fetch: typeof fetch = async (input, given = {}) => {
    const { pathname } = new URL(input instanceof Request ? input.url : input, 'http://localhost');
    const hasAnswered = this.#signs.includes('content');
    // Once an answer has come, a request to another place saves it, say, and is no part of the turn.
    if (hasAnswered && pathname !== this.#path) return plainFetch(this.options.fetch)(input, given);
    [this.isPartial, this.#path] = [this.isPartial || hasAnswered, pathname];
    [this.#events, this.#failure, this.#isOpen, this.#heardAt] = [undefined, undefined, true, Date.now()];
    const own = input instanceof Request ? input : undefined;
    const signals = [this.aborted.signal, given.signal ?? own?.signal].filter(
      (signal) => signal instanceof AbortSignal,
    );
    const headers = overlay(given.headers ?? own?.headers, await this.options.headers?.());
    const init = { ...given, headers, signal: AbortSignal.any(signals) };
    const response = await plainFetch(this.options.fetch)(input, init).catch((error: unknown) =>
      this.#fail('no_response', error),
    );
    if (response.ok && response.body) return withBody(response, this.#source(response, input, init));
    const message = await response
      .clone()
      .text()
      .catch(() => '');
    this.#isOpen = false;
    if (!response.ok)
      this.#failure = { end: 'refusal', error: { message, status: response.status, headers: response.headers } };
    return response;
  };

  #fail(end: End, error: unknown): never {
    [this.#failure, this.#isOpen] = [{ end, error }, false];
    throw error;
  }

  #source(response: Response, input: RequestInfo | URL, init: RequestInit): UnderlyingDefaultSource<Uint8Array> {
    const cut = (error: unknown): never => this.#fail('cut', error);
    if (isEventStream(response) && isReady()) {
      const events = (this.#events = new Events(response, describe(input, init, response), this.options));
      let heard = 0;
      const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
        await events.pull(controller).catch(cut);
        if (heard !== (heard = events.heard)) this.#heardAt = Date.now();
      };
      return { pull, cancel: events.close };
    }
    const [reader, decoder, type] = [
      response.body!.getReader(),
      new TextDecoder(),
      response.headers.get('content-type') ?? '',
    ];
    let text = '';
    return {
      pull: async (controller) => {
        const { value } = await reader.read().catch(cut);
        if (value && text.length < MAX_TEXT) text += decoder.decode(value, { stream: true });
        // A sign-in page or a JSON error is no answer, and half of any JSON shows nothing.
        if (type.includes('html') || /^\s*\{\s*"error"\s*:\s*["{]/.test(text))
          this.#failure = { end: 'body', error: { message: text } };
        else this.isPartial ||= !type.includes('application/json') && /\S/.test(text);
        [this.#heardAt, this.#isOpen] = [Date.now(), value !== undefined];
        if (value) controller.enqueue(value);
        else controller.close();
      },
      cancel: (reason) => reader.cancel(reason),
    };
  }

  get #signs(): Sign[] {
    return this.#events?.outcome.signs ?? [];
  }

  /** Between its requests the app runs tools, which is no silence. */
  look(): { heardAt: number; signs: Sign[] } {
    return { heardAt: this.#heardAt, signs: this.#isOpen && !this.#events?.result ? [] : ['call'] };
  }

  /** How it ended, once `send` has returned or has `thrown`. What the wire said outranks what the app made of it. */
  ending(thrown: { error: unknown } | undefined): { end: End; signs: Sign[]; error?: unknown } {
    const { end, text } = this.#events?.outcome ?? {};
    const inStream: Failure | undefined = end && end !== 'finish' ? { end, error: text } : undefined;
    const onWire = inStream ?? this.#failure;
    if (thrown && !onWire) console.error('keepturn: send() threw', thrown.error);
    // What fails after a whole answer is nothing that the model could mend.
    const isWhole = this.#events?.isWhole && this.#signs.includes('content');
    const failure = onWire ?? (thrown && !isWhole ? { end: 'error' as const, ...thrown } : undefined);
    const isUnread = this.#signs.length === 0 && (!failure || (this.#events?.heard ?? 0) > Number(Boolean(inStream)));
    const signs: Sign[] = this.isPartial || isUnread ? ['content', ...this.#signs] : this.#signs;
    return { end: 'finish', signs, ...failure };
  }
}
