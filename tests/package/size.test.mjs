import assert from 'node:assert/strict';
import { test } from 'node:test';
import { downloadSize } from '../../bench/lib/download.mjs';

for (const [entry, budget] of Object.entries({ keepturn: 190, 'keepturn/route': 1600 })) {
  test(`${entry} downloads at most ${budget} KB`, async () => {
    const size = await downloadSize(entry);
    assert.ok(size <= budget, `it is ${size} KB`);
  });
}
