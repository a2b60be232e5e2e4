// Runs the main stories against a real model, on the package as it was last built. See docs/live.md.
//   PROVIDER_BASE_URL=… PROVIDER_MODEL=… [PROVIDER_API_KEY=…] npm run live -- [keepModel|recover] [story...]

import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { DEEDS, joinsOf } from './live/joins.mjs';
import { startProxy } from './live/proxy.mjs';
import { STORIES, outage } from './live/stories.mjs';
import { WAYS } from './live/ways.mjs';

const { PROVIDER_BASE_URL: baseUrl, PROVIDER_API_KEY: apiKey, PROVIDER_MODEL: modelId } = process.env;

function quit(message) {
  console.error(message);
  process.exit(2);
}

function chosen(all) {
  const named = all.filter((name) => process.argv.includes(name, 2));
  return named.length > 0 ? named : undefined;
}

function storyOf(name) {
  return STORIES[name] ?? outage(() => console.log('  Kill the model server now, and start it again.'));
}

/** What is wrong with the answer, whatever the model chose to say. */
function faultsIn({ text, parts, error }, attempts, joins) {
  if (error) return [`it failed: ${error}`];
  return [
    parts !== 1 && `the answer has ${parts} text parts`,
    joins.some(({ before }) => !text.startsWith(before)) && 'text from before a cut is lost',
    joins.length === 0 && text !== attempts.at(-1).text && 'the answer is not what the model said',
  ].filter(Boolean);
}

function printJoin({ before, said, added, deed, twice, flaw }) {
  console.log(`  ${deed}; ${twice ? `TWICE: "${twice}"` : 'nothing twice'}${flaw ? `; ${flaw}` : ''}`);
  for (const [label, text] of Object.entries({ before, said, added }))
    console.log(`    ${label.padEnd(6)} ${JSON.stringify(text)}`);
}

async function play(way, { question, faults: planned }) {
  const proxy = await startProxy({ baseUrl, apiKey }, planned);
  const model = createOpenAICompatible({ name: 'live', baseURL: proxy.url })(modelId);
  const result = await WAYS[way](model, question).finally(proxy.close);
  const joins = joinsOf(proxy.attempts, result.text);
  const faults = faultsIn(result, proxy.attempts, joins);
  const isMissed = planned.some(({ cutAfter }, at) => cutAfter && !proxy.attempts[at]?.isStruck);
  joins.forEach(printJoin);
  for (const fault of faults) console.log(`  FAULT: ${fault}`);
  console.log(`  requests: ${proxy.attempts.length}${isMissed ? '; the answer ended before a planned cut' : ''}`);
  return { joins, faults };
}

const [ways, stories] = [Object.keys(WAYS), [...Object.keys(STORIES), 'outage']];
const unknown = process.argv.slice(2).find((name) => ![...ways, ...stories].includes(name));
if (unknown) quit(`There is no "${unknown}". The ways are ${ways.join(', ')}. The stories are ${stories.join(', ')}.`);
if (!URL.canParse(baseUrl) || !modelId)
  quit('Set PROVIDER_BASE_URL (an OpenAI-compatible URL, up to /v1), PROVIDER_MODEL and, if needed, PROVIDER_API_KEY.');

const results = [];
for (const way of chosen(ways) ?? ways) {
  for (const name of chosen(stories) ?? Object.keys(STORIES)) {
    const story = storyOf(name);
    if (story.only && story.only !== way) continue;
    console.log(`${way}: ${name}`);
    results.push(await play(way, story));
  }
}

const joins = results.flatMap((result) => result.joins);
const rowOf = (some) => ({
  joins: some.length,
  'text came twice': some.filter(({ twice }) => twice).length,
  'flawed seam': some.filter(({ flaw }) => flaw).length,
});
console.table(Object.fromEntries(DEEDS.map((deed) => [deed, rowOf(joins.filter((join) => join.deed === deed))])));
const faulty = results.filter(({ faults }) => faults.length > 0).length;
console.log(`${results.length - faulty} of ${results.length} stories ended in one finished answer.`);
process.exitCode = faulty > 0 || joins.some(({ twice }) => twice) ? 1 : 0;
