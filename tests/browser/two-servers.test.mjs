// Two server processes on one Redis. The one that the browser reaches first is killed at each step of the turn in turn.

import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { request as forward } from 'node:http';
import { test } from 'node:test';
import { redisStore } from 'keepturn/server';
import { launchChromium, servePage, until } from '../support/browser.mjs';
import { startRedis } from '../support/redis.mjs';

const PAGE = `
  import { Chat } from '@ai-sdk/react';
  import { DefaultChatTransport } from 'ai';
  import { keepChat } from 'keepturn/ai-sdk';
  window.chats = {};
  window.ask = (id) => {
    const keep = keepChat({ conversation: id, defaultEnabled: true, api: '/api/' + id });
    chats[id] = keep.watch(new Chat({ id, transport: new DefaultChatTransport({ api: '/api/' + id, fetch: keep.fetch }) }));
    chats[id].sendMessage({ text: 'Count' });
  };`;

test('no acknowledged input is lost or answered twice, and the browser reaches a finished answer', async (t) => {
  const [redis, browser] = [await startRedis(), await launchChromium()];
  t.after(() => [redis.stop(), browser.close()]);
  async function start(dieAfter) {
    const child = fork(new URL('./support/dying-server.mjs', import.meta.url), [redis.url, dieAfter], {
      stdio: 'ignore',
    });
    t.after(() => child.kill('SIGKILL'));
    return { child, port: (await once(child, 'message'))[0] };
  }
  const survivor = await start(0);
  const doomed = {};
  const balancer = (request, response) => {
    const first = doomed[/step\d+/.exec(request.url)[0]];
    const { port } = first.child.signalCode ? survivor : first;
    const { url: path, method, headers } = request;
    const upstream = forward({ host: '127.0.0.1', port, path, method, headers, agent: false }, (answer) => {
      answer.on('error', () => response.destroy()).pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    request.pipe(
      upstream.on('error', () => (response.headersSent ? response.destroy() : response.writeHead(502).end())),
    );
  };
  const [page, client] = [await browser.newPage(), await redis.connect()];
  const store = redisStore(client);
  await page.goto(await servePage(t, PAGE, { api: balancer }));

  const ledgerOf = async (id) => JSON.parse((await store.get(id))?.text ?? '{}');
  const statusesOf = async (id) => (await ledgerOf(id)).past?.map(({ status = 'finished' }) => status) ?? [];
  const isFinished = async (id) => (await statusesOf(id)).includes('finished');

  // How many steps a turn has depends on how its events are batched, so this goes on until one gets to its end.
  const stories = [];
  for (let step = 1, hasEnded = false; !hasEnded; step++) {
    const id = `step${step}`;
    doomed[id] = await start(step);
    await page.evaluate(`ask('${id}')`);
    await until(async () => doomed[id].child.signalCode || (await isFinished(id)));
    hasEnded = await isFinished(id);
    stories.push(id);
  }
  assert.ok(stories.length >= 4, `only ${stories}`);
  for (const id of stories) {
    await until(
      () =>
        page.evaluate(`chats.${id}.status === 'ready' && chats.${id}.lastMessage.parts.at(-1)?.text === 'One, two.'`),
      60_000,
    );
    await until(() => isFinished(id));
    const statuses = await statusesOf(id);
    assert.match(statuses.join(' '), /^(failed )?finished$/, id);
    assert.ok((await client.lLen(`began:${id}`)) <= statuses.length, id);
  }
});
