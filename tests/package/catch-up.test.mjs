// With keepturn/server the server has the truth, and each tab learns what has happened without it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Chat } from '@ai-sdk/react';
import {
  DefaultChatTransport,
  lastAssistantMessageIsCompleteWithApprovalResponses,
  stepCountIs,
  streamText,
  tool,
} from 'ai';
import { keepChat } from 'keepturn/ai-sdk';
import { createTurns } from 'keepturn/server';
import { answer, uiMessages } from 'keepturn/server/ai-sdk';
import { z } from 'zod';
import { until } from '../support/browser.mjs';
import { calls, gate, outline, scriptedModel, speaks } from '../support/turns.mjs';

const api = 'http://localhost/chat';
const session = new Map();
globalThis.sessionStorage = {
  getItem: (key) => session.get(key),
  setItem: (key, text) => session.set(key, text),
  removeItem: (key) => session.delete(key),
};

/** Waits until `read()` gives `wanted`, and shows the difference if it never does. */
async function eventually(read, wanted) {
  await until(() => JSON.stringify(read()) === JSON.stringify(wanted), 8000).catch(() => {});
  assert.deepEqual(read(), wanted);
}

const callIn = (messages) => messages[1]?.parts.find(({ toolCallId }) => toolCallId);

/** An app that saves its messages on the server. Its model plays `steps`. */
function app(t, steps, options) {
  const server = { saved: [], endings: [], statuses: [], payments: 0, model: scriptedModel(...steps) };
  const tools = { pay: tool({ inputSchema: z.object({}), needsApproval: true, execute: () => ++server.payments }) };
  async function run(turn) {
    server.saved = await uiMessages(turn);
    await answer(
      turn,
      (given) =>
        streamText({ model: server.model, tools, stopWhen: stepCountIs(3), maxRetries: 0, onError() {}, ...given }),
      {
        onFinish: ({ messages, ending }) => [(server.saved = messages), server.endings.push(ending)],
      },
    );
  }
  server.restart = () => (server.turns = createTurns({ authorize: () => true, onError() {}, run, ...options }));
  server.restart();

  /** Opens the chat. A tab of the same `name` is the same tab after a reload. */
  server.open = (name, { messages = server.saved, failures = 0, defaultEnabled } = {}) => {
    const tab = { failures, questions: 0, loads: 0, line: new AbortController() };
    async function fetch(url, init) {
      if (tab.failures-- > 0) throw new TypeError('Failed to fetch');
      const response = await server.turns.handle(new Request(url, init));
      server.statuses.push(response.status);
      if (String(url).includes('news=')) tab.questions++;
      return new Response(response.body?.pipeThrough(new TransformStream(), { signal: tab.line.signal }), response);
    }
    async function onMovedOn() {
      tab.loads++;
      chat.messages = structuredClone(server.saved);
    }
    const keep = keepChat({ conversation: t.name, namespace: name, api, fetch, onMovedOn, defaultEnabled });
    const transport = new DefaultChatTransport({ api, fetch: keep.fetch });
    const sendAutomaticallyWhen = lastAssistantMessageIsCompleteWithApprovalResponses;
    const chat = keep.watch(
      new Chat({ id: t.name, messages: structuredClone(messages), transport, sendAutomaticallyWhen }),
    );
    const close = () => [keep.dispose(), chat.stop()];
    t.after(close);
    return Object.assign(tab, {
      keep,
      chat,
      close,
      send: (text, more) => void chat.sendMessage({ text, ...more }),
      decide: (approved) => chat.addToolApprovalResponse({ id: callIn(chat.messages).approval.id, approved }),
      shows: (...wanted) => eventually(() => outline(chat.messages), wanted),
      hasFailedWith: (kind) => eventually(() => keep.getState().kind, kind),
      goOffline() {
        tab.failures = Infinity;
        tab.line.abort(new TypeError('network error'));
        tab.line = new AbortController();
      },
    });
  };

  /** A tab that has asked "first", and shows `text` as the answer so far. */
  server.begin = async (text, more) => {
    const tab = server.open('first', more);
    tab.send('first');
    await tab.shows('user: first', `assistant: ${text}`);
    return tab;
  };

  /** The tabs and the saved chat come to be `wanted`, for `count` calls of the model. */
  server.agrees = async (tabs, count, wanted) => {
    for (const { chat } of tabs) await eventually(() => [chat.status, outline(chat.messages)], ['ready', wanted]);
    await eventually(() => outline(server.saved), wanted);
    assert.equal(server.model.doStreamCalls.length, count);
  };
  return server;
}

