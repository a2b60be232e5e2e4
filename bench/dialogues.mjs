// Routing in a conversation, on dialogues that its weights were not fitted on: our own, and those of a folder of tasks.

import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createRouter, evaluate } from 'keepturn/route';
import { percent, printTable } from './lib/measure.mjs';

const OWN = new URL('../tests/data/dialogues', import.meta.url).pathname;
/** As `tools/table/follow.py` is told. */
const HELD = /^(held|sgd-b|metatool20-ex10)/;

const tasks = [OWN, ...process.argv.slice(2)].flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => HELD.test(name))
    .map((name) => ({ name: name.replace('.json', ''), ...JSON.parse(readFileSync(join(folder, name), 'utf8')) })),
);

/** The share of new requests that stay with an agent which they are not for. Each comes after every other agent. */
function leftBehind(router, { agents, chats = [], queries = [], strays = [] }) {
  const requests = [...chats.map(([first]) => first), ...queries.slice(0, 500), ...strays.map((text) => ({ text }))];
  const asked = requests.flatMap(({ text, agent }) =>
    agents.filter(({ slug }) => slug !== agent).map(({ slug }) => ({ text, previous: slug })),
  );
  const isLeft = (request) => {
    const { agent, reason } = router.preview(request);
    return agent === request.previous && reason !== 'unsure';
  };
  return asked.filter(isLeft).length / asked.length;
}

const rows = [];
for (const task of tasks) {
  const scores = [];
  for (const count of [0, 10]) {
    const agents = task.agents.map((agent) => ({ ...agent, examples: agent.examples.slice(0, count) }));
    const router = await createRouter({ agents });
    scores.push({ ...(task.chats && evaluate(router, task.chats)), left: leftBehind(router, task) });
    router.dispose();
  }
  const both = (field) => scores.map((score) => (field in score ? percent(score[field], 1) : '–')).join(' / ');
  rows.push({
    Dialogues: task.name,
    'Need the LLM': both('asked'),
    'Right without it': both('precision'),
    'Changes missed': both('missedChanges'),
    'New requests left behind': both('left'),
  });
}
printTable('Descriptions only / 10 examples', rows);
