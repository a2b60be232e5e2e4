// What agents do beyond a plain error: codex-acp's failures, refused models, and version 2 of the protocol.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as acp from '@agentclientprotocol/sdk';
import * as acp2 from '@agentclientprotocol/sdk/experimental/v2';
import { init } from 'keepturn';
import { keepSessions } from 'keepturn/acp';
import { MINUTE, SECOND, fakeTime, stateOf } from '../support/chat-app.mjs';

await init();
const sessionId = 'session';
const END = { stopReason: 'end_turn' };
const CODEX = { name: '@agentclientprotocol/codex-acp', version: '1.6.2' };
const OLD_CODEX = { ...CODEX, version: '0.0.40' };
const AT_CAPACITY = 'Selected model is at capacity. Please try a different model.';
const LOST_STREAM = 'stream disconnected before completion: error sending request';

const chunk = (text) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
const words = (text) => ({ ...chunk(text), messageId: 'message' });
const notice = (text) => chunk(`${text}\n\n`);
const info = (_meta) => ({ sessionUpdate: 'session_info_update', _meta });
const thread = (type) => info({ codex: { threadStatus: { type } } });
const failure = (category, actions, title, severity = 'error') => ({
  jetbrains: {
    air: { version: 1, sessionFailure: { id: 'turn:error', revision: 1, category, severity, title, actions } },
  },
});
const warnings = () => console.warn.mock.calls.map((call) => call.arguments[0]);
const refuse = () => Promise.reject(acp.RequestError.invalidParams());

/** Each step of `script` is the updates of a turn, and may end in its result. `history` is replayed. */
async function open(t, script, { agentInfo = CODEX, setModel, history = [], time = fakeTime(t), ...options } = {}) {
  const [up, down] = [new TransformStream(), new TransformStream()];
  const sent = [];
  acp
    .agent({ name: 'agent' })
    .onRequest('initialize', () => ({ protocolVersion: 1, agentInfo }))
    .onRequest('session/prompt', async ({ client, params }) => {
      sent.push(params.prompt[0].text);
      for (const update of script.shift() ?? [words('Done')]) {
        if (update.stopReason) return update;
        await client.notify('session/update', { sessionId, update });
      }
      return END;
    })
    .onRequest('session/load', async ({ client }) => {
      for (const update of history) await client.notify('session/update', { sessionId, update });
      return {};
    })
    .onRequest('session/set_config_option', async ({ params }) => {
      sent.push(`model=${params.value}`);
      const currentValue = await setModel(params.value);
      return { configOptions: [{ id: 'model', name: 'Model', type: 'select', currentValue, options: [] }] };
    })
    .connect(acp.ndJsonStream(down.writable, up.readable));
  const prompt = (parameters) => agent.request('session/prompt', parameters);
  const keep = keepSessions({ namespace: t.name, defaultEnabled: true, prompt, ...options });
  time.atEnd(() => keep.dispose());
  const { agent } = acp
    .client({ name: 'client' })
    .onNotification('session/update', () => {})
    .connect(keep.watch(acp.ndJsonStream(up.writable, down.readable)));
  await agent.request('initialize', { protocolVersion: 1 });
  const session = keep.session(sessionId);
  await time.pass(0);
  const ask = (text = 'Go') => prompt({ sessionId, prompt: [{ type: 'text', text }] });
  return { keep, session, agent, sent, ask, time, pass: time.pass };
}

