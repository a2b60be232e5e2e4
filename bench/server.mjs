// keepturn/server: what a turn costs its store, events a second beside resumable-stream, a whole turn, and many at once.

import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { createTurns, memoryStore } from 'keepturn/server';
import { createResumableStreamContext } from 'resumable-stream';
import { startPostgres } from '../tests/support/postgres.mjs';
import { startRedis } from '../tests/support/redis.mjs';
import { clientOf } from '../tests/support/turns.mjs';
import { median, memory, printTable, timeAsync } from './lib/measure.mjs';
import { meteredPostgres, meteredRedis } from './lib/metered-stores.mjs';
import { costsOf } from './lib/store-cost.mjs';
import { textDelta, textEvents } from './lib/streams.mjs';

const [redis, postgres] = [await startRedis(), await startPostgres()];
process.on('exit', () => [redis, postgres].forEach((server) => server.process.kill('SIGINT')));
const [onRedis, onPostgres] = [await meteredRedis(redis), await meteredPostgres(postgres)];

// Before the other process connects, whose traffic Redis would count too.
const [redisCosts, postgresCosts] = [await costsOf(onRedis), await costsOf(onPostgres)];
printTable(
  'What the store does for one turn',
  Object.keys(redisCosts).map((measure) => ({ measure, Redis: redisCosts[measure], Postgres: postgresCosts[measure] })),
);

const reader = fork(new URL('lib/store-reader.mjs', import.meta.url), [redis.url, postgres.url]);
await once(reader, 'message');
let conversations = 0;

/** `count` deltas, `burst` of them in each turn of the event loop, as a provider's reads bring them. */
function source(begun, count, burst, encode) {
  let index = 0;
  return new ReadableStream({
    async pull(controller) {
      await begun;
      await setImmediate();
      for (const end = index + burst; index < end; index++) controller.enqueue(encode(textDelta(index)));
      if (index >= count) controller.close();
    },
  });
}

const context = createResumableStreamContext({
  waitUntil: null,
  publisher: await redis.connect(),
  subscriber: await redis.connect(),
});
const starterOn = (store) => async (id, make) => {
  const turns = createTurns({ authorize: () => true, store, run: (turn) => turn.pipe(make((event) => event)) });
  await (await clientOf(turns.handle, id).send('m')).body.cancel();
};
// The first client has gone in each, so that only the other process reads.
const START = {
  Redis: starterOn(onRedis.store),
  Postgres: starterOn(onPostgres.store),
  async peer(id, make) {
    await (
      await context.createNewResumableStream(id, () => make((event) => `data: ${JSON.stringify(event)}\n\n`))
    ).cancel();
  },
};

async function eventsPerSecond(contender, count, burst) {
  const id = `c${conversations++}`;
  let begin;
  const begun = new Promise((resolve) => (begin = resolve));
  await START[contender](id, (encode) => source(begun, count, burst, encode));
  reader.send({ contender, id });
  await once(reader, 'message');
  const start = performance.now();
  begin();
  assert.deepEqual((await once(reader, 'message'))[0], count);
  return (count * 1000) / (performance.now() - start);
}

const throughput = [];
for (const [count, burst] of [
  [2000, 1],
  [20_000, 1],
  [20_000, 20],
]) {
  const rounds = [];
  while (rounds.length < 7) {
    const rates = {};
    for (const contender of Object.keys(START)) rates[contender] = await eventsPerSecond(contender, count, burst);
    rounds.push(rates);
  }
  throughput.push({
    events: count,
    'at a time': burst,
    'resumable-stream': median(rounds.map((rates) => rates.peer)),
    Redis: median(rounds.map((rates) => rates.Redis)),
    'Redis, times as many': median(rounds.map((rates) => rates.Redis / rates.peer)),
    Postgres: median(rounds.map((rates) => rates.Postgres)),
    'Postgres, times as many': median(rounds.map((rates) => rates.Postgres / rates.peer)),
  });
}
printTable('Events a second, to a reader in another process', throughput);
reader.disconnect();

/** Short, so that the memory store lets go, but long enough for the slowest of 1,000 readers. */
const RETAIN_MS = 5000;
const [wholeTurns, crowds] = [[], []];
for (const [name, used] of [
  ['memory', memoryStore()],
  ['Redis', onRedis.store],
  ['Postgres', onPostgres.store],
]) {
  const ask = (run) =>
    clientOf(
      createTurns({ authorize: () => true, store: used, run, retainMs: RETAIN_MS }).handle,
      `c${conversations++}`,
    ).ask('m');
  const row = { store: name };
  for (const count of [1, 1000, 10_000]) {
    const events = textEvents(count);
    row[`${count} deltas, ms`] = await timeAsync(() => ask((turn) => events.forEach((event) => turn.write(event))), 31);
  }
  wholeTurns.push(row);

  for (const round of ['first', 'second', 'third']) {
    const before = memory();
    let [running, everyoneRuns] = [0];
    const together = new Promise((resolve) => (everyoneRuns = resolve));
    async function run(turn) {
      if (++running === 1000) everyoneRuns();
      await together;
      await turn.pipe(source(together, 100, 1, (event) => event));
    }
    const start = performance.now();
    const answers = await Promise.all(Array.from({ length: 1000 }, () => ask(run)));
    const ms = performance.now() - start;
    const finished = answers.filter((answer) => answer.endsWith('finish'));
    assert.equal(new Set(finished).size, 1);
    // Emptied, so that they do not count as growth.
    const failed = answers.splice(0).length - finished.splice(0).length;
    await setTimeout(RETAIN_MS + 500);
    const growth = Object.entries(memory()).map(([where, size]) => [`growth of ${where}`, size - before[where]]);
    crowds.push({ store: name, round, ms, failed, ...Object.fromEntries(growth) });
  }
}
printTable('A whole turn, from the request to its last event', wholeTurns);
printTable('1,000 turns at once, of 100 deltas each', crowds);
onRedis.store.close();
onPostgres.store.close();
redis.stop();
await postgres.stop();
