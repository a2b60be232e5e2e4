// The AI SDK's interface for language models, as far as its versions 2 to 4 agree.

import { isObject } from '../../core/arguments.js';

export type Metadata = Record<string, Record<string, unknown> | undefined>;

/** A part of a stream, of a result or of a prompt's message. */
export interface Part {
  type: string;
  id?: string;
  delta?: string;
  text?: string;
  error?: unknown;
  providerExecuted?: boolean;
  providerMetadata?: Metadata;
  providerOptions?: Metadata;
}

export interface Finish {
  finishReason: string | { unified: string; raw?: string };
  usage: unknown;
}

export interface Call {
  prompt: { role: string; content: string | Part[] }[];
  abortSignal?: AbortSignal;
  responseFormat?: { type: string };
}

export interface Model {
  specificationVersion: string;
  provider: string;
  modelId: string;
  supportedUrls: PromiseLike<Record<string, RegExp[]>> | Record<string, RegExp[]>;
  doGenerate(call: Call): PromiseLike<Finish & { content: Part[] }>;
  doStream(call: Call): PromiseLike<{ stream: ReadableStream<Part> }>;
}

export function hasItemId({ providerMetadata }: Part): boolean {
  return providerMetadata !== undefined && Object.values(providerMetadata).some((values) => values?.itemId);
}

/** A provider takes an item's id for the item as it stored it, which is not what a cut or joined step says. */
export function unlinked(metadata: Metadata | undefined): Metadata | undefined {
  const strip = ({ itemId: _, reasoningEncryptedContent: __, ...rest }: Record<string, unknown> = {}): object => rest;
  return (
    metadata &&
    (Object.fromEntries(Object.entries(metadata).map(([name, values]) => [name, strip(values)])) as Metadata)
  );
}

export function withoutItemId(part: Part): Part {
  return hasItemId(part) ? { ...part, providerMetadata: unlinked(part.providerMetadata) } : part;
}

/** The name under which a model's provider keeps its metadata. A gateway's model id begins with it. */
export function familyOf({ provider, modelId }: Model): string {
  return provider === 'gateway' ? modelId.split('/')[0]! : provider.split('.')[0]!;
}

/** `call` without what the `foreign` providers have noted in its history, and with `isFallback` without any item's id. */
export function withoutMetadata(call: Call, foreign: string[], isFallback: boolean): Call {
  const clean = (part: Part): Part[] => {
    const own = Object.entries(part.providerOptions ?? {}).filter(([name]) => !foreign.includes(name));
    const isForeign = own.length < Object.keys(part.providerOptions ?? {}).length;
    if (isForeign && (part.type.startsWith('reasoning') || part.type === 'custom')) return [];
    const providerOptions = own.length > 0 ? Object.fromEntries(own) : undefined;
    return [{ ...part, providerOptions: isFallback ? unlinked(providerOptions) : providerOptions }];
  };
  const prompt = call.prompt.map((message) =>
    message.role === 'user' || typeof message.content === 'string'
      ? message
      : { ...message, content: message.content.flatMap(clean) },
  );
  return { ...call, prompt: prompt.filter(({ content }) => content.length > 0) };
}

export function sumUsage(a: unknown, b: unknown): unknown {
  if (typeof a === 'number' && typeof b === 'number') return a + b;
  if (!isObject(a) || !isObject(b)) return b ?? a;
  const sum = (name: string): unknown => (name === 'raw' ? b.raw : sumUsage(a[name], b[name]));
  return Object.fromEntries(Object.keys({ ...a, ...b }).map((name) => [name, sum(name)]));
}

export const CLOSED_EARLY = "The provider's stream ended without a finish reason.";

/** The failure that a last part tells of. `ai` 6 calls a stream that closed early "other", with no reason of the provider's. */
export function failureOf({ finishReason, usage }: Finish, model: Model): Error | undefined {
  const { unified, raw } = typeof finishReason === 'string' ? { unified: finishReason, raw: undefined } : finishReason;
  const isCounted = /:[1-9]/.test(JSON.stringify(usage) ?? '') && familyOf(model) !== 'google';
  if (unified === 'interrupted' || (['other', 'unknown'].includes(unified) && !raw && !isCounted))
    return new Error(CLOSED_EARLY);
  return unified === 'error' ? new Error('finish reason: error') : undefined;
}

/** A limit or a filter has ended it, which no further attempt of the same call mends. */
export function isCutShort({ finishReason }: Finish): boolean {
  return ['length', 'content-filter'].includes(typeof finishReason === 'string' ? finishReason : finishReason.unified);
}
