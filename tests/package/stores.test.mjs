// Every store against the contract, and then what each does beyond it.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { after, describe, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import FakeTimers from '@sinonjs/fake-timers';
import { Cluster, Redis } from 'ioredis';
import { memoryStore, postgresStore, redisStore } from 'keepturn/server';
import { checkStore } from 'keepturn/testing';
import pg from 'pg';
import postgresJs from 'postgres';
import { createClientPool, createCluster, createSentinel } from 'redis';
import { startPostgres } from '../support/postgres.mjs';
import { startRedis, startRedisCluster } from '../support/redis.mjs';

const MINUTE = 60_000;
const DAY = 86_400_000;
const state = (version) => ({ version, text: 'text' });
const ignore = () => {};

const [redis, cluster, postgres] = await Promise.all([startRedis(), startRedisCluster(), startPostgres()]);
const endings = [];
after(async () => {
  for (const end of endings.toReversed()) await end();
  await Promise.all([redis.stop(), cluster.stop(), postgres.stop()]);
});
function closing(thing, end = () => thing.close()) {
  endings.push(() => end(thing));
  return thing;
}

async function until(holds) {
  for (const end = Date.now() + 15_000; !(await holds()); await pause(20)) assert.ok(Date.now() < end, String(holds));
}
function watches(store) {
  const stop = store.watch('any', ignore);
  stop?.();
  return stop !== undefined;
}
async function hears(store, writer, id) {
  await until(() => watches(store));
  const heard = [];
  const stop = store.watch(id, (change) => heard.push(change));
  await until(() => writer.append(id, 'log', 0, ['a'], MINUTE).catch(ignore));
  await until(() => heard.length > 0);
  stop();
  assert.deepEqual(heard, [{ log: 'log', length: 1 }]);
}

async function ready(client) {
  closing(client.on('error', ignore), () => client.disconnect());
  await once(client, 'ready');
  return client;
}
const redisClients = {
  'node-redis': (server, options) => server.connect(options),
  ioredis: (server, options) => ready(new Redis(server.url, options)),
};
const clusterClients = {
  'a node-redis cluster': ({ url }) =>
    closing(createCluster({ rootNodes: [{ url }] }).on('error', ignore), (client) => client.destroy()).connect(),
  'an ioredis cluster': ({ url }) => ready(new Cluster([url])),
};
const postgresClients = {
  'a pg Pool': (url = postgres.url) => postgres.connect({ connectionString: url }),
  postgres: (url = postgres.url) =>
    closing(postgresJs(url, { transform: postgresJs.camel, onnotice: ignore }), (sql) => sql.end({ timeout: 0 })),
};
async function pgClient() {
  const client = new pg.Client(postgres.url).on('error', ignore);
  await client.connect();
  return closing(client, () => client.end());
}

let prefixes = 0;
const onRedis = (client, prefix = `p${prefixes++}`) => closing(redisStore(client, { prefix }));
async function onPostgres(client, prefix = `p${prefixes++}`) {
  const store = closing(postgresStore(client, { prefix }));
  await store.createTables();
  return store;
}

const admin = await redis.connect();
await admin.sendCommand(['ACL', 'SETUSER', 'deaf', 'on', '>deaf', '~*', '+@all', '-@pubsub', 'resetchannels']);
const deaf = { username: 'deaf', password: 'deaf' };

const stores = { memory: () => memoryStore() };
for (const [name, open] of Object.entries(redisClients)) {
  stores[name] = async () => onRedis(await open(redis));
  stores[`${name} with pub/sub forbidden`] = async () => onRedis(await open(redis, deaf));
}
stores['node-redis with RESP3'] = async () => onRedis(await redis.connect({ RESP: 3 }));
stores['ioredis with a keyPrefix'] = async () => onRedis(await redisClients.ioredis(redis, { keyPrefix: 'app:' }));
for (const [name, open] of Object.entries(clusterClients)) stores[name] = async () => onRedis(await open(cluster));
for (const [name, open] of Object.entries({ ...postgresClients, 'a pg Client': pgClient }))
  stores[name] = async () => onPostgres(await open());

for (const [name, open] of Object.entries(stores)) {
  test(`${name} meets the contract`, { concurrency: 4 }, async (t) => {
    const store = await open();
    const forbidden = name.includes('forbidden');
    await until(() => watches(store) !== forbidden);
    await Promise.all(checkStore(store).map((check) => t.test(check.name, check.run)));
    assert.equal(watches(store), !forbidden);
  });
}

