// What `apps/runtime` must do on every runtime.

import assert from 'node:assert/strict';
import { createTestProvider } from 'keepturn/testing';
import { until } from '../support/browser.mjs';

const ANSWER = Array.from({ length: 30 }, (_, index) => `word${index}`).join(' ');
const said = (id) => ({ id, role: 'user', parts: [{ type: 'text', text: 'Hi' }] });

const textOf = async (response) =>
  [...(await response.text()).matchAll(/^data: (\{.*)$/gm)]
    .map(([, event]) => JSON.parse(event))
    .map((event) => event.delta ?? event.errorText ?? '')
    .join('');

export async function checkRuntime(t, url) {
  const provider = createTestProvider({ answer: () => ({ text: ANSWER }) });
  const server = await provider.listen();
  t.after(() => server.close());
  const get = async (path) => (await fetch(`${url}${path}?provider=${server.baseURL}`)).json();
  const check = (name, body) =>
    t.test(name, { timeout: 60_000 }, async () => {
      provider.fail();
      [provider.wordMs, provider.requests.length] = [20, 0];
      await body();
      assert.deepEqual((await get('/seen')).errors, []);
    });

  await check('the core and the router', async () => assert.equal(await get('/job'), 'counting retry billing'));

  await check('safeError', async () => {
    const sentence = await get('/safe-error');
    assert.match(sentence, /keepturn: rate_limit/);
    assert.doesNotMatch(sentence, /secret/);
  });

  await check('keepModel, for two requests that share a limit', async () => {
    provider.fail({ trouble: 'rate_limit', times: 2, seconds: 1 });
    assert.deepEqual(await Promise.all([get('/model'), get('/model')]), [ANSWER, ANSWER]);
    assert.equal(provider.requests.length, 4);
  });

  await check('a turn outlasts the request that began it', async () => {
    provider.wordMs = 100;
    await fetch(`${url}/cut`, { method: 'POST', body: JSON.stringify({ id: 'cut', messages: [said('m1')] }) });
    const ending = await until(async () => (await get('/wake')) && (await get('/seen')).endings.cut);
    assert.deepEqual(ending, ['finished']);
  });

  for (const path of ['/plain', '/recover']) {
    const checkChat = (name, body) =>
      check(`${path}: ${name}`, () => {
        const id = crypto.randomUUID();
        const chat = `${url}${path}?conversation=${id}`;
        const post = (query, messages, signal) =>
          fetch(chat + query, { method: 'POST', body: JSON.stringify({ id, messages }), signal });
        const endings = (count) =>
          until(async () => {
            const seen = (await get('/seen')).endings[id];
            return seen?.length >= count && seen;
          });
        return body({ chat, post, endings });
      });

    await checkChat('a turn outlasts a refusal', async ({ post }) => {
      provider.fail({ trouble: 'rate_limit', times: 1, seconds: 1 });
      assert.equal(await textOf(await post('', [said('m1')])), ANSWER);
      assert.equal(provider.requests.length, 2);
    });

    await checkChat('a second request reads the turn after the first has left', async ({ chat, post }) => {
      const left = new AbortController();
      const first = await post('', [said('m1')], left.signal);
      const second = await fetch(new URL(first.headers.get('keepturn-resume'), chat));
      left.abort();
      assert.equal(await textOf(second), ANSWER);
    });

    await checkChat('a second request stops the turn', async ({ post, endings }) => {
      provider.wordMs = 1000;
      const first = await post('', [said('m1')]);
      await until(() => provider.requests.length === 1);
      assert.equal((await post('&action=stop', [])).status, 202);
      assert.notEqual(await textOf(first), ANSWER);
      assert.deepEqual(await endings(1), ['stopped']);
    });

    await checkChat('a second request queues a message', async ({ post, endings }) => {
      const first = await post('', [said('m1')]);
      assert.equal((await post('&action=queue', [said('m2')])).status, 202);
      assert.equal(await textOf(first), ANSWER);
      assert.deepEqual(await endings(2), ['finished', 'finished']);
    });

    await checkChat('two turns follow each other', async ({ post }) => {
      assert.equal(await textOf(await post('', [said('m1')])), ANSWER);
      assert.equal(await textOf(await post('', [said('m1'), said('m2')])), ANSWER);
    });
  }
}
