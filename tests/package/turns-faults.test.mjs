import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { test } from 'node:test';
import { createTurns, memoryStore } from 'keepturn/server';
import { until } from '../support/browser.mjs';
import { clientOf, eventsIn, gate, gistOf, said, say, stopped } from '../support/turns.mjs';

const authorize = () => true;
const timers = () => process.getActiveResourcesInfo().filter((name) => name === 'Timeout').length;

test('authorize is asked for every action, before the store is touched', async () => {
  const asked = [];
  const store = new Proxy({}, { get: () => () => assert.fail('the store was touched') });
  const turns = createTurns({
    store,
    authorize: (_, { conversation, action }) => void asked.push(`${action} ${conversation}`),
  });
  const chat = clientOf(turns.handle, 'a/b');
  const responses = [
    await chat.send('m'),
    await chat.steer('m'),
    await chat.steer('m', 'queue'),
    await chat.stop(),
    await chat.post('?action=control', {}),
    await turns.handle(new Request('http://localhost/chat?conversation=a%2Fb&news=1')),
    await turns.handle(new Request('http://localhost/chat/a%2Fb/stream')),
  ];
  assert.deepEqual(new Set(responses.map(({ status }) => status)), new Set([403]));
  assert.deepEqual(asked, ['send a/b', 'steer a/b', 'queue a/b', 'stop a/b', 'stop a/b', 'resume a/b', 'resume a/b']);
  assert.throws(() => createTurns({ run() {} }), /options\.authorize must be a function/);
});

test('a malformed or oversized request is refused with its cause', async () => {
  const { handle } = createTurns({ authorize });
  const chat = clientOf(handle, 'chat');
  const post = (body) => handle(new Request('http://localhost/chat', { method: 'POST', body }));
  const nested = '['.repeat(100_000) + ']'.repeat(100_000);
  for (const [response, status, cause] of [
    [post('{'), 400, /not JSON/],
    [post(`{"id":"chat","messages":[{"id":"a","role":"user","parts":${nested}}]}`), 400, /nested/],
    [chat.post('?conversation=other', { messages: [said('a')] }), 400, /body\.id must be the conversation/],
    [chat.post('', { id: '\ud800' }), 400, /body\.id/],
    [chat.post('', { messages: [] }), 400, /body\.messages/],
    [chat.post('', { messages: [{ role: 'user' }] }), 400, /message's id/],
    [chat.post('', { messages: [said(' ')] }), 400, /message's id/],
    [chat.post('?action=fly', {}), 400, /action must be/],
    [chat.post('', { messages: [said('a', 'x'.repeat(33e6))] }), 413, /limit/],
    [handle(new Request('http://localhost/chat')), 400, /conversation/],
  ]) {
    const answer = await response;
    assert.deepEqual([answer.status, cause.test(await answer.text())], [status, true], String(cause));
  }
});

test('a conversation takes 100 unanswered messages, and no more', async () => {
  const begun = gate();
  const turns = createTurns({ authorize, run: (turn) => (begun.open(), stopped(turn)) });
  const chat = clientOf(turns.handle, 'chat');
  await (await chat.send('a')).body.cancel();
  await begun;
  const statuses = [];
  for (let index = 0; index <= 100; index++) statuses.push((await chat.steer(`m${index}`, 'queue')).status);
  assert.deepEqual([statuses[99], statuses[100]], [202, 413]);
  await Promise.all([turns.close(), chat.stop('a')]);
});

test('leaving a loop early releases its listeners and timers, also before its first turn', async () => {
  const before = timers();
  const turns = createTurns({ authorize });
  const chat = clientOf(turns.handle, 'chat');
  const controller = new AbortController();
  const { signal } = controller;
  const waiting = turns.loop('chat', { signal })[Symbol.asyncIterator]();
  await Promise.all([waiting.next(), until(() => timers() > before).then(() => waiting.return())]);

  const leavings = [() => {}, () => assert.fail('thrown'), () => controller.abort()];
  for (const [index, leave] of leavings.entries()) {
    const answer = chat.ask(`m${index}`);
    const loop = async () => {
      for await (const turn of turns.loop('chat', { signal })) {
        turn.write({ type: 'text-delta', delta: 'half' });
        leave();
        if (!signal.aborted) break;
      }
    };
    await loop().catch(() => {});
    assert.equal(await answer, 'half error');
  }
  assert.deepEqual([timers(), getEventListeners(signal, 'abort')], [before, []]);
});

test("a worker answers what another process takes in, and the AI SDK's resume URL finds that turn", async () => {
  const store = memoryStore();
  const [{ handle }, worker] = [0, 1].map(() => createTurns({ store, authorize }));
  const resume = (headers) => handle(new Request('http://localhost/chat/chat/stream', { headers }));
  const asked = clientOf(handle, 'chat').ask('a');
  let resumed;
  for await (const turn of worker.loop('chat')) {
    say(turn, 'Hello');
    resumed = await resume();
    turn.write({ type: 'finish' });
    break;
  }
  const answers = [await asked, await gistOf(resumed), await gistOf(resume({ 'keepturn-turn': 'a' }))];
  assert.deepEqual([new Set(answers), (await resume()).status], [new Set(['Hello finish']), 204]);
});

test('a reader that stalls holds up no turn, and is read for no further', async () => {
  const store = memoryStore();
  let isDone = false;
  let [reads, count] = [0, 0];
  const counting = { ...store, read: (...call) => (reads++, store.read(...call)) };
  const source = new ReadableStream({
    pull: (controller) =>
      count++ < 20_000 ? controller.enqueue({ type: 'text-delta', delta: 'x' }) : controller.close(),
  });
  const { handle } = createTurns({
    store: counting,
    authorize,
    run: (turn) => turn.pipe(source).then(() => (isDone = true)),
  });
  const response = await clientOf(handle, 'chat').send('a');
  await until(() => isDone);
  const readsWhenDone = reads;
  assert.equal(eventsIn(await response.text()).length, 20_001);
  assert.ok(readsWhenDone < 400, `${readsWhenDone} reads`);
});

test("what an app's own loop throws fails the turn with its kind and its wait", async () => {
  const turns = createTurns({
    authorize: () => true,
    onError() {},
    async loop(loop) {
      for await (const turn of loop) throw new Error(`429 for ${turn.conversation}: try again in 50s`);
    },
  });
  assert.match(await (await clientOf(turns.handle, 'chat').send('a')).text(), /rate_limit, status 429, wait 50 s/);
});
