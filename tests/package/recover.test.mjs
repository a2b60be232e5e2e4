// Turns that go on with no tab: through long waits, deploys and killed processes.

import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { setImmediate as turnOfLoop } from 'node:timers/promises';
import { createTurns, memoryStore, postgresStore, redisStore } from 'keepturn/server';
import { keepModel } from 'keepturn/server/ai-sdk';
import { MINUTE, SDKS, SECOND, fakeTime } from '../support/chat-app.mjs';
import { rulesWith, track, typesOf } from '../support/kept.mjs';
import { startPostgres } from '../support/postgres.mjs';
import { sleep } from '../support/providers.mjs';
import { openServers } from '../support/recovering.mjs';
import { startRedis } from '../support/redis.mjs';
import { eventsIn, gistOf, said } from '../support/turns.mjs';

const [redis, postgres] = await Promise.all([startRedis(), startPostgres()]);
const onRedis = redisStore(await redis.connect());
const onPostgres = postgresStore(postgres.connect({ idleTimeoutMillis: 0 }));
await onPostgres.createTables();
after(async () => {
  await Promise.all([onRedis.close(), onPostgres.close()]);
  await Promise.all([redis.stop(), postgres.stop()]);
});

const LIMIT = { trouble: 'rate_limit', seconds: 90 };
const forever = new Promise(() => {});

/** Opens servers on `store`, or on memory. The fake clock stands still while a real store is answering. */
function open(t, faults, { store, ...options } = {}) {
  const calls = new Set();
  const time = fakeTime(t);
  async function passBetweenCalls(ms) {
    for (const end = Date.now() + ms; Date.now() < end;) {
      for (let quiet = 0; quiet < 4; quiet = calls.size > 0 ? 0 : quiet + 1)
        await turnOfLoop(await Promise.allSettled(calls));
      await time.pass(250);
    }
  }
  const counted = Object.entries(store ?? memoryStore()).map(([name, method]) => [
    name,
    (...given) => {
      const call = method(...given).finally(() => calls.delete(call));
      calls.add(call);
      return call;
    },
  ]);
  return openServers(store ? { ...time, pass: passBetweenCalls } : time, Object.fromEntries(counted), faults, {
    id: t.fullName,
    ...options,
  });
}

function assertWhole(app, ran = []) {
  assert.deepEqual([app.said(), app.ran, app.saves.at(-1).ending], [app.text, ran, 'finished']);
  const { messages } = app.saves.at(-1);
  assert.equal(messages.length, 2);
  assert.deepEqual(
    messages[1].parts.filter(({ state }) => /streaming|input/.test(state)),
    [],
  );
  assert.equal(new Set(app.saves.flatMap((save) => save.messages[1]?.id ?? [])).size, 1);
}

for (const [name, store] of Object.entries({ memory: undefined, Redis: onRedis, Postgres: onPostgres }))
  describe(name, () => {
    test('a long wait ends the run, and one of several processes goes on with the same message', async (t) => {
      const app = open(t, [{ ...LIMIT, after: 1 }], { store, steps: 2 });
      const first = app.start();
      first.leave();
      await app.pass(5 * SECOND);
      assert.equal(app.endings(), 'failed');
      first.kill();
      await app.pass(80 * SECOND);
      for (let count = 0; count < 4; count++) app.start();
      await app.pass(30 * SECOND);
      assertWhole(app, [1, 2]);
      const runs = app.runs.map(({ attempt, steps, context }) => [attempt, steps, context.user]);
      assert.deepEqual(runs, [
        [1, 0, 'ann'],
        [2, 1, 'ann'],
      ]);
      assert.equal(typesOf(app.events), 'failed waiting retrying recovered finished');
      assert.equal(app.provider.requests.length, 4);
    });

    test('a process that is killed in mid-text leaves one whole text', async (t) => {
      const app = open(t, [{ trouble: 'silence', characters: 31 }], { store });
      const first = app.start();
      first.leave();
      await app.pass(2 * SECOND);
      first.kill();
      app.start();
      app.start();
      await app.pass(MINUTE);
      assertWhole(app);
      assert.deepEqual([app.runs.length, app.shown()[1]], [2, app.text]);
    });

    test('close hands a turn on at the end of its step', async (t) => {
      const app = open(t, [], { store, steps: 3, work: () => sleep(5 * SECOND) });
      const first = app.start();
      first.leave();
      await app.pass(2 * SECOND);
      const closed = track(first.turns.close().then(() => void first.kill()));
      await app.pass(5 * SECOND);
      assert.deepEqual([closed.at > 0, app.ran], [true, [1]]);
      app.start();
      await app.pass(20 * SECOND);
      assertWhole(app, [1, 2, 3]);
      assert.doesNotMatch(app.shown()[1], /error/);
    });
  });

