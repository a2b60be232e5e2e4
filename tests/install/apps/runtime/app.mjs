// One server for every runtime. A request's `provider` parameter says where the test's provider listens.

import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, streamText } from 'ai';
import { createTurns, safeError } from 'keepturn/server';
import { answer, keepModel } from 'keepturn/server/ai-sdk';
import { job } from './job.mjs';

const errors = [];
const endings = {};
let providerUrl;

// All of these are made outside a request, as the docs say, and there Workers allow no timer, I/O or random value.
const provider = createOpenAICompatible({
  name: 'test',
  baseURL: 'http://127.0.0.1',
  fetch: (_, init) => fetch(`${providerUrl}/chat/completions`, init),
});
const model = keepModel(provider('test'));
const options = {
  authorize: () => true,
  onError: (error) => errors.push(String(error?.stack ?? error)),
  run: (turn) =>
    answer(turn, (call) => streamText({ model, maxRetries: 0, ...call }), {
      onFinish: ({ ending }) => void (endings[turn.conversation] ??= []).push(ending),
    }),
};
const turns = { '/plain': createTurns(options), '/recover': createTurns({ ...options, recover: true }) };
const limited = createTurns({ ...options, recover: true, leaseMs: 1500 });

const ROUTES = {
  '/': () => 'up',
  '/job': () => job(),
  '/safe-error': () => safeError(new Error('429 Too Many Requests for the key sk-secret')),
  '/model': async () => (await generateText({ model, prompt: 'Hi', maxRetries: 0 })).text,
  // With no `waitUntil`, Workers end the turn's code with this response, as they do at their time limit.
  async '/cut'(request) {
    await limited.handle(request);
    await new Promise((resolve) => setTimeout(resolve, 1000));
    return 'cut';
  },
  '/wake': () => limited.wake().then(() => 'done'),
  '/seen': () => ({ errors, endings }),
};

export default {
  async fetch(request, _, context) {
    const { pathname, searchParams } = new URL(request.url);
    providerUrl = searchParams.get('provider') ?? providerUrl;
    if (pathname in ROUTES) return Response.json(await ROUTES[pathname](request));
    return turns[pathname].handle(request, { waitUntil: (work) => context?.waitUntil(work) });
  },
};
