// Serves what `wrangler deploy` would upload. `wrangler dev` would also ask Cloudflare for a sample of `request.cf`.

import { Miniflare } from 'miniflare';

await new Miniflare({
  host: '127.0.0.1',
  port: Number(process.argv[2]),
  cf: false,
  compatibilityDate: '2025-01-01',
  scriptPath: 'dist/app.js',
  modules: true,
  modulesRules: [{ type: 'CompiledWasm', include: ['**/*.wasm'] }],
}).ready;
