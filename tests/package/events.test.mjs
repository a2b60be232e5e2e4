// What `onEvent` hears in each place, and the examples of docs/events.md with those events.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { SpanStatusCode, trace } from '@opentelemetry/api';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { transformSync } from 'esbuild';
import { createAutoReply, init } from 'keepturn';
import { keepModel } from 'keepturn/server/ai-sdk';
import { MINUTE, SDKS, SECOND, STACKS, fakeTime, openApp } from '../support/chat-app.mjs';
import { WAYS, openProvider, track, typesOf } from '../support/kept.mjs';
import { refusal } from '../support/providers.mjs';
import { SERVERS, openWaitingApp } from '../support/waiting-app.mjs';

await init();

const sdk = SDKS['ai 7'];
const RECOVERY = 'failed waiting retrying recovered finished';
const [LIMIT, BAD_KEY] = [refusal(429, 90, 'Private words'), refusal(401, 0, 'Private words')];

const page = readFileSync(new URL('../../docs/events.md', import.meta.url), 'utf8');
const examples = [...page.matchAll(/```ts\n(.*?)```/gs)].map(([, source]) => {
  const { code } = transformSync(source, { loader: 'ts', format: 'cjs' });
  const module = {};
  new Function('module', 'require', code)(module, () => ({ SpanStatusCode, trace }));
  return module.exports;
});
const { logLine, traceEvent, notify } = Object.assign({}, ...examples);

function assertRecovery(events, conversation) {
  assert.equal(typesOf(events), RECOVERY);
  const [failed, waiting, retrying, recovered] = events;
  assert.deepEqual([failed.kind, recovered.kind], ['rate_limit', 'rate_limit']);
  for (const { kind, rule, attempt } of [waiting, retrying])
    assert.deepEqual([kind, rule, attempt], ['rate_limit', 'rate-limit', 1]);
  assert.ok(waiting.retryAt >= failed.at + 89 * SECOND && Math.abs(retrying.at - waiting.retryAt) <= 2 * SECOND);
  assert.equal(recovered.lostMs, recovered.at - failed.at);
  assert.deepEqual(new Set(events.map((event) => event.conversation)), new Set([conversation]));
  assert.doesNotMatch(JSON.stringify(events), /Private/);
}

/** Says something in a page of `app`, and gives that page's events. */
async function eventsOfPage(app) {
  const events = [];
  await app.open({ keeper: { onEvent: (event) => events.push(event) } }).say('Private question', 3 * MINUTE);
  return events;
}

async function eventsOfCall(t, fault, way = 'streamText') {
  const [{ pass }, { models }, events] = [fakeTime(t), openProvider(sdk, [fault]), []];
  track(WAYS[way](sdk, { model: keepModel(models('a'), { onEvent: (event) => events.push(event) }) }));
  await pass(3 * MINUTE);
  return events;
}

for (const way of Object.keys(WAYS))
  test(`a kept model tells of its recovery in ${way}`, async (t) => {
    const events = await eventsOfCall(t, { trouble: 'rate_limit', seconds: 90, message: 'Private words' }, way);
    assertRecovery(events, undefined);
    assert.deepEqual(
      events.slice(0, 3).map(({ model }) => model),
      ['a', 'a', 'a'],
    );
  });

test('a listener that throws does not end the call', async (t) => {
  const [{ pass }, { models, text }] = [fakeTime(t), openProvider(sdk, [{ trouble: 'cut' }])];
  const outcomes = [() => assert.fail('Thrown'), async () => assert.fail('Rejected')].map((onEvent) =>
    track(WAYS.streamText(sdk, { model: keepModel(models('a'), { onEvent }) })),
  );
  await pass(MINUTE);
  assert.deepEqual(
    outcomes.map(({ value }) => value),
    [text, text],
  );
});

for (const server of Object.keys(SERVERS)) {
  test(`${server}: the server tells of its recovery`, async (t) => {
    const app = openWaitingApp(t, [LIMIT], { server });
    await eventsOfPage(app);
    assertRecovery(app.events, 'chat');
  });

  test(`${server}: the tab tells of the server's recovery`, async (t) => {
    assertRecovery(await eventsOfPage(openWaitingApp(t, [LIMIT], { server })), 'chat');
  });

  test(`${server}: each place gives up once`, async (t) => {
    const app = openWaitingApp(t, [BAD_KEY], { server });
    for (const events of [await eventsOfPage(app), app.events])
      assert.deepEqual([typesOf(events), events[1]?.kind, events[1]?.reason], ['failed gave_up', 'auth', 'no_rule']);
  });

  if (server !== 'keptFor')
    test(`${server}: a turn of several steps finishes once`, async (t) => {
      const app = openWaitingApp(t, [[{ call: 'look' }], [{ call: 'look' }]], { server });
      assert.deepEqual([typesOf(await eventsOfPage(app)), typesOf(app.events)], ['finished', 'finished']);
    });
}

for (const [name, stack] of STACKS)
  test(`${name}: the tab tells of its own recovery`, async (t) => {
    assertRecovery(await eventsOfPage(openApp(t, [LIMIT], stack)), 'chat');
  });

test('createAutoReply tells of its recovery', async (t) => {
  const [{ pass, atEnd }, events] = [fakeTime(t), []];
  const auto = createAutoReply({
    namespace: t.name,
    conversation: 'chat',
    defaultEnabled: true,
    onEvent: (event) => events.push(event),
    send: () => ['started', 'finished'].forEach((type) => auto.report({ type })),
  });
  atEnd(() => auto.dispose());
  auto.report({ type: 'failed', turn: 'a', error: '429 Private words. Try again in 90s' });
  await pass(3 * MINUTE);
  assertRecovery(events, 'chat');
});

test('the example makes a log line of each event', async (t) => {
  const events = await eventsOfCall(t, { trouble: 'rate_limit', seconds: 90 });
  assert.deepEqual(events.map(logLine), [
    'keepturn failed rate_limit',
    'keepturn waiting rate_limit 1',
    'keepturn retrying rate_limit 1',
    'keepturn recovered rate_limit',
    'keepturn finished',
  ]);
});

test('the example makes spans that last as long as the trouble, and marks giving up', async (t) => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  const events = await eventsOfCall(t, { trouble: 'rate_limit', seconds: 90 });
  [...events, { type: 'gave_up', at: Date.now(), reason: 'no_rule' }].forEach(traceEvent);
  const spans = Object.fromEntries(exporter.getFinishedSpans().map((span) => [span.name, span]));
  assert.equal(spans['keepturn.recovered'].duration[0], Math.floor(events[3].lostMs / SECOND));
  assert.equal(spans['keepturn.waiting'].attributes.rule, 'rate-limit');
  assert.equal(spans['keepturn.gave_up'].status.code, SpanStatusCode.ERROR);
});

test('the example notifies of the end, and only in a hidden page', async (t) => {
  const events = await eventsOfPage(openApp(t, [LIMIT]));
  class Notification {
    static permission = 'granted';
    constructor(title, { tag }) {
      this.shown = `${tag}: ${title}`;
    }
  }
  function shown(hidden) {
    Object.assign(globalThis, { Notification, document: { hidden } });
    const notifications = events.flatMap((event) => notify(event)?.shown ?? []);
    for (const name of ['Notification', 'document']) delete globalThis[name];
    return notifications;
  }
  assert.deepEqual([shown(true), shown(false)], [['chat: Your answer is ready'], []]);
});
