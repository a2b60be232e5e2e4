import { hasMethods, wrongClient } from './clients.js';
import type { LineEvents } from './subscription.js';

/** A `Pool` or a connected `Client` of the `pg` package, or an instance of `postgres`. */
export type PostgresClient = { query(...values: never[]): unknown } | { unsafe(...values: never[]): unknown };

/** What the store needs of any client. Values and columns are all text, so an app's own type parsers change nothing. */
export interface Connection {
  query(text: string, values: string[], signal: AbortSignal): Promise<unknown[]>;
  listen(channel: string, events: LineEvents): Promise<unknown>;
}

type PgClientClass = new (options: object) => PgClient;
interface PgClient {
  connectionParameters: object;
  query(text: string, values?: string[]): Promise<{ rows: unknown[] }>;
  on(event: string, listener: (notification: { payload?: string }) => void): PgClient;
  off(event: string, listener: () => void): PgClient;
  connect(): Promise<unknown>;
  end(): Promise<unknown>;
}
interface PgPool {
  Client: PgClientClass;
  options: object;
  connect(): Promise<PgClient & { release(destroy: boolean): void }>;
}
interface PostgresJs {
  unsafe(
    text: string,
    values: string[],
    options: { prepare: boolean },
  ): Promise<unknown[]> & { signal?(signal: AbortSignal): unknown };
  listen(
    channel: string,
    onMessage: (message: string) => void,
    onListen: undefined,
    onError: () => void,
  ): Promise<{ unlisten(): Promise<unknown> }>;
}

const ignore = (): void => {};

/** The listener is no member of the pool, where it would take the only place in a pool of one. */
async function listenWith(listener: PgClient, channel: string, { hear, lose, onClose }: LineEvents): Promise<void> {
  listener.on('error', lose).on('end', lose);
  listener.on('notification', ({ payload = '' }) => hear(payload));
  const connected = listener.connect();
  onClose(() => listener.end());
  await connected;
  await listener.query(`LISTEN "${channel}"`);
}

function pgPool(pool: PgPool): Connection {
  return {
    async query(text, values, signal) {
      const client = await pool.connect();
      if (signal.aborted) {
        // Its caller has been told that it failed, so it must not run now.
        client.release(false);
        throw signal.reason;
      }
      const hung = new Promise<never>((_, reject) => signal.addEventListener('abort', reject));
      // The query reports a broken connection too, but an error event with no listener would end the process.
      client.on('error', ignore);
      let failed = true;
      try {
        const { rows } = await Promise.race([client.query(text, values), hung]);
        failed = false;
        return rows;
      } finally {
        client.off('error', ignore);
        client.release(failed);
      }
    },
    listen: (channel, events) => listenWith(new pool.Client(pool.options), channel, events),
  };
}

function pgClient(client: PgClient): Connection {
  // A query cannot be withdrawn from the client's own queue.
  let last: Promise<unknown> = Promise.resolve();
  return {
    query(text, values, signal) {
      const rows = last.then(async () => {
        signal.throwIfAborted();
        return (await client.query(text, values)).rows;
      });
      last = rows.then(ignore, ignore);
      return rows;
    },
    listen: (channel, events) =>
      listenWith(new (client.constructor as PgClientClass)(client.connectionParameters), channel, events),
  };
}

function postgresJs(sql: PostgresJs): Connection {
  return {
    async query(text, values, signal) {
      // The instance's own `prepare: false`, as a pooler needs it, still wins.
      const query = sql.unsafe(text, values, { prepare: true });
      query.signal?.(signal);
      return query;
    },
    async listen(channel, { hear, lose, onClose }) {
      const listener = await sql.listen(channel, hear, undefined, lose);
      onClose(() => listener.unlisten());
    },
  };
}

export function connectionOf(client: unknown): Connection {
  if (hasMethods(client, 'unsafe', 'listen', 'begin')) return postgresJs(client as PostgresJs);
  if (hasMethods(client, 'query', 'connect', 'Client')) return pgPool(client as PgPool);
  if (hasMethods(client, 'query', 'connect', 'escapeIdentifier')) return pgClient(client as PgClient);
  throw wrongClient('postgresStore', "a Pool or Client of 'pg', or an instance of 'postgres'", client);
}
