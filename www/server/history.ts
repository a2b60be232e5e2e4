import { isToolUIPart, safeValidateUIMessages } from 'ai';
import { Hono } from 'hono';
import type { ChatMessage, Outcome } from '../shared/workspace';
import type { DataFile } from './data-file';

function hasOpenCall({ parts }: ChatMessage): boolean {
  return parts.some((part) => isToolUIPart(part) && !part.state.startsWith('output'));
}

/** The saved chats. Only a turn changes one, and tabs read them. */
export class History {
  constructor(private readonly file: DataFile) {}

  load(id: string): ChatMessage[] {
    return this.file.data.chats.find((chat) => chat.id === id)?.messages ?? [];
  }

  save(id: string, messages: ChatMessage[], outcome?: Outcome): void {
    this.file.save({ chats: [...this.file.data.chats.filter((chat) => chat.id !== id), { id, messages, outcome }] });
  }

  saveOutcome(id: string, outcome: Outcome): void {
    this.save(id, this.load(id), outcome);
  }

  /**
   * Saves what is new in a request, and returns the whole chat. keepturn refuses a tab that is behind, but a store may
   * lose its record of which tabs are. So a request only adds messages, or answers open calls.
   */
  add(id: string, sent: ChatMessage[]): ChatMessage[] {
    const messages = new Map(this.load(id).map((message) => [message.id, message]));
    for (const message of sent) {
      const saved = messages.get(message.id);
      if (!saved || hasOpenCall(saved)) messages.set(message.id, message);
    }
    this.save(id, [...messages.values()]);
    return this.load(id);
  }

  /** The chat as it was when the turn for `sent` began, without what its earlier runs have saved of the answer. */
  asAsked(id: string, sent: ChatMessage[]): ChatMessage[] {
    const [saved, last] = [this.add(id, sent), sent.at(-1)!];
    return [
      ...saved.slice(
        0,
        saved.findIndex((message) => message.id === last.id),
      ),
      last,
    ];
  }

  routes(): Hono {
    return (
      new Hono()
        .get('/', (context) => context.json(this.file.data.chats))
        .get('/:id', (context) => context.json(this.load(context.req.param('id'))))
        // Imports a chat that an earlier version kept in the browser.
        .post('/:id', async (context) => {
          const id = context.req.param('id');
          const sent = await context.req.json<unknown>().catch(() => undefined);
          // That version also kept the empty answer of a failed request.
          const messages = Array.isArray(sent) ? sent.filter((message) => message?.parts?.length !== 0) : sent;
          if (!(await safeValidateUIMessages({ messages })).success) return context.text('This is not a chat.', 400);
          if (this.load(id).length === 0) this.save(id, messages as ChatMessage[]);
          return context.body(null, 204);
        })
    );
  }
}
