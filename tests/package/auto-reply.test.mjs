import assert from 'node:assert/strict';
import { test } from 'node:test';
import { classify, createAutoReply, init, loadSettings } from 'keepturn';
import { START, engineFor, fakeClock, outage } from '../support/engine.mjs';

test('a call before init names it, and a failed init can be repeated', async () => {
  for (const call of [classify, createAutoReply, loadSettings]) assert.throws(() => call('x'), /before init\(\)/);
  await assert.rejects(init(new Uint8Array([1, 2, 3])), /could not be loaded/);
  assert.equal(init(), init());
  await init();
});

test("an app's fake timers drive a countdown to a send", (t) => {
  const clock = fakeClock(t);
  const { engine, sent } = engineFor(t);
  assert.deepEqual(engine.getState(), { enabled: true, storage: 'memory', phase: 'idle' });
  engine.report(outage);
  const { sendAt, secondsLeft, ...state } = engine.getState();
  assert.deepEqual(state, {
    enabled: true,
    storage: 'memory',
    phase: 'counting',
    kind: 'server_error',
    rule: 'unavailable',
    attempt: 1,
    maxAttempts: 20,
  });
  assert.equal(secondsLeft, Math.ceil((sendAt - START) / 1000));
  clock.tick(sendAt - START - 1);
  assert.deepEqual(sent, []);
  clock.tick(1);
  assert.deepEqual(sent, [{ type: 'retry', text: 'Continue', key: sent[0].key, attempt: 1 }]);
  assert.match(sent[0].key, /^[\w-]+$/);
  assert.equal(clock.countTimers(), 0);
});

test('the default reply follows the locale', (t) => {
  for (const [locale, text] of [
    ['de-AT', 'Mach weiter'],
    ['zh', '继续'],
    ['zh_CN', '继续'],
    ['fr', 'Continue'],
    ['xx', 'Continue'],
  ]) {
    const { engine, sent } = engineFor(t, { locale });
    engine.report(outage);
    engine.sendNow();
    assert.equal(sent[0].text, text);
  }
});

test('the state is the same object until it changes, and a listener is called at once', (t) => {
  const { engine } = engineFor(t);
  const seen = [];
  const unsubscribe = engine.subscribe((state) => seen.push(state));
  engine.report({ type: 'typed' });
  engine.report({ type: 'finished' });
  assert.equal(seen.length, 1);
  assert.equal(seen[0], engine.getState());
  unsubscribe();
  engine.report(outage);
  assert.equal(seen.length, 1);
});

test('a listener may throw, call back in or dispose', (t) => {
  const clock = fakeClock(t);
  const logged = t.mock.method(console, 'error', () => {});
  const { engine, sent } = engineFor(t);
  const phases = [];
  engine.subscribe(() => assert.fail('thrown by a listener'));
  engine.subscribe((state) => state.phase === 'counting' && engine.cancel());
  engine.subscribe((state) => phases.push(state.phase));
  engine.report(outage);
  assert.deepEqual(phases, ['idle', 'stopped']);
  assert.equal(logged.mock.callCount(), 3);

  const other = engineFor(t);
  other.engine.subscribe((state) => state.phase === 'counting' && other.engine.dispose());
  other.engine.report(outage);
  other.engine.sendNow();
  assert.deepEqual([clock.countTimers(), sent, other.sent], [0, [], []]);
});

test('a send that throws or rejects is send_failed; one that hangs holds nothing up', async (t) => {
  const clock = fakeClock(t);
  t.mock.method(console, 'error', () => {});
  for (const send of [() => assert.fail('thrown'), () => Promise.reject(new Error('rejected'))]) {
    const { engine } = engineFor(t, { send });
    engine.report(outage);
    await clock.tickAsync(60_000);
    assert.equal(engine.getState().reason, 'send_failed');
  }
  const send = t.mock.fn(() => new Promise(() => {}));
  const { engine } = engineFor(t, { send });
  for (let round = 0; round < 2; round++) {
    engine.report(outage);
    await clock.tickAsync(60_000);
  }
  assert.equal(send.mock.callCount(), 2);
});

