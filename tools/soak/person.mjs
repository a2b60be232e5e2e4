// One conversation's client. It speaks the wire itself, so that no adapter can mend what the server got wrong.

import { setTimeout as pause } from 'node:timers/promises';
import { said } from '../../tests/support/turns.mjs';
import { faultIn, subjectOf } from './answer.mjs';

const RETRY_MS = 300;
const HISTORY = 6;
/** How the server says that it no longer has a turn. */
const GONE = [204, 410];

async function* eventsOf(response) {
  let rest = '';
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const blocks = (rest + text).split('\n\n');
    rest = blocks.pop();
    for (const block of blocks) {
      const [id, data] = [/^id: (.*)/m.exec(block)?.[1], /^data: (.*)/m.exec(block)?.[1]];
      if (data) yield { id, ...(data === '[DONE]' ? { type: 'done' } : { chunk: JSON.parse(data) }) };
    }
  }
}

export class Person {
  #messages = [];
  /** The last turn whose end this person has seen. */
  #known = '';
  #count = 0;
  #patience = new AbortController();

  constructor(conversation, fleet, tally) {
    Object.assign(this, { conversation, fleet, tally });
  }

  /** Sends a message, and sometimes queues another behind it. Returns whether all was answered in full. */
  async talk() {
    try {
      return await this.#talk();
    } catch (error) {
      if (!this.hasGivenUp) throw error;
      this.tally.fault('hang', `${this.conversation}, message ${this.#count}`);
      return false;
    }
  }

  giveUp() {
    this.#patience.abort();
  }

  get hasGivenUp() {
    return this.#patience.signal.aborted;
  }

  async #talk() {
    const message = this.#compose();
    this.#messages = this.#messages.slice(-HISTORY);
    const response = await this.#send(message);
    const queued = response.ok && Math.random() < 0.25 ? this.#compose() : undefined;
    const queueing = queued && (await this.#post('queue', { request: queued.id, messages: [queued] }));
    const isAnswered = await this.#hear(message, response);
    if (!queued) return isAnswered;
    if (isAnswered && queueing.ok) {
      const headers = { 'keepturn-turn': queued.id };
      return this.#hear(queued, await this.#ask(`?conversation=${this.conversation}`, { headers }));
    }
    await this.#post('stop', { turn: queued.id, withdraw: true });
    return false;
  }

  #compose() {
    return said(`${this.conversation}-${++this.#count}`);
  }

  /** Repeats a request, at any process, until one answers it. */
  async #ask(query, init) {
    const { signal } = this.#patience;
    for (; ; await pause(RETRY_MS, undefined, { signal })) {
      const response = await this.fleet.fetch(query, { ...init, signal }).catch(() => {});
      if (response && response.status !== 503) return response;
      await response?.body.cancel().catch(() => {});
    }
  }

  #post(action, body, headers) {
    const init = { method: 'POST', headers, body: JSON.stringify({ id: this.conversation, ...body }) };
    return this.#ask(`?conversation=${this.conversation}${action ? `&action=${action}` : ''}`, init);
  }

  /** A person who is behind learns of the latest turn, and sends again. */
  async #send(message) {
    for (; ; await pause(RETRY_MS)) {
      const headers = { 'keepturn-turn': String(new URLSearchParams({ known: this.#known })) };
      const response = await this.#post('', { request: message.id, messages: [...this.#messages, message] }, headers);
      if (response.status !== 409) return response;
      const news = await this.#ask(
        `?conversation=${this.conversation}&news=1&known=${this.#known}&message=${message.id}`,
      );
      this.#known = (await news.json().catch(() => {}))?.turn ?? this.#known;
      this.tally.note('caught up');
    }
  }

  async #hear(message, response) {
    const messages = [...this.#messages, message];
    const { deltas, end } = await this.#readToEnd(response);
    const fault =
      end === 'nothing' ? 'no ending' : faultIn(deltas, subjectOf(this.conversation, messages), end === 'finish');
    if (fault) this.tally.fault(fault, `${message.id}: ${deltas.join('')}${end}`);
    this.tally.note(end);
    if (end !== 'finish') return false;
    this.#messages = [...messages, { ...said(`${message.id}-answer`, deltas.join('')), role: 'assistant' }];
    return true;
  }

  /** Resumes wherever the stream breaks, and now and then breaks it on purpose. */
  async #readToEnd(first) {
    const [deltas, resume] = [[], first.headers.get('keepturn-resume')];
    if (resume) this.#known = new URLSearchParams(resume).get('at');
    let [lastId, end] = [undefined, 'nothing'];
    for (
      let response = first;
      ;
      response = await this.#ask(resume, { headers: lastId && { 'last-event-id': lastId } })
    ) {
      if (response.status !== 200) {
        const refusal = `HTTP ${response.status} ${await response.text().catch(() => '')}`;
        if (!GONE.includes(response.status)) this.tally.fault('a good request refused', refusal);
        return { deltas, end: refusal };
      }
      try {
        for await (const { id, type, chunk } of eventsOf(response)) {
          if (type === 'done') return { deltas, end };
          lastId = id ?? lastId;
          if (chunk.type === 'text-delta') deltas.push(chunk.delta);
          if (['finish', 'abort', 'error'].includes(chunk.type)) end = [chunk.type, chunk.errorText].join(' ').trim();
          if (chunk.type === 'text-delta' && Math.random() < 0.05) break;
        }
      } catch (error) {
        if (error instanceof SyntaxError) throw error;
        await pause(RETRY_MS);
      }
      this.tally.note('resumed');
    }
  }
}
