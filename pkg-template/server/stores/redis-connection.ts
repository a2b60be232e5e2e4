import type { LineEvents } from './subscription.js';

/** What the store needs of any client. */
export interface Connection {
  /** Throws at once while Redis is away, because the client would queue the command, and a refused input would arrive later. */
  send(key: string, command: [string, ...string[]], signal: AbortSignal): Promise<unknown>;
  subscribe(channel: string, events: LineEvents): Promise<unknown>;
}

export const away = (): Error => new Error('keepturn: Redis is away');

/** Every node of a cluster hears what is published on any. Chance keeps a retry from always meeting the one that is down. */
export function anyOf<T>(nodes: T[]): T {
  const node = nodes[Math.floor(Math.random() * nodes.length)];
  if (!node) throw away();
  return node;
}

/** The cluster's slot for a key: the CRC16 of its part in braces, or else of all of it. */
export function slotOf(key: string): number {
  let crc = 0;
  for (const byte of new TextEncoder().encode(/\{([^}]*)\}/.exec(key)?.[1] || key)) {
    crc ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) crc = ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  return crc % 16_384;
}
