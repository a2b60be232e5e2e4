// Mock providers behind the real provider packages. Each refuses the histories that the real one refuses.

/**
 * An event stream that heeds `signal`, as fetch does. Among `events` a number is a pause, and 'break' or 'hang' is how
 * it ends.
 */
export function eventStream(events, signal) {
  const left = [...events];
  const body = new ReadableStream({
    start: (stream) => signal?.addEventListener('abort', () => stream.error(signal.reason)),
    async pull(stream) {
      while (typeof left[0] === 'number') await sleep(left.shift());
      const event = left.shift();
      if (event === undefined) return stream.close();
      if (event === 'hang') return new Promise(() => {});
      if (event === 'break') return sleep(50).then(() => stream.error(new TypeError('terminated')));
      stream.enqueue(Buffer.from(typeof event === 'string' ? event : `data: ${JSON.stringify(event)}\n\n`));
    },
  });
  return new Response(body, { headers: { 'content-type': 'text/event-stream' } });
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const refusal =
  (status, seconds, message = 'Refused') =>
  () =>
    Response.json({ error: { message } }, { status, headers: seconds ? { 'retry-after': seconds } : {} });

// Each protocol writes the parts of a step. A part that is `isOpen` is the one that the stream was cut in.

const item = (when, fields) => ({ type: `response.output_item.${when}`, output_index: 0, item: fields });
const ofItem = (type, id, delta) => ({ type: `response.${type}.delta`, item_id: id, output_index: 0, delta });
const responses = {
  model: ({ createOpenAI }, options) => createOpenAI(options)('gpt-5'),
  start: [{ type: 'response.created', response: { id: 'r', created_at: 1, model: 'gpt-5' } }],
  part({ text, think, call, input, isOpen }, n) {
    const whole = (fields, delta, done) => [
      item('added', fields),
      ...delta,
      ...(isOpen ? [] : [item('done', { ...fields, ...done })]),
    ];
    if (think) return whole({ type: 'reasoning', id: `rs_${n}` }, [], { encrypted_content: 'signed' });
    if (!call) return whole({ type: 'message', id: `msg_${n}` }, [ofItem('output_text', `msg_${n}`, text)]);
    return whole(
      { type: 'function_call', id: `fc_${n}`, call_id: `call_${n}`, name: call, arguments: '' },
      [ofItem('function_call_arguments', `fc_${n}`, input)],
      { arguments: input, status: 'completed' },
    );
  },
  end: () => [{ type: 'response.completed', response: { usage: { input_tokens: 1, output_tokens: 1 } } }],
  objection({ input }, stored) {
    for (const [at, { type, id, call_id: call }] of input.entries()) {
      const next = input[at + 1];
      if (type === 'item_reference' && !stored.has(id)) return `item ${id} was never stored`;
      if (id?.startsWith('rs_') && (!next || next.role === 'user')) return 'reasoning without its following item';
      if (type === 'function_call' && input.filter((each) => each.call_id === call).length !== 2)
        return 'a call without one output';
    }
  },
};

const choice = (delta, reason = null) => ({ id: 'c', choices: [{ index: 0, delta, finish_reason: reason }] });
const completions = {
  model: ({ createOpenAI }, options) => createOpenAI(options).chat('gpt-4.1'),
  start: [choice({ role: 'assistant' })],
  part({ text, think, call, input, id }, n) {
    if (think) return [];
    if (!call) return [choice({ content: text })];
    const fields = { index: 0, id: id ?? `call_${n}`, type: 'function', function: { name: call, arguments: input } };
    return [choice({ tool_calls: [fields] })];
  },
  end: (hasCall) => [choice({}, hasCall ? 'tool_calls' : 'stop'), 'data: [DONE]\n\n'],
  objection({ messages }) {
    for (const [at, { role, content, tool_calls: calls = [] }] of messages.entries()) {
      if (role === 'assistant' && !content && calls.length === 0) return 'neither content nor tool calls';
      const results = messages.slice(at + 1, at + 1 + calls.length).map((message) => message.tool_call_id);
      if (calls.some(({ id }) => !results.includes(id))) return 'a call without a result after it';
    }
  },
};

const anthropic = {
  model: ({ createAnthropic }, options) => createAnthropic(options)('claude-sonnet-4-6'),
  start: [{ type: 'message_start', message: { id: 'm', role: 'assistant', usage: { input_tokens: 1 } } }],
  part({ text, think, call, search, found, input, isOpen }, index) {
    const block = (fields, ...deltas) => [
      { type: 'content_block_start', index, content_block: fields },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      ...(isOpen ? [] : [{ type: 'content_block_stop', index }]),
    ];
    const signature = isOpen ? [] : [{ type: 'signature_delta', signature: 'signed' }];
    const json = { type: 'input_json_delta', partial_json: search ? '{"query":"a"}' : input };
    if (think)
      return block({ type: 'thinking', thinking: '' }, { type: 'thinking_delta', thinking: think }, ...signature);
    if (search) return block({ type: 'server_tool_use', id: `srvtoolu_${index}`, name: 'web_search', input: {} }, json);
    if (found) return block({ type: 'web_search_tool_result', tool_use_id: found, content: [] });
    if (call) return block({ type: 'tool_use', id: `toolu_${index}`, name: call, input: {} }, json);
    return block({ type: 'text', text: '' }, { type: 'text_delta', text });
  },
  end: (hasCall, reason = hasCall ? 'tool_use' : 'end_turn') => [
    { type: 'message_delta', delta: { stop_reason: reason }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ],
  objection({ messages }) {
    // A paused turn may be handed back as it is.
    const isPaused = messages.at(-1).content.at(-1)?.type === 'server_tool_use';
    if (messages.at(-1).role !== 'user' && !isPaused) return 'a prefill';
    for (const [at, { role, content }] of messages.slice(0, isPaused ? -1 : undefined).entries()) {
      if (role !== 'assistant') continue;
      if (content.every(({ type, text }) => type === 'text' && !text.trim())) return 'a blank message';
      if (content.at(-1).type === 'thinking') return 'a message that ends in thinking';
      for (const { type, id, text, signature } of content) {
        if (text === '') return 'an empty text block';
        if (type === 'thinking' && signature !== 'signed') return 'thinking without its signature';
        // A search beside a client's call runs only when that call's result comes.
        const isDeferred = at === messages.length - 2 && content.some((block) => block.type === 'tool_use');
        if (type === 'server_tool_use' && isDeferred) continue;
        const results = type === 'tool_use' ? messages[at + 1].content : content;
        if (type.endsWith('tool_use') && !results.some((result) => result.tool_use_id === id))
          return `${type} without a result`;
      }
    }
  },
};

const candidate = (parts, finishReason) => ({ candidates: [{ content: { role: 'model', parts }, finishReason }] });
const gemini = {
  model: ({ createGoogleGenerativeAI }, options) => createGoogleGenerativeAI(options)('gemini-3-pro-preview'),
  start: [],
  part({ text, think, call, isOpen }) {
    if (!call) return [candidate([think ? { text: think, thought: true } : { text }])];
    return isOpen ? [] : [candidate([{ functionCall: { name: call, args: {} }, thoughtSignature: 'signed' }])];
  },
  end: () => [candidate([], 'STOP')],
  objection({ contents }) {
    for (const [at, { parts }] of contents.entries()) {
      if (parts.length === 0) return 'a turn without parts';
      const calls = parts.filter((part) => part.functionCall);
      const results = contents[at + 1]?.parts.filter((part) => part.functionResponse) ?? [];
      if (calls.length !== results.length) return 'not as many responses as calls';
      // The package puts a placeholder in the place of a lost signature, which costs the model its reasoning.
      if (calls.length > 0 && calls[0].thoughtSignature !== 'signed') return 'a call without its signature';
    }
  },
};

export const PROTOCOLS = {
  'OpenAI Responses': responses,
  'OpenAI Chat': completions,
  Anthropic: anthropic,
  Gemini: gemini,
};

/**
 * A provider that plays `script`, and then answers "Done". A step is a function that gives a response, or a list of
 * `{ text }`, `{ think }`, `{ call }`, `{ search }`, `{ found }` and pauses, which may end in 'break', 'hang' or 'pause_turn'.
 */
export function mockProvider(sdk, name, script) {
  const protocol = PROTOCOLS[name];
  const [left, stored, requests, objections] = [[...script], new Set(), [], []];
  let count = 0;
  async function fetch(_, { body, signal }) {
    requests.push({ body, signal, at: Date.now() });
    const objection = protocol.objection(JSON.parse(body), stored);
    if (objection) objections.push(objection);
    const step = objection ? refusal(400, 0, objection) : (left.shift() ?? [{ text: 'Done' }]);
    if (typeof step === 'function') return step();
    const ending = step.find((part) => typeof part === 'string');
    const events = step.flatMap((part) => {
      if (typeof part !== 'object') return part === ending ? [] : part;
      return protocol.part({ input: part.isOpen ? '{"fi' : '{}', ...part }, count++);
    });
    if (ending === 'break' || ending === 'hang') return eventStream([...protocol.start, ...events, ending], signal);
    for (const event of events) stored.add(event.item?.id);
    const hasCall = step.some((part) => part.call);
    return eventStream([...protocol.start, ...events, ...protocol.end(hasCall, ending)], signal);
  }
  return { model: protocol.model(sdk, { apiKey: 'unused', fetch }), requests, objections };
}
