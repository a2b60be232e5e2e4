import { expectString, isObject } from '../core/arguments.js';
import { randomId } from '../core/random.js';
import type { Driver } from './driver.js';
import { KINDS, checkSize, outputLog, recordOf } from './records.js';
import { server } from './wasm.js';

/** Plain data, which `turns.subtask` takes in any process on the same store. It lets its holder write to the turn. */
export interface SubtaskHandle {
  conversation: string;
  owner: string;
  path: string[];
  name: string;
}

/** Work that a turn has handed on. It gets the conversation from its parent, at any depth. */
export class Subtask {
  readonly #append: (event: string) => Promise<boolean>;

  /** @internal */
  constructor(
    append: (event: string) => Promise<boolean>,
    readonly handle: SubtaskHandle,
  ) {
    this.#append = append;
  }

  /** @internal */
  static from(driver: Driver, handle: SubtaskHandle): Subtask {
    if (!isObject(handle) || !Array.isArray(handle.path))
      throw new Error("keepturn: handle must be a subtask's handle");
    for (const field of ['conversation', 'owner', 'name'] as const) expectString(handle[field], `handle.${field}`);
    const { conversation, owner: id } = handle;
    let [end, isOver, queue] = [0, false, Promise.resolve(true)];
    const append = async (event: string): Promise<boolean> => {
      while (!isOver) {
        if (
          end > 0 &&
          (await driver.store.append(conversation, outputLog(id), end, [recordOf(KINDS.subtask, event)], 1))
        )
          return ++end > 0;
        const records = await driver.output(conversation, id, end);
        end += records.length;
        isOver = records.length === 0 || records.some((record) => record[0] === KINDS.end);
      }
      return false;
    };
    return new Subtask((event) => (queue = queue.then(() => append(event)).catch(() => false)), handle);
  }

  subtask(name: string): Subtask {
    expectString(name, 'name');
    return new Subtask(this.#append, { ...this.handle, path: [...this.handle.path, randomId()], name });
  }

  /**
   * Shows `progress` in the root chat, as a `data-keepturn-subtask` part that replaces this subtask's earlier one of the
   * same `part`. Resolves with false once the turn is over, and the subtask should end.
   */
  async write(progress: unknown, options: { target: 'root'; part?: string }): Promise<boolean> {
    if (options?.target !== 'root') throw new Error("keepturn: options.target must be 'root'");
    const { path, name } = this.handle;
    return this.#append(
      checkSize(server().progressEvent(path, name, options.part ?? '', JSON.stringify(progress ?? null))),
    );
  }
}
