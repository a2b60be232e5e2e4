import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs, streamText, tool } from 'ai';
import { classify, init } from 'keepturn';
import { keepModel } from 'keepturn/server/ai-sdk';
import { agentScript, createTestProvider } from 'keepturn/testing';
import { z } from 'zod';
import { START, fakeClock } from '../support/engine.mjs';

await init();

const TEXT = 'one two three four five six seven eight nine ten eleven twelve';
const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const outcomes = (provider) => provider.requests.map(({ outcome }) => outcome);

const inProcess = (provider) => ({ baseURL: 'http://provider.test/v1', fetch: provider.fetch });
async function onLoopback(provider, t) {
  const { baseURL, close } = await provider.listen();
  t.after(close);
  return { baseURL, fetch };
}

const ask = ({ baseURL, fetch }, body, signal) =>
  fetch(`${baseURL}/chat/completions`, {
    method: 'POST',
    body: JSON.stringify({ model: 'small', stream: true, messages: [user('Count')], ...body }),
    signal,
  });

async function read(response) {
  let [body, broke] = ['', false];
  try {
    for await (const piece of response.body.pipeThrough(new TextDecoderStream())) body += piece;
  } catch {
    broke = true;
  }
  const events = [...body.matchAll(/^data: (\{.*)$/gm)].map(([, json]) => JSON.parse(json));
  const choices = events.flatMap((event) => event.choices ?? []);
  return {
    text: choices.map(({ delta }) => delta.content ?? '').join(''),
    input: choices.map(({ delta }) => delta.tool_calls?.[0].function.arguments ?? '').join(''),
    ending: broke ? 'broke' : (events.at(-1)?.error?.type ?? choices.at(-1)?.finish_reason ?? 'closed'),
  };
}

async function statuses(provider, count, body) {
  const all = [];
  while (all.length < count) all.push((await ask(inProcess(provider), body)).status);
  return all;
}

for (const [trouble, kind, statesWait] of [
  ['rate_limit', 'rate_limit', true],
  ['rate_limit_in_text', 'rate_limit', true],
  ['rate_limit_unstated', 'rate_limit', false],
  ['usage_limit', 'usage_limit', true],
  ['unavailable', 'server_error', false],
  ['overloaded', 'overloaded', false],
  ['no_credit', 'billing', false],
  ['bad_key', 'auth', false],
]) {
  test(`${trouble} is read as ${kind}, and costs nothing`, async (t) => {
    fakeClock(t);
    const provider = createTestProvider();
    provider.fail({ trouble, seconds: 120 });
    const model = createOpenAICompatible({ name: 'test', ...inProcess(provider) })('small');
    const failure = classify(await generateText({ model, prompt: 'Count', maxRetries: 0 }).catch((error) => error));
    assert.deepEqual([failure.kind, failure.retryAt ?? null], [kind, statesWait ? START + 120_000 : null]);
    assert.deepEqual(provider.tokens, { input: 0, output: 0 });
  });
}

test('a fault counts its requests', async () => {
  const provider = createTestProvider();
  provider.fail({ trouble: 'unavailable', after: 1, times: 2 });
  assert.deepEqual(await statuses(provider, 4), [200, 503, 503, 200]);
  provider.fail({ trouble: 'overloaded', every: 2 });
  assert.deepEqual(await statuses(provider, 4), [529, 200, 529, 200]);
  provider.fail({ trouble: 'bad_key', model: 'large' });
  assert.deepEqual(await statuses(provider, 1), [200]);
  assert.deepEqual(await statuses(provider, 2, { model: 'large' }), [401, 200]);
  provider.fail({ trouble: 'bad_key' });
  provider.fail();
  assert.deepEqual(await statuses(provider, 1), [200]);
});

test('a timed fault lasts from its first request, and states the time that is left', async (t) => {
  const clock = fakeClock(t);
  const provider = createTestProvider();
  provider.fail({ trouble: 'rate_limit', seconds: 30 });
  const waits = [];
  for (const ms of [100_000, 29_000, 1000]) {
    clock.tick(ms);
    waits.push((await ask(inProcess(provider))).headers.get('retry-after'));
  }
  assert.deepEqual(waits, ['30', '1', null]);
});

for (const statesWait of [true, false]) {
  test(`a limit a minute frees each place after a minute, ${statesWait ? 'and says' : 'without saying'} when`, async (t) => {
    const clock = fakeClock(t);
    const provider = createTestProvider({ rateLimit: { perMinute: 2, statesWait } });
    await statuses(provider, 1);
    clock.tick(20_000);
    assert.deepEqual(await statuses(provider, 2), [200, 429]);
    assert.equal((await ask(inProcess(provider))).headers.get('retry-after'), statesWait ? '40' : null);
    clock.tick(40_000);
    assert.deepEqual(await statuses(provider, 2), [200, 429]);
  });
}

test('words come by the clock', async (t) => {
  const clock = fakeClock(t);
  const provider = createTestProvider({ answer: () => ({ text: TEXT }), wordMs: 1000 });
  const answer = read(await ask(inProcess(provider)));
  await clock.runAllAsync();
  assert.equal((await answer).text, TEXT);
  assert.equal(provider.requests[0].endedAt - START, 12_000);
});

for (const [goingOn, afterQuote, afterContinue] of [
  ['repeats_last_words', 'nine', 'eight'],
  ['repeats_more', 'three', 'two'],
  ['starts_over', 'one', 'one'],
  ['goes_straight_on', 'n eleven', 'n eleven'],
]) {
  test(`a model that ${goingOn.replaceAll('_', ' ')} does so for a quote and for "Continue"`, async () => {
    const provider = createTestProvider({ answer: () => ({ text: TEXT }), goingOn });
    const cut = [user('Count'), assistant('one two three four five six seven eight nine te')];
    const rest = async (asked) =>
      (await read(await ask(inProcess(provider), { messages: [...cut, user(asked)] }))).text;
    assert.equal(await rest('Go on. Begin by repeating "nine te".'), TEXT.slice(TEXT.indexOf(afterQuote)));
    assert.equal(await rest('Continue'), TEXT.slice(TEXT.indexOf(afterContinue)));
    assert.equal(await rest('What comes after "four"?'), TEXT);
  });
}

test("keepModel's request to go on is not taken for a new question", async (t) => {
  const clock = fakeClock(t);
  const asked = [];
  const provider = createTestProvider({ answer: (messages) => (asked.push(messages), { text: TEXT }) });
  provider.fail({ trouble: 'early_close' });
  const model = keepModel(createOpenAICompatible({ name: 'test', ...inProcess(provider) })('small'));
  const { text } = streamText({ model, prompt: 'Count' });
  while (asked.length < 2) await clock.tickAsync(1000);
  assert.equal(await text, TEXT);
  assert.deepEqual(asked, [[user('Count')], [user('Count')]]);
});

test('a text that was cut twice goes on from its furthest piece', async () => {
  const provider = createTestProvider({ answer: () => ({ text: TEXT }), goingOn: 'goes_straight_on' });
  const pieces = ['one two three ', 'two three four five '].flatMap((text) => [assistant(text), user('Continue')]);
  const { text } = await read(await ask(inProcess(provider), { messages: [user('Count'), ...pieces] }));
  assert.equal(text, TEXT.slice(TEXT.indexOf('six')));
});

test('mistakes are named', async () => {
  const provider = createTestProvider();
  assert.throws(() => provider.fail({ trouble: 'outage' }), /"outage" is not a trouble/);
  assert.throws(() => agentScript({ steps: -1 }), RangeError);
  const response = await ask(inProcess(provider), { messages: undefined, input: 'Count' });
  assert.equal(response.status, 400);
  assert.match(await response.text(), /chat completions only/);
});

// These come last: a socket that closes late must not meet a fake clock.
for (const [name, connect] of Object.entries({ 'as a fetch': inProcess, 'on loopback': onLoopback })) {
  describe(name, () => {
    for (const call of [streamText, generateText]) {
      test(`${call.name} runs each step of the script once, and reports the tokens on record`, async (t) => {
        const script = agentScript({ steps: 3 });
        const provider = createTestProvider({ answer: script.answer });
        const ran = [];
        const work = tool({ inputSchema: z.object({ step: z.number() }), execute: ({ step }) => ran.push(step) });
        const model = createOpenAICompatible({ name: 'test', ...(await connect(provider, t)) })('small');
        const result = await call({ model, prompt: 'Work', tools: { work }, stopWhen: stepCountIs(9) });

        assert.equal((await result.steps).map(({ text }) => text).join(''), script.text);
        assert.deepEqual(ran, [1, 2, 3]);
        assert.deepEqual(outcomes(provider), Array(4).fill('answered'));
        const { inputTokens: input, outputTokens: output } = await result.totalUsage;
        assert.deepEqual(provider.tokens, { input, output });
      });
    }

    const half = 'one two three four five six ';
    for (const [fault, expected] of [
      [{ trouble: 'cut' }, { text: half, input: '', ending: 'broke' }],
      [
        { trouble: 'cut', characters: 10 },
        { text: 'one two th', input: '', ending: 'broke' },
      ],
      [{ trouble: 'early_close' }, { text: half, input: '', ending: 'closed' }],
      [{ trouble: 'error_in_text' }, { text: half, input: '', ending: 'server_error' }],
      [{ trouble: 'cut_in_tool_input' }, { text: TEXT, input: '{"step":', ending: 'broke' }],
      [{ trouble: 'empty' }, { text: '', input: '', ending: 'stop' }],
    ]) {
      test(`${Object.values(fault).join(' after ')} spoils one answer, and costs what was sent`, async (t) => {
        const provider = createTestProvider({
          answer: () => ({ text: TEXT, tool: 'work', input: { step: 1 } }),
          wordMs: 2,
        });
        const connection = await connect(provider, t);
        provider.fail(fault);
        assert.deepEqual(await read(await ask(connection)), expected);
        assert.equal(provider.tokens.output, Math.ceil((expected.text + expected.input).length / 4));
        assert.equal((await read(await ask(connection))).ending, 'tool_calls');
        assert.deepEqual(outcomes(provider), ['broken', 'answered']);
      });
    }

    test('a cut or an early close leaves no whole JSON without streaming', async (t) => {
      const provider = createTestProvider();
      const connection = await connect(provider, t);
      provider.fail({ trouble: 'cut' }, { trouble: 'early_close', after: 1 });
      await assert.rejects((await ask(connection, { stream: false })).json(), TypeError);
      await assert.rejects((await ask(connection, { stream: false })).json(), SyntaxError);
    });

    test('an unreachable provider gives no response', async (t) => {
      const provider = createTestProvider();
      provider.fail({ trouble: 'unreachable' });
      await assert.rejects(ask(await connect(provider, t)), { message: 'fetch failed' });
    });

    test('silence lasts until the caller leaves', async (t) => {
      const provider = createTestProvider();
      provider.fail({ trouble: 'silence' });
      const caller = new AbortController();
      const body = (await ask(await connect(provider, t), {}, caller.signal)).text();
      assert.deepEqual(outcomes(provider), ['open']);
      caller.abort();
      await assert.rejects(body, { name: 'AbortError' });
      while (provider.requests[0].outcome === 'open') await new Promise(setImmediate);
      assert.deepEqual(outcomes(provider), ['aborted']);
    });
  });
}
