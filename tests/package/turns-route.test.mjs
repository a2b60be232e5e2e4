// keepturn/server inside an app's own route, with the app's checks, stream, history and agent.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ToolLoopAgent, createUIMessageStream, streamText, tool } from 'ai';
import { createTurns, memoryStore } from 'keepturn/server';
import { answer } from 'keepturn/server/ai-sdk';
import { z } from 'zod';
import { until } from '../support/browser.mjs';
import { calls, clientOf, eventsIn, gate, outline, said, say, scriptedModel, speaks } from '../support/turns.mjs';

const authorize = () => true;
const chatWith = (run, more) => clientOf(createTurns({ authorize, run, onError() {}, ...more }).handle, 'chat');
const textsIn = ({ prompt }) => prompt.flatMap(({ content }) => [content].flat().flatMap((part) => part.text ?? []));

test("each input keeps its own context, in any process, and the client's body cannot set it", async () => {
  const [store, hold, contexts, asked] = [memoryStore(), gate(), [], []];
  const worker = createTurns({ store, authorize, run: (turn) => (contexts.push(turn.context), hold) });
  const front = createTurns({ store, authorize: (_, { context }) => asked.push(context.user) > 0 });
  const as = (turns, user) => clientOf((request) => turns.handle(request, { context: { user } }), 'chat');
  const first = await as(worker, 'ann').post('', { messages: [said('a')], context: { user: 'admin' } });
  await as(front, 'bob').steer('b', 'queue');
  hold.open();
  await first.text();
  await until(() => contexts.length === 2);
  assert.deepEqual([contexts, asked], [[{ user: 'ann' }, { user: 'bob' }], ['bob']]);
});

test("a request's own waitUntil gets work that lasts until the turn is in the store", async () => {
  const [store, hold, own, general] = [memoryStore(), gate(), [], []];
  const run = (turn) => hold.then(() => say(turn, 'late'));
  const turns = createTurns({ store, authorize, run, waitUntil: (work) => general.push(work) });
  const chat = clientOf((request) => turns.handle(request, { waitUntil: (work) => own.push(work) }), 'chat');
  await (await chat.send('a')).body.cancel();
  assert.deepEqual([own.length, general.length], [1, 0]);
  setImmediate(hold.open);
  await own[0];
  const other = chatWith(undefined, { store });
  assert.equal((await other.news({ message: 'a' })).isOver, true);
  assert.equal(await other.ask('a'), 'late finish');
});

test("authorize's own response is sent as it is, and only true lets a request through", async (t) => {
  for (const method of ['warn', 'error']) t.mock.method(console, method, () => {});
  const tooMany = new Response('Slow down', { status: 429, headers: { 'retry-after': '7' } });
  const run = t.mock.fn();
  assert.equal(await chatWith(run, { authorize: async () => tooMany }).send('a'), tooMany);
  for (const verdict of [false, undefined, 'yes', { ok: false }])
    assert.equal((await chatWith(run, { authorize: () => verdict }).send('a')).status, 403);
  assert.equal(run.mock.callCount(), 0);
});

test('a request that names its conversation is refused before its body is read', async () => {
  const { handle } = createTurns({ authorize: () => false });
  for (const [query, headers] of [['?conversation=chat'], ['', { 'keepturn-turn': 'conversation=chat' }]]) {
    const request = new Request(`http://localhost/chat${query}`, { method: 'POST', headers, body: 'x'.repeat(1e6) });
    assert.deepEqual([(await handle(request)).status, request.bodyUsed], [403, false]);
  }
});

test('a route that has read the body hands it on', async () => {
  const turns = createTurns({ authorize, run: (turn) => say(turn, turn.body.messages[0].id) });
  const chat = clientOf(async (request) => turns.handle(request, { body: await request.json() }), 'chat');
  assert.equal(await chat.ask('a'), 'a finish');
});

