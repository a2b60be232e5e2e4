// Stores on real servers, each with running totals of the bytes that its server has sent and the commands it has run.

import { postgresStore, redisStore } from 'keepturn/server';
import pg from 'pg';

export async function meteredRedis(server) {
  const admin = await server.connect();
  const client = await server.connect();
  const sendCommand = client.sendCommand.bind(client);
  let [sent, ownBytes] = [0, 0];
  client.sendCommand = (...command) => (sent++, sendCommand(...command));
  async function info(section) {
    const text = await admin.info(section);
    ownBytes += `$${text.length}\r\n${text}\r\n`.length;
    return text;
  }
  return {
    store: redisStore(client),
    commands: () => sent,
    async bytes() {
      const own = ownBytes;
      return Number(/total_net_output_bytes:(\d+)/.exec(await info('stats'))[1]) - own;
    },
    /** As Redis counts them: a script, and each command inside it. */
    async commandsInScriptsToo() {
      const counts = [...(await info('commandstats')).matchAll(/cmdstat_(?!info:)\S+?:calls=(\d+)/g)];
      return counts.reduce((sum, [, calls]) => sum + Number(calls), 0);
    },
  };
}

export async function meteredPostgres(server) {
  const sockets = [];
  let statements = 0;
  class Client extends pg.Client {
    constructor(options) {
      super(options);
      sockets.push(this.connection.stream);
    }
    query(...values) {
      statements++;
      return super.query(...values);
    }
  }
  const store = postgresStore(server.connect({ Client }));
  await store.createTables();
  return {
    store,
    bytes: () => sockets.reduce((sum, socket) => sum + socket.bytesRead, 0),
    commands: () => statements,
  };
}
