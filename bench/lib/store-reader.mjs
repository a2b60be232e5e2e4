// The other process of the server's benchmark: it reads the turn that it is told of, and counts its deltas.

import { createTurns, postgresStore, redisStore } from 'keepturn/server';
import pg from 'pg';
import { createClient } from 'redis';
import { createResumableStreamContext } from 'resumable-stream';

const [redisUrl, postgresUrl] = process.argv.slice(2);
const connect = () => createClient({ url: redisUrl }).connect();
const context = createResumableStreamContext({
  waitUntil: null,
  publisher: await connect(),
  subscriber: await connect(),
});

function openerOn(store) {
  const turns = createTurns({ authorize: () => true, store });
  return async (id) =>
    (await turns.handle(new Request(`http://localhost/chat/${id}/stream`))).body.pipeThrough(new TextDecoderStream());
}

const OPEN = {
  Redis: openerOn(redisStore(await connect())),
  Postgres: openerOn(postgresStore(new pg.Pool({ connectionString: postgresUrl }))),
  peer: (id) => context.resumeExistingStream(id),
};

process.on('message', async ({ contender, id }) => {
  const stream = await OPEN[contender](id);
  process.send('reading');
  let text = '';
  for await (const part of stream) text += part;
  process.send(text.split('"text-delta"').length - 1);
});
process.on('disconnect', () => process.exit());
process.send('ready');
