// However an answer is cut, the provider takes what follows.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { init } from 'keepturn';
import { MINUTE, SDKS, SECOND, STACKS, TURNS, openApp, outline } from '../support/chat-app.mjs';
import { PROTOCOLS, refusal } from '../support/providers.mjs';
import { said } from '../support/turns.mjs';

await init();
const [THINK, LOOK, HALF] = [{ think: 'Let me see.' }, { call: 'look' }, { text: 'Half', isOpen: true }];
const lastPrompt = (app) => app.provider.requests.at(-1).body;

/** The steps of an answer, up to the place where it is cut. */
const CUTS = {
  'in its text': [[THINK, HALF]],
  'after only blanks': [[{ text: ' \n', isOpen: true }]],
  'in its reasoning': [[{ ...THINK, isOpen: true }]],
  'after the reasoning that follows a tool': [[THINK, LOOK], [THINK]],
  'after the blanks that follow a tool': [[THINK, LOOK], [{ text: '\n', isOpen: true }]],
  "in a tool's input": [[THINK, { text: 'Looking.' }, { ...LOOK, isOpen: true }]],
  'after a call': [[THINK, { call: 'ask' }]],
};

for (const [name, stack] of STACKS) {
  for (const provider of Object.keys(PROTOCOLS)) {
    const cuts = {
      ...CUTS,
      ...(provider === 'Anthropic' && { 'in a web search': [[{ text: 'So.' }, { search: true }]] }),
    };
    for (const [where, steps] of Object.entries(cuts)) {
      for (const then of ['an automatic send', 'Stop and a message', 'Stop, a reload and a message']) {
        test(`${name}, ${provider}: an answer is cut ${where}, and ${then} gets an answer`, async (t) => {
          const isStop = then.startsWith('Stop');
          const script = [...steps.slice(0, -1), [...steps.at(-1), isStop ? 'hang' : 'break']];
          const app = openApp(t, script, { ...stack, provider });
          let page = app.open();
          await page.say('Go', 5 * SECOND);
          if (isStop) await page.stop();
          if (then.includes('reload')) page = await page.reload();
          if (isStop) await page.say('Something else');
          assert.deepEqual([app.provider.objections, page.shown().at(-1), page.state()], [[], 'Done', 'idle']);
          await page.say('And then?');
          assert.deepEqual([app.provider.objections, page.shown().slice(-2)], [[], ['And then?', 'Done']]);

          assert.equal(app.ran.length, steps.length - 1);
          if (steps.at(-1).includes(HALF)) assert.match(lastPrompt(app), /Half/);
          if (steps.length === 1) return;
          assert.match(lastPrompt(app), /look result/);
          if (provider !== 'OpenAI Chat') assert.match(lastPrompt(app), /signed|rs_0/);
        });
      }
    }
  }

  test(`${name}: a cut answer goes on where OpenAI is told to store nothing`, async (t) => {
    const call = { providerOptions: { openai: { store: false } } };
    const app = openApp(
      t,
      [
        [THINK, LOOK],
        [THINK, 'break'],
      ],
      { ...stack, provider: 'OpenAI Responses', call },
    );
    const page = app.open();
    await page.say('Go', 5 * SECOND);
    assert.deepEqual([app.provider.objections, page.shown().at(-1)], [[], 'Done']);
  });

  test(`${name}: after Stop during a tool and a reload, the model hears that the tool may have run`, async (t) => {
    const app = openApp(t, [[{ call: 'build' }]], stack);
    const first = app.open();
    await first.say('Build it');
    await first.stop();
    if (stack.server === TURNS) assert.deepEqual(outline(app.saved), ['Build it', 'output-error']);
    const page = await first.reload();
    await page.say('Something else');
    assert.deepEqual([page.shown().at(-1), app.ran], ['Done', ['build']]);
    assert.match(lastPrompt(app), /may have run/);
  });

  test(`${name}: a reload during a client tool does not end the chat`, async (t) => {
    const app = openApp(t, [[{ call: 'ask' }]], stack);
    const first = app.open();
    await first.say('Ask me');
    if (stack.server === TURNS) assert.deepEqual(outline(app.saved), ['Ask me', 'input-available']);
    const page = await first.reload();
    await page.say('Something else');
    assert.deepEqual(page.shown(), ['Ask me', 'output-error', 'Something else', 'Done']);
  });

  for (const [state, approval, closed] of [
    ['input-available', undefined, 'output-error'],
    ['approval-requested', { id: 'p' }, 'output-denied'],
    ['approval-responded', { id: 'p', approved: false }, 'output-denied'],
    ['approval-responded', { id: 'p', approved: true }, 'output-error'],
  ]) {
    test(`${name}: a call far back in a loaded chat that is ${state} becomes ${closed}`, async (t) => {
      const app = openApp(t, [], stack);
      const parts = [{ type: 'step-start' }, { type: 'tool-pay', toolCallId: 'c', input: {}, state, approval }];
      const later = { id: 'b', role: 'assistant', parts: [{ type: 'text', text: 'Hi' }] };
      const page = app.open({ messages: [said('Pay'), { id: 'a', role: 'assistant', parts }, said('Hello'), later] });
      await page.say('Well?');
      assert.deepEqual([page.shown(), app.ran], [['Pay', closed, 'Hello', 'Hi', 'Well?', 'Done'], []]);
      assert.equal(/may have run/.test(lastPrompt(app)), closed === 'output-error');
    });
  }

  test(`${name}: an approval that the person has moved past is denied, and its old button does nothing`, async (t) => {
    const app = openApp(t, [[{ call: 'pay' }]], stack);
    const page = app.open();
    await page.say('Pay');
    await page.say('Never mind');
    await page.approve();
    await page.say('Hello');
    assert.deepEqual([page.shown(), app.ran], [['Pay', 'output-denied', 'Never mind', 'Done', 'Hello', 'Done'], []]);
  });

  test(`${name}: an approval that is still open after a reload can be given`, async (t) => {
    const app = openApp(t, [[{ call: 'pay' }]], stack);
    const first = app.open();
    await first.say('Pay', 10 * MINUTE);
    const page = await first.reload();
    await page.approve(3 * SECOND);
    assert.deepEqual([page.shown(), app.ran], [['Pay', 'output-available|Done'], ['pay']]);
  });

  test(`${name}: an approved tool meets two rate limits, runs once, and its answer follows Continue`, async (t) => {
    const app = openApp(t, [[{ call: 'pay' }], refusal(429), refusal(429)], stack);
    const page = app.open();
    await page.say('Pay');
    await page.approve(MINUTE);
    assert.deepEqual([page.shown(), app.ran], [['Pay', 'output-available', 'Continue', 'Done'], ['pay']]);
    if (stack.server === TURNS) assert.deepEqual(outline(app.saved), page.shown());
  });

  test(`${name}: a client tool runs for each call, though the provider gives them one id`, async (t) => {
    const step = [{ call: 'ask', id: 'call_0' }];
    const app = openApp(t, [step, step], { ...stack, provider: 'OpenAI Chat' });
    const page = app.open({
      chat: (keep) => ({
        sendAutomaticallyWhen: stack.sdk.lastAssistantMessageIsCompleteWithToolCalls,
        onToolCall: keep.once(({ toolCall: { toolCallId } }) => {
          void page.chat.addToolOutput({ tool: 'ask', toolCallId, output: app.ran.push('ask') });
        }),
      }),
    });
    await page.say('Ask twice');
    assert.deepEqual(app.ran, ['ask', 'ask']);
    assert.match(page.shown().at(-1), /Done$/);
  });

  test(`${name}: a tool's error that the app redacts stays on the server`, async (t) => {
    const app = openApp(t, [[{ call: 'query' }]], { ...stack, answering: { redactToolErrors: true } });
    const page = app.open();
    await page.say('Query');
    assert.deepEqual(page.shown(), ['Query', 'output-error|Done']);
    assert.doesNotMatch(JSON.stringify(page.chat.messages), /secret/);
  });
}

for (const [name, sdk] of Object.entries(SDKS)) {
  for (const ending of ['hang', 'break']) {
    test(`${name}: a server that keeps the history itself goes on after a ${ending} in a call`, async (t) => {
      const app = openApp(t, [[{ text: 'So.' }, { call: 'ask' }, ending]], { sdk, server: TURNS });
      const prepareSendMessagesRequest = ({ id, messages }) => ({ body: { id, message: messages.at(-1) } });
      const page = app.open({ transport: { prepareSendMessagesRequest } });
      await page.say('Go', 5 * SECOND);
      if (ending === 'hang') await page.stop().then(() => page.say('Something else'));
      assert.deepEqual([app.provider.objections, page.shown().at(-1)], [[], 'Done']);
    });
  }
}