describe('checkStore', { concurrency: true }, () => {
  const faults = {
    'swap replaces the state only': (store) => ({
      swap: async (id, _, next, ttl) => store.swap(id, (await store.get(id))?.version, next, ttl),
    }),
    'of swaps that race': (store) => ({
      swap: async (id, expected, next, ttl) =>
        (await store.get(id))?.version === expected && (await store.swap(id, expected, next, ttl), true),
    }),
    'a state expires': (store) => ({ swap: (id, expected, next) => store.swap(id, expected, next, DAY) }),
    'later appends leave its expiry': (store) => ({
      append: async (id, log, at, records, ttl) =>
        (await store.append(id, log, at, records, ttl)) && (await store.expire(id, [log], ttl), true),
    }),
    'fit into maxBytes': (store) => ({ read: (id, log, from) => store.read(id, log, from, Infinity) }),
    'hidden limit': (store) => ({ read: async (...values) => (await store.read(...values)).slice(0, 1000) }),
    'whatever its id': (store) => ({ get: (id) => store.get(id.replaceAll('\0', '')) }),
    'still for `at`': () => ({ unschedule: async () => {} }),
    'the earliest first': (store) => ({ due: async (...values) => (await store.due(...values)).toReversed() }),
    'until its result is called': (store) => ({ watch: (...values) => (store.watch(...values), ignore) }),
  };
  for (const [words, fault] of Object.entries(faults)) {
    test(`names the sentence that a store breaks: ${words}`, async () => {
      const store = memoryStore();
      const check = checkStore({ ...store, ...fault(store) }).find(({ name }) => name.includes(words));
      await assert.rejects(
        check.run(),
        ({ message }) => message.includes(`breaks "${check.name}": `) && / gave /.test(message),
      );
    });
  }
});

