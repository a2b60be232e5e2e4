// The two ways in which a server goes on. Each asks one question, and returns the text that a person would be left with.

import { streamText } from 'ai';
import { answer, keepModel } from '../../pkg/server/ai-sdk.js';
import { builtinRules, createTurns } from '../../pkg/server/index.js';

const SETTINGS = { maxOutputTokens: Number(process.env.PROVIDER_MAX_TOKENS ?? 1000), onError() {} };

/** The built-in rules with short waits. A wait that the provider states still holds. */
async function quickRules() {
  return (await builtinRules()).map((rule) => ({ ...rule, delayMs: 1000, cooldownMs: 1000, maxPerBurst: 6 }));
}

async function throughKeepModel(model, prompt) {
  const result = streamText({ model: keepModel(model, { rules: await quickRules() }), prompt, ...SETTINGS });
  let [text, parts, error] = ['', 0, undefined];
  for await (const part of result.fullStream) {
    if (part.type === 'text-start') parts++;
    if (part.type === 'text-delta') text += part.text;
    if (part.type === 'error') error = part.error?.message ?? String(part.error);
  }
  return { text, parts, error };
}

async function throughRecover(model, prompt) {
  let [saved, end] = [];
  const ended = new Promise((resolve) => (end = resolve));
  const turns = createTurns({
    recover: { rules: await quickRules() },
    authorize: () => true,
    run: (turn) =>
      answer(turn, (options) => streamText({ model, ...SETTINGS, ...options }), {
        onFinish: ({ messages }) => void (saved = messages),
      }),
    onEvent({ type, kind, reason }) {
      // The length limit is this tool's own, and ends a model call without an error too.
      if (type === 'finished' || (type === 'gave_up' && kind === 'output_limit')) end();
      else if (type === 'gave_up') end(`${kind}, gave up ${reason}`);
    },
    onError() {},
  });
  const messages = [{ id: 'question', role: 'user', parts: [{ type: 'text', text: prompt }] }];
  const body = JSON.stringify({ id: 'live', messages });
  const headers = { 'content-type': 'application/json', 'keepturn-turn': 'enabled=1' };
  const response = await turns.handle(new Request('http://localhost/chat', { method: 'POST', headers, body }));
  if (!response.ok) throw new Error(await response.text());
  // The tab is closed at once.
  await response.body.cancel();
  const error = await ended;
  await turns.close();
  const texts = (saved ?? []).slice(1).flatMap(({ parts }) => parts.filter(({ type }) => type === 'text'));
  return { text: texts.map(({ text }) => text).join(''), parts: texts.length, error };
}

export const WAYS = { keepModel: throughKeepModel, recover: throughRecover };
