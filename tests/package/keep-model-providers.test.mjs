// A kept model on each provider's own wire. The mocks refuse the histories that the real providers refuse.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { init } from 'keepturn';
import { keepModel } from 'keepturn/server/ai-sdk';
import { MINUTE, SDKS, openApp, outline } from '../support/chat-app.mjs';
import { PROTOCOLS, mockProvider, refusal } from '../support/providers.mjs';
import { openWaitingApp } from '../support/waiting-app.mjs';

await init();

const HALF = 'The quick brown fox jumps over the la';
const REST = 'fox jumps over the lazy dog.';
const WHOLE = 'The quick brown fox jumps over the lazy dog.';
const [think, cut] = [{ think: 'Hm' }, [{ text: HALF, isOpen: true }, 'break']];

/** Asks twice with the tab's own sends off, so that the provider also sees the history that the first answer leaves. */
async function converse(t, sdk, provider, script, ...fallbacks) {
  const call = { maxRetries: 2 };
  const app = openApp(t, script, { sdk, provider, call });
  call.model = keepModel([app.provider.model, ...fallbacks.map(({ model }) => model)]);
  const page = app.open({ keeper: { defaultEnabled: false } });
  await page.say('Go', 20 * MINUTE);
  const { error } = page.chat;
  const parts = structuredClone(page.chat.messages[1]?.parts);
  const shown = page.shown()[1];
  await page.say('More', MINUTE);
  assert.deepEqual(
    [app.provider, ...fallbacks].flatMap(({ objections }) => objections),
    [],
  );
  assert.deepEqual([page.chat.error, page.shown().at(-1)], [undefined, 'Done']);
  return { ...app, error, parts, shown };
}

for (const [version, sdk] of Object.entries(SDKS)) {
  for (const provider of Object.keys(PROTOCOLS))
    describe(`${version}, ${provider}`, () => {
      const look = [think, { call: 'look' }];
      for (const [what, script, shown, ran = []] of [
        ['a refusal', [refusal(429, 20), [{ text: WHOLE }]], WHOLE],
        ['a cut text', [cut, [{ text: REST }]], WHOLE],
        [
          'a cut text after thinking',
          [
            [think, ...cut],
            [think, { text: REST }],
          ],
          WHOLE,
        ],
        ['a refusal after a cut', [cut, refusal(503), [{ text: REST }]], WHOLE],
        ['two cuts', [cut, [{ text: 'fox jumps ov', isOpen: true }, 'break'], [{ text: REST }]], WHOLE],
        ['silence in the text', [[cut[0], 'hang'], [{ text: REST }]], WHOLE],
        [
          'cut thinking',
          [
            [{ ...think, isOpen: true }, 'break'],
            [think, { text: WHOLE }],
          ],
          WHOLE,
        ],
        ['a cut after thinking', [[think, 'break'], look], 'output-available|Done', ['look']],
        ['a cut input', [[think, { call: 'look', isOpen: true }, 'break'], look], 'output-available|Done', ['look']],
        ['a cut after a whole call', [[...look, 'break'], look], 'output-available|Done', ['look']],
        [
          'a cut text before a call',
          [
            [think, ...cut],
            [think, { text: REST }, { call: 'look' }],
          ],
          `${WHOLE}|output-available|Done`,
          ['look'],
        ],
        [
          'a cut call after a whole text',
          [
            [{ text: WHOLE }, { call: 'look', isOpen: true }, 'break'],
            [{ text: REST }, { call: 'look' }],
          ],
          `${WHOLE}|output-available|Done`,
          ['look'],
        ],
        ['a cut in the second step', [look, cut, [{ text: REST }]], `output-available|${WHOLE}`, ['look']],
      ])
        test(`the answer is whole after ${what}`, async (t) => {
          const app = await converse(t, sdk, provider, script);
          assert.ifError(app.error);
          assert.deepEqual([app.shown, app.ran], [shown, ran]);
          assert.deepEqual(
            app.parts.filter(({ state }) => state === 'streaming'),
            [],
          );
        });

      const limit = refusal(429, 90);
      for (const [what, script, shown] of [
        ['a cut text', [[think, ...cut], limit, [think, { text: REST }]], WHOLE],
        ['cut thinking', [[{ ...think, isOpen: true }, 'break'], limit, [think, { text: WHOLE }]], WHOLE],
        ['a finished step', [look, limit, [{ text: WHOLE }]], `output-available|${WHOLE}`],
        ['a cut input', [[think, { call: 'look', isOpen: true }, 'break'], limit, look], 'output-available|Done'],
        [
          'a cut call after a whole text',
          [[{ text: WHOLE }, { call: 'look', isOpen: true }, 'break'], limit, [{ text: REST }, { call: 'look' }]],
          `${WHOLE}|output-available|Done`,
        ],
      ])
        test(`a turn's second run goes on from ${what}`, async (t) => {
          const app = openWaitingApp(t, script, { sdk, provider, server: 'recover' });
          const page = app.open();
          await page.say('Go', 2 * MINUTE);
          assert.deepEqual(app.provider.objections, []);
          assert.deepEqual(
            [page.shown(), outline(app.saved)],
            [
              ['Go', shown],
              ['Go', shown],
            ],
          );
          await page.say('More');
          assert.deepEqual([app.provider.objections, page.shown().at(-1)], [[], 'Done']);
        });

      test('the next request has the joined text itself, and no instruction', async (t) => {
        const app = await converse(t, sdk, provider, [cut, [{ text: REST }]]);
        const { body } = app.provider.requests.at(-1);
        assert.ok(body.includes(WHOLE), body);
        assert.equal(body.match(/"role":"user"/g).length, 2);
      });

      for (const other of Object.keys(PROTOCOLS).filter((name) => name !== provider))
        test(`${other} goes on with its cut text, and gets none of its reasoning`, async (t) => {
          const fallback = mockProvider(sdk, other, [[think, { text: REST }]]);
          const script = [[{ think: 'Private' }, { text: 'First' }, { call: 'look' }], cut, refusal(529)];
          // Gemini's package marks another provider's calls with the placeholder that Google documents for them.
          if (other === 'Gemini') script.shift();
          const app = await converse(t, sdk, provider, script, fallback);
          assert.equal(app.shown, other === 'Gemini' ? WHOLE : `First|output-available|${WHOLE}`);
          assert.doesNotMatch(fallback.requests[0].body, /Private|signed|item_reference/);
        });
    });

  test(`${version}: an untroubled step keeps its stored items`, async (t) => {
    const app = await converse(t, sdk, 'OpenAI Responses', [[think, { text: WHOLE }]]);
    assert.match(app.provider.requests[1].body, /item_reference","id":"rs_0".*item_reference","id":"msg_1"/);
  });

  test(`${version}: a tool that the provider ran is not run again`, async (t) => {
    const app = await converse(t, sdk, 'Anthropic', [[{ search: true }, { found: 'srvtoolu_0' }, ...cut]]);
    assert.match(app.error.message, /gave up may_have_run/);
    assert.equal(app.provider.requests.length, 2);
  });

  test(`${version}: an answer at its length limit ends there`, async (t) => {
    const app = await converse(t, sdk, 'Anthropic', [[{ text: HALF }, 'max_tokens']]);
    assert.deepEqual([app.shown, app.provider.requests.length], [HALF, 2]);
  });
}
