// AG-UI's messages: what each part of an answer is, and how Rust's edits are applied.

import { INTERRUPTED } from '../adapters/texts.js';
import { type Mender, editsFor } from '../answer/mend.js';
import type { Edit } from '../generated/Edit.js';
import type { Part } from '../generated/Part.js';
import type { Tail } from '../generated/Tail.js';

export interface Message {
  id: string;
  role: string;
  content?: unknown;
  encryptedValue?: string;
  toolCallId?: string;
  toolCalls?: { id: string; function: { name: string; arguments: string } }[];
}

function isWhole(input: string): boolean {
  try {
    JSON.parse(input || '{}');
    return true;
  } catch {
    return false;
  }
}

/** The parts of each message of one answer: first that of the message itself, then one for each of its calls. */
export function partsOf(answer: Message[]): Part[][] {
  return answer.map(({ role, content, encryptedValue, toolCalls = [] }, at): Part[] => {
    if (role === 'reasoning') return [encryptedValue ? 'bound_reasoning' : 'reasoning'];
    // What follows a result is the next step.
    if (role !== 'assistant') return [role === 'tool' ? 'steer' : 'data'];
    const hasResult = (id: string): boolean => answer.some((later, index) => index > at && later.toolCallId === id);
    const calls = toolCalls.map(({ id, function: call }) =>
      hasResult(id) ? 'result' : isWhole(call.arguments) ? 'call' : 'input',
    );
    return [
      typeof content !== 'string' && content ? 'content' : /\S/.test(String(content ?? '')) ? 'content' : 'blank',
      ...calls,
    ];
  });
}

function edited(message: Message, [own, ...ofCalls]: Edit[]): Message[] {
  const toolCalls = message.toolCalls?.filter((_, at) => ofCalls[at] !== 'drop') ?? [];
  if (own === 'drop' && toolCalls.length === 0) return [];
  if (!ofCalls.includes('drop') && !ofCalls.includes('interrupt')) return [message];
  const open = message.toolCalls!.filter((_, at) => ofCalls[at] === 'interrupt');
  const whole = toolCalls.map((call) => ({
    ...call,
    function: { ...call.function, arguments: call.function.arguments || '{}' },
  }));
  return [
    { ...message, toolCalls: whole.length > 0 ? whole : undefined },
    ...open.map(({ id }) => ({
      id: `${message.id}-${id}-interrupted`,
      role: 'tool',
      toolCallId: id,
      content: INTERRUPTED,
    })),
  ];
}

/** `tail` says which calls of the last answer are live. It returns `messages` itself if there is nothing to mend. */
export function mendMessages(wasm: Mender, messages: Message[], tail: Tail): Message[] {
  const groups: Message[][] = [];
  for (const message of messages) {
    if (message.role === 'user' || (groups.at(-1)?.[0]!.role ?? 'user') === 'user') groups.push([]);
    groups.at(-1)!.push(message);
  }
  const mended = groups.flatMap((group, at) => {
    if (group[0]!.role === 'user') return group;
    const parts = partsOf(group);
    const edits = editsFor(wasm, parts.flat(), at === groups.length - 1 ? tail : 'past');
    return group.flatMap((message, index) => {
      const own = edits.splice(0, parts[index]!.length);
      return ['system', 'developer'].includes(message.role) ? [message] : edited(message, own);
    });
  });
  return mended.length === messages.length && mended.every((message, at) => message === messages[at])
    ? messages
    : mended;
}
