// Which endings are an answer, which are a failure, and which are neither.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { GoogleGenAI } from '@google/genai';
import { createFetch, init } from 'keepturn';
import { createTurns, memoryStore } from 'keepturn/server';
import { API, MINUTE, SDKS, SECOND, STACKS, TURNS, fakeTime, never, openApp } from '../support/chat-app.mjs';
import { PROTOCOLS, eventStream, refusal } from '../support/providers.mjs';
import { answer, text } from '../support/ui-stream.mjs';

await init();
const [LOOK, HALF] = [[{ call: 'look' }], { text: 'Half', isOpen: true }];
const PAUSED = [{ text: 'More.' }, { search: true }, 'pause_turn'];
const times = (count, step) => Array(count).fill(step);
const GIVEN_UP = 'stopped: max_per_burst';

/** The provider's script, and what half an hour brings: the number of sends, the state and the kind of failure. */
const ENDINGS = [
  ['text is an answer', [], [1, 'idle']],
  ["a client tool's call is an answer", [[{ call: 'ask' }]], [1, 'idle']],
  ['an empty answer is tried again', [[]], [2, 'idle', 'server_error']],
  ['empty answers are tried again twice', times(9, []), [3, GIVEN_UP, 'server_error']],
  ['blanks are no answer', times(9, [{ text: ' \n' }]), [3, GIVEN_UP, 'server_error']],
  ['reasoning is no answer', times(9, [{ think: 'Hm.' }]), [3, GIVEN_UP, 'server_error']],
  ['an empty answer waits for the switch', [[]], [1, 'stopped: disabled', 'server_error'], { defaultEnabled: false }],
  ['nothing after a tool is tried again once', [LOOK, ...times(9, [])], [2, 'idle', 'server_error']],
  ["the app can say that a tool's output is the answer", [LOOK, []], [1, 'idle'], { toolOutputIsAnswer: true }],
  ['a stall is continued', [[HALF, 'hang']], [2, 'idle', 'timeout']],
  ['stalls are tried again twice', times(9, [HALF, 'hang']), [3, GIVEN_UP, 'timeout']],
  ['four quiet minutes are no stall', [[{ text: 'A' }, 4 * MINUTE, { text: 'B' }, 4 * MINUTE]], [1, 'idle']],
  ['the app can set the time of a stall', [[{ text: 'A' }, MINUTE]], [2, 'idle', 'timeout'], { stallMs: 20 * SECOND }],
  ['a tool that takes twenty minutes is no stall', [[{ call: 'build' }]], [1, 'idle']],
  [
    'a pause that the SDK goes on from by itself is no failure',
    [PAUSED, [{ found: 'srvtoolu_1' }, { text: 'Done' }]],
    [1, 'idle'],
  ],
];

async function outcomeOf(app, keeper) {
  const page = app.open({ keeper });
  const kinds = new Set();
  page.keep.subscribe(({ kind }) => kind && kinds.add(kind));
  await page.say('Go', 30 * MINUTE);
  assert.deepEqual(app.provider.objections, []);
  return [app.sent().length, page.state(), ...kinds];
}

