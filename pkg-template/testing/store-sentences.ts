import type { Change, State, Store } from '../server/stores/store.js';

export interface Trial {
  store: Store;
  /** A conversation that nothing else uses. */
  id: string;
  expect(what: string, actual: unknown, expected: unknown): Promise<void>;
}

const LONG_MS = 120_000;
/** Long enough for a few calls to a distant database. */
const SHORT_MS = 1000;
const PAGE = 1 << 20;
const RACERS = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
const ODD_TEXTS = ['', ' a\r\nb ', 'NULL', '007', '{"a": [1,\t"\\u0000"]}', '\'"\\,{}$1%', '\ufeffé中😀'];

const state = (version: string): State => ({ version, text: `text of ${version}` });
const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
const outliveShort = (): Promise<void> => pause(SHORT_MS + 200);

async function within(ms: number, holds: () => unknown): Promise<void> {
  for (const end = Date.now() + ms; !holds() && Date.now() < end;) await pause(20);
}

/** The due notes of this trial, with the rest of each conversation's id. Other checks have notes in the store too. */
async function ownDue({ store, id }: Trial, now: number): Promise<[string, number][]> {
  const notes = (await store.due(now, 10_000)).filter(({ conversation }) => conversation.startsWith(id));
  return notes.map(({ conversation, at }) => [conversation.slice(id.length), at]);
}

