// A turn's conversation as the AI SDK's UI messages.

import { type UIMessage, type UIMessageChunk, getToolName, isToolUIPart, readUIMessageStream } from 'ai';
import { mendMessages } from '../answer/ui-messages.js';
import { STEER_PART } from '../stream/wire.js';
import type { Body, Turn } from './turn.js';
import { server } from './wasm.js';

const messagesOf = (body: Body): UIMessage[] => (body.messages ?? [body.message]) as UIMessage[];

/** `messages` as the browser has them after `chunks`. */
export async function withAnswer(messages: UIMessage[], chunks: UIMessageChunk[]): Promise<UIMessage[]> {
  const continued = messages.at(-1)?.role === 'assistant' ? messages.at(-1) : undefined;
  const stream = new ReadableStream<UIMessageChunk>({
    start(controller) {
      for (const chunk of chunks) if (chunk.type !== 'error') controller.enqueue(chunk);
      controller.close();
    },
  });
  let answer = continued;
  for await (answer of readUIMessageStream({ message: structuredClone(continued), stream }));
  return answer ? [...messages.slice(0, continued ? -1 : undefined), answer] : messages;
}

/** The conversation up to this turn. For a follow-up, which nobody may be there to send, it is rebuilt from the log. */
export async function uiMessages<Message extends UIMessage = UIMessage>(turn: Turn): Promise<Message[]> {
  let messages: UIMessage[] = [];
  for (const { body, chunks } of await turn.earlier()) {
    const answered = await withAnswer([...messages, ...messagesOf(body)], chunks as UIMessageChunk[]);
    messages = mendMessages(server(), answered, 'past');
  }
  return mendMessages(server(), [...messages, ...messagesOf(turn.body)], 'continued') as Message[];
}

/** A steer is a part of the answer that it went into. For the model it is the person's message, at that place. */
export function splitAtSteers(messages: UIMessage[]): UIMessage[] {
  return messages.flatMap((message) => {
    const pieces: UIMessage[] = [{ ...message, parts: [] }];
    for (const part of message.parts) {
      if (part.type !== STEER_PART) pieces.at(-1)!.parts.push(part);
      else
        pieces.push(
          { id: message.id, role: 'user', ...(part.data as Pick<UIMessage, 'parts'>) },
          { ...message, parts: [] },
        );
    }
    return pieces.filter(({ parts }) => parts.length > 0);
  });
}

/** The chunks that rebuild a message, for a reloaded page that picks up a turn which goes on with it. */
export function chunksOf({ parts, metadata }: UIMessage): UIMessageChunk[] {
  const chunks = parts.flatMap((part, index): object[] => {
    if (part.type === 'step-start') return [{ type: 'start-step' }];
    if (part.type === 'text' || part.type === 'reasoning') {
      const [id, { type, text, providerMetadata }] = [`earlier-${index}`, part];
      return [
        { type: `${type}-start`, id, providerMetadata },
        { type: `${type}-delta`, id, delta: text },
        { type: `${type}-end`, id },
      ];
    }
    if (!isToolUIPart(part)) return [part];
    const { toolCallId, input, approval, providerExecuted, callProviderMetadata: providerMetadata } = part;
    return [
      {
        type: 'tool-input-available',
        toolCallId,
        toolName: getToolName(part),
        input,
        providerExecuted,
        providerMetadata,
        dynamic: part.type === 'dynamic-tool',
      },
      ...(approval && part.state === 'approval-requested'
        ? [{ type: 'tool-approval-request', toolCallId, approvalId: approval.id }]
        : []),
      ...(part.state === 'output-available'
        ? [{ type: 'tool-output-available', toolCallId, output: part.output }]
        : []),
      ...(part.state === 'output-error' ? [{ type: 'tool-output-error', toolCallId, errorText: part.errorText }] : []),
      ...(part.state === 'output-denied' ? [{ type: 'tool-output-denied', toolCallId }] : []),
    ];
  });
  return [
    ...(metadata ? [{ type: 'message-metadata', messageMetadata: metadata }] : []),
    ...chunks,
  ] as UIMessageChunk[];
}
