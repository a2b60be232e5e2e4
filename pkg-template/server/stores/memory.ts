import { Ranking } from './ranking.js';
import type { State, Store } from './store.js';
import { type Timer, inBackground, noteTtl } from './time.js';
import { Watchers } from './watchers.js';

export interface MemoryStoreOptions {
  /** The most that it holds, with text counted as UTF-8. The default is 256 MB. */
  maxBytes?: number;
}

/** Rough costs of the objects around the text, so that many tiny entries are bounded too. */
const ENTRY_BYTES = 400;
const RECORD_BYTES = 32;
/** Timers overflow after 24 days, and stand still while a machine sleeps. */
const MAX_SWEEP_MS = 60_000;

interface Values {
  log: { records: string[]; sizes: number[] };
  state: State;
  note: { conversation: string; at: number };
}
type Kind = keyof Values;
interface Entry<K extends Kind = Kind> {
  kind: K;
  key: string;
  value: Values[K];
  bytes: number;
}

const encoder = new TextEncoder();
const sizeOf = (text: string): number => (/[\u0080-\uffff]/.test(text) ? encoder.encode(text).length : text.length);
const keyOf = (kind: Kind, conversation: string, log = ''): string => `${kind} ${log.length} ${log}${conversation}`;

/** For one process. When it is full, the logs that were written least recently go first, and states after all logs. */
export function memoryStore({ maxBytes = 256 * 1024 * 1024 }: MemoryStoreOptions = {}): Store {
  if (!(maxBytes > 0)) throw new Error('keepturn: maxBytes must be a number above 0');
  const entries = new Map<string, Entry>();
  const expiries = new Ranking<Entry>();
  const written: Record<Kind, Ranking<Entry>> = { log: new Ranking(), state: new Ranking(), note: new Ranking() };
  const notes = new Ranking<Entry>();
  const watchers = new Watchers();
  let bytes = 0;
  let writes = 0;
  let sweeper: { timer: Timer; at: number } | undefined;

  function remove(entry: Entry): void {
    entries.delete(entry.key);
    for (const ranking of [expiries, written[entry.kind], notes]) ranking.delete(entry);
    bytes -= entry.bytes;
  }

  /** Frees what has expired, and comes back for the next. */
  function sweep(): void {
    const now = Date.now();
    while (expiries.first && expiries.first.rank <= now) remove(expiries.first.item);
    const at = expiries.first && Math.min(expiries.first.rank, now + MAX_SWEEP_MS);
    if (sweeper && at !== undefined && now < sweeper.at && sweeper.at <= at) return;
    if (sweeper) clearTimeout(sweeper.timer);
    sweeper = at === undefined ? undefined : { at, timer: inBackground(at - now, sweepAgain) };
  }
  function sweepAgain(): void {
    sweeper = undefined;
    sweep();
  }

  function find<K extends Kind>(kind: K, conversation: string, log?: string): Entry<K> | undefined {
    sweep();
    return entries.get(keyOf(kind, conversation, log)) as Entry<K> | undefined;
  }

  function blank<K extends Kind>(kind: K, value: Values[K], conversation: string, log?: string): Entry<K> {
    return { kind, key: keyOf(kind, conversation, log), value, bytes: 0 };
  }
  const emptySize = ({ key }: Entry): number => ENTRY_BYTES + key.length;

  /** Keeps `entry` at its new `size`, at the cost of others. Without `ttlMs` its expiry stays. */
  function keep(entry: Entry, size: number, ttlMs: number | undefined): void {
    // Evicting all the others would not help.
    if (size > maxBytes) throw new Error(`keepturn: a ${entry.kind} of ${size} bytes exceeds memoryStore's maxBytes`);
    bytes += size - entry.bytes;
    entry.bytes = size;
    entries.set(entry.key, entry);
    written[entry.kind].set(entry, ++writes);
    if (ttlMs !== undefined) expiries.set(entry, Date.now() + ttlMs);
    while (bytes > maxBytes) remove((written.log.first ?? written.state.first ?? written.note.first)!.item);
    sweep();
  }

  return {
    async get(conversation) {
      const entry = find('state', conversation);
      return entry && { ...entry.value };
    },
    async swap(conversation, expected, { version, text }, ttlMs) {
      const found = find('state', conversation);
      if (found?.value.version !== expected) return false;
      const entry = found ?? blank('state', { version, text }, conversation);
      keep(entry, emptySize(entry) + sizeOf(version) + sizeOf(text), ttlMs);
      entry.value = { version, text };
      watchers.tell(conversation, {});
      return true;
    },
    async append(conversation, log, at, records, ttlMs) {
      const found = find('log', conversation, log);
      if ((found?.value.records.length ?? 0) !== at) return false;
      if (records.length === 0) return true;
      const entry = found ?? blank('log', { records: [], sizes: [] }, conversation, log);
      const sizes = records.map(sizeOf);
      const size = sizes.reduce((sum, added) => sum + added + RECORD_BYTES, found?.bytes ?? emptySize(entry));
      keep(entry, size, found ? undefined : ttlMs);
      for (const record of records) entry.value.records.push(record);
      for (const added of sizes) entry.value.sizes.push(added);
      watchers.tell(conversation, { log, length: at + records.length });
      return true;
    },
    async read(conversation, log, from, pageBytes) {
      const { records, sizes } = find('log', conversation, log)?.value ?? { records: [], sizes: [] };
      let end = from + 1;
      for (let left = pageBytes - (sizes[from] ?? 0); end < sizes.length && sizes[end]! <= left; end++)
        left -= sizes[end]!;
      return records.slice(from, end);
    },
    async expire(conversation, logs, ttlMs) {
      for (const log of logs) {
        const entry = find('log', conversation, log);
        if (entry) expiries.set(entry, Date.now() + ttlMs);
      }
      sweep();
    },
    async schedule(conversation, at) {
      const entry = find('note', conversation) ?? blank('note', { conversation, at }, conversation);
      keep(entry, emptySize(entry), noteTtl(at));
      entry.value.at = at;
      if (entries.has(entry.key)) notes.set(entry, at);
    },
    async unschedule(conversation, at) {
      const entry = find('note', conversation);
      if (entry?.value.at === at) remove(entry);
      sweep();
    },
    async due(now, limit) {
      sweep();
      return notes.upTo(now, limit).map(({ item }) => ({ ...(item as Entry<'note'>).value }));
    },
    watch: (conversation, listener) => watchers.add(conversation, listener),
  };
}
