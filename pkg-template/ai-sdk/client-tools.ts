import { INTERRUPTED } from '../adapters/texts.js';
import type { Message } from '../answer/ui-messages.js';
import { claim } from '../core/claims.js';
import { core, isReady } from '../core/wasm.js';

export interface ToolCall {
  toolCallId: string;
  toolName: string;
  input?: unknown;
}

/** Keeps a client tool from running again when its call is replayed, after a reload or in another tab. */
export class ClientTools {
  /** The calls of the last response that this page runs. */
  readonly started = new Set<string>();
  /** The names of the calls that were replayed and are not run, by id. */
  readonly #skipped = new Map<string, string>();
  /** The claims of this page, which hold also where there is no IndexedDB. */
  readonly #claimed = new Set<string>();
  /** In a replay, the answer as the page had it. A replay lacks the outputs that the browser added. */
  #before: Pick<Message, 'parts'> | undefined;
  /** The replay is of a turn that others have followed. */
  #isPast = false;

  begin(isReplay: boolean, last: Message | undefined, isPast: boolean): void {
    this.#isPast = isPast;
    this.#before = isReplay ? (last ?? { parts: [] }) : undefined;
    this.#skipped.clear();
    this.started.clear();
  }

  async mayRun(
    scope: string,
    answer: Message | undefined,
    { toolCallId, toolName, input }: ToolCall,
  ): Promise<boolean> {
    if (this.#isPast) return false;
    // Some providers number their calls anew in each response.
    const callsIn = (message: Pick<Message, 'parts'> | undefined): number =>
      message?.parts.filter((part) => part.toolCallId === toolCallId && part.state !== 'input-streaming').length ?? 0;
    const [count, before] = [callsIn(answer), this.#before];
    const digest = isReady() ? core('once').fingerprint(JSON.stringify(input) ?? '') : 0;
    const call = JSON.stringify([scope, toolCallId, count, digest]);
    // A regenerated answer may make the same call, and a replayed one may have another id.
    const [isFirstInTurn, isFirstInAnswer] = await Promise.all([this.#take(call), this.#take(call + answer?.id)]);
    const mayRun = isFirstInAnswer && (!before || (isFirstInTurn && callsIn(before) < Math.max(count, 1)));
    if (mayRun) this.started.add(toolCallId);
    else this.#skipped.set(toolCallId, toolName);
    return mayRun;
  }

  async #take(name: string): Promise<boolean> {
    const isNew = this.#claimed.size < this.#claimed.add(name).size;
    return isNew && !(await new Promise((resolve) => claim(name, 'tool', resolve)));
  }

  /** For each skipped call that is still open: its earlier output, or if its page `isGone`, that it was interrupted. */
  outputs(answer: Message | undefined, isGone: boolean, repeatsLast: boolean): object[] {
    const open = answer?.parts.filter(({ state }) => state === 'input-available') ?? [];
    const outputs = open.flatMap(({ toolCallId }): object[] => {
      const call = { toolCallId, tool: this.#skipped.get(toolCallId!) };
      const { state, output, errorText } = this.#before?.parts.findLast((part) => part.toolCallId === toolCallId) ?? {};
      if (call.tool === undefined) return [];
      if (state === 'output-available') return [{ ...call, output }];
      return errorText || isGone ? [{ ...call, state: 'output-error', errorText: errorText ?? INTERRUPTED }] : [];
    });
    this.#skipped.clear();
    // The SDK asks `sendAutomaticallyWhen` only when it is given a result.
    const { state, toolCallId, output, errorText } = answer?.parts.findLast((part) => part.toolCallId) ?? {};
    return outputs.length === 0 && repeatsLast && (state === 'output-available' || state === 'output-error')
      ? [{ toolCallId, state, output, errorText }]
      : outputs;
  }
}
