import { type Store, postgresStore, redisStore } from 'keepturn/server';
import postgres from 'postgres';
import { createClient } from 'redis';
import { fileStore } from './file-store';

export interface OpenStore {
  store: Store;
  close?(): unknown;
}

async function openRedis(url: string): Promise<OpenStore> {
  const client = createClient({ url }).on('error', (error: Error) => console.error(`Redis: ${error.message}`));
  const store = redisStore(await client.connect());
  return { store, close: () => [store.close(), client.destroy()] };
}

async function openPostgres(url: string): Promise<OpenStore> {
  // Postgres gives notice of each table that exists already.
  const client = postgres(url, { onnotice: () => {} });
  const store = postgresStore(client);
  await store.createTables();
  return { store, close: () => Promise.all([store.close(), client.end({ timeout: 1 })]) };
}

/** Where keepturn keeps the running turns. The chats themselves are in the data file. */
export async function openStore(
  { REDIS_URL, DATABASE_URL }: Record<string, string | undefined>,
  file: string,
): Promise<OpenStore> {
  if (REDIS_URL) return openRedis(REDIS_URL);
  return DATABASE_URL ? openPostgres(DATABASE_URL) : { store: await fileStore(file) };
}