test("the app's own stream and data parts make one message, whose id comes from generateId", async () => {
  let saved;
  const model = scriptedModel(speaks('Hello'));
  const own = (options) =>
    createUIMessageStream({
      execute({ writer }) {
        writer.write({ type: 'data-title', data: 'Greeting' });
        writer.merge(streamText({ model, ...options }).toUIMessageStream());
      },
    });
  async function run(turn) {
    turn.write({ type: 'data-plan', data: 'free' });
    await answer(turn, own, { onFinish: ({ responseMessage }) => (saved = responseMessage) });
  }
  const events = eventsIn(await (await chatWith(run, { generateId: () => 'own-id' }).send('a')).text());
  const starts = events.filter(({ type }) => type === 'start');
  assert.deepEqual(new Set([saved.id, ...starts.map(({ messageId }) => messageId)]), new Set(['own-id']));
  assert.deepEqual(
    saved.parts.map(({ type }) => type),
    ['data-plan', 'data-title', 'step-start', 'text'],
  );
  assert.equal(events.at(-1).type, 'finish');
});

test('an app that keeps the history gives it to the model, for a queued message too', async () => {
  let saved = [said('old')];
  const hold = gate();
  const model = scriptedModel(speaks('One', hold), speaks('Two'));
  const chat = chatWith((turn) =>
    answer(turn, (options) => streamText({ model, ...options }), {
      originalMessages: [...saved, turn.body.message],
      onFinish: ({ messages }) => (saved = messages),
    }),
  );
  await (await chat.post('', { message: said('a') })).body.cancel();
  await chat.steer('b', 'queue');
  hold.open();
  await until(() => saved.length === 5);
  assert.deepEqual(textsIn(model.doStreamCalls[1]), ['old', 'a', 'One', 'b']);
  assert.deepEqual(outline(saved), ['user: old', 'user: a', 'assistant: One', 'user: b', 'assistant: Two']);
});

for (const [what, callsOurs, wanted] of [
  ['goes into its next step if its prepareStep calls ours', true, ['user: a', 'assistant: b|Done']],
  ['is the next turn otherwise', false, ['user: a', 'assistant: Done', 'user: b', 'assistant: Done']],
]) {
  test(`with an agent's stream(), a steer ${what}`, async () => {
    let saved = [];
    const [model, steps] = [scriptedModel(calls('look')), []];
    const tools = { look: tool({ inputSchema: z.object({}), execute: async () => (await chat.steer('b')).status }) };
    function stream({ messages, abortSignal, prepareStep: ours }) {
      const prepareStep = (step) => (steps.push(step.stepNumber), callsOurs ? ours(step) : {});
      return new ToolLoopAgent({ model, tools, prepareStep }).stream({ messages, abortSignal });
    }
    const chat = chatWith((turn) => answer(turn, stream, { onFinish: ({ messages }) => (saved = messages) }));
    assert.equal(await chat.ask('a'), 'Done finish');
    await until(() => saved.length === wanted.length);
    assert.deepEqual([outline(saved), steps.slice(0, 2)], [wanted, [0, 1]]);
    assert.equal(textsIn(model.doStreamCalls.at(-1)).at(-1), 'b');
  });
}

for (const [ending, step, text] of [
  ['finished', speaks('Whole'), 'Whole'],
  ['failed', speaks('Half', new Error('503')), 'Half'],
  ['paused', calls('ask'), ''],
  ['stopped', speaks('Half', gate()), 'Half'],
]) {
  test(`onFinish is told of a turn that has ${ending}, with its answer so far`, async () => {
    const finishes = [];
    const [model, tools] = [scriptedModel(step), { ask: tool({ inputSchema: z.object({}) }) }];
    const chat = chatWith((turn) =>
      answer(turn, (options) => streamText({ model, tools, onError() {}, ...options }), {
        onFinish: (event) => finishes.push([event.ending, event.isAborted, outline(event.messages)]),
      }),
    );
    for await (const events of (await chat.send('a')).body.pipeThrough(new TextDecoderStream()))
      if (ending === 'stopped' && events.includes('Half')) await chat.stop('a');
    assert.deepEqual(finishes, [[ending, ending === 'stopped', ['user: a', `assistant: ${text}`]]]);
  });
}