const ended = (...record) => [{ ...END, _meta: failure(...record) }];
for (const [story, turn, kind, agentInfo] of [
  ['an overload as text', [notice(AT_CAPACITY)], 'overloaded'],
  ['high demand as text', [notice('We’re currently experiencing high demand.')], 'overloaded'],
  ['a lost stream after half an answer', [words('Half'), notice(LOST_STREAM)], 'network'],
  ['an error that a warning follows', [notice(AT_CAPACITY), notice('Warning: slow')], 'overloaded'],
  ['new words for a failed thread', [thread('systemError'), notice('Too many requests')], 'rate_limit'],
  ['a failed thread of an old version', [notice(LOST_STREAM), thread('systemError')], 'network', OLD_CODEX],
  ['an overload as a session failure', ended('service', ['retry'], AT_CAPACITY), 'overloaded'],
  ['a lost connection with an unknown title', ended('connection', ['retry', 'new_session'], 'Gone'), 'network'],
  ['a rate limit with an unknown title', ended('limit', ['retry'], 'Easy now'), 'rate_limit'],
])
  test(`codex-acp: ${story} gets one reply`, async (t) => {
    const { session, sent, ask, pass } = await open(t, [turn], { agentInfo });
    await ask();
    await pass(10 * MINUTE);
    assert.deepEqual([sent, session.getHistory().map((each) => each.kind)], [['Go', 'Continue'], [kind]]);
    assert.equal(stateOf(session), 'idle');
  });

for (const [story, turn, agentInfo, text] of [
  ['an answer that is the very words of an error', [words(`${AT_CAPACITY}\n\n`)]],
  ['a prompt that a hook blocks', [info(failure('unknown', [], 'UserPromptSubmit hook blocked it', 'warning'))]],
  ['a review that begins with them', [chunk(LOST_STREAM)]],
  ['a warning that quotes them', [words('Done'), notice(`Warning: ${LOST_STREAM}`)]],
  ['a notice that mentions them', [notice(`The log says: ${LOST_STREAM}`)]],
  ['an error that the model goes on after', [thread('systemError'), notice(LOST_STREAM), words('Done')]],
  ['a thread that had failed before the turn', [thread('systemError'), thread('active'), notice('503 it is')]],
  ['an error that Codex retries', [info({ codex: { error: { message: LOST_STREAM, willRetry: true } } }), words('Hi')]],
  ['a session failure that is a warning', [words('Hi'), ...ended('connection', [], LOST_STREAM, 'warning')]],
  ['a session failure of another turn', [info(failure('service', ['retry'], AT_CAPACITY)), words('Hi')]],
  ["text that may be an old version's answer", [notice(AT_CAPACITY)], OLD_CODEX],
  ["another agent's text", [notice(AT_CAPACITY)], { name: 'other', version: '2.0.0' }],
  ["a command's text", [notice(AT_CAPACITY)], CODEX, '/compact'],
])
  test(`codex-acp: ${story} is no failure`, async (t) => {
    const { session, sent, ask, pass } = await open(t, [turn], { agentInfo });
    await ask(text);
    await pass(10 * MINUTE);
    assert.deepEqual([sent.length, stateOf(session)], [1, 'idle']);
  });

for (const [story, turn, kind] of [
  ['a bad request as text', [notice('unexpected status 400 Bad Request')], 'invalid_request'],
  ['a bad request whose title sounds passing', ended('request', [], LOST_STREAM), 'invalid_request'],
  ['a missing login', ended('access', ['login'], 'unexpected status 503'), 'auth'],
  ['a full context', ended('limit', ['new_session'], 'No room'), 'context_length'],
  ['an unknown fault of the service', ended('service', ['retry'], 'Turn failed'), 'other'],
  ['an unknown category with no retry', ended('weather', [], AT_CAPACITY), 'other'],
])
  test(`codex-acp: ${story} stops`, async (t) => {
    const { session, sent, ask, pass } = await open(t, [turn]);
    await ask();
    await pass(10 * MINUTE);
    assert.deepEqual([sent, session.getState().phase, session.getState().kind], [['Go'], 'stopped', kind]);
  });

test('codex-acp: a usage limit is waited out', async (t) => {
  const { sent, ask, pass } = await open(t, [ended('limit', [], "You've hit your usage limit. Try again in 2 hours.")]);
  await ask();
  await pass(119 * MINUTE);
  assert.deepEqual(sent, ['Go']);
  await pass(10 * MINUTE);
  assert.deepEqual(sent, ['Go', 'Continue']);
});

