import type { Driver } from '../adapters/driver.js';
import { withCredentials } from '../adapters/headers.js';
import { fetchThrough, isThrown, plainFetch } from '../adapters/refusals.js';
import { type Message, mendMessages } from '../answer/ui-messages.js';
import { tellDeveloper } from '../core/developer.js';
import { randomId } from '../core/random.js';
import { core, isReady } from '../core/wasm.js';
import type { Action } from '../generated/Action.js';
import { overlay } from '../stream/connection.js';
import { HEADERS } from '../stream/wire.js';
import type { ChatHandle, RequestOptions } from './chat.js';
import type { ChatKeeperOptions } from './options.js';
import { type ChatRequest, buildRequest, choicesOf, mapMessages, withChoices, withTrigger } from './request.js';
import { WatchedResponse } from './response.js';
import type { Written } from './waiting.js';

/** Marks our own send on its way through the SDK. It never leaves the page. */
export const MARK = 'x-keepturn-send';
/** The mark of a request that is made only to read the messages of a chat that can be read in no other way. */
export const READ_ONLY = 'read-only';

const MASKED_ERRORS =
  'keepturn: the server hides why the turn failed ("An error occurred."), so auto-reply cannot help. ' +
  "Pass `onError: safeError` from 'keepturn/server' to toUIMessageStreamResponse().";

/** What the next request is for. */
export interface Purpose {
  action?: Action;
  isByHand?: boolean;
  isRedo?: boolean;
  written?: Written;
}

export interface Surroundings {
  driver: Driver;
  options: ChatKeeperOptions;
  handle: ChatHandle | undefined;
  onBegin(isReplay: boolean): void;
  onEvents(bytes: Uint8Array): void;
  onReconnecting(isReconnecting: boolean): void;
}

export function fingerprint({ url, body }: ChatRequest, said: Message | undefined): number | undefined {
  return isReady() ? core('keepChat').fingerprint(JSON.stringify([url, choicesOf(body, said)])) : undefined;
}

/** A chat's requests over HTTP: the SDK's own, and those that go beside them. */
export class Requests {
  purpose: Purpose | undefined;
  /** The per-call options of the person's last send from this page. */
  callOptions: RequestOptions | undefined;
  /** The last automatic send, whose mark the SDK also keeps on the requests with its tools' results. */
  action: Action | undefined;
  open: WatchedResponse | undefined;
  /** The last request, before any `amend`. */
  #last: { request: ChatRequest; turn: string | undefined; choices: number | undefined } | undefined;
  /** The URL whose answer showed it to be `keepturn/server`. Stop must reach it, even if the app has not named it. */
  #foundApi: string | undefined;

  constructor(private readonly chat: Surroundings) {}

  /** The person sends anew, so the last request is not the one to repeat. */
  begin(purpose: Purpose, options: RequestOptions | undefined): void {
    [this.purpose, this.callOptions] = [purpose, options ?? {}];
    if (this.#last) this.#last.turn = undefined;
  }

  /** The per-call options for a send that repeats, or by hand for one with the present choices. */
  optionsFor(isByHand: boolean): RequestOptions {
    const present = this.chat.options.requestOptions?.();
    const options = (isByHand ? (present ?? this.callOptions) : (this.callOptions ?? present)) ?? {};
    return { ...options, headers: Object.fromEntries(withCredentials(options.headers, present?.headers)) };
  }

  async fetch(fresh: ChatRequest, isOwn: boolean): Promise<Response> {
    const { driver, handle } = this.chat;
    const mark = fresh.headers.get(MARK) ?? undefined;
    fresh.headers.delete(MARK);
    fresh.init.signal?.throwIfAborted();
    if (handle?.isCutOff && Array.isArray(fresh.body?.messages)) handle.messages = fresh.body.messages;
    if (mark === READ_ONLY) throw new DOMException('The messages were read.', 'AbortError');
    if (!handle) return (this.chat.options.fetch ?? fetch)(fresh.url, { ...fresh.init, headers: fresh.headers });
    void driver.lazy.start();
    if ((fresh.init.method ?? 'GET') === 'GET') return this.#resume(fresh);

    const isStale = mark !== undefined && mark !== this.purpose?.action?.key;
    const purpose = (isStale ? undefined : this.purpose) ?? {};
    if (!isStale) this.purpose = undefined;
    const { request, choices } = await this.#shape(fresh, purpose, handle.messages, isOwn);
    const isModelPicked = this.chat.options.isModelPicked?.(request.body ?? {}) ?? Boolean(request.body?.model);
    const writtenWith = purpose.written?.request ? undefined : purpose.written?.choices;
    const { call, tail, model, after } = await driver.leave({ mark, choices, writtenWith, isModelPicked });

    const isRepeat = purpose.action?.type === 'retry' && this.#last?.turn !== undefined;
    this.#last = { request, choices, turn: handle.messages.findLast(({ role }) => role === 'user')?.id };
    const mend = (messages: Message[]): Message[] =>
      isReady() ? mendMessages(core('keepChat'), messages, tail) : messages;
    handle.messages = mend(handle.messages);
    let body = request.body && mapMessages(request.body, mend);
    if (body && (purpose.action || model)) {
      const action = {
        key: '',
        text: '',
        attempt: 1,
        type: 'retry' as const,
        ...this.action,
        model: model ?? undefined,
      };
      body = { ...(this.chat.options.amend?.(body, action) ?? { ...body, ...(model && { model }) }) };
    }
    const headers = overlay(request.headers, await this.chat.options.headers?.());
    // The server knows a repeated request by its input's id, or else never had it: then no turn of its own has failed.
    if (after && this.chat.options.api)
      headers.set(HEADERS.after, encodeURIComponent(isRepeat ? purpose.action!.key : after));
    const init = { ...request.init, headers, body: body ? JSON.stringify(body) : request.init.body };
    return this.#watch(call, request.url, init).watch(await fetchThrough(this.chat.options.fetch, request.url, init));
  }

  /** `fresh` with the choices that it is to go with. */
  async #shape(
    fresh: ChatRequest,
    { action, isByHand, isRedo, written }: Purpose,
    messages: Message[],
    isOwn: boolean,
  ): Promise<{ request: ChatRequest; choices: number | undefined }> {
    const [said, saidBefore] = messages.filter(({ role }) => role === 'user').toReversed();
    const isRetry = action?.type === 'retry';
    const last = this.#last?.turn === (action && !isRetry ? saidBefore : said)?.id ? this.#last : undefined;
    const repeats = last && (!isOwn || (action && !isByHand));
    const kept = repeats ? last.request : await written?.request;
    let request = kept ? withChoices(kept, fresh, said, isOwn) : fresh;
    if (action && (last || !isRetry)) request = withTrigger(request, isRetry ? last?.request : undefined);
    // Two regenerations or edits can look alike, and are two inputs. A retry of one is the same input.
    const input = isRetry ? last?.request.headers.get(HEADERS.input) : isRedo && this.chat.options.api && randomId();
    if (input) request.headers.set(HEADERS.input, input);
    else if (kept) request.headers.delete(HEADERS.input);
    return { request, choices: (repeats ? last.choices : undefined) ?? fingerprint(request, said) };
  }

