// What one turn costs its store, in bytes read and in commands.

import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { createTurns } from 'keepturn/server';
import { uiMessages } from 'keepturn/server/ai-sdk';
import { clientOf, said } from '../../tests/support/turns.mjs';
import { textEvents } from './streams.mjs';

const ATTACHMENT = {
  id: 'file',
  role: 'user',
  parts: [{ type: 'file', mediaType: 'application/pdf', url: `data:application/pdf;base64,${'A'.repeat(5e6)}` }],
};
const BODY_BYTES = JSON.stringify(ATTACHMENT).length;
/** Long enough that no two deltas share an append. */
const DELTA_EVERY_MS = 20;

/** A new conversation. `cost` gives what `meter` counts during `act` and the work that it leaves behind. */
function chatOn(store, run) {
  const work = [];
  const turns = createTurns({ authorize: () => true, store, run, waitUntil: (promise) => work.push(promise) });
  const id = crypto.randomUUID();
  return {
    ...clientOf(turns.handle, id),
    get: () => turns.handle(new Request(`http://localhost/chat?conversation=${id}`)),
    async cost(meter, act) {
      const before = await meter();
      await act();
      await Promise.all(work);
      await pause(300);
      return (await meter()) - before;
    },
  };
}

const writeAnswer = (turn) => textEvents(1).forEach((event) => turn.write(event));

async function answerFromHistory(turn) {
  await uiMessages(turn);
  writeAnswer(turn);
}

async function attachmentCosts({ store, bytes }) {
  const chat = chatOn(store, answerFromHistory);
  const ask = async (id, earlier) => assert.equal(await chat.ask(id, {}, earlier), 'the finish');
  const read = async (responding) => {
    const response = await responding;
    assert.ok(response.ok);
    await response.text();
  };
  await chat.cost(bytes, () => ask('m1', [ATTACHMENT]));
  let response;
  const turn = await chat.cost(bytes, () =>
    read(chat.send('m2', {}, [ATTACHMENT, said('m1')]).then((sent) => (response = sent))),
  );
  const get = await chat.cost(bytes, () => read(chat.get()));
  const replay = await chat.cost(bytes, () => read(chat.resume(response)));
  const stop = await chat.cost(bytes, () => read(chat.stop('m2')));
  const followUp = await chat.cost(bytes, () => read(chat.steer('m3', 'queue')));
  return {
    'Bytes read ÷ a body of 5 MB': turn / BODY_BYTES,
    'The same for a queued message after it': followUp / BODY_BYTES,
    'A GET in that chat, KB': get / 1000,
    'A GET that replays the turn, KB': replay / 1000,
    'A Stop in that chat, KB': stop / 1000,
  };
}

/** For the second turn of a chat, so that connecting and subscribing are left out. */
async function commandsFor(store, commands, deltas) {
  const chat = chatOn(store, async (turn) => {
    for (const event of textEvents(deltas)) {
      if (event.type === 'text-delta') await pause(DELTA_EVERY_MS);
      turn.write(event);
    }
  });
  await chat.cost(commands, () => chat.ask('m1'));
  return chat.cost(commands, async () => assert.match(await chat.ask('m2', {}, [said('m1')]), /finish$/));
}

async function bytesForQueue({ store, bytes }, count) {
  let [open, done] = [];
  const [gate, last] = [new Promise((resolve) => (open = resolve)), new Promise((resolve) => (done = resolve))];
  const chat = chatOn(store, async (turn) => {
    await gate;
    await answerFromHistory(turn);
    if (turn.body.messages.at(-1).id === `q${count}`) done();
  });
  return chat.cost(bytes, async () => {
    await (await chat.send('m')).body.cancel();
    for (let index = 1; index <= count; index++) assert.equal((await chat.steer(`q${index}`, 'queue')).status, 202);
    open();
    await last;
  });
}

export async function costsOf(metered) {
  const { store, commands, commandsInScriptsToo } = metered;
  const attachment = await attachmentCosts(metered);
  const [few, many] = [await bytesForQueue(metered, 15), await bytesForQueue(metered, 60)];
  return {
    ...attachment,
    'Commands sent, 1 delta': await commandsFor(store, commands, 1),
    'Commands sent, 20 deltas': await commandsFor(store, commands, 20),
    'The same, with those inside scripts': commandsInScriptsToo && (await commandsFor(store, commandsInScriptsToo, 20)),
    'Bytes read for 15 queued messages, KB': few / 1000,
    'Bytes read, 60 queued messages ÷ 15': many / few,
  };
}
