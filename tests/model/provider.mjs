import { z } from 'zod';
import { refusalOf } from './refusals.mjs';
import { PAUSE, REPLIES } from './replies.mjs';
import { isPersons } from './transcript.mjs';

const PAUSE_MS = 250;
const TOOL_MS = 300;
const INPUT = z.object({ what: z.string() });

const personsText = ({ role, content }) =>
  role === 'user' ? content.map(({ text }) => text).findLast(isPersons) : undefined;

/** The model and the server's tools. It answers plainly unless `plan` names other replies. */
export class Provider {
  plan = [];
  #world;
  #calls = 0;
  /** As with OpenAI's Responses, only a response that completed is stored. */
  #storedItems = new Set();
  #plannedErrors = new WeakSet();

  constructor(world) {
    const { sdk, clock, promises } = (this.#world = world);
    const inputSchema = (sdk.inputSchema ??= sdk.ai.zodSchema(INPUT));
    async function execute(_input, { toolCallId }) {
      promises.toolRan(toolCallId);
      await clock.sleep(TOOL_MS);
      return 'done';
    }
    this.model = new sdk.MockModel({ doStream: (call) => this.#reply(call) });
    this.tools = {
      look: { inputSchema, execute },
      pay: { inputSchema, execute, needsApproval: true },
      locate: { inputSchema },
    };
  }

  /** For `streamText`'s `onError`. The SDK refuses some histories itself, before the model sees them. */
  onError = ({ error }) => {
    if (!this.#plannedErrors.has(error) && error?.name !== 'AbortError') this.#world.promises.refused(error?.message);
  };

  async #reply({ prompt, abortSignal }) {
    const { promises, log } = this.#world;
    abortSignal.throwIfAborted();
    const refusal = refusalOf(prompt, this.#storedItems);
    if (refusal) throw this.#error({ status: 400, message: `The prompt has ${refusal}` });

    const askedAt = prompt.findLastIndex(personsText);
    const asked = personsText(prompt[askedAt]);
    const name = this.plan.shift() ?? 'answer';
    const reply = REPLIES[name](++this.#calls);
    log(`provider call ${this.#calls}, for ${asked}: ${name}`);
    let isClosed = Boolean(reply.status);
    const isOver = () => isClosed || abortSignal.aborted;
    promises.called(asked, { isOver, followsTool: prompt.findLast(({ role }) => role !== 'user')?.role === 'tool' });
    if (reply.waitMs) promises.waitStated(asked, reply.waitMs);
    if (reply.status) throw this.#plannedError(reply);

    const onFinish = () => {
      if (reply.ending === 'answer') promises.answered(asked);
      if (reply.ending === 'empty' && prompt.slice(askedAt).some(({ role }) => role === 'tool'))
        promises.silentAfterTool(asked);
    };
    const start = (out) => {
      abortSignal.addEventListener('abort', () => out.error(abortSignal.reason));
      void this.#write(out, reply, isOver, onFinish).then(() => (isClosed ||= reply.ending !== 'never'));
    };
    return { stream: new ReadableStream({ start, cancel: () => void (isClosed = true) }) };
  }

  async #write(out, { parts, ending }, isOver, onFinish) {
    for (const part of parts) {
      if (part === PAUSE) await this.#world.clock.sleep(PAUSE_MS);
      else out.enqueue(part);
      if (isOver()) return;
    }
    if (ending === 'never') return;
    if (ending === 'error') {
      out.enqueue({ type: 'error', error: this.#plannedError({ status: 500, message: 'The server had an error' }) });
    } else if (ending !== 'close') {
      for (const { providerMetadata } of parts) this.#storedItems.add(providerMetadata?.openai.itemId);
      const finishReason = { unified: ending === 'tools' ? 'tool-calls' : 'stop' };
      out.enqueue({ type: 'finish', finishReason, usage: { inputTokens: {}, outputTokens: {} } });
      onFinish();
    }
    out.close();
  }

  #plannedError(failure) {
    const error = this.#error(failure);
    this.#plannedErrors.add(error);
    return error;
  }

  #error({ status, message, waitMs }) {
    return new this.#world.sdk.ai.APICallError({
      message,
      url: 'http://provider.invalid',
      requestBodyValues: {},
      statusCode: status,
      responseHeaders: waitMs ? { 'retry-after': String(waitMs / 1000) } : {},
    });
  }
}
