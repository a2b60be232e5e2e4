// A wait on the server, as real chats see it: every tab shows it, and the person stays in charge.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { init, loadSettings } from 'keepturn';
import { keepModel } from 'keepturn/server/ai-sdk';
import { MINUTE, SDKS, SECOND, openApp } from '../support/chat-app.mjs';
import { rulesWith } from '../support/kept.mjs';
import { refusal } from '../support/providers.mjs';
import { SERVERS, openWaitingApp } from '../support/waiting-app.mjs';

await init();

const HOUR = 60 * MINUTE;
const always = (step) => Array.from({ length: 200 }, () => step);
const setRule = (t, id, changes) => loadSettings(t.fullName).setRules(rulesWith(id, changes));

for (const [version, sdk] of Object.entries(SDKS))
  for (const server of Object.keys(SERVERS))
    for (const seconds of version === 'ai 7' ? [30, 600] : [90])
      describe(`${version}, ${server}, ${seconds} s`, () => {
        const limit = refusal(429, seconds);
        const over = seconds * SECOND + MINUTE;
        const hasTurns = server !== 'keptFor';

        async function waiting(t, script = [limit], keeper = {}) {
          const app = openWaitingApp(t, script, { sdk, server });
          const page = app.open({ keeper });
          await page.say('Go', 2 * SECOND);
          return { app, page, calls: () => app.provider.requests.length };
        }

        test('the tab counts down, and the server goes on', async (t) => {
          const { app, page, calls } = await waiting(t);
          const { phase, kind, rule, attempt, maxAttempts, secondsLeft } = page.keep.getState();
          assert.deepEqual([phase, kind, rule, attempt, maxAttempts], ['counting', 'rate_limit', 'rate-limit', 1, 20]);
          assert.ok(secondsLeft >= seconds - 2 && secondsLeft <= seconds + 31, `${secondsLeft}`);
          await app.pass(over);
          assert.deepEqual([page.shown(), page.state(), calls(), app.sent().length], [['Go', 'Done'], 'idle', 2, 1]);
        });

        test('a cut text and a wait leave one message', async (t) => {
          const cut = [{ text: 'One two three fo', isOpen: true }, 'break'];
          const { app, page } = await waiting(t, [[{ call: 'look' }], cut, limit, [{ text: 'One two three four' }]]);
          await app.pass(over);
          assert.deepEqual([page.shown(), app.ran], [['Go', 'output-available|One two three four'], ['look']]);
          assert.deepEqual([page.chat.status, page.state()], ['ready', 'idle']);
        });

        for (const [what, act, state] of [
          ['Cancel', (page) => page.keep.cancel(), 'stopped: cancelled'],
          ['Stop', (page) => page.keep.stop()],
          ['the switch', (page) => page.keep.setEnabled(false), 'stopped: disabled'],
          ['a rule that says stop', (_, t) => setRule(t, 'rate-limit', { effect: 'stop' }), 'stopped: stop_rule'],
        ]) {
          test(`no call follows ${what}`, async (t) => {
            const { app, page, calls } = await waiting(t);
            void act(page, t);
            await app.pass(over);
            assert.equal(calls(), 1);
            assert.match(page.state(), new RegExp(state ?? 'idle|cancelled'));
            assert.match(page.chat.status, /ready|error/);
          });

          if (hasTurns)
            test(`no call follows ${what} in a tab that opens during the wait`, async (t) => {
              const { app, page, calls } = await waiting(t);
              const next = await page.reload();
              await app.pass(SECOND);
              assert.equal(next.state(), 'counting');
              void act(next, t);
              await app.pass(over);
              assert.equal(calls(), 1);
            });
        }

        test('no call follows a switch that went off before the failure', async (t) => {
          const { app, page, calls } = await waiting(t, [[5 * SECOND, 'break']]);
          page.keep.setEnabled(false);
          await app.pass(over);
          assert.equal(calls(), 1);
        });

        test('with the switch off nothing goes on, until it is switched on', async (t) => {
          const { app, page, calls } = await waiting(t, [limit], { defaultEnabled: false });
          await app.pass(MINUTE);
          assert.deepEqual([calls(), page.state()], [1, 'stopped: disabled']);
          page.keep.setEnabled(true);
          await app.pass(over);
          assert.deepEqual([calls(), page.shown()], [2, ['Go', 'Done']]);
        });

        for (const [what, before] of [
          ['during the wait', () => {}],
          ['after Cancel', (page) => page.keep.cancel()],
        ])
          test(`Send now ${what} makes one call at once`, async (t) => {
            const { app, page, calls } = await waiting(t);
            before(page);
            await app.pass(SECOND);
            page.keep.sendNow();
            await app.pass(2 * SECOND);
            assert.deepEqual([calls(), page.shown(), page.state()], [2, ['Go', 'Done'], 'idle']);
            await app.pass(over);
            assert.equal(calls(), 2);
          });

        test("the person's longer delay wins", async (t) => {
          const { app, page, calls } = await waiting(t);
          setRule(t, 'rate-limit', { delayMs: 15 * MINUTE });
          await app.pass(14 * MINUTE);
          assert.deepEqual([calls(), page.state()], [1, 'counting']);
          await app.pass(2 * MINUTE);
          assert.deepEqual([calls(), page.shown()], [2, ['Go', 'Done']]);
        });

        for (const [whose, mine, theirs] of [
          ["the server's", 50, 2],
          ["the person's", 2, 20],
        ])
          test(`nobody adds an attempt to ${whose} limit`, async (t) => {
            const rules = rulesWith('rate-limit', { maxPerBurst: theirs });
            const app = openWaitingApp(t, always(limit), { sdk, server, rules });
            const page = app.open();
            setRule(t, 'rate-limit', { maxPerBurst: mine, delayMs: SECOND, cooldownMs: SECOND });
            await page.say('Go', seconds > 60 ? HOUR : 5 * MINUTE);
            assert.deepEqual([app.provider.requests.length, page.state()], [3, 'stopped: max_per_burst']);
          });

        test('an approved tool runs once, also after Send now', async (t) => {
          const { app, page } = await waiting(t, [[{ call: 'pay' }], limit]);
          await page.approve(3 * SECOND);
          assert.equal(page.state(), 'counting');
          page.keep.sendNow();
          await app.pass(over);
          assert.deepEqual(app.ran, ['pay']);
          assert.match(page.shown().at(-1), /Done$/);
        });

        if (!hasTurns) return;

        test('a queued message waits for the answer', async (t) => {
          const { app, page } = await waiting(t, [limit, [{ text: 'First' }]]);
          void page.keep.steer('Next', { queue: true });
          await app.pass(over);
          assert.deepEqual(page.shown(), ['Go', 'First', 'Next', 'Done']);
        });

        test('Send now goes on after a Cancel and a reload', async (t) => {
          const { app, page, calls } = await waiting(t);
          page.keep.cancel();
          await app.pass(over);
          const next = await page.reload();
          await app.pass(10 * SECOND);
          assert.equal(calls(), 1);
          next.keep.sendNow();
          await app.pass(2 * SECOND);
          assert.deepEqual([calls(), next.shown()], [2, ['Go', 'Done']]);
        });

        test('two browsers show the wait, and both get the one answer', async (t) => {
          const { app, page, calls } = await waiting(t);
          const other = app.open({ keeper: { namespace: `${t.fullName} elsewhere` } });
          await app.pass(SECOND);
          assert.equal(other.state(), 'counting');
          await app.pass(over);
          assert.deepEqual([page.shown(), other.shown(), calls()], [['Go', 'Done'], ['Go', 'Done'], 2]);
        });

        test('a page that reloads with half an answer gets it whole', async (t) => {
          const cut = [{ text: 'One two three fo', isOpen: true }, 'break'];
          const { app, page } = await waiting(t, [cut, limit, [{ text: 'One two three four' }]]);
          await app.pass(5 * SECOND);
          const next = await page.reload();
          await app.pass(over);
          assert.deepEqual([next.shown(), next.state()], [['Go', 'One two three four'], 'idle']);
        });
      });

