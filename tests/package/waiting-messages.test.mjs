// Messages that the person writes while an answer is under way.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { init } from 'keepturn';
import { MINUTE, SDKS, SECOND, STACKS, openApp } from '../support/chat-app.mjs';
import { refusal } from '../support/providers.mjs';

await init();
const slow = (...ending) => [{ text: 'Half' }, 5 * SECOND, ...ending];
const later = (reply) => () => new Promise((resolve) => setTimeout(() => resolve(reply()), 5 * SECOND));

for (const [name, stack] of STACKS) {
  async function queued(t, script, options) {
    const app = openApp(t, script, stack);
    const page = app.open(options);
    await page.say('Go');
    page.keep.steer('Next', { queue: true });
    await app.pass(100);
    return { app, page };
  }

  test(`${name}: a queued message waits until a cut answer has gone on`, async (t) => {
    const { app, page } = await queued(t, [slow('break')]);
    await app.pass(MINUTE);
    assert.deepEqual([page.shown(), page.waiting()], [['Go', 'Half', 'Continue', 'Done', 'Next', 'Done'], []]);
  });

  test(`${name}: a queued message does not go before a stated wait`, async (t) => {
    const { app, page } = await queued(t, [later(refusal(429, 30))]);
    await app.pass(30 * SECOND);
    assert.equal(app.provider.requests.length, 1);
    await app.pass(MINUTE);
    assert.deepEqual(page.shown(), ['Go', 'Done', 'Next', 'Done']);
  });

  test(`${name}: after Stop a queued message is the next turn`, async (t) => {
    const { page } = await queued(t, [slow('hang')]);
    await page.stop(MINUTE);
    assert.deepEqual(page.shown(), ['Go', 'Half', 'Next', 'Done']);
  });

  for (const [act, sends] of [
    ['retrySteer', 2],
    ['dismissSteer', 1],
  ]) {
    test(`${name}: after a final failure a queued message has failed, and ${act} takes it`, async (t) => {
      const { app, page } = await queued(t, [later(refusal(401))]);
      await app.pass(MINUTE);
      assert.deepEqual([page.waiting().map(({ status }) => status), app.provider.requests.length], [['failed'], 1]);
      page.keep[act](page.waiting()[0]);
      await app.pass(MINUTE);
      assert.deepEqual([page.waiting(), app.provider.requests.length], [[], sends]);
    });
  }

  test(`${name}: each waiting message goes to the agent that was chosen when it was written`, async (t) => {
    const app = openApp(t, [slow()], stack);
    let agent = 'legal';
    const page = app.open({ transport: { body: () => ({ agent }) } });
    await page.say('Go');
    agent = 'sales';
    page.keep.steer('Too late to steer');
    await app.pass(100);
    page.keep.steer('Queued', { queue: true, body: { agent: 'support' } });
    await app.pass(100);
    agent = 'billing';
    await app.pass(MINUTE);
    assert.deepEqual(page.shown(), ['Go', 'Half', 'Too late to steer', 'Done', 'Queued', 'Done']);
    assert.deepEqual(app.agents, ['legal', 'sales', 'support']);
  });

  test(`${name}: a waiting message keeps its files over a reload`, async (t) => {
    const { app, page } = await queued(t, [later(refusal(429, 30))]);
    const file = { type: 'file', mediaType: 'image/png', url: 'data:image/png;base64,AAAA' };
    void page.chat.sendMessage({ text: 'And this', files: [file] });
    await app.pass(10 * SECOND);
    const next = await page.reload();
    await app.pass(2 * MINUTE);
    assert.deepEqual(next.shown().slice(0, 5), ['Go', 'Done', 'Next', 'Done', 'And this']);
    assert.equal(next.chat.messages[4].parts.find(({ type }) => type === 'file')?.url, file.url);
  });

  if (stack.sdk !== SDKS['ai 7']) continue;

  test(`${name}: a message in the SDK's own queue follows the Continue of a cut answer`, async (t) => {
    const app = openApp(t, [slow('break')], stack);
    const page = app.open({ chat: () => ({ experimental_queue: true }) });
    await page.say('Go');
    await page.say('Next', MINUTE);
    assert.deepEqual(page.shown(), ['Go', 'Half', 'Continue', 'Done', 'Next', 'Done']);
  });
}
