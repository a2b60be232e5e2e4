// The demo keeps its conversations in localStorage, so that a reload can be tried.

import { Chat } from '@ai-sdk/react';
import { DefaultChatTransport, generateId, lastAssistantMessageIsCompleteWithApprovalResponses } from 'ai';
import { type ChatKeeper, keepChat } from 'keepturn/ai-sdk';
import { AUTO } from 'keepturn/route';
import type { ChatMessage, Choices } from '../shared/workspace';
import { workspace } from './workspace';

export interface Conversation {
  id: string;
  chat: Chat<ChatMessage>;
  keep: ChatKeeper;
  choices(): Choices;
  choose(change: Partial<Choices>): Choices;
}

const PREFIX = 'demo:chat:';
const CHOICES = 'demo:choices:';
const open = new Map<string, Conversation>();

function isNoteSaved(message: ChatMessage | undefined): boolean {
  const last = message?.parts.at(-1);
  return last?.type === 'tool-saveNote' && last.state.startsWith('output');
}

/** A chat and its keeper live as long as the page, so that one in the background recovers too. */
export function conversation(id: string): Conversation {
  const known = open.get(id);
  if (known) return known;
  let choices = JSON.parse(localStorage.getItem(CHOICES + id) ?? 'null') as Choices | null;
  const choose = (change?: Partial<Choices>): Choices => {
    choices = { agent: AUTO, project: 'none', arena: false, ...choices, ...change };
    if (change) localStorage.setItem(CHOICES + id, JSON.stringify(choices));
    return choices;
  };
  let failedAgent: string | undefined;
  const keep: ChatKeeper = keepChat({
    conversation: id,
    defaultEnabled: true,
    api: '/api/chat',
    // Under Auto only the answer tells which agent was asked.
    models() {
      failedAgent = chat.lastMessage?.metadata?.route.agent ?? failedAgent;
      return workspace.agents.find(({ slug }) => slug === failedAgent)?.supportedModels;
    },
    amend: (body, { model }) => ({
      ...body,
      model: model ?? body.model,
      stayWith: body.agent === AUTO ? failedAgent : undefined,
    }),
  });
  const chat: Chat<ChatMessage> = new Chat({
    id,
    messages: JSON.parse(localStorage.getItem(PREFIX + id) ?? '[]') as ChatMessage[],
    transport: new DefaultChatTransport({ fetch: keep.fetch, body: () => choose() }),
    sendAutomaticallyWhen: (state) =>
      lastAssistantMessageIsCompleteWithApprovalResponses(state) || isNoteSaved(state.messages.at(-1)),
    onToolCall: keep.once(({ toolCall: { toolName: tool, toolCallId } }) => {
      if (tool !== 'saveNote') return;
      localStorage.setItem('demo:notes', String(Number(localStorage.getItem('demo:notes')) + 1));
      void chat.addToolOutput({ tool, toolCallId, output: 'saved' });
    }),
  });
  chat['~registerMessagesCallback'](() => localStorage.setItem(PREFIX + id, JSON.stringify(chat.messages)));
  const created = { id, chat: keep.watch(chat), keep, choices: choose, choose };
  open.set(id, created);
  return created;
}

/** Ids begin with the time, so that they sort by age. */
export function newId(): string {
  return `${Date.now().toString(36)}-${generateId().slice(0, 6)}`;
}

export function allIds(): string[] {
  const stored = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  return [...new Set([...stored.map((key) => key.slice(PREFIX.length)), ...open.keys()])].toSorted().toReversed();
}