for (const [name, stack] of STACKS) {
  for (const [story, script, outcome, keeper] of ENDINGS) {
    test(`${name}: ${story}`, async (t) =>
      assert.deepEqual(await outcomeOf(openApp(t, script, { ...stack, stallMs: keeper?.stallMs }), keeper), outcome));
  }

  for (const provider of Object.keys(PROTOCOLS)) {
    test(`${name}, ${provider}: an empty answer leaves no trace once it is answered`, async (t) => {
      const page = openApp(t, [[{ think: 'Hm.' }]], { ...stack, provider }).open();
      await page.say('Go', 5 * SECOND);
      assert.deepEqual(page.shown(), ['Go', 'Done']);
    });
  }

  for (const timeout of [{ chunkMs: SECOND }, { totalMs: SECOND }]) {
    test(`${name}: an answer that the SDK's ${Object.keys(timeout)} cuts is continued`, async (t) => {
      const page = openApp(t, [[HALF, 'hang']], { ...stack, call: { timeout } }).open();
      await page.say('Go', 2 * SECOND);
      assert.equal(page.keep.getState().kind, 'timeout');
    });
  }

  // With more steps the SDK goes on from an open search by itself.
  const oneStep = { ...stack, call: { stopWhen: stack.sdk.stepCountIs(1) } };

  test(`${name}: a search that waits for a client tool's result is no pause, and goes back with it`, async (t) => {
    const app = openApp(
      t,
      [
        [{ search: true }, { call: 'ask' }],
        [{ found: 'srvtoolu_0' }, { text: 'Done' }],
      ],
      oneStep,
    );
    const page = app.open();
    await page.say('Go', MINUTE);
    assert.deepEqual([app.sent().length, page.state()], [1, 'idle']);
    await page.chat.addToolOutput({ tool: 'ask', toolCallId: 'toolu_1', output: 'Yes' });
    void page.chat.sendMessage();
    await app.pass(MINUTE);
    assert.match(app.provider.requests[1].body, /server_tool_use/);
    assert.deepEqual([page.shown(), page.state()], [['Go', 'output-available|output-available|Done'], 'idle']);
  });

  test(`${name}: a paused turn waits for the switch`, async (t) => {
    const outcome = await outcomeOf(openApp(t, [PAUSED], oneStep), { defaultEnabled: false });
    assert.deepEqual(outcome, [1, 'stopped: disabled', 'paused']);
  });

  test(`${name}: a turn that the provider pauses again and again goes on at once`, async (t) => {
    const app = openApp(t, times(7, PAUSED), oneStep);
    const page = app.open();
    await page.say('Research it', 2 * SECOND);
    assert.deepEqual([page.shown().slice(-2), app.provider.objections], [['Continue', 'Done'], []]);
  });

  for (const [who, abort] of [
    ["the person's Stop", (page) => page.keep.stop()],
    ["the app's abort", (page) => page.chat.stop()],
  ]) {
    test(`${name}: nothing follows ${who}`, async (t) => {
      const app = openApp(t, [[HALF, 'hang']], stack);
      const page = app.open();
      await page.say('Go');
      void abort(page);
      await app.pass(30 * MINUTE);
      assert.deepEqual([app.sent().length, page.keep.getHistory()], [1, []]);
    });
  }

  for (const [what, reply] of [
    ['a 504', refusal(504)],
    ['a 524', refusal(524)],
    ['silence', ({ signal }) => never(signal)],
  ]) {
    for (const repeatable of [false, true]) {
      const isRepeated = repeatable || stack.server === TURNS;
      test(`${name}${repeatable ? ', repeatable' : ''}: a request that gets ${what} is ${isRepeated ? '' : 'not '}repeated`, async (t) => {
        const app = openApp(t, [], stack);
        app.intercept([reply]);
        const outcome = await outcomeOf(app, { repeatable });
        assert.deepEqual(outcome.slice(0, 2), isRepeated ? [2, 'idle'] : [1, 'stopped: may_have_run']);
      });
    }
  }

  test(`${name}: the provider's own 504 is repeated`, async (t) => {
    assert.deepEqual((await outcomeOf(openApp(t, [refusal(504)], stack))).slice(0, 2), [2, 'idle']);
  });
}

const chunks =
  (...list) =>
  ({ signal }) =>
    eventStream([{ type: 'start' }, ...list], signal);
const [DATA, FINISH] = [{ type: 'data-card', data: 1 }, { type: 'finish' }];
const STEP = [{ type: 'start-step' }, { type: 'finish-step' }];
const OVERLOADED = { error: { type: 'overloaded_error', message: 'Overloaded' } };

/** What the app's own route answers first. */
const RESPONSES = [
  [
    'a file is an answer',
    chunks(STEP[0], { type: 'file', url: 'data:,a', mediaType: 'image/png' }, FINISH),
    [1, 'idle'],
  ],
  ['data without a model is an answer', chunks(DATA, FINISH), [1, 'idle']],
  ['data before an empty step is no answer', chunks(DATA, ...STEP, FINISH), [2, 'idle', 'server_error']],
  [
    'keep-alives do not hide a stall',
    chunks(...text('Half'), ...times(200, [15 * SECOND, ': ping\n\n']).flat()),
    [2, 'idle', 'timeout'],
  ],
  ['a JSON error with the status 200 is a failure', () => Response.json(OVERLOADED), [2, 'idle', 'overloaded']],
  [
    'an error outside the framing is a failure',
    chunks(...text('Half'), JSON.stringify(OVERLOADED)),
    [2, 'idle', 'overloaded'],
  ],
  ['half an event is a failure', chunks(...text('Half'), 'data: {"type":"te'), [2, 'idle', 'network']],
];

