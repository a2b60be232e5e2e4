// Seeded stories of ordinary use, on the AI SDK's own Chat. `npm run stories` plays many more.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { play } from '../model/play.mjs';
import { RARE_STORIES } from '../model/rare-stories.mjs';
import { explain } from '../model/shrink.mjs';
import { parseStory, storyOf } from '../model/stories.mjs';

const COUNTS = { route: 100, 'keep-model': 24, server: 40, recover: 12 };

async function expectKept(story, options) {
  const [promise] = (await play(story, options)).keys();
  if (promise) assert.fail(await explain(story, promise, options));
}

for (const [backend, count] of Object.entries(COUNTS)) {
  const options = { backend };
  const stories = Array.from({ length: count }, (_, at) => storyOf(at + 1, options));

  for (const major of [6, 7]) {
    test(`no story breaks a promise on ai ${major} with the ${backend} backend`, async () => {
      for (const story of stories.filter((each) => each.major === major)) await expectKept(story, options);
    });
  }

  for (const [name, text] of Object.entries(RARE_STORIES[backend])) {
    test(`${name} breaks no promise with the ${backend} backend`, () => expectKept(parseStory(text), options));
  }

  test(`a story plays the same way each time with the ${backend} backend, so that it can be shrunk`, async () => {
    for (const story of stories.slice(0, 4)) {
      const [first, second] = [[], []];
      await play(story, { ...options, trace: first });
      await play(story, { ...options, trace: second });
      assert.deepEqual(second, first);
    }
  });
}
