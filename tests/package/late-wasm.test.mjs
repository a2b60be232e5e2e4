// The wasm loads once in a process, so this is one story.

import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { init } from 'keepturn';
import { MINUTE, SECOND, openApp } from '../support/chat-app.mjs';
import { refusal } from '../support/providers.mjs';

test('a chat does not wait for the wasm, and gets auto-reply though the first load fails', async (t) => {
  const bytes = await readFile(new URL(import.meta.resolve('keepturn/core.wasm')));
  const app = openApp(t, []);
  let download;
  const body = new ReadableStream({ start: (stream) => void (download = stream) });
  const loading = init(new Response(body, { headers: { 'content-type': 'application/wasm' } }));
  const page = app.open();
  await page.say('First', 100);
  assert.equal(app.sent().length, 1);

  await app.pass(6 * SECOND);
  download.enqueue(bytes.subarray(0, 100));
  download.error(new TypeError('Failed to fetch'));
  await assert.rejects(loading);
  await app.pass(SECOND);
  assert.deepEqual(page.shown(), ['First', 'Done']);

  // Compiling takes real time, which the fake clock cannot skip.
  app.intercept([refusal(503)]);
  await page.say('Second');
  const deadline = performance.now() + 10 * SECOND;
  while (page.state() === 'idle' && app.sent().length < 3 && performance.now() < deadline) await app.pass(10);
  await app.pass(MINUTE);
  assert.deepEqual(page.shown(), ['First', 'Done', 'Second', 'Done']);
});
