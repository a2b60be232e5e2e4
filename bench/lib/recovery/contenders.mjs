// Each contender sends one message from a real `Chat`, and returns the transcript that the person would find.

import { Chat } from '@ai-sdk/react';
import { DefaultChatTransport, convertToModelMessages, streamText } from 'ai';
import { createFallback } from 'ai-fallback';
import { createRetryableModel, error, result } from 'ai-retry/language-model';
import { keepChat } from 'keepturn/ai-sdk';
import { createTurns, safeError } from 'keepturn/server';
import { answer, keepModel, uiMessages } from 'keepturn/server/ai-sdk';

const API = 'http://app.test/chat';
const SDK_RETRIES = { maxRetries: 12, streamRetries: 12 };
let conversations = 0;

function routeOf(call) {
  return async (url, { body, signal }) => {
    const messages = await convertToModelMessages(JSON.parse(body).messages);
    return streamText({ ...call, messages, abortSignal: signal }).toUIMessageStreamResponse({ onError: safeError });
  };
}

function send(fetch, keep, id) {
  const chat = new Chat({ id, transport: new DefaultChatTransport({ api: API, fetch }) });
  keep?.watch(chat);
  void chat.sendMessage({ text: 'Write the report' });
  return chat;
}

function keptTab(options) {
  const id = `chat-${conversations++}`;
  const keep = keepChat({ conversation: id, namespace: id, defaultEnabled: true, ...options });
  return { keep, chat: send(keep.fetch, keep, id) };
}

const plainTab = (optionsFor) => (call) => {
  const chat = send(routeOf({ ...call, ...optionsFor(call.model) }));
  return { messages: () => chat.messages };
};

function openTab(call) {
  const { keep, chat } = keptTab({ fetch: routeOf({ ...call, maxRetries: 0 }) });
  return { messages: () => chat.messages, close: () => keep.dispose() };
}

/** The tab closes as soon as the server has its message. */
const closedTab = (options) => (call) => {
  let saved = [];
  const turns = createTurns({
    ...options,
    authorize: () => true,
    onError() {},
    async run(turn) {
      if (saved.length === 0) saved = await uiMessages(turn);
      const onFinish = ({ messages }) => (saved = structuredClone(messages));
      await answer(turn, (given) => streamText({ ...call, maxRetries: 0, ...given }), { onFinish });
    },
  });
  let isClosed = false;
  const { keep } = keptTab({
    api: API,
    async fetch(url, init) {
      if (isClosed) return new Promise(() => {});
      const response = await turns.handle(new Request(url, { ...init, signal: undefined }));
      if (init?.method !== 'POST') return response;
      isClosed = true;
      keep.dispose();
      await response.body.cancel();
      return new Promise(() => {});
    },
  });
  return { messages: () => saved, close: () => void turns.close() };
};

function retryable(model) {
  const backoff = { delay: 2000, backoffFactor: 2, maxAttempts: 13 };
  const isEmpty = ({ usage }) => usage.outputTokens.total === 0;
  return createRetryableModel({
    model,
    retries: [error.isRetryable(true).retry(backoff), result(isEmpty).retry(backoff)],
  });
}

export const CONTENDERS = {
  'AI SDK, defaults': plainTab(() => ({})),
  'AI SDK, 12 retries': plainTab(() => SDK_RETRIES),
  'ai-retry': plainTab((model) => ({ model: retryable(model), maxRetries: 0, streamRetries: 12 })),
  // It has no waits of its own, so the SDK's retries go around it.
  'ai-fallback': plainTab((model) => ({
    model: createFallback({ models: [model, model], retryAfterOutput: true }),
    ...SDK_RETRIES,
  })),
  'keepturn, tab open': openTab,
  'keepturn, tab closed, no recover': closedTab({}),
  keepModel: plainTab((model) => ({ model: keepModel(model) })),
  'recover, tab closed': closedTab({ recover: true }),
};
