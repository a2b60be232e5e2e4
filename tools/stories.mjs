// Plays seeded stories against the package as it was last built, and shrinks one for each promise that is broken.
//   npm run stories -- <count> [first seed] [backend]
//   npm run stories -- "ai7 next:limit send 300 reload" [backend]

import { readdirSync } from 'node:fs';
import { play } from '../tests/model/play.mjs';
import { explain } from '../tests/model/shrink.mjs';
import { parseStory, storyOf } from '../tests/model/stories.mjs';

function optionsFor(backend = 'route') {
  const known = readdirSync(new URL('../tests/model/backends', import.meta.url)).map((file) =>
    file.replace('.mjs', ''),
  );
  if (!known.includes(backend))
    throw new Error(`There is no backend "${backend}". The backends are ${known.join(', ')}.`);
  return { backend };
}

async function playOne(text, backend) {
  const trace = [];
  const broken = await play(parseStory(text), { ...optionsFor(backend), trace });
  console.log(trace.join('\n'));
  return broken.size === 0;
}

async function playMany(count = '1000', firstSeed = '1', backend) {
  if (!/^\d+$/.test(firstSeed)) throw new Error(`The first seed must be a whole number, and not "${firstSeed}".`);
  const options = optionsFor(backend);
  const began = performance.now();
  // Only a story's first breach counts, as the others mostly follow from it.
  const seedsByPromise = new Map();
  for (let played = 0; played < Number(count); played++) {
    const seed = Number(firstSeed) + played;
    const [promise] = (await play(storyOf(seed, options), options)).keys();
    if (promise) seedsByPromise.set(promise, [...(seedsByPromise.get(promise) ?? []), seed]);
    if (played > 0 && played % 2000 === 0) console.error(`${played} played`);
  }
  const seconds = (performance.now() - began) / 1000;

  for (const [promise, [seed]] of seedsByPromise)
    console.log(`${await explain(storyOf(seed, options), promise, options)}\n`);
  const failures = [...seedsByPromise.values()].flat().length;
  console.log(`${failures} of ${count} stories broke a promise, in ${seconds.toFixed(1)} s`);
  for (const [promise, seeds] of seedsByPromise) {
    console.log(
      `${String(seeds.length).padStart(6)} ${promise.padEnd(20)} first seeds: ${seeds.slice(0, 8).join(' ')}`,
    );
  }
  return failures === 0;
}

const given = process.argv.slice(2);
const isKept = /^\d*$/.test(given[0] ?? '') ? await playMany(...given) : await playOne(...given);
process.exitCode = isKept ? 0 : 1;