test('two engines of one conversation on a page give one send', (t) => {
  const clock = fakeClock(t);
  const pair = [engineFor(t, { conversation: 'shared' }), engineFor(t, { conversation: 'shared' })];
  for (const { engine } of pair) engine.report(outage);
  assert.deepEqual(pair[0].engine.getState(), pair[1].engine.getState());
  clock.tick(60_000);
  assert.deepEqual(
    pair.map(({ sent }) => sent.length),
    [0, 1],
  );
});

test('bad input names the field and changes nothing', (t) => {
  const clock = fakeClock(t);
  const { engine } = engineFor(t);
  const before = engine.getState();
  const cycle = { type: 'sent' };
  cycle.self = cycle;
  const valid = { conversation: 'c', send() {} };
  for (const [call, message] of [
    [() => createAutoReply(), /options must be an object/],
    [() => createAutoReply({ ...valid, conversation: '' }), /options\.conversation must be a string that is not empty/],
    [() => createAutoReply({ ...valid, send: 'x' }), /options\.send must be a function/],
    [() => createAutoReply({ ...valid, defaultEnabled: 'yes' }), /options\.defaultEnabled must be true or false/],
    [() => createAutoReply({ ...valid, namespace: 7 }), /options\.namespace must be a string/],
    [() => createAutoReply({ ...valid, enabled: true }), /options\.enabled is not known/],
    [() => engine.report({ type: 'done' }), /event\.type must be one of loaded, .*but is "done"/],
    [() => engine.report(null), /event must be an object/],
    [() => engine.report(cycle), /event must be plain data/],
    [() => engine.report({ type: 'failed', error: '503' }), /event\.turn must be a string, but is missing/],
    [() => engine.report({ ...outage, partial: 1 }), /event\.partial must be true or false/],
    [() => engine.report({ ...outage, mayhaverun: true }), /event\.mayhaverun is not known/],
    [() => engine.hold(), /reason must be a string/],
    [() => engine.setEnabled('false'), /enabled must be true or false/],
    [() => engine.rename(5), /conversation must be a string/],
    [() => engine.subscribe(), /listener must be a function/],
    [() => loadSettings({}), /namespace must be a string/],
    [() => loadSettings().setRules('x'), /rules must be a list/],
  ]) {
    assert.throws(call, (error) => error instanceof Error && message.test(error.message), String(call));
  }
  assert.equal(engine.getState(), before);
  assert.equal(clock.countTimers(), 0);
});

test("settings are shared by a namespace's conversations, and by no other", (t) => {
  const settings = loadSettings('team');
  const lengths = [];
  t.after(settings.subscribe((rules) => lengths.push(rules.length)));
  const rule = {
    id: 'own',
    name: 'Own',
    enabled: true,
    match: { phrases: ['Gremlins'] },
    effect: 'send',
    replyText: 'Go on',
    delayMs: 0,
    cooldownMs: 0,
    maxPerBurst: 1,
  };
  settings.setRules([rule, ...settings.getRules()]);
  assert.throws(() => settings.setRules([{ ...rule, delayMs: NaN }]), /rule "own".*delayMs/);
  assert.deepEqual(lengths, [5, 6]);
  assert.deepEqual(loadSettings('team').match(new Error('GREMLINS!')), rule);
  assert.equal(loadSettings().match('gremlins'), undefined);

  const { engine, sent } = engineFor(t, { namespace: 'team' });
  engine.report({ ...outage, error: 'gremlins' });
  assert.deepEqual([sent[0].type, sent[0].text], ['reply', 'Go on']);
});

test("what a listener does to its rules does not change the settings'", () => {
  const settings = loadSettings('sorted by a listener');
  settings.subscribe((rules) => void rules.push(rules.shift()));
  assert.deepEqual([settings.match('HTTP 429').id, settings.getRules()[0].id], ['rate-limit', 'rate-limit']);
  assert.throws(() => (settings.match('HTTP 429').enabled = false), TypeError);
});
