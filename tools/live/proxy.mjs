// Stands between keepturn and an OpenAI-compatible provider. Each request meets the next fault, and is recorded.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { EventSourceParserStream } from 'eventsource-parser/stream';

const REFUSALS = { 429: 'Rate limit reached', 503: 'The server is overloaded' };

function refuse(response, { status, waitSeconds }) {
  response.writeHead(status, {
    'content-type': 'application/json',
    ...(waitSeconds && { 'retry-after': waitSeconds }),
  });
  response.end(JSON.stringify({ error: { message: REFUSALS[status] } }));
}

/** Passes the stream on until the text reaches `cutAfter`, a pattern from its start. */
async function relay(upstream, response, attempt, { cutAfter, isClean, onText }) {
  const send = (data) => new Promise((resolve) => response.write(`data: ${data}\n\n`, resolve));
  const events = upstream.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { data } of events) {
    const chunk = data === '[DONE]' ? {} : JSON.parse(data);
    const choice = chunk.choices?.[0];
    const text = attempt.text + (choice?.delta?.content ?? '');
    const kept = cutAfter?.exec(text)?.[0];
    if (kept !== undefined) {
      const delta = { content: kept.slice(attempt.text.length) };
      attempt.text += delta.content;
      attempt.isStruck = true;
      await send(JSON.stringify({ ...chunk, usage: undefined, choices: [{ ...choice, delta, finish_reason: null }] }));
      return void (isClean ? response.end() : response.socket?.end());
    }
    attempt.text = text;
    await send(data);
    onText?.(text);
  }
  response.end();
}

export async function startProxy({ baseUrl, apiKey }, faults) {
  const attempts = [];

  async function serve(request, response) {
    const body = await json(request);
    const fault = faults[attempts.length] ?? {};
    const attempt = { messages: body.messages, text: '', isStruck: fault.status !== undefined };
    attempts.push(attempt);
    if (fault.status) return refuse(response, fault);

    const gone = new AbortController();
    response.once('close', () => gone.abort());
    const upstream = await fetch(`${baseUrl.replace(/\/+$/, '')}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body: JSON.stringify(body),
      signal: gone.signal,
    });
    const passed = [...upstream.headers].filter(([name]) => /^(content-type|retry-after|x-ratelimit)/.test(name));
    response.writeHead(upstream.status, Object.fromEntries(passed));
    if (upstream.ok) await relay(upstream, response, attempt, fault);
    else response.end(await upstream.text());
  }

  // A provider that has died looks the same from behind the proxy.
  const server = createServer((request, response) => serve(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    attempts,
    close: () => server.close().closeAllConnections(),
  };
}
