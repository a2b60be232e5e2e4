// One suite, on both forms of loop and both stores.

import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { createTurns, memoryStore, redisStore } from 'keepturn/server';
import { until } from '../support/browser.mjs';
import { startRedis } from '../support/redis.mjs';
import { clientOf, eventsIn, gate, gistOf, nameOf, said, say, stopped } from '../support/turns.mjs';

const redis = await startRedis();
const stores = { memory: memoryStore(), Redis: redisStore(await redis.connect()) };
after(() => [stores.Redis.close(), redis.stop()]);

const FORMS = {
  'a handler': (run) => ({ run }),
  'its own loop': (run, onStop) => ({
    async loop(turns) {
      turns.onStop(onStop);
      for await (const turn of turns) await run(turn);
    },
  }),
};

for (const [form, optionsOf] of Object.entries(FORMS)) {
  for (const [storeName, store] of Object.entries(stores)) {
    describe(`${form}, on ${storeName}`, () => {
      /** Each turn says its message's id, and then does what `script` has for that id. */
      function open(t, script = {}, options = {}) {
        const [ran, stops] = [[], []];
        const run = async (turn) => {
          const { id } = turn.body.messages.at(-1);
          ran.push(id);
          say(turn, id);
          await script[id]?.(turn);
        };
        const turns = createTurns({
          store,
          authorize: () => true,
          onError() {},
          ...optionsOf(run, () => stops.push(ran.at(-1))),
          ...options,
        });
        return { ...clientOf(turns.handle, form + t.name), turns, ran, stops };
      }

      test('a turn outlives its connection, and resumes after any event', async (t) => {
        const hold = gate();
        const chat = open(t, { a: (turn) => hold.then(() => [...'xyz'].forEach((delta) => say(turn, delta))) });
        const response = await chat.send('a');
        await response.body.cancel();
        hold.open();
        const whole = await (await chat.resume(response)).text();
        const ids = [...whole.matchAll(/^id: (.*)/gm)].map(([, id]) => id);
        assert.equal(ids.length, 5);
        for (const [index, id] of ids.entries())
          assert.deepEqual(eventsIn(await (await chat.resume(response, id)).text()), eventsIn(whole).slice(index + 1));
        assert.deepEqual(chat.ran, ['a']);
      });

      test('a pipe that is not awaited is written to its end, and one that breaks is told to the app', async (t) => {
        const errors = [];
        const piping = (last) => (turn) =>
          void turn.pipe(
            new ReadableStream({
              start: (controller) => void setTimeout(() => [controller.enqueue(last), controller.close()], 20),
            }),
          );
        const script = { a: piping({ type: 'text-delta', id: 't', delta: '!' }), b: piping(new Uint8Array(1)) };
        const chat = open(t, script, { onError: (error) => errors.push(error.message) });
        assert.equal(await chat.ask('a'), 'a! finish');
        assert.equal(await chat.ask('b'), 'b error');
        assert.match(errors.join(), /chunk must be an object with a type/);
      });

      test('a retry joins its turn, and restarts it only if it failed', async (t) => {
        const outcomes = [() => Promise.reject(new Error('503, and a secret')), () => {}];
        const chat = open(t, { a: () => outcomes.shift()() });
        assert.doesNotMatch(await (await chat.send('a')).text(), /secret/);
        assert.deepEqual(await Promise.all([chat.ask('a'), chat.ask('a')]), ['a finish', 'a finish']);
        assert.equal(await chat.ask('a'), 'a finish');
        assert.deepEqual(chat.ran, ['a', 'a']);
      });

      test('two devices that both continue give one turn, and none continues a turn that did not fail', async (t) => {
        const chat = open(t, { a: (turn) => turn.write({ type: 'error', errorText: '503' }) });
        await chat.ask('a');
        const responses = await Promise.all(
          ['phone', 'laptop'].map((id) => chat.send(id, { 'keepturn-after': 'a' }, [said('a')])),
        );
        assert.deepEqual(responses.map(({ status }) => status).toSorted(), [200, 409]);
        await Promise.all(responses.map((response) => response.text()));
        assert.equal((await chat.send('a', { 'keepturn-after': 'a' })).status, 409);
        assert.equal((await chat.send('more', { 'keepturn-after': chat.ran[1] })).status, 409);
        assert.equal(chat.ran.length, 2);
      });

      test('Stop ends its own turn alone, and a message right after it is answered', async (t) => {
        const chat = open(t, { a: stopped });
        const first = chat.ask('a');
        await until(() => chat.ran.length);
        await chat.stop('a');
        const second = chat.ask('b');
        await chat.stop('a');
        assert.deepEqual([await first, await second], ['a abort', 'b finish']);
      });

      test('a restarted loop that listens for Stop first answers no old message, and hears no old Stop', async (t) => {
        const before = open(t, { b: stopped });
        await before.ask('a');
        await Promise.all([before.ask('b'), until(() => before.ran.length === 2).then(() => before.stop())]);
        const restarted = open(t);
        assert.equal(await restarted.ask('c'), 'c finish');
        assert.deepEqual([restarted.ran, restarted.stops, await restarted.ask('b')], [['c'], [], 'b abort']);
      });

      test('a steer goes in once between steps, past a queued message, and a late one is the next turn', async (t) => {
        const [stepOver, turnOver] = [gate(), gate()];
        const taken = [];
        const chat = open(t, {
          async a(turn) {
            await stepOver;
            taken.push(...(await Promise.all([turn.takeSteers(), turn.takeSteers()])).flat());
            say(turn, '+');
            await turnOver;
          },
          late: async (turn) => say(turn, (await turn.earlier()).map(({ chunks }) => chunks[0].delta).join()),
        });
        const response = await chat.send('a');
        await until(() => chat.ran.length);
        for (const [id, action] of [['queued', 'queue'], ['steer'], ['steer']])
          assert.equal((await chat.steer(id, action)).status, 202);
        stepOver.open();
        await until(() => taken.length);
        for (const id of ['steer', 'late']) await chat.steer(id);
        turnOver.open();
        assert.deepEqual(
          eventsIn(await response.text()).map(({ type, id, delta }) => delta ?? id ?? type),
          ['a', 'steer', '+', 'finish'],
        );
        assert.equal(await chat.ask('late'), 'latea,queued finish');
        assert.deepEqual([chat.ran, taken], [['a', 'queued', 'late'], [said('steer')]]);
      });

      test('a steer waits until a failed turn has gone on, and survives Stop', async (t) => {
        const failing = gate();
        const outcomes = [() => failing.then(() => assert.fail('503')), () => {}];
        const chat = open(t, { a: () => outcomes.shift()(), b: stopped });
        const first = chat.ask('a');
        await until(() => chat.ran.length);
        await chat.steer('b');
        failing.open();
        assert.equal(await first, 'a error');
        assert.equal(await chat.ask('a'), 'a finish');
        await until(() => chat.ran.length === 3);
        await chat.steer('c');
        await chat.stop('b');
        assert.deepEqual([await chat.ask('c'), chat.ran], ['c finish', ['a', 'a', 'b', 'c']]);
      });

      test('a page that is behind is refused, learns what it missed, and is then answered', async (t) => {
        const chat = open(t);
        const from = (response) => ({ 'keepturn-turn': `known=${nameOf(response)}` });
        const first = await chat.send('a');
        await first.text();
        const second = await chat.send('b', from(first), [said('a')]);
        await second.text();

        const refused = await chat.send('stale', from(first), [said('a')]);
        assert.deepEqual([refused.status, refused.headers.has('keepturn-refusal')], [409, true]);
        const { standing, turn, message } = await chat.news({ known: nameOf(first), message: 'a' });
        assert.deepEqual([standing, turn, message], ['missed', nameOf(second), said('b')]);
        assert.equal(await chat.ask('c', from(second), [said('a'), said('b')]), 'c finish');
        assert.deepEqual(chat.ran, ['a', 'b', 'c']);
      });

      test('a follow-up with no history on the server is refused', async (t) => {
        const chat = open(t);
        assert.deepEqual([(await chat.steer('a')).status, (await chat.steer('a', 'queue')).status], [409, 409]);
        assert.deepEqual([await chat.ask('a'), chat.ran], ['a finish', ['a']]);
      });

      test('subtasks reach the root chat, nested and from elsewhere, and can neither collide with it nor end it', async (t) => {
        let remote;
        const chat = open(t, {
          async a(turn) {
            const task = turn.subtask('outer');
            await task.write({ type: 'finish' }, { target: 'root', part: 't' });
            remote = createTurns({ store, authorize: () => false }).subtask(
              JSON.parse(JSON.stringify(task.subtask('inner').handle)),
            );
            await remote.write('half', { target: 'root', part: 't' });
          },
        });
        const [root, outer, inner, last] = eventsIn(await (await chat.send('a')).text());
        assert.deepEqual(
          [outer.data, inner.data, last.type],
          [
            { name: 'outer', depth: 1, progress: { type: 'finish' } },
            { name: 'inner', depth: 2, progress: 'half' },
            'finish',
          ],
        );
        assert.equal(new Set([root.id, outer.id, inner.id]).size, 3);
        await until(async () => !(await remote.write('late', { target: 'root' })));
      });

      test("a turn whose lease ran out fails and is not run again, and its old owner's writes are refused", async (t) => {
        let [old, thaw] = [];
        const frozen = { ...store, swap: async (...call) => (await thaw, store.swap(...call)) };
        const before = open(
          t,
          { a: (turn) => ((thaw = gate()), stopped((old = turn))) },
          { store: frozen, leaseMs: 300 },
        );
        const response = await before.send('a');
        await response.body.cancel();
        await until(() => old);
        const other = open(t);
        assert.equal(await other.ask('b'), 'b finish');
        say(old, 'too late');
        await until(() => old.signal.aborted);
        thaw.open();
        assert.deepEqual([await gistOf(other.resume(response)), other.ran], ['a error', ['b']]);
      });

      test('a cursor that has expired or is malformed is refused', async (t) => {
        const chat = open(t);
        const first = await chat.send('a');
        await first.text();
        for (const id of ['x', '1', '-1.0', '1.0.0', '999.0'])
          assert.match(await (await chat.resume(first, id)).text(), /Last-Event-ID must be/, id);
        const brief = open(t, {}, { retainMs: 200 });
        const second = await brief.send('b');
        await second.text();
        await until(async () => (await brief.resume(second, '1.0')).status === 410);
        assert.deepEqual([(await brief.send('b')).status, brief.ran], [410, ['b']]);
      });
    });
  }
}
