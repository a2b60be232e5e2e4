// For a route that keeps the history in its own database, and gets only the last message.

import type { UIMessage } from 'ai';
import { mendMessages } from '../../answer/ui-messages.js';
import { server } from '../wasm.js';

/**
 * The history that `message` is to be answered with, mended. A retry or an edit brings a message that is saved already:
 * it then takes that one's place, and what followed is left out.
 */
export function withMessage<Message extends UIMessage>(saved: Message[], message: Message): Message[] {
  const at = saved.findIndex(({ id }) => id === message.id);
  return mendMessages(server(), [...(at < 0 ? saved : saved.slice(0, at)), message], 'continued');
}

/** Whether an answer is worth saving. An attempt that failed at once leaves one with no parts, or only data parts. */
export function hasAnswer(message: UIMessage | undefined): boolean {
  return message?.role === 'assistant' && mendMessages(server(), [message], 'ended').length > 0;
}
