import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type State, type Store, memoryStore } from 'keepturn/server';

/** A line of the file. It holds until the epoch millisecond `until`. */
type Write = { conversation: string; until: number } & (
  | { kind: 'state'; state: State }
  | { kind: 'log'; log: string; isNew: boolean; records: string[] }
  | { kind: 'expiry'; log: string }
  | { kind: 'note'; at: number }
);

const NEVER = Number.MAX_SAFE_INTEGER;
const lineOf = (write: Write): string => `${JSON.stringify(write)}\n`;
const after = (ttlMs: number): number => Math.min(Date.now() + ttlMs, NEVER);

/** One write for each state, log and note that still holds. */
function compact(writes: Write[]): Write[] {
  const kept = new Map<string, Write>();
  for (const write of writes) {
    const key = JSON.stringify([write.conversation, 'log' in write ? [write.log] : write.kind]);
    const known = kept.get(key);
    if (write.kind === 'expiry') {
      if (known) known.until = write.until;
    } else if (write.kind === 'log' && !write.isNew) {
      if (known?.kind === 'log') for (const record of write.records) known.records.push(record);
    } else kept.set(key, write);
  }
  return [...kept.values()].filter(({ until }) => until > Date.now());
}

function readWrites(path: string): Write[] {
  if (!existsSync(path)) return [];
  try {
    // What follows the last line break is from a process that died while it wrote.
    const lines = readFileSync(path, 'utf8').split('\n').slice(0, -1);
    return compact(lines.map((line) => JSON.parse(line) as Write));
  } catch (cause) {
    throw new Error(`${path} cannot be read. Move it away: only the unfinished turns are lost.`, { cause });
  }
}

/** The memory store, with each write added to a file so that it outlives a restart. It is for one process. */
export async function fileStore(path: string): Promise<Store> {
  const memory = memoryStore();
  const writes = readWrites(path);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, writes.map(lineOf).join(''));
  renameSync(`${path}.new`, path);

  const notes = new Map<string, number>();
  const record = (write: Write): void => appendFileSync(path, lineOf(write));
  for (const write of writes) {
    const [{ conversation }, ttlMs] = [write, write.until - Date.now()];
    if (write.kind === 'state') await memory.swap(conversation, undefined, write.state, ttlMs);
    if (write.kind === 'log') await memory.append(conversation, write.log, 0, write.records, ttlMs);
    if (write.kind !== 'note') continue;
    notes.set(conversation, write.at);
    await memory.schedule(conversation, write.at);
  }

  return {
    ...memory,
    async swap(conversation, expected, state, ttlMs) {
      const isDone = await memory.swap(conversation, expected, state, ttlMs);
      if (isDone) record({ kind: 'state', conversation, state, until: after(ttlMs) });
      return isDone;
    },
    async append(conversation, log, at, records, ttlMs) {
      const isDone = await memory.append(conversation, log, at, records, ttlMs);
      if (isDone && records.length > 0)
        record({ kind: 'log', conversation, log, isNew: at === 0, records, until: after(ttlMs) });
      return isDone;
    },
    async expire(conversation, logs, ttlMs) {
      for (const log of logs) {
        // The file may still have a log that has expired, and must not give it a new life.
        if ((await memory.read(conversation, log, 0, 0)).length === 0) continue;
        record({ kind: 'expiry', conversation, log, until: after(ttlMs) });
        await memory.expire(conversation, [log], ttlMs);
      }
    },
    schedule(conversation, at) {
      record({ kind: 'note', conversation, at, until: NEVER });
      notes.set(conversation, at);
      return memory.schedule(conversation, at);
    },
    unschedule(conversation, at) {
      if (notes.get(conversation) === at) {
        record({ kind: 'note', conversation, at, until: 0 });
        notes.delete(conversation);
      }
      return memory.unschedule(conversation, at);
    },
  };
}
