// A server process on Redis that kills itself after its nth call that changes the store. It logs each turn it runs.

import { setTimeout as pause } from 'node:timers/promises';
import { serve } from '@hono/node-server';
import { createTurns, redisStore } from 'keepturn/server';
import { createClient } from 'redis';

const [url, dieAfter] = process.argv.slice(2);
const client = await createClient({ url }).connect();
const store = redisStore(client);
let calls = 0;
const dying =
  (method) =>
  async (...call) => {
    const result = await store[method](...call);
    if (++calls === Number(dieAfter)) process.kill(process.pid, 'SIGKILL');
    return result;
  };

const turns = createTurns({
  store: { ...store, append: dying('append'), swap: dying('swap') },
  leaseMs: 900,
  authorize: () => true,
  async run(turn) {
    const message = turn.body.messages.at(-1).parts[0].text;
    await client.rPush(`began:${turn.conversation}`, message);
    turn.write({ type: 'start', messageId: crypto.randomUUID() });
    for (const chunk of [
      { type: 'text-start' },
      { type: 'text-delta', delta: 'One, ' },
      { type: 'text-delta', delta: 'two.' },
      { type: 'text-end' },
    ]) {
      await pause(5);
      turn.write({ ...chunk, id: 't' });
    }
    turn.write({ type: 'finish' });
  },
});
serve({ fetch: turns.handle, port: 0, hostname: '127.0.0.1' }, ({ port }) => process.send(port));