for (const [version, sdk] of Object.entries(SDKS))
  describe(version, () => {
    for (const goingOn of ['repeats_last_words', 'repeats_more', 'starts_over', 'goes_straight_on'])
      test(`a text that was cut before a long wait is joined, if the model ${goingOn}`, async (t) => {
        const app = open(
          t,
          [
            { trouble: 'cut', characters: 31 },
            { ...LIMIT, after: 1 },
          ],
          { sdk, goingOn },
        );
        app.start().leave();
        await app.pass(2 * MINUTE);
        assertWhole(app);
        assert.deepEqual([app.runs.length, app.shown()[1]], [2, app.text]);
      });

    test('a text is joined again when the run that goes on with it is cut too', async (t) => {
      const faults = [{ trouble: 'cut', characters: 31 }, LIMIT, { trouble: 'cut', characters: 40 }];
      const app = open(t, [() => faults.shift()], { sdk });
      app.start().leave();
      await app.pass(5 * MINUTE);
      assertWhole(app);
    });

    test("a tool's input that was cut before a long wait leaves no trace", async (t) => {
      const app = open(t, [{ trouble: 'cut_in_tool_input' }, { ...LIMIT, after: 1 }], { sdk, steps: 1 });
      app.start().leave();
      await app.pass(2 * MINUTE);
      assertWhole(app, [1]);
    });

    test('silence is outlasted', async (t) => {
      const app = open(t, [{ trouble: 'silence', characters: 31 }], { sdk });
      app.start().leave();
      await app.pass(6 * MINUTE);
      assertWhole(app);
    });

    test('a call whose process was killed is closed as interrupted', async (t) => {
      const app = open(t, [], { sdk, steps: 2, work: () => !first.isDead && first.kill() });
      const first = app.start();
      first.leave();
      await app.pass(SECOND);
      app.start();
      await app.pass(MINUTE);
      assert.deepEqual([app.ran, app.endings()], [[1, 1, 2], 'finished']);
      assert.match(JSON.stringify(app.provider.requests[1].messages), /may have run/);
    });

    for (const [what, isKilled] of [
      ['stops the turn if its process is killed', true],
      ['runs once through a long wait', false],
    ])
      test(`an approved tool ${what}`, async (t) => {
        const app = open(t, [{ ...LIMIT, after: 1 }], { sdk, steps: 1, work: () => isKilled && first.kill() });
        app.call.tools.work.needsApproval = true;
        const first = app.start();
        first.leave();
        await app.pass(SECOND);
        const messages = structuredClone(app.saves.at(-1).messages);
        const call = messages[1].parts.at(-1);
        Object.assign(call, { state: 'approval-responded', approval: { ...call.approval, approved: true } });
        void first.post('', { messages });
        await app.pass(SECOND);
        app.start();
        await app.pass(3 * MINUTE);
        if (!isKilled) return assertWhole(app, [1]);
        assert.deepEqual([app.ran, app.provider.requests.length, app.events.at(-1).reason], [[1], 1, 'may_have_run']);
      });

    test('a process that is killed before it saves costs no further request', async (t) => {
      const app = open(t, [], { sdk, saving: (process) => process === first && sleep(500).then(first.kill) });
      const first = app.start();
      first.leave();
      await app.pass(SECOND);
      app.start();
      await app.pass(MINUTE);
      assertWhole(app);
      assert.equal(app.provider.requests.length, 1);
    });

    for (const [what, own] of [
      ['with', {}],
      ['without', { prepareStep: () => ({}) }],
    ])
      test(`an agent ${what} our prepareStep outlasts a cut and a long wait`, async (t) => {
        const respond = ({ model, tools, stopWhen, prepareStep, ...options }) =>
          new sdk.ToolLoopAgent({ model, tools, stopWhen, ...own }).stream({
            ...options,
            ...(!own.prepareStep && { prepareStep }),
          });
        const app = open(
          t,
          [
            { trouble: 'cut', after: 1 },
            { ...LIMIT, after: 2 },
          ],
          { sdk, steps: 2, respond },
        );
        app.start().leave();
        await app.pass(4 * MINUTE);
        assertWhole(app, [1, 2]);
      });

    test("a data part from the app's own UI stream comes once", async (t) => {
      const respond = (options) =>
        sdk.createUIMessageStream({
          execute({ writer }) {
            writer.write({ type: 'data-user', data: 'ann' });
            writer.merge(sdk.streamText(options).toUIMessageStream());
          },
        });
      const app = open(t, [LIMIT], { sdk, respond });
      app.start().leave();
      await app.pass(2 * MINUTE);
      assertWhole(app);
      assert.equal(app.saves.at(-1).messages[1].parts.filter(({ type }) => type === 'data-user').length, 1);
    });
  });

