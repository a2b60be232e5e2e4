import { type Connection, anyOf, away, slotOf } from './redis-connection.js';

interface SendOptions {
  abortSignal: AbortSignal;
  typeMapping: object;
}
export interface NodeRedis {
  isReady: boolean;
  sendCommand(command: string[], options: SendOptions): Promise<unknown>;
  duplicate(): NodeRedis;
  on(event: string, listener: () => void): NodeRedis;
  connect(): Promise<unknown>;
  subscribe(channel: string, listener: (message: string) => void): Promise<unknown>;
  destroy(): void;
}
export interface NodeRedisCluster {
  isOpen: boolean;
  slots: ({ master: { client?: NodeRedis } } | undefined)[];
  masters: { client?: NodeRedis }[];
  nodeClient(node: object): Promise<NodeRedis>;
  sendCommand(key: string | undefined, readonly: boolean, command: string[], options: SendOptions): Promise<unknown>;
}

/** An app's own type mapping would turn the replies into buffers. */
const optionsWith = (abortSignal: AbortSignal): SendOptions => ({ abortSignal, typeMapping: {} });

export function nodeRedis(client: NodeRedis): Connection {
  return {
    async send(_, command, signal) {
      if (!client.isReady) throw away();
      return client.sendCommand(command, optionsWith(signal));
    },
    async subscribe(channel, { hear, lose, onClose }) {
      const subscriber = client.duplicate().on('error', lose).on('end', lose);
      const connected = subscriber.connect();
      onClose(() => subscriber.destroy());
      await connected;
      await subscriber.subscribe(channel, hear);
    },
  };
}

export function nodeRedisCluster(cluster: NodeRedisCluster): Connection {
  return {
    async send(key, command, signal) {
      const master = cluster.isOpen ? cluster.slots[slotOf(key)]?.master : undefined;
      if (!master) throw away();
      if (master.client?.isReady === false) {
        // The client learns of a failover only when another node redirects it.
        cluster.sendCommand(undefined, false, ['exists', key], optionsWith(AbortSignal.timeout(1000))).catch(() => {});
        throw away();
      }
      return cluster.sendCommand(key, false, command, optionsWith(signal));
    },
    async subscribe(channel, events) {
      if (!cluster.isOpen) throw away();
      return nodeRedis(await cluster.nodeClient(anyOf(cluster.masters))).subscribe(channel, events);
    },
  };
}