const FIRST = ['user: first', 'assistant: One'];
const ALL = [...FIRST, 'user: second', 'assistant: Two', 'user: third', 'assistant: Three'];
const WHOLE = ['user: first', 'assistant: Half and whole'];

/** Two tabs have the first turn, and only `current` has the second. */
async function withStaleTab(t, options) {
  const server = app(t, [speaks('One'), speaks('Two'), speaks('Three')], options);
  const current = await server.begin('One');
  await server.agrees([current], 1, FIRST);
  const stale = server.open('stale');
  await until(() => stale.questions);
  current.send('second');
  await server.agrees([current], 2, [...FIRST, 'user: second', 'assistant: Two']);
  return { server, current, stale };
}

for (const [what, messages] of [
  ['the saved chat', undefined],
  ['nothing', []],
]) {
  test(`a second tab that opens in mid-answer with ${what} shows the text go on`, async (t) => {
    const hold = gate();
    const server = app(t, [speaks('Half', hold, ' and whole')]);
    const first = await server.begin('Half');
    const second = server.open('second', { messages });
    await second.shows('user: first', 'assistant: Half');
    hold.open();
    await server.agrees([first, second], 1, WHOLE);
  });
}

test('a message from a second tab in mid-answer comes after that answer', async (t) => {
  const hold = gate();
  const server = app(t, [speaks('Half', hold, ' and whole')]);
  await server.begin('Half');
  const second = server.open('second');
  second.send('second');
  await second.shows('user: first', 'assistant: Half');
  hold.open();
  await server.agrees([second], 2, [...WHOLE, 'user: second', 'assistant: Done']);
});

test("the app's own resumeStream beside the catching up doubles nothing", async (t) => {
  const hold = gate();
  const server = app(t, [speaks('Half', hold, ' and whole')]);
  await server.begin('Half');
  const second = server.open('second');
  void second.chat.resumeStream();
  await second.shows('user: first', 'assistant: Half');
  hold.open();
  await server.agrees([second], 1, WHOLE);
});

test('Stop in a second tab ends the turn in both', async (t) => {
  const server = app(t, [speaks('Half', gate())]);
  const first = await server.begin('Half');
  const second = server.open('second');
  await second.shows('user: first', 'assistant: Half');
  await second.keep.stop();
  await eventually(() => server.endings, ['stopped']);
  await server.agrees([first, second], 1, ['user: first', 'assistant: Half']);
  assert.deepEqual(
    [first, second].map(({ keep }) => keep.getState().phase),
    ['idle', 'idle'],
  );
});

test('two tabs that send at once each get an answer, one after the other', async (t) => {
  const server = app(t, [speaks('One'), speaks('Two'), speaks('Three')]);
  const first = await server.begin('One');
  await server.agrees([first], 1, FIRST);
  const second = server.open('second');
  await until(() => second.questions);
  for (const tab of [first, second]) tab.send('same');
  await eventually(
    () => outline(server.saved),
    [...FIRST, 'user: same', 'assistant: Two', 'user: same', 'assistant: Three'],
  );
});

test('an answer that was finished while the tab was closed replaces its fragment', async (t) => {
  const hold = gate();
  const server = app(t, [speaks('Half', hold, ' and whole')]);
  const first = await server.begin('Half');
  const { messages } = first.chat;
  first.close();
  hold.open();
  await until(() => server.endings.length);
  await server.agrees([server.open('later', { messages })], 1, WHOLE);
});

test('a turn that failed while the tab was closed shows its failure, and goes on', async (t) => {
  const hold = gate();
  const server = app(t, [speaks('Half', hold, new Error('429 Too Many Requests'))]);
  (await server.begin('Half')).close();
  hold.open();
  await until(() => server.endings.length);
  const later = server.open('later');
  await later.hasFailedWith('rate_limit');
  await later.shows('user: first', 'assistant: Half');
  later.keep.sendNow();
  await eventually(() => server.endings, ['failed', 'finished']);
  await server.agrees([later], 2, outline(server.saved));
  assert.match(outline(server.saved).join(), /first.*Half.*Done/);
});

test('a reload whose first requests fail asks again, and shows the answer', async (t) => {
  const hold = gate();
  const server = app(t, [speaks('Half', hold, ' and whole')]);
  (await server.begin('Half')).close();
  const reloaded = server.open('first', { failures: 2 });
  await reloaded.shows('user: first', 'assistant: Half');
  hold.open();
  await server.agrees([reloaded], 1, WHOLE);
});