/** A page whose route has only a kept model. */
function openPlain(t, script, options) {
  const call = { maxRetries: 2 };
  const app = openApp(t, script, { call });
  call.model = keepModel(app.provider.model, options);
  return { app, page: app.open() };
}

test('the tab counts down a wait that is over maxWaitMs', async (t) => {
  const { app, page } = openPlain(t, [refusal(429, 600)], { maxWaitMs: MINUTE });
  await page.say('Go', 9 * MINUTE);
  assert.deepEqual([page.state(), app.provider.requests.length], ['counting', 1]);
  await app.pass(3 * MINUTE);
  assert.deepEqual(page.shown(), ['Go', 'Done']);
});

test('the tab does not begin again what a kept model has given up', async (t) => {
  const { app, page } = openPlain(t, always(refusal(529)), { rules: rulesWith('unavailable', { maxPerBurst: 2 }) });
  await page.say('Go', HOUR);
  assert.deepEqual([page.state(), app.provider.requests.length], ['stopped: max_per_burst', 3]);
});

test('a route with only a kept model outlasts a long limit', async (t) => {
  const { app, page } = openPlain(t, [refusal(429, 3600)]);
  await page.say('Go', 70 * MINUTE);
  assert.deepEqual([page.shown(), page.state(), app.provider.requests.length], [['Go', 'Done'], 'idle', 2]);
});
