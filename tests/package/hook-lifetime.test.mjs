// `useKeepturn` in real React, as components mount, change chats and leave.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useChat as useEarlyChat } from 'early-react';
import { init } from 'keepturn';
import { useKeepSend, useKeepturn } from 'keepturn/react';
import { StrictMode, createElement, useEffect } from 'react';
import { API, MINUTE, SDKS, SECOND, fakeTime, openApp, outline, stateOf } from '../support/chat-app.mjs';
import { refusal } from '../support/providers.mjs';

await init();
// Nothing is drawn, so this is all the DOM that React needs.
const listens = { addEventListener() {}, removeEventListener() {} };
globalThis.window = { ...listens, HTMLIFrameElement: Object };
const { createRoot } = await import('react-dom/client');

function Dialog({ keep }) {
  useEffect(() => keep.hold('dialog'), [keep]);
  return null;
}

for (const [name, sdk] of Object.entries({ ...SDKS, 'an early ai 7': { ...SDKS['ai 7'], useChat: useEarlyChat } })) {
  const { useChat } = sdk;

  function mount(t, script) {
    const app = openApp(t, script, { sdk });
    const root = createRoot({ ...listens, nodeType: 1, tagName: 'DIV', ownerDocument: { ...listens, nodeType: 9 } });
    const view = {};
    const expose = (values) => void Object.assign(view, values);
    function Page({ id, hasDialog, agent }) {
      const keep = useKeepturn({ ...app.options, conversation: id, requestOptions: () => ({ body: { agent } }) });
      const chat = keep.watch(
        useChat({ id, transport: new sdk.DefaultChatTransport({ api: API, fetch: keep.fetch }) }),
      );
      useEffect(() => expose({ keep, chat }));
      return hasDialog ? createElement(Dialog, { keep }) : null;
    }
    function Sidebar({ id }) {
      const sidebar = useKeepturn({ ...app.options, conversation: id });
      useEffect(() => expose({ sidebar }));
      return null;
    }
    app.atEnd(() => root.unmount());
    function show(props) {
      const parts = props ? [Page, ...(props.hasSidebar ? [Sidebar] : [])] : [];
      root.render(parts.map((part) => createElement(part, { ...props, key: part.name })));
      return app.pass(100);
    }
    const say = (text) => (void view.chat.sendMessage({ text }), app.pass(SECOND));
    return { app, view, show, say };
  }

  test(`${name}: a hold that a child takes as it mounts lasts until it leaves`, async (t) => {
    const { app, show, say } = mount(t, [refusal(503)]);
    await show({ id: 'a', hasDialog: true });
    await say('Go');
    await app.pass(MINUTE);
    assert.equal(app.sent().length, 1);
    await show({ id: 'a' });
    await app.pass(MINUTE);
    assert.equal(app.sent().length, 2);
  });

  test(`${name}: two components that mount together share their conversation's holds and state`, async (t) => {
    const { app, view, show, say } = mount(t, [refusal(503)]);
    await show({ id: 'a', hasSidebar: true });
    const release = view.sidebar.hold('dialog');
    await say('Go');
    await app.pass(MINUTE);
    assert.deepEqual([stateOf(view.keep), stateOf(view.sidebar), app.sent().length], ['held', 'held', 1]);
    release();
    await app.pass(MINUTE);
    assert.deepEqual([outline(view.chat.messages), app.sent().length], [['Go', 'Done'], 2]);
  });

  for (const [how, elsewhere] of [
    ['changing chats', { id: 'b' }],
    ['unmounting', undefined],
  ]) {
    test(`${name}: after ${how} in a countdown the turn goes on, and is there on coming back`, async (t) => {
      const { app, view, show, say } = mount(t, [refusal(503)]);
      await show({ id: 'a' });
      await say('Go');
      await show(elsewhere);
      await app.pass(MINUTE);
      assert.deepEqual(
        app.sent().map(({ body }) => [body.id, ...outline(body.messages)]),
        [
          ['a', 'Go'],
          ['a', 'Go'],
        ],
      );
      if (elsewhere) assert.deepEqual(view.chat.messages, []);
      await show({ id: 'a' });
      assert.deepEqual(outline(view.chat.messages), ['Go', 'Done']);
    });
  }

  test(`${name}: a chat that has stopped is let go when it unmounts`, async (t) => {
    const { app, view, show, say } = mount(t, [refusal(401)]);
    await show({ id: 'a' });
    await say('Go');
    const { getState } = view.keep;
    assert.equal(getState().phase, 'stopped');
    await show();
    await app.pass(MINUTE);
    await show({ id: 'a' });
    assert.notEqual(view.keep.getState, getState);
  });

  test(`${name}: a queued message goes to the agent that was chosen when it was written`, async (t) => {
    const { app, view, show, say } = mount(t, [[{ text: 'Slow' }, 5 * SECOND]]);
    await show({ id: 'a', agent: 'legal' });
    await say('Go');
    await show({ id: 'a', agent: 'sales' });
    view.keep.steer('Next', { queue: true });
    await show({ id: 'a', agent: 'billing' });
    await app.pass(MINUTE);
    assert.deepEqual(app.agents.slice(1), ['sales']);
  });
}

test("useKeepSend in strict mode calls the latest render's send, once, and no more after its component has left", async (t) => {
  const [{ pass }, sent, view] = [fakeTime(t), [], {}];
  const expose = (keep) => void (view.keep = keep);
  const root = createRoot({ ...listens, nodeType: 1, tagName: 'DIV', ownerDocument: { ...listens, nodeType: 9 } });
  function Page({ render }) {
    const send = ({ id }) => (sent.push(`${id} ${render}`), Promise.reject(new Error('503 Service Unavailable')));
    const keep = useKeepSend({ conversation: t.name, defaultEnabled: true, send });
    useEffect(() => expose(keep));
    return null;
  }
  const show = (render) => (root.render(createElement(StrictMode, null, createElement(Page, { render }))), pass(100));
  await show(1);
  await view.keep.send({ id: 'a', text: 'Go' });
  await show(2);
  await pass(5 * SECOND);
  root.unmount();
  await pass(10 * MINUTE);
  assert.deepEqual(sent, ['a 1', 'a 2']);
});
