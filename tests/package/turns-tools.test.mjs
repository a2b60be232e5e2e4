// A tool has effects, so the server runs it once, and never without a trace.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import { ToolLoopAgent, stepCountIs, streamText, tool } from 'ai';
import { createTurns, memoryStore } from 'keepturn/server';
import { answer } from 'keepturn/server/ai-sdk';
import { z } from 'zod';
import { calls, clientOf, gate, gistOf, nameOf, scriptedModel, speaks } from '../support/turns.mjs';

/** The model calls `pay`, and then plays `steps`. A turn that goes on after an approval has `answers` answers. */
function shop({ steps = [], answers = 1, needsApproval = true, isAgent = false, store } = {}) {
  const state = { payments: 0, model: scriptedModel(calls('pay'), ...steps) };
  const tools = { pay: tool({ inputSchema: z.object({}), needsApproval, execute: () => `paid ${++state.payments}` }) };
  const settings = { model: state.model, tools, stopWhen: stepCountIs(3) };
  const call = isAgent
    ? (options) => new ToolLoopAgent(settings).stream(options)
    : (options) => streamText({ ...settings, onError() {}, ...options });
  async function run(turn) {
    state.turn = turn;
    const count = turn.body.messages.at(-1).role === 'assistant' ? answers : 1;
    for (let index = 0; index < count; index++)
      await answer(turn, call, { onFinish: ({ messages }) => (state.saved = messages) });
  }
  const chat = clientOf(createTurns({ store, authorize: () => true, onError() {}, run }).handle, 'chat');
  /** Returns what answers the approval, as each tab that shows it would. */
  async function askForApproval() {
    const response = await chat.send('a');
    await response.text();
    const [question, asking] = state.saved;
    return (approved, known = nameOf(response)) => {
      const answered = (part) =>
        part.approval ? { ...part, state: 'approval-responded', approval: { ...part.approval, approved } } : part;
      const messages = [question, { ...asking, parts: asking.parts.map(answered) }];
      return chat.post('', { messages }, known ? { 'keepturn-turn': `known=${known}` } : {});
    };
  }
  return Object.assign(state, { chat, askForApproval });
}

for (const first of [true, false]) {
  test(`after ${first ? 'an approval' : 'a denial'}, the opposite answer is refused, from any page`, async () => {
    const app = shop();
    const decide = await app.askForApproval();
    const decided = await decide(first);
    assert.equal(await gistOf(decided), 'Done finish');
    for (const known of [undefined, nameOf(decided), null]) assert.equal((await decide(!first, known)).status, 409);
    assert.deepEqual([app.payments, app.model.doStreamCalls.length], [Number(first), 2]);
  });
}

test('two tabs that approve at once share one turn', async () => {
  const app = shop();
  const decide = await app.askForApproval();
  assert.deepEqual(await Promise.all([gistOf(decide(true)), gistOf(decide(true))]), ['Done finish', 'Done finish']);
  assert.equal(app.payments, 1);
});

test('an approved tool does not run again after the provider has failed', async () => {
  const app = shop({ steps: [[new Error('503')]] });
  const decide = await app.askForApproval();
  const failed = await decide(true);
  const events = await failed.text();
  assert.match(events, /paid 1.*"type":"error"/s);
  assert.equal(await (await decide(true)).text(), events);
  for (const known of [nameOf(failed), null]) assert.equal((await decide(true, known)).status, 409);
  assert.equal(app.payments, 1);
});

test('an approved tool runs once in an arena, and each model gets its result', async () => {
  const app = shop({ answers: 2, steps: [speaks('One'), speaks('Two')] });
  const decide = await app.askForApproval();
  assert.equal(await gistOf(decide(true)), 'OneTwo finish');
  const results = app.model.doStreamCalls.slice(1).map(({ prompt }) => prompt.at(-1).content[0].output.value);
  assert.deepEqual([app.payments, results], [1, ['paid 1', 'paid 1']]);
});

test('a queued message waits for an approval, and is answered after the approved turn', async () => {
  const app = shop({ steps: [speaks('Paid'), speaks('Next')] });
  const decide = await app.askForApproval();
  assert.equal((await app.chat.steer('b', 'queue')).status, 202);
  assert.equal(await gistOf(decide(true)), 'Paid finish');
  assert.equal(await app.chat.ask('b'), 'Next finish');
  assert.deepEqual([app.payments, app.saved.map(({ role }) => role)], [1, ['user', 'assistant', 'user', 'assistant']]);
});

/** A store that asks `mayTake` before the append that has a tool's call. */
function guardedStore(mayTake) {
  const store = memoryStore();
  const hasCall = (records) => records.join().includes('tool-input-available');
  return { ...store, append: async (...call) => (!hasCall(call[3]) || (await mayTake())) && store.append(...call) };
}

for (const isAgent of [false, true]) {
  test(`no tool of ${isAgent ? 'an agent' : 'streamText'} starts before the store has its call`, async () => {
    const [reached, hold] = [gate(), gate()];
    const store = guardedStore(() => (reached.open(), hold.then(() => true)));
    const app = shop({ store, isAgent, needsApproval: false });
    const answering = app.chat.ask('a');
    await reached;
    // The scripted model needs no timer, so a tool that is not held has started by now.
    for (let count = 0; count < 10; count++) await tick();
    assert.equal(app.payments, 0);
    hold.open();
    assert.deepEqual([await answering, app.payments], ['Done finish', 1]);
  });
}

test('a tool whose call the store has refused never starts', async () => {
  const app = shop({ store: guardedStore(() => false), needsApproval: false });
  assert.equal(await app.chat.ask('a'), ' error');
  assert.deepEqual([app.turn.signal.aborted, app.payments], [true, 0]);
});
