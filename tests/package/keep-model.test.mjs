// A kept model with the test provider: what it outlasts, when it gives up, and what its calls share.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { safeError } from 'keepturn/server';
import { keepModel, keptFor } from 'keepturn/server/ai-sdk';
import { z } from 'zod';
import { MINUTE, SDKS, SECOND, fakeTime } from '../support/chat-app.mjs';
import { WAYS, openProvider, read, rulesWith, track } from '../support/kept.mjs';

const HOUR = 60 * MINUTE;
const PASSING = [
  { trouble: 'rate_limit', seconds: 40 },
  { trouble: 'rate_limit_in_text', seconds: 40 },
  { trouble: 'rate_limit_unstated', seconds: 40 },
  { trouble: 'unavailable', seconds: 2700 },
  { trouble: 'usage_limit', seconds: 10_800 },
  { trouble: 'overloaded', every: 2 },
  ...['unreachable', 'cut', 'early_close', 'error_in_text', 'cut_in_tool_input', 'silence', 'empty'].map((trouble) => ({
    trouble,
  })),
];

function open(t, sdk, faults, options) {
  return { ...fakeTime(t), ...openProvider(sdk, faults, options) };
}

for (const [version, sdk] of Object.entries(SDKS)) {
  for (const [way, ask] of Object.entries(WAYS))
    describe(`${version}, ${way}`, () => {
      // Without streaming, a silence looks like a long answer.
      for (const fault of PASSING.filter(({ trouble }) => trouble !== 'silence' || way === 'streamText'))
        test(`a turn comes whole through ${fault.trouble}`, async (t) => {
          const { pass, models, call, ran, text } = open(t, sdk, [{ after: 1, ...fault }], { steps: 2 });
          const outcome = track(ask(sdk, { ...call, model: keepModel(models('a')) }));
          await pass(4 * HOUR);
          assert.ifError(outcome.error);
          assert.deepEqual([outcome.value, ran], [text, [1, 2]]);
        });

      for (const [trouble, requests, ending] of [
        ['no_credit', 1, /gave up no_rule\)$/],
        ['bad_key', 1, /gave up no_rule\)$/],
        ['overloaded', 21, /\(keepturn: overloaded, status 529, gave up max_per_burst\)$/],
        ['empty', 3, /gave up max_per_burst\)$/],
      ])
        test(`endless ${trouble} costs ${requests} requests, and the SDK adds none`, async (t) => {
          const { pass, models, provider } = open(t, sdk, [{ trouble, times: Infinity }]);
          const outcome = track(ask(sdk, { model: keepModel(models('a')) }));
          await pass(9 * HOUR);
          assert.equal(outcome.error.isRetryable, false);
          assert.match(outcome.error.message, ending);
          assert.match(safeError(outcome.error), ending);
          assert.equal(provider.requests.length, requests);
        });

      test('a wait over maxWaitMs is passed on at once', async (t) => {
        const { pass, models, provider } = open(t, sdk, [{ trouble: 'rate_limit', seconds: 40 }]);
        const outcome = track(ask(sdk, { model: keepModel(models('a'), { maxWaitMs: 10 * SECOND }) }));
        await pass(SECOND);
        assert.match(safeError(outcome.error), /keepturn: rate_limit, status 429, .*4\d/);
        assert.doesNotMatch(safeError(outcome.error), /gave up/);
        await pass(HOUR);
        assert.equal(provider.requests.length, 1);
      });

      for (const trouble of ['rate_limit', 'cut'])
        test(`an abort ends the wait after ${trouble} at once`, async (t) => {
          const { pass, models, provider } = open(t, sdk, [{ trouble, seconds: 40 }]);
          const stop = new AbortController();
          const outcome = track(ask(sdk, { model: keepModel(models('a')), abortSignal: stop.signal }));
          await pass(2 * SECOND);
          stop.abort();
          await pass(0);
          assert.match(outcome.error.message, /abort/i);
          await pass(HOUR);
          assert.equal(provider.requests.length, 1);
        });

      test("the SDK's timeout runs during a wait", async (t) => {
        const { pass, models, provider } = open(t, sdk, [{ trouble: 'rate_limit', seconds: 40 }]);
        const outcome = track(ask(sdk, { model: keepModel(models('a')), timeout: 5 * SECOND }));
        await pass(6 * SECOND);
        assert.ok(outcome.error);
        await pass(HOUR);
        assert.equal(provider.requests.length, 1);
      });

      for (const statesWait of version === 'ai 7' ? [true, false] : [])
        test(`50 calls share a limit of 5 a minute, ${statesWait ? 'stated' : 'unstated'}`, async (t) => {
          const { pass, models, provider, text } = open(t, sdk, [], { rateLimit: { perMinute: 5, statesWait } });
          const [model, start] = [keepModel(models('a')), Date.now()];
          const outcomes = Array.from({ length: 50 }, () => track(ask(sdk, { model })));
          await pass(HOUR);
          assert.deepEqual(new Set(outcomes.map(({ value, error }) => error?.message ?? value)), new Set([text]));
          const minutes = (Math.max(...outcomes.map(({ at }) => at)) - start) / MINUTE;
          const refused = provider.requests.length - 50;
          assert.ok(minutes <= 9 * 1.3 && refused <= 75, `${minutes} minutes, ${refused} refused`);
        });
    });

  describe(version, () => {
    const ask = (options) => track(WAYS.streamText(sdk, options));
    const asked = (provider) => provider.requests.map(({ model }) => model).join(' ');

    for (const goingOn of ['repeats_last_words', 'repeats_more', 'starts_over', 'goes_straight_on'])
      test(`a text is whole wherever it is cut, if the model ${goingOn}`, async (t) => {
        const { pass } = fakeTime(t);
        const { text } = openProvider(sdk, []);
        const outcomes = [1, 2, 5, 9, 17, 30, 31, 32, 33, 60, text.length - 1].map((characters) => {
          const { models } = openProvider(sdk, [{ trouble: 'cut', characters }], { goingOn });
          return ask({ model: keepModel(models('a')) });
        });
        await pass(MINUTE);
        assert.deepEqual(new Set(outcomes.map(({ value }) => value)), new Set([text]));
      });

    test('an agent takes a kept model', async (t) => {
      const { pass, models, call, ran, text } = open(t, sdk, [{ trouble: 'cut', every: 2 }], { steps: 3 });
      const agent = new sdk.ToolLoopAgent({ ...call, model: keepModel(models('a')) });
      const outcome = track(agent.stream({ prompt: 'Go' }).then(read));
      await pass(HOUR);
      assert.deepEqual([outcome.value, ran], [text, [1, 2, 3]]);
    });

    test("a gateway's model id is a fallback", async (t) => {
      const { pass, models, provider, text } = open(t, sdk, [{ trouble: 'overloaded', model: 'a' }]);
      globalThis.AI_SDK_DEFAULT_PROVIDER = models;
      t.after(() => delete globalThis.AI_SDK_DEFAULT_PROVIDER);
      const outcome = ask({ model: keepModel([models('a'), 'maker/b']) });
      await pass(MINUTE);
      assert.deepEqual([outcome.value, asked(provider)], [text, 'a maker/b']);
    });

    test("the gateway's own refusals are outlasted", async (t) => {
      const { pass } = fakeTime(t);
      const refuse = (status, type, headers) => Response.json({ error: { message: 'No', type } }, { status, headers });
      const answers = [
        refuse(429, 'rate_limit_exceeded', { 'retry-after': '50' }),
        refuse(503, 'internal_server_error'),
        refuse(401, 'authentication_error'),
      ];
      const times = [];
      const fetch = async () => (times.push(Date.now()), answers.shift());
      const outcome = ask({ model: keepModel(sdk.createGateway({ apiKey: 'unused', fetch })('maker/a')) });
      await pass(HOUR);
      assert.equal(times.length, 3);
      assert.ok(times[1] - times[0] >= 50 * SECOND);
      assert.match(safeError(outcome.error), /keepturn: auth.*gave up/);
    });

    test('cut structured output is passed on, and not joined', async (t) => {
      const answer = () => ({ text: '{"name":"a rather long name that is cut"}' });
      const { pass, models, provider } = open(t, sdk, [{ trouble: 'cut', characters: 17 }], { answer });
      const output = sdk.Output.object({ schema: z.object({ name: z.string() }) });
      const outcome = ask({ model: keepModel(models('a')), output });
      await pass(HOUR);
      assert.match(safeError(outcome.error), /keepturn: network/);
      assert.equal(provider.requests.length, 1);
    });

    test('usage adds up over the attempts', async (t) => {
      const { pass, models, provider } = open(t, sdk, [{ trouble: 'empty' }]);
      const outcome = track(sdk.streamText({ model: keepModel(models('a')), prompt: 'Write the report' }).totalUsage);
      await pass(MINUTE);
      assert.equal(provider.requests.length, 2);
      const total = provider.tokens.input + provider.tokens.output;
      assert.equal(outcome.value.totalTokens, total);
    });

    test('an oversized prompt holds nobody up', async (t) => {
      const isLarge = ({ messages }) => JSON.stringify(messages).includes('Large');
      const { pass, models, text } = open(t, sdk, [
        (request) => isLarge(request) && { trouble: 'rate_limit_unstated' },
      ]);
      const model = keepModel(models('a'));
      const large = ask({ model, prompt: 'Large' });
      await pass(SECOND);
      const early = ask({ model });
      await pass(MINUTE);
      assert.equal(early.value, text);
      await pass(5 * MINUTE);
      const late = ask({ model });
      await pass(2 * SECOND);
      assert.equal(late.value, text);
      await pass(9 * HOUR);
      assert.match(large.error.message, /gave up max_per_burst/);
    });

    test('other calls skip a rate-limited model until its wait is over', async (t) => {
      const { pass, models, provider } = open(t, sdk, [{ trouble: 'rate_limit', seconds: 50, model: 'a' }]);
      const model = keepModel([models('a'), models('b')]);
      for (const ms of [20 * SECOND, MINUTE, MINUTE]) {
        ask({ model });
        await pass(ms);
      }
      assert.equal(asked(provider), 'a b b a');
    });

    test('a rule that says stop forbids the fallback too', async (t) => {
      const { pass, models, provider } = open(t, sdk, [{ trouble: 'overloaded' }]);
      const rules = rulesWith('unavailable', { effect: 'stop' });
      const outcome = ask({ model: keepModel([models('a'), models('b')], { rules }) });
      await pass(HOUR);
      assert.match(outcome.error.message, /gave up stop_rule/);
      assert.equal(asked(provider), 'a');
    });

    test("a rule's phrases see the provider's words", async (t) => {
      const { pass, models, text } = open(t, sdk, [{ trouble: 'bad_key', message: 'Keys are being rotated' }]);
      const rules = [{ ...rulesWith()[0], id: 'rotation', match: { phrases: ['being rotated'] } }];
      const outcome = ask({ model: keepModel(models('a'), { rules }) });
      await pass(MINUTE);
      assert.equal(outcome.value, text);
    });

    test('stallMs is how long a stream may be silent', async (t) => {
      const { pass, models, text } = open(t, sdk, [{ trouble: 'silence', characters: 17 }]);
      const outcome = ask({ model: keepModel(models('a'), { stallMs: 10 * SECOND }) });
      await pass(20 * SECOND);
      assert.equal(outcome.value, text);
    });

    test('a kept model around a kept model multiplies no attempts', async (t) => {
      const { pass, models, provider } = open(t, sdk, [{ trouble: 'overloaded', times: Infinity }]);
      const outcome = ask({ model: keepModel(keepModel(models('a'))) });
      await pass(9 * HOUR);
      assert.match(outcome.error.message, /gave up/);
      assert.equal(provider.requests.length, 21);
    });
  });
}

test('a wrong argument is named at once', () => {
  const model = openProvider(SDKS['ai 7'], []).models('a');
  for (const [make, named] of [
    [() => keepModel([]), /models/],
    [() => keepModel(), /models\[0\]/],
    [() => keepModel([model, {}]), /models\[1\]/],
    [() => keepModel(model, { maxWait: 1 }), /maxWait/],
    [() => keepModel(model, { maxWaitMs: Number.NaN }), /maxWaitMs/],
    [() => keepModel(model, { stallMs: 0 }), /stallMs/],
    [() => keepModel(model, { onEvent: 'log' }), /onEvent/],
    [() => keepModel(model, { rules: [{ id: 'a' }] }), /rule/],
    [() => keepModel(model, null), /options/],
    [() => keptFor(model, new Request('http://localhost')), /keepModel/],
    [() => keptFor(keepModel(model)), /request/],
  ])
    assert.throws(make, ({ message }) => message.startsWith('keepturn: ') && named.test(message), `${make}`);
});