for (const [name, sdk] of Object.entries(SDKS)) {
  for (const [story, reply, outcome] of RESPONSES) {
    test(`${name}: ${story}`, async (t) => {
      const app = openApp(t, [], { sdk });
      app.intercept([reply]);
      assert.deepEqual(await outcomeOf(app), outcome);
    });
  }

  test(`${name}: nothing follows the route's own abort`, async (t) => {
    const app = openApp(t, [], { sdk });
    app.intercept([chunks(...text('Half'), { type: 'abort' })]);
    assert.equal((await outcomeOf(app))[0], 1);
  });

  test(`${name}: a sign-in page in place of the answer is shown as a failure, and not asked for again`, async (t) => {
    const app = openApp(t, [], { sdk });
    const headers = { 'content-type': 'text/html' };
    app.intercept([() => new Response('<!doctype html><title>Sign in</title><form></form>', { headers })]);
    assert.deepEqual((await outcomeOf(app)).slice(0, 2), [1, 'stopped: no_rule']);
  });

  test(`${name}: a whole answer with a proxy's comment after it has finished`, async (t) => {
    const app = openApp(t, [], { sdk });
    app.intercept([() => eventStream([...answer('All'), 'data: [DONE]\n\n', ': bye\n'])]);
    assert.deepEqual(await outcomeOf(app), [1, 'idle']);
  });

  test(`${name}: a reload in mid-answer says that the answer was cut, and Send now goes on with it`, async (t) => {
    const app = openApp(t, [[HALF, 'hang']], { sdk });
    const first = app.open();
    await first.say('Go');
    const page = await first.reload();
    await app.pass(MINUTE);
    assert.deepEqual([page.state(), app.sent().length], ['stopped: interrupted', 1]);
    page.keep.sendNow();
    await app.pass(SECOND);
    assert.deepEqual([page.shown(), (await page.reload()).state()], [['Go', 'Half', 'Continue', 'Done'], 'idle']);
  });

  test(`${name}: a refusal's status and wait count, though the app's fetch throws on it`, async (t) => {
    const app = openApp(t, [], { sdk });
    app.intercept([refusal(502, 20)]);
    t.mock.method(globalThis, 'fetch', app.fetch);
    async function throwing(url, options) {
      const response = await fetch(url, options);
      if (!response.ok) throw new Error('Bad request');
      return response;
    }
    assert.deepEqual(await outcomeOf(app, { fetch: throwing }), [2, 'idle', 'server_error']);
    assert.ok(app.sent()[1].at - app.sent()[0].at >= 20 * SECOND);
  });
}

test("keepturn/server's refusal while its store is away is not put down to the model", async (t) => {
  const app = openApp(t, [], { server: TURNS });
  const away = new Proxy(memoryStore(), { get: () => () => Promise.reject(new Error('The store is away')) });
  const { handle } = createTurns({ store: away, authorize: () => true, onError() {}, run() {} });
  app.intercept([({ request }) => handle(request)]);
  const [sends, state, kind] = await outcomeOf(app, { models: () => ['first', 'second'] });
  assert.deepEqual([sends, state], [2, 'idle']);
  assert.notEqual(kind, 'overloaded');
  assert.notEqual(app.sent()[1].body.model, 'second');
});

test("keepturn/server's refusal of a large request is final, and not put down to the model", async (t) => {
  const app = openApp(t, [], { server: TURNS });
  app.gateway = ({ request }) => request.headers.set('content-length', 2 ** 30);
  const [sends, state, kind] = await outcomeOf(app, { models: () => ['first', 'second'] });
  assert.deepEqual([sends, state.split(':')[0]], [1, 'stopped']);
  assert.ok(!['context_length', 'invalid_request'].includes(kind), kind);
});

for (const [what, tail] of [
  [
    'an error outside the framing',
    JSON.stringify({ error: { code: 503, message: 'Overloaded', status: 'UNAVAILABLE' } }),
  ],
  ['half an event', 'data: {"candidates":[{"con'],
]) {
  test(`Gemini's own client still throws on ${what}`, async (t) => {
    const { pass } = fakeTime(t);
    const first = { candidates: [{ content: { role: 'model', parts: [{ text: 'Half' }] } }] };
    const fetch = createFetch({ fetch: async () => eventStream([first, 20, tail, 20]) });
    const { models } = new GoogleGenAI({ apiKey: 'unused', httpOptions: { baseUrl: API, fetch } });
    const texts = [];
    const read = async () => {
      for await (const chunk of await models.generateContentStream({ model: 'm', contents: 'Go' }))
        texts.push(chunk.text);
    };
    await Promise.all([assert.rejects(read), pass(SECOND)]);
    assert.deepEqual(texts, ['Half']);
  });
}
