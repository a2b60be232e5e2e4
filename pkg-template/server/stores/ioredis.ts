import { type Connection, anyOf, away, slotOf } from './redis-connection.js';

export interface IoRedis {
  status: string;
  options: { host?: string; port?: number; keyPrefix?: string };
  call(name: string, values: string[]): Promise<unknown>;
  duplicate(options: object): IoRedis;
  on(event: string, listener: (channel: string, message: string) => void): IoRedis;
  connect(): Promise<unknown>;
  subscribe(channel: string): Promise<unknown>;
  disconnect(): void;
}
export interface IoRedisCluster extends IoRedis {
  /** The addresses of each slot's nodes, the master first. */
  slots: (string[] | undefined)[];
  nodes(role: 'master'): IoRedis[];
  refreshSlotsCache(): void;
}

/** For each connection, what fails its calls that have no answer yet. */
const unanswered = new WeakMap<IoRedis, Set<(error: Error) => void>>();

/** After a reconnection ioredis repeats what had no answer. A write that had succeeded would then report a conflict. */
function unlessLost(node: IoRedis, reply: Promise<unknown>): Promise<unknown> {
  const calls = unanswered.get(node) ?? new Set();
  if (!unanswered.has(node)) {
    unanswered.set(node, calls);
    node.on('close', () => calls.forEach((fail) => fail(away())));
  }
  return new Promise((resolve, reject) => {
    calls.add(reject);
    void reply.then(resolve, reject).then(() => calls.delete(reject));
  });
}

function mustBeReady(client: IoRedis): void {
  // With `lazyConnect` it waits for a first command, which it will never get from here.
  if (client.status === 'wait') client.connect().catch(() => {});
  if (client.status !== 'ready') throw away();
}

export function ioRedis(client: IoRedis): Connection {
  return {
    async send(_, [name, ...values]) {
      mustBeReady(client);
      return unlessLost(client, client.call(name, values));
    },
    async subscribe(channel, { hear, lose, onClose }) {
      const subscriber = client.duplicate({ lazyConnect: true, retryStrategy: null });
      subscriber.on('error', lose).on('close', lose);
      subscriber.on('message', (_, message) => hear(message));
      onClose(() => subscriber.disconnect());
      await subscriber.connect();
      await subscriber.subscribe(channel);
    },
  };
}

/** A cluster calls itself ready while a node is down, and would keep trying that node. It connects to each on first use. */
async function isUp(node: IoRedis): Promise<boolean> {
  if (['wait', 'connecting', 'connect'].includes(node.status))
    await unlessLost(node, node.call('ping', [])).catch(() => {});
  return node.status === 'ready';
}

export function ioRedisCluster(cluster: IoRedisCluster): Connection {
  return {
    async send(key, [name, ...values], signal) {
      mustBeReady(cluster);
      const address = cluster.slots[slotOf((cluster.options.keyPrefix ?? '') + key)]?.[0];
      const master = cluster.nodes('master').find(({ options }) => `${options.host}:${options.port}` === address);
      if (!master || !(await isUp(master))) {
        // Another node may have taken over.
        cluster.refreshSlotsCache();
        throw away();
      }
      signal.throwIfAborted();
      return unlessLost(master, cluster.call(name, values));
    },
    subscribe: async (channel, events) => ioRedis(anyOf(cluster.nodes('master'))).subscribe(channel, events),
  };
}
