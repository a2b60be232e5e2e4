import { repeatableGlobals } from '../globals.mjs';
import { loadServerPackage } from './package-copy.mjs';

const LATENCY_MS = 1;
const CALLS = ['get', 'swap', 'append', 'read', 'expire', 'schedule', 'unschedule', 'due'];

/** The package's memory store as a server of its own, which takes time, can be away and can lose keys. */
export class SharedStore {
  isAway = false;
  #world;
  #store;
  /** Every log that was written, the latest last. */
  #logs = new Map();
  #conversations = new Set();

  constructor(world) {
    this.#world = world;
    this.empty();
  }

  empty() {
    // It drops what has expired whenever it is asked, so it can do without a month of timers.
    this.#store = loadServerPackage(repeatableGlobals(this.#world, { after: () => 0 })).memoryStore();
  }

  clientFor(process) {
    const call = async (name, ...given) => {
      if (process.isGone) await new Promise(() => {});
      await this.#world.clock.sleep(LATENCY_MS);
      const result = this.isAway ? Promise.reject(new Error('The store is away')) : this.#call(name, given);
      return result.finally(() => process.isGone && new Promise(() => {}));
    };
    return {
      ...Object.fromEntries(CALLS.map((name) => [name, (...given) => call(name, ...given)])),
      watch: (conversation, listener) =>
        this.#store.watch(conversation, (change) => process.after(LATENCY_MS, () => listener(change))),
    };
  }

  #call(name, given) {
    const [conversation, log] = given;
    if (name === 'swap') this.#conversations.add(conversation);
    if (name === 'append') this.#logs.set(log, conversation);
    return this.#store[name](...given);
  }

  async loseState(conversation) {
    const state = await this.#store.get(conversation);
    if (state) await this.#store.swap(conversation, state.version, state, 0);
  }

  /** Loses the conversation's latest log whose name begins with `prefix`. */
  async loseLog(conversation, prefix) {
    const found = [...this.#logs].findLast(([log, owner]) => owner === conversation && log.startsWith(prefix));
    if (found) await this.#store.expire(conversation, [found[0]], 0);
  }

  async logsLeft() {
    const left = [];
    for (const [log, conversation] of this.#logs) {
      if ((await this.#store.read(conversation, log, 0, 1)).length > 0) left.push(`the log ${log}`);
    }
    return left;
  }

  async statesLeft() {
    const left = (await this.#store.due(Infinity, 10)).map(({ conversation }) => `the note of ${conversation}`);
    for (const name of this.#conversations) if (await this.#store.get(name)) left.push(`the state of ${name}`);
    return left;
  }
}
