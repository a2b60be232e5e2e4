// The server processes, behind a balancer that picks any of them for each request.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export async function startFleet(size, storeUrl, tally) {
  const folder = mkdtempSync(join(tmpdir(), 'keepturn-soak-'));
  const runsFile = join(folder, 'runs');
  writeFileSync(runsFile, '');

  function launch() {
    const child = fork(new URL('server.mjs', import.meta.url), [storeUrl, runsFile]);
    return new Promise((resolve, reject) => {
      child.on('message', ({ port, error }) => (port ? resolve({ child, port }) : tally.note(`logged: ${error}`)));
      child.on('exit', (code) => {
        if (!child.killed) tally.fault('crash', `a process ended with the code ${code}`);
        reject(new Error('A server process did not start'));
      });
    });
  }
  const kill = ({ child }) => child.kill('SIGKILL') && once(child, 'exit');

  const servers = await Promise.all(Array.from({ length: size }, launch));
  const anyPlace = () => Math.floor(Math.random() * size);
  return {
    fetch: (query, init) => fetch(`http://127.0.0.1:${servers[anyPlace()].port}/chat${query}`, init),
    async killOne() {
      const place = anyPlace();
      await kill(servers[place]);
      servers[place] = await launch();
    },
    /** The request of each run so far. */
    runs: () => readFileSync(runsFile, 'utf8').split('\n').slice(0, -1),
    async stop() {
      await Promise.all(servers.map(kill));
      rmSync(folder, { recursive: true });
    },
  };
}
