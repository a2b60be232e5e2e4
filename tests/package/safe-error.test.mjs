import assert from 'node:assert/strict';
import { test } from 'node:test';
import { classify, init } from 'keepturn';
import { safeError } from 'keepturn/server';
import { z } from 'zod';
import { serve } from '../support/browser.mjs';

const SDKS = { 6: ['ai6', 'ai6-openai-compatible'], 7: ['ai', '@ai-sdk/openai-compatible'] };
const events =
  (...chunks) =>
  (_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join(''));

for (const [major, packages] of Object.entries(SDKS)) {
  const [{ streamText }, { createOpenAICompatible }] = await Promise.all(packages.map((name) => import(name)));

  async function errorTexts(t, provider, streamOptions, callOptions) {
    const model = createOpenAICompatible({ name: 'test', baseURL: await serve(t, provider) })('model');
    const result = streamText({ model, prompt: 'Hello', maxRetries: 0, onError() {}, ...callOptions });
    const texts = [];
    for await (const chunk of result.toUIMessageStream(streamOptions)) if (chunk.errorText) texts.push(chunk.errorText);
    return texts;
  }

  test(`ai ${major}: the kind, status and wait reach the browser, and none of the provider's text`, async (t) => {
    const refuse = (_, response) =>
      response.writeHead(429, { 'retry-after': '20' }).end('{"error":{"message":"Slow down, org-secret"}}');
    const [sentence] = await errorTexts(t, refuse, { onError: safeError });
    assert.equal(sentence, 'The provider is limiting requests. (keepturn: rate_limit, status 429, wait 20 s)');
    await init();
    const { kind, status, retryAt } = classify(new Error(sentence), { now: 1000 });
    assert.deepEqual([kind, status, retryAt], ['rate_limit', 429, 21_000]);
  });

  test(`ai ${major}: errors in the stream and in the app's own code are masked too`, async (t) => {
    const [inStream] = await errorTexts(t, events({ error: { message: 'Overloaded, org-secret' } }), {
      onError: safeError,
    });
    assert.equal(inStream, 'The provider is overloaded. (keepturn: overloaded)');
    assert.equal(safeError(new Error('the password is hunter2')), 'An error occurred. (keepturn: other)');
  });

  test(`ai ${major}: the SDK's redactToolErrors alone decides whether tool errors are masked`, async (t) => {
    const call = (index, name, input) => ({ index, id: `call${index}`, function: { name, arguments: input } });
    const calls = [call(0, 'search', '{"query":"a"}'), call(1, 'search', '{"query":5}'), call(2, 'missing', '{}')];
    const provider = events({ choices: [{ delta: { tool_calls: calls }, finish_reason: 'tool_calls' }] });
    const tools = {
      search: {
        inputSchema: z.object({ query: z.string() }),
        execute: () => Promise.reject(new TypeError('429 from the search API')),
      },
    };
    const without = await errorTexts(t, provider, {}, { tools });
    assert.ok(without.some((text) => text.includes('429 from the search API')));
    assert.deepEqual(
      await errorTexts(t, provider, { onError: safeError, redactToolErrors: false }, { tools }),
      without,
    );
    assert.doesNotMatch(String(await errorTexts(t, provider, { onError: safeError }, { tools })), /search API/);
  });
}