/** Each sentence of the contract, with its check. */
export const SENTENCES: Record<string, (trial: Trial) => Promise<void>> = {
  async 'swap replaces the state only if it has the expected version'({ store, id, expect }) {
    await expect('get before any write', store.get(id), undefined);
    await expect('a swap of a missing state', store.swap(id, 'v0', state('v1'), LONG_MS), false);
    await expect('the first swap', store.swap(id, undefined, state('v1'), LONG_MS), true);
    for (const wrong of [undefined, '', 'v', 'v10', 'V1'])
      await expect(`a swap of v1 that expects ${wrong}`, store.swap(id, wrong, state('v2'), LONG_MS), false);
    await expect('get after refused swaps', store.get(id), state('v1'));
    await expect('a swap that expects v1', store.swap(id, 'v1', state('v2'), LONG_MS), true);
    await expect('get', store.get(id), state('v2'));
  },

  async 'of swaps that race, exactly one wins'({ store, id, expect }) {
    let version: string | undefined;
    for (let round = 0; round < 3; round++) {
      const won = await Promise.all(RACERS.map((name) => store.swap(id, version, state(name + round), LONG_MS)));
      await expect('counting the winners', won.filter(Boolean).length, 1);
      version = RACERS[won.indexOf(true)]! + round;
      await expect('get', store.get(id), state(version));
    }
  },

  async 'a state expires after the ttlMs of its last swap'({ store, id, expect }) {
    await store.swap(id, undefined, state('v1'), LONG_MS);
    await store.swap(id, 'v1', state('v2'), SHORT_MS);
    await store.swap(`${id}-new`, undefined, state('v1'), SHORT_MS);
    await store.swap(`${id}-kept`, undefined, state('v1'), SHORT_MS);
    await store.swap(`${id}-kept`, 'v1', state('v2'), LONG_MS);
    await outliveShort();
    await expect('get of an extended state', store.get(`${id}-kept`), state('v2'));
    await expect('get of an expired first state', store.get(`${id}-new`), undefined);
    await expect('get of an expired state', store.get(id), undefined);
    await expect('a swap that expects it', store.swap(id, 'v2', state('v3'), LONG_MS), false);
    await expect('a swap that expects none', store.swap(id, undefined, state('v3'), LONG_MS), true);
  },

  async 'append adds all records if the log has exactly `at`, and otherwise none'({ store, id, expect }) {
    await expect('an append at 1 to a missing log', store.append(id, 'log', 1, ['x'], LONG_MS), false);
    await expect('reading a missing log', store.read(id, 'log', 0, PAGE), []);
    await expect('an append of nothing at 0', store.append(id, 'log', 0, [], LONG_MS), true);
    await expect('the first append', store.append(id, 'log', 0, ['a', 'b'], LONG_MS), true);
    await expect('the same append again', store.append(id, 'log', 0, ['a', 'b'], LONG_MS), false);
    for (const at of [1, 3])
      for (const records of [['x', 'y'], []])
        await expect(`an append at ${at} of 2`, store.append(id, 'log', at, records, LONG_MS), false);
    await expect('an append at the end', store.append(id, 'log', 2, ['c'], LONG_MS), true);
    await expect('read', store.read(id, 'log', 0, PAGE), ['a', 'b', 'c']);
  },

  async 'of appends that race, exactly one wins'({ store, id, expect }) {
    for (const at of [0, 2, 4]) {
      const won = await Promise.all(RACERS.map((name) => store.append(id, 'log', at, [name, name], LONG_MS)));
      await expect('counting the winners', won.filter(Boolean).length, 1);
      const winner = RACERS[won.indexOf(true)];
      await expect('read', store.read(id, 'log', at, PAGE), [winner, winner]);
    }
  },

  async 'a new log expires whole after ttlMs, and later appends leave its expiry as it is'({ store, id, expect }) {
    await store.append(id, 'long', 0, ['a'], LONG_MS);
    await store.append(id, 'long', 1, ['b'], SHORT_MS);
    await store.append(id, 'short', 0, ['a', 'b'], SHORT_MS);
    await store.append(id, 'short', 2, ['c'], LONG_MS);
    await outliveShort();
    await expect('reading the lasting log', store.read(id, 'long', 0, PAGE), ['a', 'b']);
    for (const from of [0, 2]) await expect('reading the expired log', store.read(id, 'short', from, PAGE), []);
    await expect('an append at its old end', store.append(id, 'short', 3, ['d'], LONG_MS), false);
    await expect('an append at 0', store.append(id, 'short', 0, ['new'], LONG_MS), true);
    await expect('reading the new log', store.read(id, 'short', 0, PAGE), ['new']);
  },

  async 'read gives the first record whatever its size, and more while they fit into maxBytes'({ store, id, expect }) {
    const records = ['aaaa', 'bbbb', '中中', 'd'];
    await store.append(id, 'log', 0, records, LONG_MS);
    // 中 is three bytes of UTF-8.
    const pages = [
      [0, 0, 1],
      [0, 7, 1],
      [0, 8, 2],
      [0, 13, 2],
      [0, 14, 3],
      [1, PAGE, 3],
      [2, 1, 1],
      [4, PAGE, 0],
      [9, PAGE, 0],
    ] as const;
    for (const [from, bytes, count] of pages)
      await expect(
        `reading ${bytes} bytes from ${from}`,
        store.read(id, 'log', from, bytes),
        records.slice(from, from + count),
      );
  },

  async 'neither an append nor a page has a hidden limit'({ store, id, expect }) {
    const many = Array.from({ length: 10_000 }, (_, index) => String(index));
    await expect('an append of 10,000 records', store.append(id, 'many', 0, many, LONG_MS), true);
    const page = await store.read(id, 'many', 0, PAGE);
    await expect('counting the page', page.length, many.length);
    await expect('read', page, many);
    const large = 'large é '.repeat(PAGE / 2);
    await store.append(id, 'large', 0, [large, 'next'], LONG_MS);
    await expect('reading a record of 4 MB', store.read(id, 'large', 0, PAGE), [large]);
  },

  async 'text comes back as it was written'({ store, id, expect }) {
    await store.append(id, 'log', 0, ODD_TEXTS, LONG_MS);
    await expect('read', store.read(id, 'log', 0, PAGE), ODD_TEXTS);
    let version: string | undefined;
    for (const text of ODD_TEXTS) {
      await expect('swap', store.swap(id, version, { version: (version = `v${text}`), text }, LONG_MS), true);
      await expect('get', store.get(id), { version, text });
    }
  },

  async 'each conversation has its own state, logs and note, whatever its id'(trial) {
    const { store, id, expect } = trial;
    const long = Array.from({ length: 950 }, (_, index) =>
      String.fromCharCode(0x4e00 + ((index * 7919) % 20_000)),
    ).join('');
    const ends = [
      '',
      'a',
      'A',
      'a ',
      ':a',
      '}:a{',
      '\0',
      '%00',
      '\\u0000',
      "'",
      '😀',
      '\ud800',
      '\ufffd',
      `${long}a`,
      `${long}b`,
    ];
    const logs = ['a', 'a:a', 'state', 'input'];
    for (const [index, end] of ends.entries()) {
      await store.swap(id + end, undefined, state(`v${index}`), LONG_MS);
      await store.schedule(id + end, 5000 + index);
      for (const log of logs) await store.append(id + end, log, 0, [log + index], LONG_MS);
    }
    const notes = await ownDue(trial, 6000);
    for (const [index, end] of ends.entries()) await store.unschedule(id + end, 5000 + index);
    for (const [index, end] of ends.entries()) {
      await expect('get', store.get(id + end), state(`v${index}`));
      await expect('due', notes[index], [end, 5000 + index]);
      for (const log of logs) await expect('read', store.read(id + end, log, 0, PAGE), [log + index]);
    }
  },

  async 'expire lets those of the logs that exist expire after ttlMs'({ store, id, expect }) {
    for (const log of ['shortened', 'other']) await store.append(id, log, 0, ['a'], LONG_MS);
    await store.append(id, 'gone', 0, ['a'], SHORT_MS);
    await store.append(id, 'extended', 0, ['a'], SHORT_MS);
    await store.expire(id, ['extended'], LONG_MS);
    await store.expire(id, ['missing', 'shortened'], SHORT_MS);
    await store.expire(id, [], 0);
    await store.append(id, 'missing', 0, ['a'], LONG_MS);
    await outliveShort();
    await store.expire(id, ['gone'], LONG_MS);
    for (const [log, records] of Object.entries({
      shortened: [],
      gone: [],
      other: ['a'],
      extended: ['a'],
      missing: ['a'],
    }))
      await expect(`reading the ${log} log`, store.read(id, log, 0, PAGE), records);
  },

  async 'with a ttlMs of 0 the logs go at once'({ store, id, expect }) {
    await store.swap(id, undefined, state('v1'), LONG_MS);
    for (const log of ['a', 'b']) await store.append(id, log, 0, ['1', '2'], LONG_MS);
    await store.expire(id, ['a', 'b'], 0);
    for (const log of ['a', 'b']) await expect('read', store.read(id, log, 0, PAGE), []);
    await expect('an append at 0', store.append(id, 'a', 0, ['new'], LONG_MS), true);
    await expect('reading the new log', store.read(id, 'a', 0, PAGE), ['new']);
    await expect('get', store.get(id), state('v1'));
  },

  async 'a note takes the place of any earlier one, and unschedule removes it only if it is still for `at`'(trial) {
    const { store, id, expect } = trial;
    const now = Date.now();
    for (const at of [now + 2, now + 3, now + 1]) {
      await store.schedule(id, at);
      await expect('due', ownDue(trial, now + 9), [['', at]]);
    }
    await store.unschedule(id, now + 2);
    await expect('due after unscheduling another time', ownDue(trial, now + 9), [['', now + 1]]);
    for (let repeat = 0; repeat < 2; repeat++) await store.unschedule(id, now + 1);
    await expect('due after unscheduling', ownDue(trial, now + 9), []);
  },

  async 'due gives up to `limit` notes that are due by `now`, the earliest first'(trial) {
    const { store, id, expect } = trial;
    const notes = Object.entries({ a: 1000, b: 20, c: 1001, d: 300 });
    try {
      for (const [end, at] of notes) await store.schedule(id + end, at);
      for (const which of ['due', 'due again'])
        await expect(which, ownDue(trial, 1000), [
          ['b', 20],
          ['d', 300],
          ['a', 1000],
        ]);
      const two = await store.due(1000, 2);
      await expect('counting with a limit of 2', two.length, 2);
      await expect(
        'asking whether those are the earliest',
        two.every(({ at }) => at <= 300),
        true,
      );
    } finally {
      for (const [end, at] of notes) await store.unschedule(id + end, at);
    }
  },

  async 'watch tells of changes to the conversation, until its result is called'({ store, id, expect }) {
    const heard: Change[] = [];
    let stop: (() => void) | undefined;
    await within(2000, () => !store.watch || (stop ??= store.watch(id, (change) => heard.push(change))));
    if (!stop) return;
    try {
      await store.append(`${id}-other`, 'other', 0, ['a'], LONG_MS);
      await store.append(id, 'log', 0, ['a'], LONG_MS);
      await store.append(id, 'log', 1, ['b', 'c'], LONG_MS);
      await store.swap(id, undefined, state('v1'), LONG_MS);
      // It may miss some changes, but a healthy store that misses the last of each kind is of no use.
      const ofLog = (): Change[] => heard.filter(({ log }) => log !== undefined);
      const ofState = (): boolean => heard.length > ofLog().length;
      await within(3000, () => ofState() && heard.some((change) => change.log !== undefined && change.length === 3));
      await expect('the last change of a log', ofLog().at(-1), { log: 'log', length: 3 });
      await expect('asking for a change of the state', ofState(), true);
      await expect(
        'listening to one conversation',
        heard.filter(({ log }) => log === 'other'),
        [],
      );
    } finally {
      stop();
    }
    heard.length = 0;
    await store.append(id, 'log', 3, ['d'], LONG_MS);
    await pause(100);
    await expect('listening after the end', heard, []);
  },

  async 'readVersion1 gives nothing where version 0.1 wrote nothing'({ store, id, expect }) {
    await store.append(id, 'input', 0, ['a'], LONG_MS);
    await expect('readVersion1', store.readVersion1?.(id, LONG_MS), undefined);
  },
};
