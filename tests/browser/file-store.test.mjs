import assert from 'node:assert/strict';
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { checkStore } from 'keepturn/testing';
import { fileStore } from '../../www/dist/ai7/server.js';

const folder = mkdtempSync(join(tmpdir(), 'keepturn-file-store-'));
after(() => rmSync(folder, { recursive: true }));

for (const { name, run } of checkStore(await fileStore(join(folder, 'contract')))) test(name, run);

test('a restart keeps what still holds, and drops what has expired or was half written', async (t) => {
  t.mock.timers.enable({ apis: ['Date'], now: 1_000_000 });
  const path = join(folder, 'restart');
  const before = await fileStore(path);
  await before.swap('chat', undefined, { version: '1', text: 'old' }, 9000);
  await before.swap('chat', '1', { version: '2', text: 'new' }, 9000);
  await before.append('chat', 'kept', 0, ['a'], 1000);
  await before.append('chat', 'kept', 1, ['b\nc'], 1000);
  await before.expire('chat', ['kept'], 9000);
  await before.append('chat', 'expired', 0, ['stale'], 1000);
  await before.schedule('chat', 5);
  await before.unschedule('chat', 4);
  await before.schedule('done', 6);
  await before.unschedule('done', 6);
  t.mock.timers.tick(2000);
  await before.expire('chat', ['expired'], 9000);
  appendFileSync(path, '{"kind":"sta');

  for (const store of [await fileStore(path), await fileStore(path)]) {
    assert.deepEqual(await store.get('chat'), { version: '2', text: 'new' });
    assert.deepEqual(await store.read('chat', 'kept', 0, 100), ['a', 'b\nc']);
    assert.deepEqual(await store.due(10, 10), [{ conversation: 'chat', at: 5 }]);
  }
  assert.doesNotMatch(readFileSync(path, 'utf8'), /stale|old|done/);
});