  /** A request for a stream to resume says nothing of the turn, unless there is one. */
  async #resume({ url, init, headers: given }: ChatRequest): Promise<Response> {
    const headers = overlay(given, await this.chat.options.headers?.());
    const turn = this.chat.handle?.messages.findLast(({ role }) => role === 'user')?.id;
    if (this.chat.options.api && turn) headers.set(HEADERS.turn, encodeURIComponent(turn));
    const result = await fetchThrough(this.chat.options.fetch, url, { ...init, headers });
    if (isThrown(result)) throw result.error;
    if (result.status !== 200) return result;
    const { call } = await this.chat.driver.leave({ isResume: true });
    return this.#watch(call, url, { ...init, headers }).watch(result);
  }

  #watch(call: number, url: string, init: RequestInit): WatchedResponse {
    const { driver, options, onEvents, onReconnecting } = this.chat;
    this.chat.onBegin(!init.body);
    return (this.open = new WatchedResponse(url, init, {
      loading: driver.lazy.start(),
      fetch: plainFetch(options.fetch),
      resumeUrl: options.resumeUrl,
      headers: async () => (await this.#access()).headers,
      onEvents,
      onReconnecting,
      onResponse: (isServer) => {
        if (isServer && init.body) this.#foundApi = url;
        driver.tell({ type: 'responded', call, isServer });
      },
      onEnd(ended, error) {
        if (error === 'An error occurred.') tellDeveloper(MASKED_ERRORS);
        driver.tell({ type: 'ended', call, ...ended }, error);
      },
    }));
  }

  /** The last request's headers, with the credentials as they are now. */
  async #access(): Promise<{ headers: Headers; credentials: RequestCredentials | undefined }> {
    const { handle, options } = this.chat;
    const present = await buildRequest(
      handle?.chat.transport,
      handle?.chat.id,
      handle?.messages ?? [],
      this.optionsFor(false),
    );
    const last = this.#last?.request;
    const headers = overlay(
      last ? withCredentials(last.headers, present.headers) : present.headers,
      await options.headers?.(),
    );
    for (const name of Object.values(HEADERS)) headers.delete(name);
    return { headers, credentials: last?.init.credentials ?? present.init.credentials };
  }

  /** A request to `keepturn/server` beside the chat's own. It resolves to the status, or 0 if there was no answer. */
  async post(action: string, body: object | Promise<object>): Promise<number> {
    const { api = this.#foundApi!, conversation, fetch: own } = this.chat.options;
    const hangUp = new AbortController();
    const timer = setTimeout(() => hangUp.abort(), 30_000);
    try {
      const init = {
        ...(await this.#access()),
        method: 'POST',
        body: JSON.stringify({ ...(await body), id: conversation }),
      };
      const url = `${api}${api.includes('?') ? '&' : '?'}action=${action}`;
      const hungUp = new Promise<{ status: 0 }>((resolve) =>
        hangUp.signal.addEventListener('abort', () => resolve({ status: 0 })),
      );
      return (await Promise.race([plainFetch(own)(url, { ...init, signal: hangUp.signal }), hungUp])).status;
    } catch {
      return 0;
    } finally {
      clearTimeout(timer);
    }
  }
}
