// Auto in a conversation: what stays, what moves, and what is learnt.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { createRouter, evaluate } from 'keepturn/route';

const agent = (slug, description, ...examples) => ({ slug, name: slug, description, examples });
const agents = [
  agent('billing', 'Invoices, payments and refunds', 'I was charged twice', 'Where is my invoice?', 'Refund my order'),
  agent(
    'mail',
    'Writes and sends emails',
    'Email the team the summary',
    'Write a reply to this message',
    'Draft a letter',
  ),
  agent('travel', 'Flights and hotels', 'Book a flight to Rome', 'Find a hotel in Paris', 'Change my flight'),
  agent('music', 'Plays songs', 'Play some jazz', 'That song sounds great', 'Skip this track'),
];
const router = await createRouter({ agents });
const classifier = async () => 'travel';

for (const text of [
  'Summarize that',
  'Sounds great!',
  'and for last year?',
  'Mach es kürzer',
  'Pourquoi ?',
  '总结一下',
])
  test(`"${text}" stays with the agent that answered, with no classifier`, async () =>
    assert.deepEqual(await router.resolve({ text, previous: 'billing', classifier }), {
      agent: 'billing',
      reason: 'follow_up',
    }));

test('a clear new request moves, and one that fits nobody is unsure', () => {
  const after = (text) => router.preview({ text, previous: 'billing' });
  assert.deepEqual(after('Book me a flight and a hotel in Rome'), { agent: 'travel', reason: 'local' });
  for (const text of ['Write a poem about autumn', 'Write a python function that sorts a list'])
    assert.deepEqual([after(text).reason, router.hint(text).confident], ['unsure', false]);
});

test('a preview is what resolve does, and changes nothing', async () => {
  const memory = router.createMemory();
  for (const text of ['thanks!', 'Why?', 'Find a hotel in Rome', 'Write a poem about autumn'])
    for (const more of [{}, { previous: 'billing' }, { selected: 'music' }, { allowedAgentSlugs: [] }]) {
      const [preview, route] = [
        router.preview({ text, memory, ...more }),
        await router.resolve({ text, classifier, ...more }),
      ];
      assert.deepEqual(preview.reason === 'unsure' ? { agent: 'travel', reason: 'classified' } : preview, route);
    }
  assert.equal(memory.export(), router.createMemory().export());
});

test('the same request to another agent is learnt, across an export, and can be forgotten', async () => {
  const text = 'Where is the invoice for my hotel?';
  const first = router.createMemory();
  await router.resolve({ text, selected: 'billing', memory: first });
  const memory = router.createMemory(first.export());
  const { lesson } = await router.resolve({ text, selected: 'travel', previous: 'billing', memory });
  assert.deepEqual(memory.list(), [{ id: lesson.id, text: text.toLowerCase(), agent: 'travel', source: 'person' }]);
  assert.deepEqual(router.preview({ text, memory }), { agent: 'travel', reason: 'cached' });
  memory.forget(lesson.id);
  assert.deepEqual([memory.list(), router.preview({ text, memory })], [[], router.preview({ text })]);
});

test('chatting with a pinned agent teaches nothing, nor does a follow-up that is sent to another', async () => {
  const memory = router.createMemory();
  for (const text of ['Refund my order', 'make it shorter', 'Why?'])
    await router.resolve({ text, selected: 'travel', previous: 'travel', memory });
  await router.resolve({ text: 'make it shorter', selected: 'mail', previous: 'travel', memory });
  assert.deepEqual([memory.learn('Why?', 'travel'), memory.list()], [undefined, []]);
  assert.equal(router.preview({ text: 'make it shorter', previous: 'billing', memory }).agent, 'billing');
});

test('a router that is disposed of ends the call that is under way, and refuses the next', async () => {
  const own = await createRouter({ agents });
  const memory = own.createMemory();
  const resolving = own.resolve({ text: 'Write a poem about autumn', memory, classifier });
  for (const each of [own, memory, own]) each.dispose();
  assert.equal((await resolving).agent, 'travel');
  assert.throws(() => own.hint('x'), /the router has been disposed of/);
});

test('an agent has at most 1,000 models', async () => {
  const supportedModels = Array.from({ length: 1001 }, (_, index) => `m${index}`);
  await assert.rejects(createRouter({ agents: [{ ...agents[0], supportedModels }] }), /supportedModels.*1000/);
});

for (const language of ['de', 'fr', 'zh', 'en'])
  test(`held-out dialogues in ${language} spare classifier calls, and seldom go wrong for it`, async () => {
    const task = JSON.parse(readFileSync(new URL(`../data/dialogues/held-${language}.json`, import.meta.url), 'utf8'));
    const { asked, precision, missedChanges } = evaluate(await createRouter({ agents: task.agents }), task.chats);
    assert.ok(
      asked < 0.85 && precision > 0.88 && missedChanges < 0.1,
      JSON.stringify({ asked, precision, missedChanges }),
    );
  });
