import { play } from './play.mjs';
import { PROMISES } from './promises.mjs';
import { WAITS, formatStory } from './stories.mjs';

function* simplerThan(steps) {
  for (const size of [8, 4, 2, 1]) {
    for (let at = steps.length - size; at >= 0; at--) yield steps.toSpliced(at, size);
  }
  for (const [at, step] of steps.entries()) {
    if (typeof step === 'number') for (const wait of WAITS) if (wait < step) yield steps.with(at, wait);
  }
}

/** A story that breaks the same promise, and from which no step can be taken. */
export async function shrink(story, promise, options) {
  for (const steps of simplerThan(story.steps)) {
    const simpler = { ...story, steps };
    if ((await play(simpler, options)).has(promise)) return shrink(simpler, promise, options);
  }
  return story;
}

/** The shrunk story and its trace, for a person to read. */
export async function explain(story, promise, options) {
  const shrunk = await shrink(story, promise, options);
  const trace = [];
  await play(shrunk, { ...options, trace });
  return [
    `Broken: ${PROMISES[promise]}`,
    `npm run stories -- "${formatStory(shrunk)}" ${options?.backend ?? ''}`,
    ...trace,
  ].join('\n');
}
