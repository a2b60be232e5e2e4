import { bodyOf, networkError } from './body.js';
import { complete } from './completion.js';
import { type Fault, type FaultPlan, limitOf, planOf } from './faults.js';
import { type GoingOn, goOn, readConversation } from './going-on.js';
import { type LoopbackServer, type RequestListener, listen, listenerOf } from './loopback.js';
import { refuse } from './refusals.js';
import { type ProviderMessage, type ProviderRequest, type Reply, end, tokensIn } from './request.js';
import { agentScript } from './script.js';

export interface TestProviderOptions {
  /**
   * The whole reply of the next step; a short report by default. `messages` lacks cut texts and the requests to go on
   * with them, since the provider itself leaves out what it has sent.
   */
  answer?(messages: ProviderMessage[], request: ProviderRequest): Reply;
  /** `repeats_last_words` by default. */
  goingOn?: GoingOn;
  /** Refuses what is over `perMinute` requests in any minute, with `Retry-After` unless `statesWait` is false. */
  rateLimit?: { perMinute: number; statesWait?: boolean };
  /** The pause between two pieces of a stream. With 0, the default, the provider sets no timer. */
  wordMs?: number;
}

export interface TestProvider {
  /** For the `fetch` option of a provider's SDK. It answers any URL, and opens no connection. */
  fetch(input: RequestInfo | URL, init?: RequestInit): Promise<Response>;
  /** Serves the provider on 127.0.0.1, on a free port by default. It needs Node. */
  listen(port?: number): Promise<LoopbackServer>;
  /** For a server of your own, from `createServer` of `node:http`. */
  listener: RequestListener;
  /** Replaces the faults. A request meets the first that applies to it. With none, the provider is well again. */
  fail(...faults: (Fault | FaultPlan)[]): void;
  /** Every request so far. Set its length to 0 to forget them. */
  readonly requests: ProviderRequest[];
  /** The sum over `requests`. */
  readonly tokens: ProviderRequest['tokens'];
  wordMs: number;
}

function recordOf(body: string): ProviderRequest | undefined {
  try {
    const { model, stream, messages } = JSON.parse(body) as ProviderRequest;
    if (!messages.every(({ role }) => typeof role === 'string')) return undefined;
    const tokens = { input: 0, output: 0 };
    return { model, stream: Boolean(stream), messages, at: Date.now(), outcome: 'open', tokens };
  } catch {
    return undefined;
  }
}

const NOT_A_COMPLETION = {
  message: 'The test provider speaks chat completions only: the body must be JSON with "messages".',
  type: 'invalid_request_error',
};

/** A provider with no model, which speaks OpenAI's chat completions and fails when it is told to. */
export function createTestProvider(options: TestProviderOptions = {}): TestProvider {
  const { answer = agentScript({ steps: 0 }).answer, goingOn = 'repeats_last_words', rateLimit, wordMs = 0 } = options;
  const limit = rateLimit && limitOf(rateLimit.perMinute, rateLimit.statesWait ?? true);
  const requests: ProviderRequest[] = [];
  let plans: FaultPlan[] = [];

  async function respond(body: string, signal: AbortSignal): Promise<Response> {
    signal.throwIfAborted();
    const request = recordOf(body);
    if (!request) return Response.json({ error: NOT_A_COMPLETION }, { status: 400 });
    requests.push(request);
    // Every plan is asked, so that each one's `after` counts all requests.
    const fault = plans.map((plan) => plan(request)).find(Boolean) ?? limit?.(request);
    if (fault) request.trouble = fault.trouble;
    const refusal = fault && refuse(fault);
    if (refusal || fault?.trouble === 'unreachable') {
      end(request, 'refused');
      return refusal ?? Promise.reject(networkError('fetch failed', 'connect ECONNREFUSED', 'ECONNREFUSED'));
    }

    request.tokens.input = tokensIn(JSON.stringify(request.messages).length);
    const conversation = readConversation(request.messages);
    const reply = answer(conversation.messages, request);
    const completion = complete(request, { ...reply, text: goOn(reply.text ?? '', conversation, goingOn) }, fault);
    const stream = bodyOf(completion, request, signal, () => (request.stream ? provider.wordMs : 0));
    return new Response(stream, { status: completion.status, headers: { 'content-type': completion.type } });
  }

  const provider: TestProvider = {
    async fetch(input, init) {
      const request = new Request(input, init);
      // The signal of a Request stops following the caller's once the Request is collected.
      return respond(await request.text(), init?.signal ?? (input instanceof Request ? input : request).signal);
    },
    listen: (port = 0) => listen(provider.listener, port),
    listener: listenerOf(respond),
    fail(...faults) {
      plans = faults.map((fault) => (typeof fault === 'function' ? fault : planOf(fault)));
    },
    requests,
    get tokens() {
      const sum = (side: 'input' | 'output'): number => requests.reduce((all, { tokens }) => all + tokens[side], 0);
      return { input: sum('input'), output: sum('output') };
    },
    wordMs,
  };
  return provider;
}
