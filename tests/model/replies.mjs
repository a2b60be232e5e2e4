// What the provider can be told to do with a call. `n` counts the story's calls.

/** In a reply's parts: some time passes. */
export const PAUSE = { type: 'pause' };

const item = (itemId) => ({ providerMetadata: { openai: { itemId } } });

function streamed(kind, id, first, second) {
  return [
    { type: `${kind}-start`, id, ...item(id) },
    PAUSE,
    { type: `${kind}-delta`, id, delta: first },
    PAUSE,
    { type: `${kind}-delta`, id, delta: second },
    { type: `${kind}-end`, id },
  ];
}

const text = (n) => streamed('text', `msg_${n}`, `Answer ${n}`, ' ends.');
const reasoning = (n) => streamed('reasoning', `rs_${n}`, 'Let me', ' think.');

function toolCall(toolName, n) {
  const id = `${toolName}${n}`;
  return [
    { type: 'tool-input-start', id, toolName },
    { type: 'tool-input-delta', id, delta: '{"what":' },
    PAUSE,
    { type: 'tool-input-delta', id, delta: '"it"}' },
    { type: 'tool-input-end', id },
    { type: 'tool-call', toolCallId: id, toolName, input: '{"what":"it"}', ...item(`fc_${n}`) },
    PAUSE,
  ];
}

const untilLastPause = (parts) => parts.slice(0, parts.lastIndexOf(PAUSE) + 1);

/** A reply is a refusal with a `status`, or `parts` and how they end. */
export const REPLIES = {
  answer: (n) => ({ parts: text(n), ending: 'answer' }),
  think: (n) => ({ parts: [...reasoning(n), ...text(n)], ending: 'answer' }),
  'server-tool': (n) => ({ parts: [...reasoning(n), ...toolCall('look', n)], ending: 'tools' }),
  'client-tool': (n) => ({ parts: toolCall('locate', n), ending: 'tools' }),
  approval: (n) => ({ parts: [...text(n), ...toolCall('pay', n)], ending: 'tools' }),
  empty: () => ({ parts: [PAUSE], ending: 'empty' }),
  'only-reasoning': (n) => ({ parts: reasoning(n), ending: 'empty' }),
  'cut-text': (n) => ({ parts: untilLastPause(text(n)), ending: 'error' }),
  'closed-text': (n) => ({ parts: untilLastPause(text(n)), ending: 'close' }),
  'cut-reasoning': (n) => ({ parts: untilLastPause(reasoning(n)), ending: 'error' }),
  'cut-input': (n) => ({ parts: [...reasoning(n), ...toolCall('look', n).slice(0, 3)], ending: 'error' }),
  silence: () => ({ parts: [], ending: 'never' }),
  stall: (n) => ({ parts: untilLastPause(text(n)), ending: 'never' }),
  crash: () => ({ parts: [], ending: 'never', crashes: true }),
  limit: () => ({ status: 429, message: 'Rate limit reached', waitMs: 20_000 }),
  'long-limit': () => ({ status: 429, message: 'Rate limit reached', waitMs: 90_000 }),
  overloaded: () => ({ status: 503, message: 'The server is overloaded' }),
  'no-credit': () => ({ status: 402, message: 'Your credit balance is too low' }),
};
