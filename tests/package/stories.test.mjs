// Seeded stories of ordinary use, on the AI SDK's own Chat. `npm run stories` plays many more.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { play } from '../model/play.mjs';
import { explain } from '../model/shrink.mjs';
import { storyOf } from '../model/stories.mjs';

const stories = Array.from({ length: 600 }, (_, at) => storyOf(at + 1));

for (const major of [6, 7]) {
  test(`no story breaks a promise on ai ${major}`, async () => {
    for (const story of stories.filter((each) => each.major === major)) {
      const [promise] = (await play(story)).keys();
      if (promise) assert.fail(await explain(story, promise));
    }
  });
}

test('a story plays the same way each time, so that it can be shrunk', async () => {
  for (const story of stories.slice(0, 20)) {
    const [first, second] = [[], []];
    await play(story, { trace: first });
    await play(story, { trace: second });
    assert.deepEqual(second, first);
  }
});
