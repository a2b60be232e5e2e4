// The demo's server as a process of its own. It tells its parent its URL.

const [major, port, env, options] = process.argv.slice(2);
const { startDemo } = await import(`../../../www/dist/ai${major}/server.js`);
process.on('disconnect', () => process.exit());
process.send((await startDemo(Number(port), JSON.parse(env), JSON.parse(options))).url);
