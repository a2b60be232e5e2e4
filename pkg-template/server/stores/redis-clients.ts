import { hasMethods, wrongClient } from './clients.js';
import { type IoRedis, type IoRedisCluster, ioRedis, ioRedisCluster } from './ioredis.js';
import { type NodeRedis, type NodeRedisCluster, nodeRedis, nodeRedisCluster } from './node-redis.js';
import type { Connection } from './redis-connection.js';

/** A client or cluster of the `redis` package, or of `ioredis`. */
export type RedisClient = { duplicate(...options: never[]): unknown };

export function connectionOf(client: unknown): Connection {
  if (hasMethods(client, 'call', 'duplicate', 'defineCommand'))
    return hasMethods(client, 'nodes') ? ioRedisCluster(client as IoRedisCluster) : ioRedis(client as IoRedis);
  if (hasMethods(client, 'sendCommand', 'duplicate', 'destroy', 'withTypeMapping')) {
    if (hasMethods(client, 'nodeClient')) return nodeRedisCluster(client as NodeRedisCluster);
    if (!hasMethods(client, 'getSentinelNode')) return nodeRedis(client as NodeRedis);
  }
  throw wrongClient('redisStore', "a client or cluster of 'redis' 5 or later, or of 'ioredis'", client);
}
