// An app with the habits that docs/chatbot.md describes, in real React and on a fake clock.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import * as ai from 'ai';
// The version that vercel/chatbot has. Its `setMessages` always goes to the chat on screen.
import { useChat } from 'early-react';
import { init } from 'keepturn';
import { useKeepturn } from 'keepturn/react';
import { createTurns, safeError } from 'keepturn/server';
import { answer, hasAnswer, withMessage } from 'keepturn/server/ai-sdk';
import { agentScript, createTestProvider } from 'keepturn/testing';
import { createElement, useEffect, useEffectEvent } from 'react';
import { z } from 'zod';
import { API, MINUTE, SECOND, fakeTime, outline, stateOf } from '../support/chat-app.mjs';

await init();
// Nothing is drawn, so this is all the DOM that React needs.
const listens = { addEventListener() {}, removeEventListener() {} };
globalThis.window = { ...listens, HTMLIFrameElement: Object };
const { createRoot } = await import('react-dom/client');

const script = agentScript({ steps: 0 });
const LIMIT = { trouble: 'rate_limit', seconds: 30 };
const Text = z.object({ type: z.literal('text'), text: z.string().min(1) });
const Body = z.strictObject({
  id: z.uuid(),
  message: z.object({ id: z.uuid(), role: z.literal('user'), parts: z.array(Text) }),
});

/** `insertsAlways` and `masks` are the mistakes of an app that has not followed the docs. */
function backend(provider, { isDurable, recover, insertsAlways, masks }) {
  const model = createOpenAICompatible({ name: 'test', baseURL: 'http://provider.test', fetch: provider.fetch })('any');
  const rows = new Map();
  const load = (chat) => [...rows.values()].filter((row) => row.chat === chat).map(({ message }) => message);
  function insert(chat, message) {
    if (rows.has(message.id)) throw Object.assign(new Error('Bad query'), { status: 400, cause: { code: '23505' } });
    rows.set(message.id, { chat, message });
  }
  function begin({ id, message }) {
    if (insertsAlways || !rows.has(message.id)) insert(id, message);
    return withMessage(load(id), message);
  }
  const stream = (options, onFinish) =>
    ai.createUIMessageStream({
      generateId: randomUUID,
      onError: safeError,
      onFinish,
      execute({ writer }) {
        writer.write({ type: 'data-topic', data: 'Reports' });
        const result = ai.streamText({ model, maxRetries: 0, onError() {}, ...options });
        writer.merge(result.toUIMessageStream({ onError: masks ? undefined : safeError }));
      },
    });
  const turns = createTurns({
    authorize: () => true,
    recover,
    onError() {},
    run: (turn) =>
      answer(turn, stream, {
        originalMessages: begin(turn.body),
        onFinish: ({ responseMessage }) => responseMessage && insert(turn.conversation, responseMessage),
      }),
  });
  async function handle(request) {
    if (isDurable && new URL(request.url).search) return turns.handle(request);
    if (request.method === 'GET') return new Response(null, { status: 204 });
    try {
      const body = Body.parse(await request.json());
      if (isDurable) return await turns.handle(request, { body });
      const messages = await ai.convertToModelMessages(begin(body));
      const save = ({ responseMessage }) => hasAnswer(responseMessage) && insert(body.id, responseMessage);
      return ai.createUIMessageStreamResponse({ stream: stream({ messages }, save) });
    } catch {
      return Response.json({ problem: 'Check your input' }, { status: 400 });
    }
  }
  return { load, handle, close: turns.close };
}

async function throwingFetch(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error((await response.json()).problem);
  return response;
}

function useOnOpen(id, action) {
  const act = useEffectEvent(action);
  useEffect(() => void act(id), [id]);
}

function Composer({ id, stop }) {
  useOnOpen(id, () => stop());
  return null;
}

async function openApp(t, setUp, ...faults) {
  const { pass, atEnd } = fakeTime(t);
  const provider = createTestProvider({ answer: script.answer });
  provider.fail(...faults);
  const server = backend(provider, setUp);
  const app = { pass, provider, id: randomUUID(), toasts: [], requests: [] };
  t.mock.method(globalThis, 'fetch', async (url, options) => {
    const response = await (app.gateway?.() ?? server.handle(new Request(url, options)));
    app.requests.push({ url, method: options.method ?? 'GET', status: response.status });
    return response;
  });
  const expose = (values) => void Object.assign(app, values);
  function Page({ id }) {
    const api = setUp.isDurable ? API : undefined;
    const keep = useKeepturn({ conversation: id, defaultEnabled: true, fetch: throwingFetch, api });
    const transport = new ai.DefaultChatTransport({
      api: API,
      fetch: keep.fetch,
      prepareSendMessagesRequest: (request) => ({ body: { id: request.id, message: request.messages.at(-1) } }),
    });
    const onError = (error) => keep.hasTaken(error) || app.toasts.push(error.message);
    const chat = keep.watch(
      useChat({ id, messages: setUp.isCacheStale ? [] : server.load(id), generateId: randomUUID, transport, onError }),
    );
    useOnOpen(id, () => setUp.stopsInPage && keep.stop());
    useOnOpen(id, () => chat.messages.at(-1)?.role === 'user' && chat.resumeStream());
    useEffect(() => expose({ keep, chat }));
    return createElement(Composer, { id, stop: keep.stop });
  }
  const root = createRoot({ ...listens, nodeType: 1, tagName: 'DIV', ownerDocument: { ...listens, nodeType: 9 } });
  atEnd(() => [root.unmount(), server.close()]);
  app.open = (id) => (root.render(createElement(Page, { id })), pass(SECOND));
  app.say = (text, ms = SECOND) => (void app.chat.sendMessage({ text }), pass(ms));
  app.saved = () => outline(server.load(app.id));
  app.posts = () => app.requests.filter(({ method }) => method === 'POST').map(({ status }) => status);
  app.told = () => console.warn.mock.calls.map(({ arguments: [text] }) => text).join('\n');
  await app.open(app.id);
  return app;
}