test('wake resolves when the due turns have run', async (t) => {
  const app = open(t, [LIMIT]);
  const first = app.start();
  first.leave();
  await app.pass(SECOND);
  first.kill();
  await app.pass(180 * MINUTE);
  const woken = track(app.start().turns.wake().then(app.endings));
  await app.pass(500);
  assert.equal(woken.value, 'failed finished');
});

test('close does not sit out a short wait, and a closed process takes no work', async (t) => {
  const app = open(t, [{ ...LIMIT, seconds: 40 }]);
  const first = app.start();
  first.leave();
  await app.pass(SECOND);
  const closed = track(first.turns.close());
  await app.pass(SECOND);
  assert.ok(closed.at);
  await app.pass(MINUTE);
  assert.equal(app.runs.length, 1);
  app.start();
  await app.pass(5 * SECOND);
  assertWhole(app);
});

test('a turn that kills every process ends after two more tries', async (t) => {
  const app = open(t, [], { before: (_, process) => (app.start(), process.kill()) });
  app.start().leave();
  await app.pass(10 * MINUTE);
  assert.deepEqual([app.runs.length, app.events.at(-1).type], [3, 'gave_up']);
});

test('a run with chunks of its own sits out a long wait', async (t) => {
  const app = open(t, [LIMIT], { before: (turn) => turn.write({ type: 'data-own', data: 1 }) });
  app.start().leave();
  await app.pass(2 * MINUTE);
  assertWhole(app);
  assert.equal(app.runs.length, 1);
});

test('a run with chunks of its own is not called again after a kill', async (t) => {
  const app = open(t, [{ trouble: 'silence' }], { before: (turn) => turn.write({ type: 'data-own', data: 1 }) });
  const first = app.start();
  first.leave();
  await app.pass(SECOND);
  first.kill();
  app.start();
  await app.pass(2 * MINUTE);
  assert.deepEqual([app.runs.length, app.events.at(-1)?.type], [1, 'gave_up']);
});

test('a queued message runs after the waiting turn, and sees its whole answer', async (t) => {
  const app = open(t, [{ ...LIMIT, after: 1 }], { steps: 1 });
  const process = app.start();
  process.leave();
  await app.pass(SECOND);
  const queued = track(process.steer('Next', 'queue'));
  await app.pass(MINUTE);
  assert.deepEqual([queued.value.status, app.runs.length], [202, 1]);
  await app.pass(MINUTE);
  assert.equal(app.endings(), 'failed finished finished');
  assert.deepEqual(app.shown().slice(0, 3), ['Go', app.shown()[1], 'Next']);
  assert.deepEqual(app.saves[2].messages[1], app.saves[1].messages[1]);
});

