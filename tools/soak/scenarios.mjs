// Each scenario is a store, and a blow that is struck again and again while people talk.

import { setTimeout as pause } from 'node:timers/promises';
import { postgres, redisWith } from './stores.mjs';

const FILL = `redis.call('SET', KEYS[1], string.rep('x', 20000), 'EX', 3600)`;

const kill = { everyMs: 2500, strike: ({ fleet }) => fleet.killOne() };

/** One outage is shorter than the lease, and the next longer. */
const restart = {
  everyMs: 3000,
  strike: ({ store, blows }) => store.server.restart(() => pause(blows % 2 ? 5000 : 300)),
};

/** Another tenant of the same Redis fills it, so that Redis itself chooses which keys go. */
const evict = (policy) => ({
  async start(tally) {
    const store = await redisWith('--maxmemory', '8mb', '--maxmemory-policy', policy, '--notify-keyspace-events', 'Ee');
    const listener = await store.server.connect();
    await listener.subscribe('__keyevent@0__:evicted', (key) => {
      const kind = /^keepturn:.*:(state|log:[bo])/.exec(key)?.[1];
      if (kind) tally.note(`evicted ${kind}`);
    });
    return store;
  },
  everyMs: 2500,
  async strike({ store: { admin }, blows }) {
    const keys = Array.from({ length: 200 + 100 * (blows % 3) }, (_, index) => `filler:${blows}:${index}`);
    await Promise.all(keys.map((key) => admin.eval(FILL, { keys: [key] })));
  },
  mustSee: ['evicted state', 'evicted log:b', 'evicted log:o'],
});

export const SCENARIOS = {
  'redis-kill': { start: () => redisWith(), ...kill },
  'postgres-kill': { start: postgres, ...kill },
  'volatile-lru': evict('volatile-lru'),
  'allkeys-lru': evict('allkeys-lru'),
  'redis-restart-empty': { start: () => redisWith(), ...restart },
  'redis-restart-aof': { start: () => redisWith('--appendonly', 'yes', '--appendfsync', 'no'), ...restart },
  'postgres-restart': { start: postgres, ...restart },
};
