import type { ModelMessage, UIMessageChunk } from 'ai';
import type { Joiner } from '../../wasm/server.js';
import { type Part, withoutItemId } from '../model/protocol.js';
import { server } from '../wasm.js';
import { INTERRUPTED } from '../../adapters/texts.js';

/** What a run needs to go on with the answer that the runs before it have left in the log. */
export class Rerun {
  /** The last step has ended, and nothing in it needs the model again. */
  readonly isComplete: boolean;
  readonly #dropped = new Set<unknown>();
  readonly #openCalls = new Set<string>();
  #openText: string | undefined;
  /** The text of the last step, unless a call has followed it. */
  #text = '';
  #isInStep = false;
  #joiner: Joiner | undefined;
  /** The new run's id for the text that is being joined on, and the log's. */
  #joined: [string, string] | undefined;
  #isFirstStep = true;
  readonly #hasStart: boolean;
  /** The app's own parts that the log has, as JSON. A new run writes them again. */
  readonly #own: string[];

  constructor(chunks: UIMessageChunk[]) {
    this.#own = chunks.filter(({ type }) => type.startsWith('data-')).map((chunk) => JSON.stringify(chunk));
    this.#hasStart = chunks.some(({ type }) => type === 'start');
    let hasCall = false;
    for (const chunk of chunks) {
      if (chunk.type === 'start-step')
        [this.#text, this.#openText, this.#isInStep, hasCall] = ['', undefined, true, false];
      else if (chunk.type === 'finish-step') [this.#openText, this.#isInStep] = [undefined, false];
      else if (chunk.type === 'text-start') this.#openText = chunk.id;
      else if (chunk.type === 'text-delta') this.#text += chunk.delta;
      else if (chunk.type === 'text-end') this.#openText = undefined;
      else if (chunk.type === 'tool-input-available' || chunk.type === 'tool-input-error') {
        hasCall = true;
        if (!chunk.providerExecuted) this.#openCalls.add(chunk.toolCallId);
      } else if (chunk.type.startsWith('tool-output-') && !('preliminary' in chunk && chunk.preliminary))
        this.#openCalls.delete((chunk as { toolCallId: string }).toolCallId);
    }
    if (hasCall || !/\S/.test(this.#text)) this.#text = '';
    this.isComplete = !this.#isInStep && (this.#text !== '' || this.#openCalls.size > 0);
  }

  /** The chunks that close what cannot go on. */
  closing(): UIMessageChunk[] {
    const calls = [...this.#openCalls].map((toolCallId) => ({
      type: 'tool-output-error' as const,
      toolCallId,
      errorText: INTERRUPTED,
    }));
    if (this.#text !== '' || !this.#isInStep) return calls;
    return [...calls, ...(this.#openText === undefined ? [] : [{ type: 'text-end' as const, id: this.#openText }])];
  }

  /** `messages`, with the request to go on if they end in mid-text. It is never saved or shown. */
  prompt(messages: ModelMessage[]): ModelMessage[] {
    if (this.#text === '' || messages.at(-1)?.role !== 'assistant') return messages;
    this.#joiner = new (server().Joiner)(this.#text);
    return [...messages, { role: 'user', content: this.#joiner.instruction() }];
  }

  /** Reasoning before the joined text is about the instruction, and would come to stand after that text. */
  #dropsReasoning({ type, id }: Part): boolean {
    if (type === 'reasoning-start' && !this.#joined) this.#dropped.add(id);
    return this.#dropped.has(id);
  }

  /** What the log gets of a chunk of the new run. Its first step is one with the cut one. */
  take(given: UIMessageChunk): UIMessageChunk[] {
    if (given.type === 'start' && given.messageMetadata === undefined && this.#hasStart) return [];
    const known = given.type.startsWith('data-') && !('id' in given) ? this.#own.indexOf(JSON.stringify(given)) : -1;
    if (known >= 0) return (this.#own.splice(known, 1), []);
    if (!this.#joiner || !this.#isFirstStep) return [given];
    const chunk = withoutItemId(given as Part) as UIMessageChunk;
    if (chunk.type === 'start-step' && this.#isInStep) return [];
    if (chunk.type.startsWith('reasoning-') && this.#dropsReasoning(chunk as Part)) return [];
    if (chunk.type === 'text-start' && !this.#joined) {
      this.#joined = [chunk.id, this.#openText ?? chunk.id];
      const isOpen = this.#openText !== undefined;
      this.#openText = undefined;
      return isOpen ? [] : [chunk];
    }
    const [from, id = ''] = this.#joined ?? [];
    const delta = (text: string): UIMessageChunk[] => (text ? [{ type: 'text-delta', id, delta: text }] : []);
    if (chunk.type === 'text-delta' && chunk.id === from) return delta(this.#joiner.push(chunk.delta));
    if (chunk.type === 'text-end' && chunk.id === from) return [...delta(this.#joiner.finish()), { ...chunk, id }];
    if (chunk.type !== 'finish-step') return [chunk];
    this.#isFirstStep = false;
    return this.#openText === undefined ? [chunk] : [{ type: 'text-end', id: this.#openText }, chunk];
  }
}
