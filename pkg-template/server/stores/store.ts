/** A conversation's control record: small, and without any text of the chat. */
export interface State {
  /** Each write has a version of its own. */
  version: string;
  text: string;
}

/** What has changed in a conversation: a log, which now has `length` records, or else its state. */
export type Change = { log: string; length: number } | { log?: undefined };

/**
 * For each conversation, one state and any number of append-only logs. A store decides nothing, and may lose any of them
 * at any time, but only whole. A call that throws may have had its effect, or have it later, and each can be repeated safely.
 * `checkStore` from `keepturn/testing` tests all that is said here.
 */
export interface Store {
  get(conversation: string): Promise<State | undefined>;
  /** Replaces the state if it still has the version `expected`, or with none if there is no state. It expires after `ttlMs`. */
  swap(conversation: string, expected: string | undefined, state: State, ttlMs: number): Promise<boolean>;
  /**
   * Appends all of `records` if the log has exactly `at`, and otherwise none. A new log expires after `ttlMs`, and later
   * appends leave its expiry as it is. An append of nothing only compares the length.
   */
  append(conversation: string, log: string, at: number, records: string[], ttlMs: number): Promise<boolean>;
  /** The records from the position `from` on: the first whatever its size, and more while they fit into `maxBytes` of UTF-8. */
  read(conversation: string, log: string, from: number, maxBytes: number): Promise<string[]>;
  /** Lets those of `logs` that exist expire after `ttlMs`. With 0 they go at once. */
  expire(conversation: string, logs: string[], ttlMs: number): Promise<void>;
  /** Notes that the conversation needs a look at the epoch millisecond `at`, in place of any earlier note. It may expire 30 days later. */
  schedule(conversation: string, at: number): Promise<void>;
  /** Removes that note, if it is still for `at`. */
  unschedule(conversation: string, at: number): Promise<void>;
  /** Up to `limit` notes that are due by `now`, the earliest first. It must not read the others. */
  due(now: number, limit: number): Promise<{ conversation: string; at: number }[]>;
  /**
   * Tells `listener` of changes that any process makes, until the result is called. It may miss some. Without it, or
   * while it returns nothing, the store is polled.
   */
  watch?(conversation: string, listener: (change: Change) => void): (() => void) | undefined;
  /** The two logs that version 0.1 wrote, each with the position of its first record. They expire after `ttlMs`. */
  readVersion1?(conversation: string, ttlMs: number): Promise<Version1Logs | undefined>;
}

export type Version1Logs = Record<'input' | 'output', { start: number; records: string[] }>;
