import { createTurns } from 'keepturn/server';
import { uiMessages } from 'keepturn/server/ai-sdk';
import { after } from 'next/server';

let attempts = 0;
const turns = createTurns({
  authorize: () => true,
  waitUntil: after,
  onError() {},
  async run(turn) {
    if (++attempts === 1) throw new Error('429 Too Many Requests');
    const delta = `answered ${(await uiMessages(turn)).length} message at attempt ${attempts}`;
    for (const chunk of [
      { type: 'start' },
      { type: 'text-start', id: 't' },
      { type: 'text-delta', id: 't', delta },
      { type: 'text-end', id: 't' },
      { type: 'finish' },
    ])
      turn.write(chunk);
  },
});

export const POST = turns.handle;
export const GET = turns.handle;
