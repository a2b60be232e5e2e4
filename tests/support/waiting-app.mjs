// The chat app, on each of the documented servers that wait out a failure themselves.

import { createTurns, safeError } from 'keepturn/server';
import { answer, keepModel, keptFor, uiMessages } from 'keepturn/server/ai-sdk';
import { z } from 'zod';
import { API, SDKS, openApp } from './chat-app.mjs';

function turnsOf(app, stream, options) {
  async function run(turn) {
    if (turn.attempt === 1) app.saved = await uiMessages(turn);
    await answer(turn, stream, { onFinish: ({ messages }) => (app.saved = structuredClone(messages)) });
  }
  Object.assign(app.options, { api: API });
  return createTurns({ authorize: () => true, onError() {}, run, ...options }).handle;
}

/** Each gives the handler of requests. */
export const SERVERS = {
  recover: (app, stream, { rules, onEvent }) => turnsOf(app, stream, { recover: rules ? { rules } : true, onEvent }),
  'keepModel in answer': (app, stream, { rules, onEvent }) => {
    const model = keepModel(app.provider.model, { rules });
    return turnsOf(app, (options) => stream({ model, ...options }), { onEvent });
  },
  keptFor(app, stream, { sdk, rules, onEvent }) {
    const kept = keepModel(app.provider.model, { rules, onEvent });
    Object.assign(app.options, { serverWaits: true });
    return async (request) => {
      const messages = await sdk.convertToModelMessages((await request.json()).messages);
      function execute({ writer }) {
        const result = stream({ model: keptFor(kept, request, writer), messages, abortSignal: request.signal });
        writer.merge(result.toUIMessageStream({ onError: safeError }));
      }
      return sdk.createUIMessageStreamResponse({ stream: sdk.createUIMessageStream({ execute }) });
    };
  },
};

/** `rules` are the server's, and `app.events` has its events. */
export function openWaitingApp(t, script, { sdk = SDKS['ai 7'], server, provider, rules }) {
  const app = Object.assign(openApp(t, script, { sdk, provider }), { events: [] });
  const tool = (name, options) =>
    sdk.tool({ inputSchema: z.object({}), execute: () => (app.ran.push(name), 'done'), ...options });
  const tools = { look: tool('look'), pay: tool('pay', { needsApproval: true }) };
  const stream = (options) =>
    sdk.streamText({ model: app.provider.model, tools, stopWhen: sdk.stepCountIs(50), onError() {}, ...options });
  const handle = SERVERS[server](app, stream, { sdk, rules, onEvent: (event) => app.events.push(event) });
  app.gateway = ({ request }) => handle(request);
  app.options.namespace = t.fullName;
  if (server === 'keptFor') return app;

  // A page that reloads takes its messages from the server.
  const { open } = app;
  app.open = (options) => open({ ...options, messages: structuredClone(app.saved) });
  return app;
}
