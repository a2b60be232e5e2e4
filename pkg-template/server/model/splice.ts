import type { Sign } from '../../generated/Sign.js';
import type { Joiner } from '../../wasm/server.js';
import { server } from '../wasm.js';
import { type Call, type Metadata, type Part, hasItemId, withoutItemId } from './protocol.js';

/** The parts of a model call's attempts, on their way out as one step. */
export class Splice {
  /** The step's text so far. */
  text = '';
  /** What the present attempt has said. */
  signs: Sign[] = [];
  /** The provider has run a tool or made a file, which another attempt would do again. */
  hasActed = false;
  /** Calls, and ends that carry an item's id. They leave only with a finished attempt. */
  #held: Part[] = [];
  /** The last text's end, which a cut may follow. */
  #textEnd: Part | undefined;
  /** The parts that have begun and not ended, by the provider's type and id: their own id, and the ids held back. */
  readonly #open = new Map<string, { id: string; metadata: Metadata | undefined }>();
  /** The id of the text that a cut has left open. */
  #cutText: string | undefined;
  #joiner: Joiner | undefined;
  #joinedId: string | undefined;
  #attempts = 0;
  #hasStarted = false;
  #isUnlinked = false;
  readonly #sources = new Set<unknown>();

  constructor(private readonly emit: (part: Part) => void) {}

  /** Begins an attempt, and returns its call. A fallback's items are nothing that the next step's model could look up. */
  begin(call: Call, isFallback: boolean): Call {
    const isJoined = /\S/.test(this.text);
    [this.signs, this.#isUnlinked] = [['step'], isJoined || isFallback];
    this.#attempts++;
    if (!isJoined) return call;
    this.#joiner = new (server().Joiner)(this.text);
    const say = (role: string, text: string): Call['prompt'][0] => ({ role, content: [{ type: 'text', text }] });
    return { ...call, prompt: [...call.prompt, say('assistant', this.text), say('user', this.#joiner.instruction())] };
  }

  take(part: Part): void {
    const { type } = part;
    if (type === 'text-delta') return this.#takeText(part);
    if (type === 'stream-start' && this.#hasStarted) return;
    this.#hasStarted = true;
    if (['stream-start', 'response-metadata', 'raw', 'ping'].includes(type)) return this.emit(part);
    // Reasoning before the joined text is about the instruction, and would come to stand after that text.
    const isAboutJoin =
      type === 'reasoning-start' ? this.#joiner && this.#cutText !== undefined : !this.#open.has(`reasoning${part.id}`);
    if (/^reasoning-(start|delta|end)/.test(type) && isAboutJoin && this.#attempts > 1) return;
    if (type === 'text-end' || type === 'reasoning-end') return this.#end(part);
    // What a cut stream flushes comes after its text's end, and may be half a call.
    if ((type === 'tool-call' && !part.providerExecuted) || type === 'tool-approval-request') {
      this.#sign('call');
      return void this.#held.push(part);
    }
    if (type !== 'tool-input-end') this.#releaseText();
    if (type === 'text-start' || type === 'reasoning-start') return this.#begin(part);
    if (type === 'reasoning-delta') return this.emit(withoutItemId(this.#renamed(part, 'reasoning')));
    if (type === 'source' && this.#isRepeated(part)) return;
    this.hasActed ||= part.providerExecuted === true || type === 'file';
    if (this.hasActed) this.#sign('content');
    this.emit(part.providerExecuted || type === 'tool-result' ? part : withoutItemId(part));
  }

  #isRepeated(source: Part & { url?: string }): boolean {
    const name = source.url ?? source.id;
    return this.#sources.size === this.#sources.add(name).size && this.#attempts > 1;
  }

  #sign(sign: Sign): void {
    if (!this.signs.includes(sign)) this.signs.push(sign);
  }

  #begin(part: Part): void {
    const kind = part.type.slice(0, -'-start'.length);
    const goesOn = kind === 'text' ? this.#cutText : undefined;
    // Providers number their parts anew in each response.
    const id = goesOn ?? (this.#attempts > 1 ? `${part.id}-${this.#attempts}` : part.id!);
    this.#open.set(kind + part.id, { id, metadata: hasItemId(part) ? part.providerMetadata : undefined });
    if (goesOn === undefined) this.emit({ ...withoutItemId(part), id });
    else this.#cutText = undefined;
  }

  #renamed(part: Part, kind: string): Part {
    return this.#attempts > 1 ? { ...part, id: this.#open.get(kind + part.id)?.id ?? part.id } : part;
  }

  #takeText(given: Part): void {
    let part = withoutItemId(this.#renamed(given, 'text'));
    if (this.signs.length === 1 && /\S/.test(part.delta!)) this.#sign('content');
    if (this.#joiner) {
      [part, this.#joinedId] = [{ ...part, delta: this.#joiner.push(part.delta!) }, part.id];
      if (this.#joiner.isJoined()) this.#dropJoiner();
      if (!part.delta && !part.providerMetadata) return;
    }
    this.text += part.delta;
    this.emit(part);
  }

  #dropJoiner(): void {
    this.#joiner?.free();
    this.#joiner = this.#joinedId = undefined;
  }

  #end(given: Part): void {
    const kind = given.type.slice(0, -'-end'.length);
    const providerMetadata = given.providerMetadata ?? this.#open.get(kind + given.id)?.metadata;
    const part = { ...this.#renamed(given, kind), ...(providerMetadata && { providerMetadata }) };
    this.#open.delete(kind + given.id);
    if (kind === 'text') {
      if (this.#textEnd) this.#releaseText();
      this.#textEnd = part;
    } else this.#release(part);
  }

  #release(end: Part): void {
    if (hasItemId(end) && !this.#isUnlinked) this.#held.push(end);
    else this.emit(withoutItemId(end));
  }

  /** Something follows the text, so the text is complete. */
  #releaseText(): void {
    const id = this.#joinedId;
    const delta = id === undefined ? '' : this.#joiner!.finish();
    if (id !== undefined) this.#dropJoiner();
    this.text += delta;
    if (delta) this.emit({ type: 'text-delta', id, delta });
    if (this.#textEnd) this.#release(this.#textEnd);
    this.#textEnd = undefined;
  }

  /** The attempt has finished. */
  finish(): void {
    this.#releaseText();
    this.#dropJoiner();
    if (this.#cutText !== undefined) this.emit({ type: 'text-end', id: this.#cutText });
    for (const part of this.#held.splice(0)) this.emit(this.#isUnlinked ? withoutItemId(part) : part);
  }

  /** The attempt has failed. Its calls never run, and its last text stays open for the next. */
  cut(): void {
    this.#dropJoiner();
    const ends = [...this.#open].map(([key, { id }]) => ({
      type: key.startsWith('text') ? 'text-end' : 'reasoning-end',
      id,
    }));
    const unended: Part[] = [...this.#held.filter(({ type }) => type.endsWith('-end')), ...ends];
    if (this.#textEnd) unended.push(this.#textEnd);
    const last = unended.findLast(({ type }) => type === 'text-end');
    this.#cutText = last?.id ?? this.#cutText;
    for (const { type, id } of unended.filter((end) => end !== last)) this.emit({ type, id });
    [this.#held, this.#textEnd] = [[], undefined];
    this.#open.clear();
  }
}