test('a message that is sent after an outage does not overwrite the answer that was finished in it', async (t) => {
  const hold = gate();
  const server = app(t, [speaks('Half', hold, ' and whole')]);
  const tab = await server.begin('Half');
  tab.goOffline();
  hold.open();
  await until(() => server.endings.length);
  tab.send('second');
  tab.failures = 0;
  await server.agrees([tab], 2, [...WHOLE, 'user: second', 'assistant: Done']);
});

test('a reload after the memory store was restarted in mid-answer shows a failure, and goes on', async (t) => {
  const server = app(t, [speaks('Half', gate())]);
  (await server.begin('Half')).close();
  const lost = server.turns;
  t.after(() =>
    lost.handle(new Request(`${api}?action=stop`, { method: 'POST', body: JSON.stringify({ id: t.name }) })),
  );
  server.restart();
  const reloaded = server.open('first');
  await reloaded.hasFailedWith('network');
  reloaded.keep.sendNow();
  await server.agrees([reloaded], 2, ['user: first', 'assistant: Done']);
});

test('a steer to a server that has lost the history goes as a whole turn', async (t) => {
  const server = app(t, [speaks('One')]);
  const tab = await server.begin('One');
  await server.agrees([tab], 1, FIRST);
  server.restart();
  tab.keep.steer('second');
  await server.agrees([tab], 2, [...FIRST, 'user: second', 'assistant: Done']);
});

test('a queued message waits behind a failure, and that turn goes on first', async (t) => {
  const hold = gate();
  const server = app(t, [speaks('Half', hold, new Error('429: try again in 50s')), speaks('Rest'), speaks('Next')]);
  const tab = await server.begin('Half', { defaultEnabled: true });
  tab.keep.steer('queued', { queue: true });
  await until(() => server.statuses.includes(202));
  hold.open();
  await tab.hasFailedWith('rate_limit');
  assert.deepEqual([server.model.doStreamCalls.length, tab.keep.getActivity().steers[0].status], [1, 'pending']);
  tab.keep.sendNow();
  await eventually(() => server.endings, ['failed', 'finished', 'finished']);
  await server.agrees([tab], 3, outline(server.saved));
  assert.match(outline(server.saved).join(), /first.*Half.*Rest,user: queued,assistant: Next$/);
});

test('a queued message is failed by a failure that is final, and is answered when the person retries it', async (t) => {
  const hold = gate();
  const server = app(t, [speaks('Half', hold, new Error('401 Unauthorized'))]);
  const tab = await server.begin('Half', { defaultEnabled: true });
  tab.keep.steer('queued', { queue: true });
  await until(() => server.statuses.includes(202));
  hold.open();
  await eventually(() => tab.keep.getActivity().steers[0].status, 'failed');
  assert.equal(server.model.doStreamCalls.length, 1);
  tab.keep.retrySteer(tab.keep.getActivity().steers[0]);
  await server.agrees([tab], 2, ['user: first', 'assistant: Half', 'user: queued', 'assistant: Done']);
});

test('a steer in a short outage is delivered, and a later one does not overtake it', async (t) => {
  const hold = gate();
  const server = app(t, [speaks('Half', hold, ' and whole'), speaks('Two'), speaks('Three')]);
  const tab = await server.begin('Half');
  tab.failures = 1;
  tab.keep.steer('second');
  await until(() => tab.failures === 0);
  tab.keep.steer('third');
  await until(() => server.statuses.filter((status) => status === 202).length === 2);
  hold.open();
  await server.agrees([tab], 3, [...WHOLE, ...ALL.slice(2)]);
});

test('messages that are queued in an outage, before a reload, are answered in order', async (t) => {
  const hold = gate();
  const server = app(t, [speaks('Half', hold, ' and whole'), speaks('Two'), speaks('Three')]);
  const tab = await server.begin('Half');
  tab.goOffline();
  for (const text of ['second', 'third']) tab.keep.steer(text, { queue: true });
  await until(() => tab.keep.getActivity().steers.length === 2);
  tab.close();
  const reloaded = server.open('first');
  hold.open();
  await server.agrees([reloaded], 3, [...WHOLE, ...ALL.slice(2)]);
});

