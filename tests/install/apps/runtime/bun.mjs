import app from './app.mjs';

Bun.serve({ hostname: '127.0.0.1', port: Number(process.argv[2]), fetch: (request) => app.fetch(request) });
