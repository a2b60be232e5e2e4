// The install suite with its slow cases too: WebKit, Cloudflare Workers, Bun, Deno, and building from a git URL.

import { run } from './lib/run.mjs';
import { setUpWebKit } from './lib/setup.mjs';

setUpWebKit();
run('node', ['tools/test.mjs', 'install'], { env: { ...process.env, KEEPTURN_WHOLE_MATRIX: '1' } });
