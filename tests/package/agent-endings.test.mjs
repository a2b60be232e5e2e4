// AG-UI and ACP judge endings, and AG-UI mends threads, as the AI SDK adapter does.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HttpAgent } from '@ag-ui/client';
import * as acp from '@agentclientprotocol/sdk';
import { init } from 'keepturn';
import { keepSessions } from 'keepturn/acp';
import { keepAgent } from 'keepturn/ag-ui';
import { API, MINUTE, SECOND, fakeTime, stateOf } from '../support/chat-app.mjs';
import { PROTOCOLS, eventStream, refusal } from '../support/providers.mjs';

await init();
const [STARTED, FINISHED] = ['RUN_STARTED', 'RUN_FINISHED'].map((type) => ({ type, threadId: 'thread', runId: 'run' }));
const BEGUN = { type: 'TEXT_MESSAGE_START', messageId: 'a', role: 'assistant' };
const HALF = [BEGUN, { type: 'TEXT_MESSAGE_CONTENT', messageId: 'a', delta: 'Half' }];
const calling = (delta) => [
  { type: 'TOOL_CALL_START', toolCallId: 'call', toolCallName: 'build', parentMessageId: 'a' },
  { type: 'TOOL_CALL_ARGS', toolCallId: 'call', delta },
];
const CALL = [...calling('{}'), { type: 'TOOL_CALL_END', toolCallId: 'call' }];
const GIVEN_UP = 'stopped: max_per_burst';

/** An agent that plays `script`, and passes each thread on to a strict Chat Completions server. */
function openAgent(t, script, { initialMessages, ...options } = {}) {
  const { pass, atEnd } = fakeTime(t);
  const [left, runs] = [[...script], []];
  async function fetch(_, { body, signal }) {
    const messages = body ? JSON.parse(body).messages : [];
    runs.push(messages);
    const objection = PROTOCOLS['OpenAI Chat'].objection({
      messages: messages.map((each) => ({ ...each, tool_calls: each.toolCalls, tool_call_id: each.toolCallId })),
    });
    const done = [
      { type: 'TEXT_MESSAGE_CHUNK', messageId: `b${runs.length}`, role: 'assistant', delta: 'Done' },
      FINISHED,
    ];
    const step = objection ? refusal(400, 0, objection) : (left.shift() ?? done);
    return typeof step === 'function' ? step() : eventStream([STARTED, ...step], signal);
  }
  const agent = new HttpAgent({ url: API, threadId: 'thread', initialMessages, fetch });
  const keep = keepAgent(agent, { namespace: t.name, defaultEnabled: true, ...options });
  atEnd(() => keep.dispose());
  function say(content, ms = SECOND) {
    agent.addMessage({ id: content, role: 'user', content });
    agent.runAgent().catch(() => {});
    return pass(ms);
  }
  return { agent, keep, runs, pass, say };
}

for (const [where, events, hasCall] of [
  ['before its first word', [BEGUN], false],
  ["in a tool's input", calling('{"fi'), false],
  ['while a tool runs', CALL, true],
]) {
  for (const isStop of [false, true]) {
    test(`AG-UI: a run ${isStop ? 'is stopped' : 'fails'} ${where}, and the next is answered`, async (t) => {
      const ending = isStop ? 'hang' : { type: 'RUN_ERROR', message: '529 Overloaded' };
      const { agent, keep, runs, pass, say } = openAgent(t, [[...events, ending]]);
      await say('Go', 5 * SECOND);
      if (isStop) {
        keep.stop();
        await pass(SECOND);
        await say('Something else');
      }
      assert.deepEqual([agent.messages.at(-1).content, runs.length], ['Done', 2]);
      assert.equal(
        runs[1].some(({ toolCalls }) => toolCalls?.length),
        hasCall,
      );
    });
  }
}

test('AG-UI: a loaded thread that was cut in a tool takes a new message', async (t) => {
  const toolCalls = [{ id: 'call', type: 'function', function: { name: 'build', arguments: '{}' } }];
  const initialMessages = [
    { id: 'u', role: 'user', content: 'Go' },
    { id: 'a', role: 'assistant', toolCalls },
  ];
  const { agent, runs, say } = openAgent(t, [], { initialMessages });
  await say('Something else');
  assert.equal(agent.messages.at(-1).content, 'Done');
  assert.match(runs[0][2].content, /may have run/);
});