test("codex-acp: a countdown goes on after a replay, which lacks the errors' text", async (t) => {
  const first = await open(t, [[notice(AT_CAPACITY)], [notice(AT_CAPACITY)]]);
  await first.ask();
  while (first.sent.length < 2) await first.pass(SECOND);
  first.keep.dispose();
  const history = first.sent.map((text) => ({ ...chunk(text), sessionUpdate: 'user_message_chunk' }));
  const second = await open(t, [], { history, time: first.time });
  await second.agent.request('session/load', { sessionId, cwd: '/', mcpServers: [] });
  await second.pass(10 * MINUTE);
  assert.deepEqual(second.sent, ['Continue']);
});

const OVERLOAD = [notice(AT_CAPACITY)];
for (const [how, refused, answer] of [
  ['with an error', 'tiny', refuse],
  ['by keeping its model', 'mini', () => 'large'],
])
  test(`a fallback that the agent refuses ${how} sends nothing, and is skipped from then on`, async (t) => {
    const { session, sent, ask, pass } = await open(t, [OVERLOAD, OVERLOAD], {
      models: () => ['large', refused, 'small'],
      setModel: (model) => (model === refused ? answer() : model),
    });
    await ask();
    await pass(10 * MINUTE);
    assert.deepEqual([sent.splice(0), stateOf(session)], [['Go', `model=${refused}`], 'stopped: send_failed']);
    assert.deepEqual(session.getHistory(), []);
    assert.match(warnings().join(), new RegExp(`refused the model "${refused}"`));
    await ask();
    await pass(10 * MINUTE);
    assert.deepEqual(sent, ['Go', 'model=small', 'Continue']);
  });

test('a session that cannot go back to its default takes the prompt, and has no fallback', async (t) => {
  const { session, sent, ask, pass } = await open(t, [OVERLOAD, [words('Done')], OVERLOAD], {
    models: () => ['large', 'small'],
    setModel: (model) => (model === 'large' ? refuse() : model),
  });
  await ask();
  await pass(10 * MINUTE);
  await ask();
  await pass(10 * MINUTE);
  assert.deepEqual(sent, ['Go', 'model=small', 'Continue', 'model=large', 'Go', 'model=large', 'Continue']);
  assert.deepEqual(
    session.getHistory().map(({ rule }) => rule),
    ['unavailable'],
  );
});

test("the person's refused pick does not rule out a fallback", async (t) => {
  const { agent, sent, ask, pass } = await open(t, [OVERLOAD], {
    models: () => ['large', 'small'],
    setModel: (model) => (model === 'huge' ? refuse() : model),
  });
  await assert.rejects(agent.request('session/set_config_option', { sessionId, configId: 'model', value: 'huge' }));
  await ask();
  await pass(10 * MINUTE);
  assert.deepEqual(sent, ['model=huge', 'Go', 'model=small', 'Continue']);
});

test('version 2 is left alone but for Stop, and the developer is told once', async (t) => {
  const { keep, session, ask, pass } = await open(t, [OVERLOAD]);
  await ask();
  const sent = [];
  async function connect() {
    const [up, down] = [new TransformStream(), new TransformStream()];
    const about = { name: 'side', version: '1' };
    acp2
      .agent({ name: 'agent' })
      .onRequest('initialize', () => ({ protocolVersion: 2, info: about }))
      .onRequest('session/prompt', () => ({ messageId: `message-${sent.push('prompt')}` }))
      .onNotification('session/cancel', () => void sent.push('cancel'))
      .connect(acp2.ndJsonStream(down.writable, up.readable));
    const { agent } = acp2
      .client({ name: 'client' })
      .connect(keep.watch(acp2.ndJsonStream(up.writable, down.readable)));
    await agent.request('initialize', { protocolVersion: 2, info: about });
    return agent;
  }
  await connect();
  const agent = await connect();
  await pass(10 * MINUTE);
  assert.deepEqual(session.getState().reasons, ['disconnected']);

  const result = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'Go' }] });
  await pass(10 * MINUTE);
  assert.deepEqual([result, stateOf(session)], [{ messageId: 'message-1' }, 'idle']);
  await session.stop();
  await pass(0);
  assert.deepEqual(sent, ['prompt', 'cancel']);
  assert.equal(warnings().filter((text) => /keepSessions.*version 2/.test(text)).length, 1);
});
