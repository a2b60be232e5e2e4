import { MockLanguageModelV3 } from 'ai/test';

export const said = (id, text = id) => ({ id, role: 'user', parts: [{ type: 'text', text }] });

export const say = (turn, delta) => turn.write({ type: 'text-delta', id: 't', delta });
export const stopped = (turn) => new Promise((resolve) => turn.signal.addEventListener('abort', resolve));

/** A promise that its `open()` resolves. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open: () => open() });
}

/** The name that the server has given to the turn that `response` streams. */
export const nameOf = (response) => new URLSearchParams(response.headers.get('keepturn-resume')).get('at');

export const eventsIn = (text) =>
  text
    .split('\n')
    .filter((line) => line.startsWith('data: {'))
    .map((line) => JSON.parse(line.slice(6)));

/** The text of an answer, and the type of its last event. */
export async function gistOf(response) {
  const events = eventsIn(await (await response).text());
  return `${events.map(({ delta }) => delta ?? '').join('')} ${events.at(-1)?.type}`;
}

/** A client of one conversation, on `handle`, which takes a `Request`. */
export function clientOf(handle, conversation, url = 'http://localhost/chat') {
  const post = (query, body, headers) =>
    handle(
      new Request(`${url}${query}`, { method: 'POST', headers, body: JSON.stringify({ id: conversation, ...body }) }),
    );
  const send = (id, headers, earlier = []) => post('', { messages: [...earlier, said(id)] }, headers);
  return {
    post,
    send,
    ask: (...message) => gistOf(send(...message)),
    steer: (id, action = 'steer') => post(`?action=${action}`, { messages: [said(id)] }),
    stop: (turn) => post('?action=stop', { turn }),
    /** What a page has missed that has the answer to `message`, from the turn named `known`. */
    news: async (page) =>
      (await handle(new Request(`${url}?${new URLSearchParams({ conversation, news: 1, ...page })}`))).json(),
    resume: (response, lastId) =>
      handle(
        new Request(new URL(response.headers.get('keepturn-resume'), url), {
          headers: lastId && { 'last-event-id': lastId },
        }),
      ),
  };
}

const finish = (unified) => ({
  type: 'finish',
  finishReason: { unified },
  usage: { inputTokens: {}, outputTokens: {} },
});

/** A model's step that says each string of `pieces`, waits for each promise, and fails at an error. */
export const speaks = (...pieces) => [
  { type: 'text-start', id: 't' },
  ...pieces.map((piece) => (typeof piece === 'string' ? { type: 'text-delta', id: 't', delta: piece } : piece)),
  { type: 'text-end', id: 't' },
  finish('stop'),
];

export const calls = (toolName) => [
  { type: 'tool-call', toolCallId: 'call', toolName, input: '{}' },
  finish('tool-calls'),
];

async function* play(parts) {
  for (const part of parts) {
    if (part instanceof Error) return yield { type: 'error', error: part };
    if (part instanceof Promise) await part;
    else yield part;
  }
}

/** A model that plays one of `steps` for each call, and says "Done" after the last. */
export function scriptedModel(...steps) {
  return new MockLanguageModelV3({
    doStream: async () => ({ stream: ReadableStream.from(play(steps.shift() ?? speaks('Done'))) }),
  });
}

/** Each message as its role and its texts. A steer shows as its text. */
export const outline = (messages) =>
  messages.map(
    ({ role, parts }) => `${role}: ${parts.flatMap((part) => part.text ?? part.data?.parts?.[0].text ?? []).join('|')}`,
  );
