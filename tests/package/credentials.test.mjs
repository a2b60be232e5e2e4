// Tokens that expire in mid-turn, and a Stop that has to get through.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFetch, init } from 'keepturn';
import { API, MINUTE, SDKS, SECOND, TURNS, everythingStored, fakeTime, never, openApp } from '../support/chat-app.mjs';
import { eventStream, refusal } from '../support/providers.mjs';
import { answer } from '../support/ui-stream.mjs';

await init();
const ENDLESS = [{ text: 'Half', isOpen: true }, 'hang'];
const isStopped = (app) => app.provider.requests[0].signal.aborted;

for (const [name, sdk] of Object.entries(SDKS)) {
  async function running(t, script = [ENDLESS], options) {
    const app = openApp(t, script, { sdk, server: TURNS });
    const page = app.open(options);
    await page.say('Go');
    return { app, page };
  }

  for (const source of ['transport', 'keeper']) {
    /** A turn is under way, and the token that it began with has expired. */
    async function expired(t, script) {
      let token = 'token-one';
      const headers = async () => ({ authorization: `Bearer ${token}`, 'x-session': token });
      const { app, page } = await running(t, script, { [source]: { headers } });
      token = 'token-two';
      app.gateway = (request) =>
        ['authorization', 'x-session'].every((header) => request.headers.get(header)?.endsWith(token))
          ? undefined
          : refusal(401)();
      return { app, page };
    }
    const given = `${name}, with the ${source}'s headers`;

    test(`${given}: Stop carries the present token`, async (t) => {
      const { app, page } = await expired(t);
      await page.stop();
      assert.ok(isStopped(app));
    });

    test(`${given}: a retry carries the present token`, async (t) => {
      const { app, page } = await expired(t, [refusal(429)]);
      await app.pass(5 * SECOND);
      assert.deepEqual(page.shown(), ['Go', 'Done']);
    });

    test(`${given}: a steer carries the present token`, async (t) => {
      const { app, page } = await expired(t, [[5 * SECOND, { call: 'look' }]]);
      page.keep.steer('In German');
      await app.pass(10 * SECOND);
      assert.match(app.provider.requests[1].body, /In German/);
      assert.deepEqual(page.waiting(), []);
    });

    test(`${given}: a reload joins the running turn with the present token`, async (t) => {
      const { app, page } = await expired(t, [[{ text: 'Half' }, 5 * SECOND, { text: 'Rest' }]]);
      const next = await page.reload();
      await app.pass(10 * SECOND);
      assert.deepEqual(next.shown(), ['Go', 'Half|Rest']);
    });

    test(`${given}: a Stop that was pressed offline gets through after a reload, and no token is stored`, async (t) => {
      const { app, page } = await expired(t);
      const online = app.gateway;
      app.gateway = () => Promise.reject(new TypeError('Failed to fetch'));
      await page.stop();
      assert.doesNotMatch(everythingStored(), /token-(one|two)/);
      await page.reload();
      app.gateway = online;
      await app.pass(20 * SECOND);
      assert.ok(isStopped(app));
    });
  }

  for (const status of [401, 403]) {
    test(`${name}: a Stop that gets a ${status} is shown as refused, and repeated`, async (t) => {
      const { app, page } = await running(t);
      app.gateway = refusal(status);
      await page.stop(10 * SECOND);
      assert.deepEqual([page.state(), isStopped(app)], ['stopped: stop_refused', false]);
      app.gateway = undefined;
      await app.pass(MINUTE);
      assert.ok(isStopped(app));
      assert.notEqual(page.state(), 'stopped: stop_refused');
    });
  }

  for (const [what, reply] of [
    ['hangs', ({ signal }) => never(signal)],
    ['gets a sign-in page', () => new Response('<title>Sign in</title>', { headers: { 'content-type': 'text/html' } })],
  ]) {
    test(`${name}: a Stop that ${what} frees the chat, and is repeated`, async (t) => {
      const { app, page } = await running(t);
      app.intercept([reply], 'stop');
      let isOver = false;
      void page.keep.stop().then(() => (isOver = true));
      await app.pass(MINUTE);
      assert.deepEqual([isOver, page.chat.status, isStopped(app)], [true, 'ready', true]);
    });
  }

  test(`${name}: after a rename, Stop still reaches the turn that runs`, async (t) => {
    const { app, page } = await running(t);
    page.keep.rename('saved');
    await page.stop();
    assert.ok(isStopped(app));
  });

  for (const source of ['chat', 'keeper']) {
    test(`${name}: Continue and a queued message take their ids from the ${source}'s generateId`, async (t) => {
      let count = 0;
      const ids = { generateId: () => `own-${count++}` };
      const { app, page } = await running(t, [[{ text: 'Half' }, 2 * SECOND, 'break']], {
        chat: () => ids,
        keeper: source === 'keeper' ? ids : {},
      });
      page.keep.steer('Next', { queue: true });
      await app.pass(MINUTE);
      const made = page.chat.messages.filter(({ role }) => role === 'user');
      assert.deepEqual(
        made.map(({ id }) => id.startsWith('own-')),
        [true, true, true],
      );
    });
  }
}

test("createFetch's reconnect carries the present token", async (t) => {
  const { pass } = fakeTime(t);
  const tokens = [];
  const fetch = createFetch({
    resumeUrl: () => API,
    headers: () => ({ authorization: 'new' }),
    fetch: async (_, { headers }) =>
      eventStream(
        tokens.push(new Headers(headers).get('authorization')) === 1 ? [{ type: 'start' }, 'break'] : answer('All'),
      ),
  });
  const reading = fetch(API, { method: 'POST', headers: { authorization: 'old' } }).then((response) => response.text());
  await pass(10 * SECOND);
  assert.match(await reading, /All/);
  assert.deepEqual(tokens, ['old', 'new']);
});
