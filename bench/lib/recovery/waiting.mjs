// The store is a real Redis, so that what this process holds is not the store's.

import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { streamText } from 'ai';
import { createTurns, redisStore } from 'keepturn/server';
import { answer } from 'keepturn/server/ai-sdk';
import { createTestProvider } from 'keepturn/testing';
import { startRedis } from '../../../tests/support/redis.mjs';
import { clientOf } from '../../../tests/support/turns.mjs';
import { memory, printTable, timeAsync } from '../measure.mjs';
import { HOUR, SECOND } from './clock.mjs';
import { modelOf } from './model.mjs';

const AT_ONCE = 50;

/** Node lists only the timers that keep it alive, so this tracks all of them. */
function trackTimers() {
  const live = new Set();
  const real = { setTimeout, setInterval, clearTimeout, clearInterval };
  const track = (timer) => (live.add(timer), timer);
  Object.assign(globalThis, {
    setTimeout(run, ms, ...values) {
      const timer = real.setTimeout(() => (live.delete(timer), run(...values)), ms);
      return track(timer);
    },
    setInterval: (...given) => track(real.setInterval(...given)),
    clearTimeout: (timer) => (live.delete(timer), real.clearTimeout(timer)),
    clearInterval: (timer) => (live.delete(timer), real.clearInterval(timer)),
  });
  return { live, stop: () => Object.assign(globalThis, real) };
}

export async function measureWaiting(most = 10_000) {
  const redis = await startRedis();
  const timers = trackTimers();
  try {
    const store = redisStore(await redis.connect());
    const provider = createTestProvider();
    provider.fail({ trouble: 'usage_limit', seconds: (3 * HOUR) / SECOND });
    const model = modelOf(provider);
    const turns = createTurns({
      store,
      recover: true,
      authorize: () => true,
      run: (turn) => answer(turn, (options) => streamText({ model, maxRetries: 0, onError() {}, ...options })),
    });
    async function sendAndLeave(conversation) {
      const work = [];
      const handle = (request) => turns.handle(request, { waitUntil: (promise) => work.push(promise) });
      await (await clientOf(handle, conversation).send('Write the report')).body.cancel();
      await Promise.all(work);
    }

    const rows = [];
    let sent = 0;
    for (const count of [most / 10, most / 2, most]) {
      const names = Array.from({ length: count - sent }, (_, index) => `c${sent + index}`);
      while (names.length > 0) await Promise.all(names.splice(0, AT_ONCE).map(sendAndLeave));
      sent = count;
      provider.requests.length = 0;
      // Node frees a Request in finalizers, which run between collections.
      for (let round = 0; round < 4; round++) await pause(SECOND / 2, memory());
      const dueBy = async (hours) => (await store.due(Date.now() + hours * HOUR, 2 * most)).length;
      assert.deepEqual([await dueBy(2), await dueBy(4)], [0, count], 'Every turn must wait for the limit to reset');
      rows.push({ Turns: count, Timers: timers.live.size, ...memory(), 'wake(), ms': await timeAsync(turns.wake, 51) });
    }
    await turns.close();
    printTable('One process, while turns wait in Redis for a usage limit', rows);
  } finally {
    timers.stop();
    await redis.stop();
  }
}
