import type { MessagePart } from '../answer/ui-messages.js';
import { isObject } from '../core/arguments.js';
import type { Body } from './records.js';

type Chunk = { type: string } & Body;

/** A finished call comes as a streamed input and its output, as a whole input would have the browser run the tool. */
function callChunks(part: MessagePart & Body): Chunk[] {
  const { type, state, toolCallId, input, approval, providerExecuted, callProviderMetadata: providerMetadata } = part;
  const dynamic = type === 'dynamic-tool';
  const call = {
    toolCallId,
    toolName: dynamic ? part.toolName : type.slice('tool-'.length),
    providerExecuted,
    providerMetadata,
    dynamic,
  };
  const asks = { type: 'tool-approval-request', toolCallId, approvalId: (approval as Body | undefined)?.id };
  if (!state?.startsWith('output-'))
    return [{ type: 'tool-input-available', ...call, input }, ...(state === 'approval-requested' ? [asks] : [])];
  const output = { toolCallId, providerExecuted, dynamic, providerMetadata: part.resultProviderMetadata };
  return [
    { type: 'tool-input-start', ...call },
    { type: 'tool-input-delta', toolCallId, inputTextDelta: JSON.stringify(input ?? {}) },
    state === 'output-available'
      ? { type: 'tool-output-available', ...output, output: part.output ?? null }
      : state === 'output-error'
        ? { type: 'tool-output-error', ...output, errorText: part.errorText }
        : { type: 'tool-output-denied', toolCallId },
  ];
}

/** The chunks that rebuild a UI message, for a page that picks up a turn which goes on with it. */
export function chunksOf({ parts, metadata }: Body): Chunk[] {
  const readable = (Array.isArray(parts) ? parts : []).filter(
    (part) => isObject(part) && typeof part.type === 'string',
  );
  const chunks = readable.flatMap((part: MessagePart & Body, index): Chunk[] => {
    const [id, { type, text, providerMetadata }] = [`earlier-${index}`, part];
    if (type === 'step-start') return [{ type: 'start-step' }];
    if (type !== 'text' && type !== 'reasoning') return part.toolCallId === undefined ? [part] : callChunks(part);
    return [
      { type: `${type}-start`, id, providerMetadata },
      { type: `${type}-delta`, id, delta: text },
      { type: `${type}-end`, id },
    ];
  });
  return [...(metadata ? [{ type: 'message-metadata', messageMetadata: metadata }] : []), ...chunks];
}
