import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { freePort } from './redis.mjs';

/**
 * Postgres refuses to run as root. In a user namespace it has another id and can still read root's cache folder, where
 * conda-forge's build lies. A build that any user can read runs as nobody.
 */
async function wayToRun(folder) {
  const execute = promisify(execFile);
  if (process.getuid?.() !== 0) return { prefix: [], options: {} };
  const nobody = { uid: 65_534, gid: 65_534 };
  try {
    await execute('initdb', ['--version'], { ...nobody, cwd: tmpdir() });
  } catch {
    return { prefix: ['unshare', '--user', `--map-user=${nobody.uid}`], options: {} };
  }
  await execute('chown', [`${nobody.uid}:${nobody.gid}`, folder]);
  return { prefix: [], options: nobody };
}

/** A real Postgres on a free loopback port, with its data in a folder that `stop()` removes. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), 'keepturn-postgres-'));
  const { prefix, options } = await wayToRun(folder);
  function start(...words) {
    const [command, ...rest] = [...prefix, ...words];
    const env = { ...process.env, LC_ALL: 'C' };
    return spawn(command, rest, { ...options, env, cwd: folder, stdio: ['ignore', 'ignore', 'pipe'] });
  }

  const initdb = start('initdb', '-D', folder, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync');
  let complaint = '';
  initdb.stderr.on('data', (text) => (complaint += text));
  if ((await once(initdb, 'close'))[0] !== 0) throw new Error(`initdb failed: ${complaint}`);

  const port = await freePort();
  function launch() {
    const server = start('postgres', '-D', folder, '-h', '127.0.0.1', '-p', String(port), '-k', '', '-F');
    return new Promise((resolve, reject) => {
      let log = '';
      server.stderr.on('data', (text) => {
        log = (log + text).slice(-4000);
        if (log.includes('ready to accept connections')) resolve(server);
      });
      server.on('error', reject).on('exit', () => reject(new Error(`postgres did not start: ${log}`)));
    });
  }
  /** SIGQUIT ends it as a crash does, but takes its child processes along. */
  async function crash() {
    if (postgres.process.kill('SIGQUIT')) await once(postgres.process, 'exit');
  }

  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  const pools = [];
  const postgres = {
    url,
    port,
    process: await launch(),
    connect: (settings) =>
      pools[pools.push(new pg.Pool({ connectionString: url, ...settings }).on('error', () => {})) - 1],
    /** Ends it, and starts it again with its data on the same port after `whileAway`. */
    async restart(whileAway) {
      await crash();
      try {
        await whileAway?.();
      } finally {
        postgres.process = await launch();
      }
    },
    async stop() {
      for (const pool of pools) if (!pool.ending) void pool.end();
      await crash();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  return postgres;
}