describe('memory', () => {
  test('when full it drops the least recently written log, and keeps the states', async () => {
    const store = memoryStore({ maxBytes: 40_000 });
    await store.swap('a', undefined, state('v1'), MINUTE);
    const record = 'x'.repeat(10_000);
    for (const id of ['a', 'b', 'c']) await store.append(id, 'log', 0, [record], MINUTE);
    await store.append('a', 'log', 1, ['more'], MINUTE);
    await store.append('d', 'log', 0, [record], MINUTE);
    await assert.rejects(store.append('e', 'log', 0, [record.repeat(5)], MINUTE), /maxBytes/);
    const lengths = await Promise.all(
      [...'abcde'].map(async (id) => (await store.read(id, 'log', 0, Infinity)).length),
    );
    assert.deepEqual(lengths, [2, 0, 1, 1, 0]);
    assert.deepEqual(await store.get('a'), state('v1'));
  });

  test('states and notes are bounded too', async () => {
    const store = memoryStore({ maxBytes: 10_000 });
    for (let id = 0; id < 100; id++) await store.swap(String(id), undefined, state('v1'), MINUTE);
    assert.deepEqual([await store.get('0'), await store.get('99')], [undefined, state('v1')]);
    for (let id = 0; id < 100; id++) await store.schedule(String(id), id);
    assert.ok((await store.due(100, 100)).length < 30);
  });

  test('one timer frees everything, on a fake clock', async (t) => {
    const clock = FakeTimers.install({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
    t.after(() => clock.uninstall());
    const store = memoryStore();
    for (let id = 100; id > 0; id--) await store.append(String(id), 'log', 0, ['a'], id * 1000);
    assert.equal(clock.countTimers(), 1);
    clock.tick(50_000);
    assert.deepEqual([await store.read('50', 'log', 0, 9), await store.read('51', 'log', 0, 9)], [[], ['a']]);
    clock.tick(50_000);
    assert.equal(clock.countTimers(), 0);
  });

  test('100,000 appends and 20,000 conversations take no quadratic time, and notes stay in order', async () => {
    const store = memoryStore({ maxBytes: 12_000_000 });
    const started = performance.now();
    for (let at = 0; at < 100_000; at++) assert.ok(await store.append('long', 'log', at, ['a'], MINUTE));
    for (let id = 0; id < 20_000; id++) {
      await store.append(String(id), 'log', 0, ['a'.repeat(1000)], MINUTE);
      await store.schedule(String(id), (id * 7919) % 20_000);
      await store.due(20_000, 1);
    }
    assert.ok(performance.now() - started < 10_000);
    assert.deepEqual(
      (await store.due(9999, Infinity)).map(({ at }) => at),
      [...Array(10_000).keys()],
    );
  });
});

describe('Redis', () => {
  test('any other client is refused by name', () => {
    assert.throws(() => redisStore(createClientPool({ url: redis.url })), /given an instance of RedisClientPool/);
    const sentinel = createSentinel({ name: 'a', sentinelRootNodes: [{ host: '127.0.0.1', port: redis.port }] });
    assert.throws(() => redisStore(sentinel), /RedisSentinel/);
    assert.throws(() => redisStore(Promise.resolve(admin)), /a Promise/);
    assert.throws(() => redisStore(redis.url), /given a string$/);
    assert.throws(() => redisStore(), /given undefined/);
  });

  test('every key expires, and the notes outlive the latest by 30 days', async () => {
    const store = onRedis(admin, 'keys');
    await store.swap('a b', undefined, state('v1'), MINUTE);
    await store.append('a b', 'out', 0, ['a'], MINUTE);
    await store.append('a b', 'refused', 1, ['a'], MINUTE);
    await store.schedule('late', Date.now() + 10 * DAY);
    await store.schedule('soon', Date.now());
    const keys = (await admin.keys('keys:*')).toSorted();
    assert.deepEqual(keys, ['keys:due', 'keys:{a%20b}:log:out', 'keys:{a%20b}:state']);
    for (const key of keys) assert.ok((await admin.pTTL(key)) > (key === 'keys:due' ? 40 * DAY - MINUTE : 0));
  });

  test('the calls of a short turn take 30 commands, with those in scripts', async () => {
    const store = onRedis(admin);
    await until(() => watches(store));
    await admin.configResetStat();
    await store.get('a');
    for (const version of [0, 1, 2])
      await store.swap('a', version ? `v${version - 1}` : undefined, state(`v${version}`), MINUTE);
    await store.append('a', 'in', 0, ['a'], MINUTE);
    for (let at = 0; at < 3; at++) await store.append('a', 'out', at, ['a'], MINUTE);
    await store.expire('a', ['in', 'out'], MINUTE);
    await store.readVersion1('a', MINUTE);
    const counts = (await admin.info('commandstats')).matchAll(
      /cmdstat_(?:eval|get|set|rpush|publish|pexpire|exists|l\w+):calls=(\d+)/g,
    );
    assert.equal(
      [...counts].reduce((sum, [, calls]) => sum + Number(calls), 0),
      30,
    );
  });

  test('the streams of version 0.1 are read, and then expire', async () => {
    for (const id of ['3-0', '4-0']) await admin.xAdd('old:{a%20b}:input', id, { r: id });
    for (const open of Object.values(redisClients)) {
      assert.deepEqual(await onRedis(await open(redis), 'old').readVersion1('a b', MINUTE), {
        input: { start: 2, records: ['3-0', '4-0'] },
        output: { start: 0, records: [] },
      });
    }
    assert.ok((await admin.pTTL('old:{a%20b}:input')) > 0);
  });

  for (const [name, open] of Object.entries(redisClients)) {
    test(`${name}: a call fails at once while Redis is away, never arrives later, and watching recovers`, async () => {
      const server = closing(await startRedis(), () => server.stop());
      const [store, other] = [onRedis(await open(server), 'p'), onRedis(await open(server), 'p')];
      await hears(store, other, 'before');
      await server.restart(async () => {
        await until(() => !watches(store));
        await assert.rejects(store.append('refused', 'log', 0, ['a'], MINUTE), /Redis is away/);
      });
      await hears(other, store, 'after');
      assert.deepEqual(await store.read('refused', 'log', 0, 9), []);
    });
  }

  test('a cluster that loses its nodes refuses calls, and watching recovers', async () => {
    const all = await Promise.all(Object.values(clusterClients).map(async (open) => onRedis(await open(cluster))));
    for (const store of all) await hears(store, store, 'before');
    const away = async () => {
      await until(() => !all.some(watches));
      await pause(200);
      for (const store of all) await assert.rejects(store.append('refused', 'log', 0, ['a'], MINUTE), /Redis is away/);
    };
    await cluster.nodes.reduce((inner, node) => () => node.restart(inner), away)();
    for (const store of all) {
      await until(() => store.get('refused').then(() => true, ignore));
      await hears(store, store, 'after');
      assert.deepEqual(await store.read('refused', 'log', 0, 9), []);
    }
  });
});

/** A proxy in front of Postgres that drops notifications, as a pooler does between transactions. */
async function deafProxy() {
  const server = createServer((client) => {
    const upstream = connect(postgres.port, '127.0.0.1');
    for (const [one, other] of [
      [client, upstream],
      [upstream, client],
    ])
      one.on('error', ignore).on('close', () => other.destroy());
    let rest = Buffer.alloc(0);
    client.pipe(upstream).on('data', (bytes) => {
      rest = Buffer.concat([rest, bytes]);
      while (rest.length >= 5 && rest.length > rest.readUInt32BE(1)) {
        const end = rest.readUInt32BE(1) + 1;
        if (String.fromCharCode(rest[0]) !== 'A') client.write(rest.subarray(0, end));
        rest = rest.subarray(end);
      }
    });
  });
  await once(closing(server).listen(0, '127.0.0.1'), 'listening');
  return postgres.url.replace(`:${postgres.port}`, `:${server.address().port}`);
}

describe('Postgres', () => {
  test('any other client is refused by name, and so is a prefix that is no name', () => {
    assert.throws(() => postgresStore(admin), /given an instance of RedisClient/);
    assert.throws(
      () =>
        postgresStore(
          new (class PGlite {
            query() {}
          })(),
        ),
      /PGlite/,
    );
    assert.throws(() => postgresStore(postgres.connect(), { prefix: 'a"b' }), /prefix must be/);
  });

  test('a pool of one connection is enough', async () => {
    const store = await onPostgres(postgres.connect({ max: 1 }));
    await hears(store, store, '\0'.repeat(1000));
  });

  test('due deletes expired rows, a bounded number at a time', async () => {
    const pool = postgres.connect();
    const store = await onPostgres(pool, 'swept');
    for (let id = 0; id < 210; id++) await store.append(String(id), 'log', 0, ['a', 'b'], 0);
    await store.swap('a', undefined, state('v1'), 0);
    const count = async (table) => (await pool.query(`SELECT FROM swept_${table}`)).rowCount;
    for (const left of [10, 0]) {
      await store.due(0, 1);
      assert.deepEqual([await count('states'), await count('logs'), await count('records')], [0, left, 2 * left]);
    }
  });

  for (const [name, open] of Object.entries(postgresClients)) {
    test(`${name}: the error for missing tables names createTables, which many may call at once`, async () => {
      const prefix = `p${prefixes++}`;
      const all = Array.from({ length: 5 }, () => closing(postgresStore(open(), { prefix })));
      await assert.rejects(all[0].get('a'), /createTables\(\)/);
      for (let round = 0; round < 2; round++) await Promise.all(all.map((store) => store.createTables()));
      await hears(all[0], all[1], 'a');
      for (const store of all) store.close();
    });

    test(`${name}: a record of 32 MB comes back`, async () => {
      const store = await onPostgres(open());
      const record = '{"a":"b"}'.padEnd(32 * 1024 * 1024, 'some text ');
      assert.ok(await store.append('a', 'log', 0, [record], MINUTE));
      assert.ok((await store.read('a', 'log', 0, 1))[0] === record);
    });

    test(`${name}: where notifications do not arrive, the store asks to be polled`, async () => {
      const store = await onPostgres(open(await deafProxy()));
      await pause(500);
      assert.ok(await store.append('a', 'log', 0, ['a'], MINUTE));
      assert.equal(watches(store), false);
      store.close();
    });

    test(`${name}: records and watching outlast a restart`, async () => {
      const store = await onPostgres(open());
      await hears(store, store, 'before');
      await postgres.restart(async () => {
        await assert.rejects(store.append('refused', 'log', 0, ['a'], MINUTE));
        await until(() => !watches(store));
      });
      await hears(store, store, 'after');
      assert.deepEqual(
        [await store.read('before', 'log', 0, 9), await store.read('refused', 'log', 0, 9)],
        [['a'], []],
      );
    });
  }
});

test('a server that hangs fails a call after 5 s', async () => {
  const server = closing(await startRedis(), () => server.stop());
  const all = [];
  for (const open of Object.values(redisClients)) all.push(onRedis(await open(server)));
  for (const open of [...Object.values(postgresClients), pgClient]) all.push(await onPostgres(await open(), 'locked'));
  const locker = await pgClient();
  await locker.query('BEGIN; LOCK TABLE locked_states');
  server.process.kill('SIGSTOP');
  await Promise.all(all.map((store) => assert.rejects(store.get('a'), /does not answer/)));
  server.process.kill('SIGCONT');
  await locker.query('ROLLBACK');
  for (const store of all) assert.equal(await store.get('a'), undefined);
});
