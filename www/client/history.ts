// The server keeps the chats. A tab reads them, and never writes one.

import type { ChatMessage, SavedChat } from '../shared/workspace';

const OLD_PREFIX = 'demo:chat:';

const urlOf = (id: string): string => `/api/history/${encodeURIComponent(id)}`;

async function read<Result>(url: string): Promise<Result> {
  const response = await fetch(url, { cache: 'no-store' });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Result;
}

export const loadChats = (): Promise<SavedChat[]> => read('/api/history');
export const loadMessages = (id: string): Promise<ChatMessage[]> => read(urlOf(id));

/** An earlier version kept the chats in localStorage. Each stays there until the server has it. */
export async function importOldChats(): Promise<void> {
  for (const [key, body] of Object.entries<string>(localStorage)) {
    if (!key.startsWith(OLD_PREFIX)) continue;
    const response = await fetch(urlOf(key.slice(OLD_PREFIX.length)), { method: 'POST', body });
    if (response.ok || body === '[]') localStorage.removeItem(key);
  }
}
