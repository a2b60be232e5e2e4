// Routing beside MiniSearch. With a folder of tasks it scores both; it times them in any case.

import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createRouter, evaluate } from 'keepturn/route';
import MiniSearch from 'minisearch';
import { stemmer } from 'stemmer';
import { eng as stopWords } from 'stopword';
import { memory, percent, printTable, race, timeAsync } from './lib/measure.mjs';
import { sampleAgents, sentences } from './lib/samples.mjs';

const STOP_WORDS = new Set(stopWords);
const processTerm = (term) => (STOP_WORDS.has(term.toLowerCase()) ? null : stemmer(term));

/** One document an agent, with a stemmer and stop words. Prefix and fuzzy search would only slow it. */
function miniSearch(agents) {
  const index = new MiniSearch({ fields: ['text'], processTerm });
  index.addAll(
    agents.map(({ slug, name, description, examples }) => ({
      id: slug,
      text: [name, description, ...examples].join(' '),
    })),
  );
  return index;
}

function timeHints(router, index, texts) {
  const times = race(
    {
      ours: (call) => router.hint(texts[call % texts.length]),
      theirs: (call) => index.search(texts[call % texts.length]),
    },
    { calls: 400, rounds: 7 },
  );
  return { 'Hint, µs': times.ours, 'MiniSearch, µs': times.theirs, Ratio: times.theirs / times.ours };
}

const [folder] = process.argv.slice(2);
const tasks = [];
for (const file of folder
  ? readdirSync(folder).filter((name) => name.endsWith('.json') && !name.includes('-chats'))
  : []) {
  const { agents, queries } = JSON.parse(readFileSync(join(folder, file), 'utf8'));
  const [router, index] = [await createRouter({ agents }), miniSearch(agents)];
  const { top1, confident, precision } = evaluate(router, queries);
  const inScope = queries.filter(({ agent }) => agent !== null);
  tasks.push({
    Task: file.replace('.json', ''),
    'Top-1': percent(top1, 1),
    MiniSearch: percent(
      inScope.filter(({ text, agent }) => index.search(text)[0]?.id === agent).length,
      inScope.length,
    ),
    Confident: percent(confident, 1),
    Right: percent(precision, 1),
    ...timeHints(
      router,
      index,
      queries.map(({ text }) => text),
    ),
  });
}
if (folder) printTable('Routing tasks', tasks);

const sizes = [];
const texts = sentences(1400, 1);
await createRouter({ agents: [] });
for (const count of [20, 200, 2000]) {
  const agents = sampleAgents(count);
  const before = memory()['wasm, KB'];
  const router = await createRouter({ agents });
  const grown = memory()['wasm, KB'] - before;
  const full = router.createMemory();
  const start = performance.now();
  for (let index = 0; index < 1000; index++) full.learn(texts[index], agents[index % count].slug);
  const learning = performance.now() - start;
  sizes.push({
    Agents: String(count),
    '`createRouter`, ms': await timeAsync(() => createRouter({ agents }), 3),
    'Memory, MB': grown / 1000,
    ...timeHints(router, miniSearch(agents), texts.slice(1000)),
    '`learn`, µs': learning,
    'Hint with a full memory, µs': race(
      { hint: (call) => router.hint(texts[1000 + call], { memory: full }) },
      { calls: 400, rounds: 5 },
    ).hint,
  });
}
printTable('Generated agents with 10 examples each', sizes);
