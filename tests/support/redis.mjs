import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { createClient } from 'redis';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function launch(port, folder, settings) {
  const basics = ['--bind', '127.0.0.1', '--port', String(port), '--save', '', '--dir', folder];
  const process = spawn('redis-server', [...basics, ...settings]);
  await new Promise((resolve, reject) => {
    process.stdout.on('data', (text) => String(text).includes('Ready to accept') && resolve());
    process.on('error', reject).on('exit', () => reject(new Error('redis-server did not start')));
  });
  return process;
}

/** A real redis-server on a free loopback port. It saves nothing, unless `settings`, its further arguments, say so. */
export async function startRedis({ settings = [] } = {}) {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'keepturn-redis-'));
  const url = `redis://127.0.0.1:${port}`;
  const clients = [];
  const redis = {
    url,
    port,
    process: await launch(port, folder, settings),
    connect: (options) => clients[clients.push(createClient({ url, ...options }).on('error', () => {})) - 1].connect(),
    /** Kills it, and starts it again on the same port after `whileAway`. */
    async restart(whileAway) {
      if (redis.process.kill('SIGKILL')) await once(redis.process, 'exit');
      try {
        await whileAway?.();
      } finally {
        redis.process = await launch(port, folder, settings);
      }
    },
    stop() {
      for (const client of clients) if (client.isOpen) client.destroy();
      redis.process.kill('SIGKILL');
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
  return redis;
}

/** A real cluster of three masters. */
export async function startRedisCluster() {
  const nodes = [];
  const clients = [];
  const stop = () => nodes.forEach((node) => node.stop());
  try {
    for (const slots of [
      [0, 5460],
      [5461, 10_922],
      [10_923, 16_383],
    ]) {
      const bus = String(await freePort());
      const node = await startRedis({ settings: ['--cluster-enabled', 'yes', '--cluster-port', bus] });
      nodes.push(node);
      const client = await node.connect();
      await client.sendCommand(['CLUSTER', 'ADDSLOTSRANGE', ...slots.map(String)]);
      for (const other of clients) await other.sendCommand(['CLUSTER', 'MEET', '127.0.0.1', String(node.port), bus]);
      clients.push(client);
    }
    const end = Date.now() + 30_000;
    for (const client of clients) {
      while (!(await client.clusterInfo()).includes('cluster_state:ok')) {
        if (Date.now() > end) throw new Error('The Redis cluster did not form');
        await pause(50);
      }
    }
  } catch (error) {
    stop();
    throw error;
  }
  return { url: nodes[0].url, nodes, stop };
}
