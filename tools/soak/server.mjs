// One server process. It notes each run in a file, which outlives both the process and the store.

import { appendFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { serve } from '@hono/node-server';
import { createTurns, postgresStore, redisStore } from 'keepturn/server';
import { uiMessages } from 'keepturn/server/ai-sdk';
import pg from 'pg';
import { createClient } from 'redis';
import { DELTAS, deltaOf, subjectOf } from './answer.mjs';

const [url, runsFile] = process.argv.slice(2);
const ignore = () => {};
const tell = (error) => process.send({ error: String(error?.message ?? error) });
// Hono prints the stack of each response that breaks off.
console.error = tell;

async function connect() {
  if (url.startsWith('redis:')) return redisStore(await createClient({ url }).on('error', ignore).connect());
  const store = postgresStore(new pg.Pool({ connectionString: url }).on('error', ignore));
  await store.createTables();
  return store;
}

const turns = createTurns({
  store: await connect(),
  leaseMs: 4000,
  authorize: () => true,
  onError: tell,
  async run(turn) {
    appendFileSync(runsFile, `${turn.body.request}\n`);
    const [subject, run] = [subjectOf(turn.conversation, await uiMessages(turn)), crypto.randomUUID().slice(0, 8)];
    turn.write({ type: 'start' });
    turn.write({ type: 'text-start', id: 't' });
    for (let index = 0; index < DELTAS; index++) {
      await pause(250, undefined, { signal: turn.signal });
      turn.write({ type: 'text-delta', id: 't', delta: deltaOf(subject, run, index) });
    }
    turn.write({ type: 'text-end', id: 't' });
  },
});

process.on('disconnect', () => process.exit());
serve({ fetch: turns.handle, port: 0, hostname: '127.0.0.1' }, ({ port }) => process.send({ port }));