for (const [first, second] of [
  [true, true],
  [true, false],
  [false, true],
]) {
  const [said, saidLater] = [first, second].map((approved) => (approved ? 'approves' : 'denies'));
  test(`one tab ${said}, another then ${saidLater}, and both show the first answer`, async (t) => {
    const server = app(t, [calls('pay')]);
    const tab = await server.begin('');
    await until(() => server.endings.length && tab.chat.status === 'ready');
    const other = server.open('other');
    await until(() => other.questions);
    await tab.decide(first);
    await until(() => server.endings.length === 2);
    await other.decide(second);
    await server.agrees([tab, other], 2, ['user: first', 'assistant: Done']);
    const states = [tab.chat.messages, other.chat.messages, server.saved].map((messages) => callIn(messages).state);
    assert.deepEqual(
      [new Set(states), server.payments],
      [new Set([first ? 'output-available' : 'output-denied']), Number(first)],
    );
  });
}

for (const [when, failures] of [
  ['at once', 0],
  ['after its first question has failed', 1],
]) {
  test(`a page that was rendered before the last turn, and sends ${when}, overwrites nothing`, async (t) => {
    const { server } = await withStaleTab(t);
    const tab = server.open('late', { messages: server.saved.slice(0, 2), failures });
    if (failures) await until(() => tab.failures === 0);
    tab.send('third');
    await server.agrees([tab], 3, ALL);
  });
}

test('a send from a stale tab goes out after the tab has caught up', async (t) => {
  const { server, stale } = await withStaleTab(t);
  stale.send('third');
  await server.agrees([stale], 3, ALL);
  assert.deepEqual([server.statuses.includes(409), stale.loads], [true, 0]);
});

test('where the logs have expired, a stale tab loads the chat through onMovedOn, and then sends', async (t) => {
  const { server, stale } = await withStaleTab(t, { retainMs: 200 });
  const question = `${api}?${new URLSearchParams({ conversation: t.name, news: 1, size: 'One'.length, message: stale.chat.messages[0].id })}`;
  await until(async () => (await (await server.turns.handle(new Request(question))).json()).standing === 'behind');
  stale.send('third');
  await server.agrees([stale], 3, ALL);
  assert.equal(stale.loads, 1);
});

test('a tab that has missed a regeneration of the last answer sends after the new one', async (t) => {
  const server = app(t, [speaks('A long first try'), speaks('One')]);
  const first = await server.begin('A long first try');
  await until(() => server.endings.length && first.chat.status === 'ready');
  const open = server.open('open');
  await until(() => open.questions);
  await first.chat.regenerate();
  await server.agrees([first], 2, FIRST);
  open.send('more');
  await server.agrees([open], 3, [...FIRST, 'user: more', 'assistant: Done']);
});

test('a tab that has missed an edit of the last message sends after the edited one', async (t) => {
  const { server, current } = await withStaleTab(t);
  const open = server.open('open');
  await until(() => open.questions);
  current.send('edited', { messageId: current.chat.messages[2].id });
  const branch = [...FIRST, 'user: edited', 'assistant: Three'];
  await server.agrees([current], 3, branch);
  open.send('more');
  await server.agrees([open], 4, [...branch, 'user: more', 'assistant: Done']);
});

for (const [act, redo, question] of [
  ['an edit', ({ send, chat }) => send('edited', { messageId: chat.messages[0].id }), 'edited'],
  ['a regeneration', ({ chat }) => void chat.regenerate({ messageId: chat.messages[1].id }), 'first'],
]) {
  test(`${act} of an earlier turn replaces the rest, and a new tab goes on from there`, async (t) => {
    const { server, current } = await withStaleTab(t);
    const branch = [`user: ${question}`, 'assistant: Three'];
    redo(current);
    await server.agrees([current], 3, branch);
    const later = server.open('later');
    later.send('more');
    await server.agrees([later], 4, [...branch, 'user: more', 'assistant: Done']);
  });

  test(`after ${act} elsewhere, a tab with the old branch sends on the new one`, async (t) => {
    const { server, current } = await withStaleTab(t);
    const old = server.open('old');
    await until(() => old.questions);
    const branch = [`user: ${question}`, 'assistant: Three'];
    redo(current);
    await server.agrees([current], 3, branch);
    old.send('more');
    await server.agrees([old], 4, [...branch, 'user: more', 'assistant: Done']);
  });

  test(`${act} in a stale tab overwrites nothing, and the tab catches up`, async (t) => {
    const { server, stale } = await withStaleTab(t);
    redo(stale);
    await until(() => server.statuses.includes(409));
    await server.agrees([stale], 2, ALL.slice(0, 4));
    const inHand = stale.keep.getActivity().steers.map(({ text, status }) => `${text} ${status}`);
    assert.deepEqual(inHand, question === 'edited' ? ['edited failed'] : []);
  });
}
