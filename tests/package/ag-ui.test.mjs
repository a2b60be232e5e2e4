import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { HttpAgent } from '@ag-ui/client';
import { keepAgent } from 'keepturn/ag-ui';
import { serve, until } from '../support/browser.mjs';
import { impatientNamespace, sse } from '../support/hosts.mjs';

const options = await impatientNamespace();
const says = (messageId, delta) => [
  { type: 'TEXT_MESSAGE_START', messageId, role: 'assistant' },
  { type: 'TEXT_MESSAGE_CONTENT', messageId, delta },
];
const DONE = [...says('done', 'Done'), { type: 'TEXT_MESSAGE_END', messageId: 'done' }, { type: 'RUN_FINISHED' }];
const ASKS = [
  { type: 'RUN_FINISHED', outcome: { type: 'interrupt', interrupts: [{ id: 'ask', reason: 'approval' }] } },
];

/** An agent whose server plays `script`: the events of a run, or a handler. */
async function open(t, script, more) {
  t.mock.method(console, 'error', () => {});
  const requests = [];
  const url = await serve(t, async (request, response) => {
    const input = await json(request);
    requests.push({ ...input, at: Date.now(), trace: request.headers['x-trace'] });
    const step = script.shift() ?? DONE;
    if (!Array.isArray(step)) return step(response);
    const ofRun = (event) =>
      /RUN_(STARTED|FINISHED)/.test(event.type) ? { ...event, threadId: input.threadId, runId: input.runId } : event;
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(sse([{ type: 'RUN_STARTED' }, ...step].map(ofRun)));
  });
  const agent = new HttpAgent({ url, threadId: t.name, headers: { 'x-trace': 'first' } });
  const keep = keepAgent(agent, { ...options, ...more });
  t.after(() => keep.dispose());
  agent.addMessage({ id: 'question', role: 'user', content: 'Hello' });
  const run = (parameters) => agent.runAgent(parameters).catch(() => {});
  return {
    agent,
    keep,
    requests,
    run,
    answered: () => until(() => agent.messages.at(-1).content === 'Done'),
    texts: () => agent.messages.map(({ content }) => content),
  };
}

test('an HTTP failure is retried after its Retry-After, with the same parameters and headers', async (t) => {
  const { agent, requests, run, answered, texts } = await open(t, [
    (response) => response.writeHead(429, { 'retry-after': '0.4' }).end('No'),
  ]);
  await run({ forwardedProps: { agent: 'legal' } });
  agent.headers = { 'x-trace': 'second' };
  await answered();
  assert.deepEqual(texts(), ['Hello', 'Done']);
  assert.deepEqual([requests[1].forwardedProps, requests[1].trace], [{ agent: 'legal' }, 'first']);
  assert.ok(requests[1].at - requests[0].at >= 400);
});

test('RUN_ERROR and a cut stream are continued, without the half of a tool call', async (t) => {
  const halfCall = [
    { type: 'TOOL_CALL_START', toolCallId: 'call', toolCallName: 'pay' },
    { type: 'TOOL_CALL_ARGS', toolCallId: 'call', delta: '{"to":' },
  ];
  const { keep, requests, run, answered, texts } = await open(t, [
    [...says('one', 'Half'), { type: 'RUN_ERROR', message: 'Overloaded' }],
    halfCall,
  ]);
  await run();
  await answered();
  assert.deepEqual(texts().filter(Boolean), ['Hello', 'Half', 'Continue', 'Done']);
  assert.deepEqual(requests[2].messages, requests[1].messages);
  assert.deepEqual(
    keep.getHistory().map(({ kind }) => kind),
    ['overloaded', 'network'],
  );
});

test('an abort only detaches, and Stop is final', async (t) => {
  const hang = (response) =>
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .write(sse([{ type: 'RUN_STARTED', threadId: 't', runId: 'r' }, ...says(String(Math.random()), 'Half')]));
  const { agent, keep, run, texts } = await open(t, [hang, hang]);
  for (const [count, end] of [
    [2, () => agent.abortRun()],
    [3, keep.stop],
  ]) {
    await Promise.all([run(), until(() => texts()[count - 1] === 'Half').then(end)]);
    await new Promise(setImmediate);
    assert.equal(keep.getState().phase, 'idle');
  }
  keep.report({ type: 'failed', turn: 'question', error: '503' });
  assert.equal(keep.getState().reason, 'cancelled');
});

test('a pending interrupt holds, and an answered one whose run is lost is not repeated', async (t) => {
  const { keep, requests, run } = await open(t, [ASKS, (response) => response.writeHead(502).end()]);
  await run();
  await new Promise(setImmediate);
  keep.report({ type: 'failed', turn: 'question', error: '503' });
  assert.deepEqual(keep.getState().reasons, ['approval']);
  await run({ resume: [{ interruptId: 'ask', status: 'resolved', payload: true }] });
  await until(() => keep.getState().reason === 'may_have_run');
  assert.equal(requests.length, 2);
});

test('a rate-limited model gives way to the next', async (t) => {
  const { requests, run, answered } = await open(t, [(response) => response.writeHead(429).end()], {
    models: () => ['large', 'small'],
  });
  await run({ forwardedProps: { agent: 'legal' } });
  await answered();
  assert.deepEqual(requests[1].forwardedProps, { agent: 'legal', model: 'small' });
});

test('a run that declines an interrupt is retried with that answer', async (t) => {
  const { requests, run, answered } = await open(t, [ASKS, (response) => response.writeHead(429).end()]);
  await run();
  await run({ resume: [{ interruptId: 'ask', status: 'cancelled' }] });
  await answered();
  assert.deepEqual(requests[2].resume, requests[1].resume);
});

test('a run that fails after an approved tool has run is continued, and does not approve again', async (t) => {
  const result = { type: 'TOOL_CALL_RESULT', messageId: 'result', toolCallId: 'call', content: 'Paid' };
  const { requests, run, answered } = await open(t, [ASKS, [result, { type: 'RUN_ERROR', message: 'Overloaded' }]]);
  await run();
  await run({ resume: [{ interruptId: 'ask', status: 'resolved' }] });
  await answered();
  assert.deepEqual([requests[2].messages.at(-1).content, requests[2].resume], ['Continue', undefined]);
});

for (const [change, apply, reason] of [
  ['is emptied', (agent) => agent.setMessages([]), undefined],
  ['is emptied unheard', (agent) => (agent.messages = []), 'send_failed'],
  ['gets another thread', (agent) => (agent.threadId = 'other'), 'send_failed'],
]) {
  test(`nothing is sent if the agent ${change} during the countdown`, async (t) => {
    const { agent, keep, requests, run } = await open(t, [
      (response) => response.writeHead(429, { 'retry-after': '0.2' }).end(),
    ]);
    await run();
    await until(() => keep.getState().phase === 'counting');
    apply(agent);
    await until(() => keep.getState().phase !== 'counting');
    await new Promise(setImmediate);
    assert.deepEqual([requests.length, keep.getState().reason], [1, reason]);
  });
}