test('a steer that is sent during a long wait reaches the model once', async (t) => {
  const app = open(t, [{ ...LIMIT, after: 1 }], { steps: 2 });
  const process = app.start();
  process.leave();
  await app.pass(SECOND);
  void process.steer('Briefly');
  await app.pass(2 * MINUTE);
  assert.equal(JSON.stringify(app.provider.requests.at(-1).messages).match(/Briefly/g)?.length, 1);
});

test('a reader that stays gets one stream, with no error in it', async (t) => {
  const app = open(t, [{ trouble: 'cut' }, { ...LIMIT, after: 1 }]);
  const read = track(
    app
      .start()
      .send('Go')
      .then((response) => response.text()),
  );
  await app.pass(2 * MINUTE);
  const events = eventsIn(read.value);
  assert.equal(events.map(({ delta }) => delta ?? '').join(''), app.text);
  assert.deepEqual(
    events.map(({ type }) => type).filter((type) => /^(start|finish|error)$/.test(type)),
    ['start', 'finish'],
  );
});

for (const [what, fault, options, requests] of [
  [
    "the server's rules",
    { trouble: 'overloaded' },
    { recover: { rules: rulesWith('unavailable', { maxPerBurst: 6 }) } },
    7,
  ],
  ['a failure that cannot pass', { trouble: 'no_credit' }, {}, 1],
])
  test(`runs, model calls and the SDK add no attempt to ${what}`, async (t) => {
    const app = open(t, [{ ...fault, times: Infinity }], { turns: options });
    const read = track(
      app
        .start()
        .send('Go')
        .then((response) => response.text()),
    );
    await app.pass(20 * MINUTE);
    assert.match(eventsIn(read.value).at(-1).errorText, /gave up/);
    assert.deepEqual([app.provider.requests.length, app.events.at(-1).type], [requests, 'gave_up']);
  });

test('a turn gets at most 20 answered attempts, whatever its progress', async (t) => {
  const app = open(t, [{ trouble: 'cut_in_tool_input', every: 2 }], { steps: 40 });
  app.start().leave();
  await app.pass(5 * MINUTE);
  assert.equal(app.events.at(-1).reason, 'unattended_limit');
  assert.ok(app.provider.requests.filter(({ outcome }) => outcome === 'broken').length <= 21);
});

test("a kept model's fallback answers in place of a long wait", async (t) => {
  const app = open(t, [{ ...LIMIT, model: 'a' }], {
    steps: 1,
    respond: (options) => SDKS['ai 7'].streamText({ ...options, model }),
  });
  const model = keepModel([app.models('a'), app.models('b')]);
  app.start().leave();
  await app.pass(10 * SECOND);
  assertWhole(app, [1]);
  assert.deepEqual(
    app.provider.requests.map((request) => request.model),
    ['a', 'b', 'b'],
  );
});

for (const [what, act] of Object.entries({
  Stop: (process) => process.stop(),
  forget: (process, id) => process.turns.forget(id),
}))
  test(`no call follows ${what} during a long wait`, async (t) => {
    const app = open(t, [LIMIT]);
    const process = app.start();
    process.leave();
    await app.pass(SECOND);
    const acted = track(act(process, t.fullName));
    await app.pass(3 * MINUTE);
    assert.deepEqual([acted.error, acted.at > 0, app.provider.requests.length], [undefined, true, 1]);
  });

test('a new message takes the place of the waiting turn', async (t) => {
  const app = open(t, [LIMIT]);
  const process = app.start();
  process.leave();
  await app.pass(SECOND);
  app.provider.fail();
  const answered = track(gistOf(process.post('', { messages: [said('Go'), said('Never mind')] })));
  await app.pass(3 * MINUTE);
  assert.deepEqual([answered.value, app.provider.requests.length], [`${app.text} finish`, 2]);
});

test('a wrong recover is named at once', () => {
  const make = (recover) => () => createTurns({ authorize: () => true, run: () => forever, recover });
  for (const recover of ['yes', { rule: [] }, { rules: [{ id: 'a' }] }])
    assert.throws(make(recover), /keepturn: .*(recover|rule)/, JSON.stringify(recover));
});
