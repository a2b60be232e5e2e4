#!/usr/bin/env node
// keepturn evaluate FILE: how well an app's own agents route its own labelled messages.

import { readFileSync } from 'node:fs';
import { createRouter, evaluate } from '../pkg/route/index.js';

const USAGE = `Usage: keepturn evaluate FILE
FILE is JSON: { "agents": [{ "slug", "name", "description", "examples" }], "queries": [{ "text", "agent" }] }
With "chats", a list of lists of such messages, it scores whole dialogues too.`;

const percent = (share) => (Number.isNaN(share) ? 'none' : `${(100 * share).toFixed(1)}%`);

function reportChats(router, chats) {
  if (!Array.isArray(chats?.[0])) throw new Error('chats must be a list of lists of messages');
  const { asked, precision, missedChanges, mistakes } = evaluate(router, chats);
  console.log(`${chats.length} chats, ${chats.flat().length} turns
Turns that need the LLM:    ${percent(asked)}
Right where none was asked: ${percent(precision)}
Changes of agent missed:    ${percent(missedChanges)}`);
  if (mistakes.length > 0) console.log(`\nThe first of ${mistakes.length} mistakes:`);
  for (const { text, agent, routed, reason } of mistakes.slice(0, 15))
    console.log(`${reason}  ${routed}, not ${agent ?? 'nobody'}: ${JSON.stringify(text.slice(0, 100))}`);
}

async function report(path) {
  const { agents, queries, chats } =
    JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path))) ?? {};
  const router = await createRouter({ agents });
  if (chats !== undefined) reportChats(router, chats);
  if (chats !== undefined && queries === undefined) return;
  const { top1, confident, precision, mistakes } = evaluate(router, queries);
  console.log(`${agents.length} agents, ${queries.length} messages
Right first hint:          ${percent(top1)}
Confident, so no LLM call: ${percent(confident)}
Confident and right:       ${percent(precision)}`);
  if (mistakes.length > 0) console.log(`\nThe most confident of ${mistakes.length} mistakes:`);
  for (const { text, agent, hinted, confidence } of mistakes.slice(0, 15)) {
    console.log(`${confidence.toFixed(2)}  ${hinted}, not ${agent ?? 'nobody'}: ${JSON.stringify(text.slice(0, 100))}`);
  }
}

const [command, path, ...more] = process.argv.slice(2);
try {
  if (command !== 'evaluate' || !path || path.startsWith('-') || more.length > 0) throw new Error(USAGE);
  await report(path);
} catch (error) {
  console.error(error.message === USAGE ? USAGE : `${path}: ${error.message.replace(/^keepturn: (options\.)?/, '')}`);
  process.exitCode = 1;
}