for (const [name, setUp] of Object.entries({ 'in the tab': {}, 'with turns': { isDurable: true } })) {
  test(`${name}: a retry saves one question and one answer, and shows no toast`, async (t) => {
    const app = await openApp(t, setUp, LIMIT);
    await app.say('Report');
    assert.deepEqual([stateOf(app.keep), app.saved()], ['counting', ['Report']]);
    await app.pass(MINUTE);
    assert.deepEqual(app.saved(), ['Report', script.text]);
    assert.deepEqual(outline(app.chat.messages), app.saved());
    assert.equal(app.provider.requests.at(-1).messages.length, 1);
    assert.deepEqual([app.toasts, app.told()], [[], '']);
  });

  test(`${name}: the reply after a cut answer passes the schema`, async (t) => {
    const app = await openApp(t, setUp, { trouble: 'error_in_text' });
    await app.say('Report', MINUTE);
    assert.deepEqual([app.posts(), app.toasts], [[200, 200], []]);
    assert.equal(app.saved()[2], 'Continue');
    assert.ok(app.saved()[3].endsWith(script.text.slice(-40)));
  });

  for (const stopsInPage of [false, true])
    test(`${name}: stop() in ${stopsInPage ? "the page's" : "a child's"} effect spares the opened chat`, async (t) => {
      const app = await openApp(t, { ...setUp, stopsInPage }, LIMIT);
      await app.say('Report');
      await app.open(randomUUID());
      await app.open(app.id);
      assert.equal(stateOf(app.keep), 'counting');
      await app.pass(MINUTE);
      assert.deepEqual([app.saved(), app.toasts], [['Report', script.text], []]);
    });

  test(`${name}: a waiting turn goes on in a chat that is opened again from a stale cache`, async (t) => {
    const app = await openApp(t, { ...setUp, isCacheStale: true }, LIMIT);
    await app.say('Report');
    await app.open(randomUUID());
    await app.open(app.id);
    await app.pass(MINUTE);
    assert.deepEqual(outline(app.chat.messages), ['Report', script.text]);
  });

  test(`${name}: the Stop button still stops a chat that was opened again`, async (t) => {
    const app = await openApp(t, setUp, LIMIT);
    await app.say('Report');
    await app.open(randomUUID());
    await app.open(app.id);
    void app.keep.stop();
    await app.pass(MINUTE);
    assert.equal(app.provider.requests.length, 1);
  });

  test(`${name}: the route's own refusal is left to the app, and a gateway's outage is not`, async (t) => {
    const app = await openApp(t, setUp);
    app.gateway = () => new Response('<h1>Unavailable</h1>', { status: 503 });
    await app.say('Report');
    app.gateway = undefined;
    await app.pass(MINUTE);
    assert.deepEqual([app.saved(), app.toasts], [['Report', script.text], []]);
    await app.say('');
    assert.deepEqual(app.toasts, ['Check your input']);
  });
}

test("a running turn is replayed once into its reopened chat, beside the app's own resumeStream()", async (t) => {
  const app = await openApp(t, { isDurable: true }, { trouble: 'silence', characters: 20 });
  await app.say('Report');
  await app.open(randomUUID());
  await app.open(app.id);
  assert.equal(app.requests.filter(({ url }) => /prelude|stream$/.test(url)).length, 1);
  assert.deepEqual(outline(app.chat.messages), ['Report', script.text.slice(0, 20)]);
  assert.deepEqual(app.toasts, []);
  void app.keep.stop();
  await app.pass(MINUTE);
});

for (const isCacheStale of [false, true])
  test(`the answer after the server's wait reaches a chat reopened from a ${isCacheStale ? 'stale' : 'fresh'} cache`, async (t) => {
    const app = await openApp(t, { isDurable: true, recover: true, isCacheStale }, LIMIT);
    await app.say('Report');
    await app.open(randomUUID());
    await app.open(app.id);
    await app.pass(MINUTE);
    assert.deepEqual([outline(app.chat.messages), app.posts()], [['Report', script.text], [200]]);
  });

test('a route that inserts each message gets its retries with new ids, and its developer is told', async (t) => {
  const app = await openApp(t, { insertsAlways: true }, { trouble: 'overloaded', times: 2 });
  await app.say('Report', 5 * MINUTE);
  assert.deepEqual(app.posts(), [200, 400, 200, 200]);
  assert.deepEqual([outline(app.chat.messages), app.toasts], [['Report', script.text], []]);
  assert.match(app.told(), /^keepturn: POST http:\/\/localhost\/chat answered a retry with 400.*withMessage[^\n]*$/);
});

test('a duplicate key in a turn is not blamed on the provider', async (t) => {
  const app = await openApp(t, { isDurable: true, insertsAlways: true }, LIMIT);
  await app.say('Report', MINUTE);
  assert.equal(app.keep.getState().kind, 'other');
  assert.match(app.told(), /duplicate key/);
});

test('safeError on the outer stream alone names the call that needs it', async (t) => {
  const app = await openApp(t, { masks: true }, LIMIT);
  await app.say('Report');
  assert.match(app.told(), /Pass `onError: safeError` to that toUIMessageStream\(\) call/);
});
