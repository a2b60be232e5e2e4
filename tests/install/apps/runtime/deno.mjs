import app from './app.mjs';

Deno.serve({ hostname: '127.0.0.1', port: Number(Deno.args[0]) }, (request) => app.fetch(request));
