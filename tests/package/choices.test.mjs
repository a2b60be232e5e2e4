// Which agent and model a send goes to, and how long auto-reply keeps at it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createAutoReply, init, loadSettings } from 'keepturn';
import { MINUTE, SECOND, STACKS, TURNS, everythingStored, fakeTime, openApp } from '../support/chat-app.mjs';
import { refusal } from '../support/providers.mjs';

await init();
const models = () => ['first', 'second'];
const modelsOf = (app) => app.sent().map(({ body }) => body.model ?? 'first');
const LOOK = [{ call: 'look' }];
const NOT_FOUND = refusal(404, 0, 'The model `first` does not exist');

for (const [name, stack] of STACKS) {
  for (const [story, failure, expected, { rules, body, ...keeper } = {}] of [
    ['a model that is limited gives way to the next', refusal(429, 60), ['first', 'second']],
    ['a short wait is waited out', refusal(429, 8), ['first', 'first']],
    ['with the rules off no other model is tried', refusal(429), ['first'], { rules: { enabled: false } }],
    ['a rule that says stop stops a fallback', refusal(429), ['first'], { rules: { effect: 'stop' } }],
    ['a missing model gives way without a rule', NOT_FOUND, ['first', 'second'], { rules: { enabled: false } }],
    ['a picked model is waited for', refusal(429, 60), ['first', 'first'], { body: { model: 'first' } }],
    ['a picked model that is missing is not swapped', NOT_FOUND, ['first'], { body: { model: 'first' } }],
    [
      'a model that the app filled in gives way',
      refusal(429),
      ['first', 'second'],
      { body: { model: 'first' }, isModelPicked: () => false },
    ],
  ]) {
    test(`${name}: ${story}`, async (t) => {
      const app = openApp(t, [failure], stack);
      const settings = loadSettings(t.name);
      if (rules) settings.setRules(settings.getRules().map((rule) => ({ ...rule, ...rules })));
      await app.open({ keeper: { models, ...keeper }, transport: { body } }).say('Go', 2 * MINUTE);
      assert.deepEqual(modelsOf(app), expected);
    });
  }

  test(`${name}: a fallback lasts through an approval, and ends with the turn`, async (t) => {
    const app = openApp(t, [refusal(429), [{ call: 'pay' }]], stack);
    const page = app.open({ keeper: { models } });
    await page.say('Pay', 5 * SECOND);
    await page.approve(3 * SECOND);
    await page.say('Thanks');
    assert.deepEqual(modelsOf(app), ['first', 'second', 'second', 'first']);
  });

  test(`${name}: an automatic send keeps the failed request's model, and Send now takes the picker's`, async (t) => {
    const app = openApp(t, [refusal(429), NOT_FOUND], stack);
    let model = 'first';
    const page = app.open({ transport: { body: () => ({ model }) } });
    await page.say('Go');
    model = 'second';
    await app.pass(MINUTE);
    page.keep.sendNow();
    await app.pass(SECOND);
    assert.deepEqual(
      [modelsOf(app), page.shown()],
      [
        ['first', 'first', 'second'],
        ['Go', 'Done'],
      ],
    );
  });

  for (const agent of ['legal', 'sales']) {
    const isSame = agent === 'legal';
    test(`${name}: after a reload with ${isSame ? 'the same agent the send goes' : 'another agent the send waits'}`, async (t) => {
      const app = openApp(t, [refusal(429, 20)], stack);
      const first = app.open({ transport: { body: { agent: 'legal', key: 'private-key' } } });
      await first.say('Go');
      assert.doesNotMatch(everythingStored(), /private-key/);
      const page = await first.reload({ transport: { body: { agent, key: 'private-key' } } });
      await app.pass(MINUTE);
      assert.deepEqual([page.state(), app.sent().length], isSame ? ['idle', 2] : ['stopped: choices_changed', 1]);
      page.keep.sendNow();
      await app.pass(SECOND);
      assert.deepEqual([app.sent().at(-1).body.agent, page.shown()], [agent, ['Go', 'Done']]);
    });
  }

  test(`${name}: an agent that gets further between rate limits finishes its job`, async (t) => {
    const app = openApp(t, Array.from({ length: 8 }, () => [LOOK, LOOK, refusal(429)]).flat(), stack);
    const page = app.open();
    await page.say('Do it all', 3 * MINUTE);
    assert.deepEqual([app.ran.length, page.shown().at(-1)], [16, 'Done']);
  });

  test(`${name}: progress does not lift the limit on unattended sends`, async (t) => {
    const app = openApp(t, Array.from({ length: 30 }, () => [LOOK, refusal(429)]).flat(), stack);
    const page = app.open();
    await page.say('Do it all', 10 * MINUTE);
    assert.deepEqual([app.sent().length, page.state()], [21, 'stopped: unattended_limit']);
  });

  if (stack.server === TURNS) continue;

  test(`${name}: an hour's outage is outlasted, and its refused sends leave the unattended limit alone`, async (t) => {
    const app = openApp(t, Array.from({ length: 10 }, () => [LOOK, refusal(429)]).flat(), stack);
    const end = Date.now() + 60 * MINUTE;
    app.gateway = () => (Date.now() < end ? refusal(503)() : undefined);
    const page = app.open();
    await page.say('Go', 80 * MINUTE);
    assert.equal(page.shown().at(-1), 'Done');
  });

  test(`${name}: sending ends the hold for typing`, async (t) => {
    const page = openApp(t, [refusal(429)], stack).open();
    page.keep.report({ type: 'typed' });
    await page.say('Go');
    assert.equal(page.state(), 'counting');
  });
}

for (const gapMs of [0, 50]) {
  test(`twelve chats, ${gapMs} ms apart, on an account that allows one at a time are all answered`, async (t) => {
    const { pass, atEnd } = fakeTime(t);
    let [freeAt, answered] = [0, 0];
    for (let chat = 0; chat < 12; chat++) {
      const send = () => {
        engine.report({ type: 'started' });
        if (Date.now() < freeAt) return engine.report({ type: 'failed', turn: 'turn', error: { status: 429 } });
        [freeAt, answered] = [Date.now() + 10 * SECOND, answered + 1];
        setTimeout(() => engine.report({ type: 'finished' }), 10 * SECOND);
      };
      const engine = createAutoReply({ namespace: t.name, conversation: `chat ${chat}`, defaultEnabled: true, send });
      atEnd(() => engine.dispose());
      setTimeout(send, chat * gapMs);
    }
    await pass(60 * MINUTE);
    assert.equal(answered, 12);
  });
}