for (const [story, step, outcome, options] of [
  ['empty runs are tried again twice', [FINISHED], [3, GIVEN_UP]],
  ["a client tool's call is an answer", [...CALL, FINISHED], [1, 'idle']],
  ['state without a model is an answer', [{ type: 'STATE_SNAPSHOT', snapshot: { a: 1 } }, FINISHED], [1, 'idle']],
  ['stalls are tried again twice', ['hang'], [3, GIVEN_UP]],
  ['a run that gets a 504 may have run', refusal(504), [1, 'stopped: may_have_run']],
  ['a repeatable run that gets a 504 is repeated', refusal(504), [5, 'idle'], { repeatable: true }],
]) {
  test(`AG-UI: ${story}`, async (t) => {
    const { keep, runs, say } = openAgent(t, Array(4).fill(step), options);
    await say('Go', 30 * MINUTE);
    assert.deepEqual([runs.length, stateOf(keep)], outcome);
  });
}

test('AG-UI: connecting to an answered thread sends nothing', async (t) => {
  const initialMessages = [
    { id: 'u', role: 'user', content: 'Go' },
    { id: 'a', role: 'assistant', content: 'Done' },
  ];
  const { agent, keep, runs, pass } = openAgent(t, [], { initialMessages });
  agent.connectAgent().catch(() => {});
  await pass(30 * MINUTE);
  assert.deepEqual([runs.length, stateOf(keep)], [0, 'idle']);
});

test('AG-UI: detaching from a run sends nothing', async (t) => {
  const { agent, runs, pass, say } = openAgent(t, [[...HALF, 'hang']]);
  await say('Go');
  void agent.detachActiveRun();
  await pass(30 * MINUTE);
  assert.equal(runs.length, 1);
});

test('AG-UI: the app hears when a run is being resumed', async (t) => {
  const heard = [];
  const whole = [...HALF, { type: 'TEXT_MESSAGE_END', messageId: 'a' }, FINISHED];
  const options = { resumeUrl: () => API, onReconnecting: (isReconnecting) => heard.push(isReconnecting) };
  await openAgent(t, [[...HALF, 'break'], whole], options).say('Go', MINUTE);
  assert.deepEqual(heard, [true, false]);
});

const chunk = (kind, text) => ({ sessionUpdate: `agent_${kind}_chunk`, content: { type: 'text', text } });
for (const [story, text, update, outcome] of [
  ['text is an answer', 'Go', chunk('message', 'Done'), [1, 'idle']],
  ['turns with no update are tried again twice', 'Go', undefined, [3, GIVEN_UP]],
  ['thoughts are no answer', 'Go', chunk('thought', 'Hm.'), [3, GIVEN_UP]],
  ['a command needs no answer', '/compact', undefined, [1, 'idle']],
]) {
  test(`ACP: ${story}`, async (t) => {
    const { pass, atEnd } = fakeTime(t);
    const [up, down, sessionId] = [new TransformStream(), new TransformStream(), 'session'];
    let prompts = 0;
    acp
      .agent({ name: 'agent' })
      .onRequest('session/prompt', async ({ client }) => {
        prompts++;
        if (update) await client.notify('session/update', { sessionId, update });
        return { stopReason: 'end_turn' };
      })
      .connect(acp.ndJsonStream(down.writable, up.readable));
    const prompt = (parameters) => connection.agent.request('session/prompt', parameters);
    const keep = keepSessions({ namespace: t.name, defaultEnabled: true, prompt });
    atEnd(() => keep.dispose());
    const connection = acp
      .client({ name: 'client' })
      .onNotification('session/update', () => {})
      .connect(keep.watch(acp.ndJsonStream(up.writable, down.readable)));
    void prompt({ sessionId, prompt: [{ type: 'text', text }] });
    await pass(10 * MINUTE);
    assert.deepEqual([prompts, stateOf(keep.session(sessionId))], outcome);
  });
}
