// A send goes with the choices of an earlier moment. The SDK builds each request anew, and by then from another chat's
// transport, or with another agent picked.

import { withCredentials } from '../adapters/headers.js';
import { type Message, textOf } from '../answer/ui-messages.js';
import { isObject } from '../core/arguments.js';
import { overlay } from '../stream/connection.js';
import type { RequestOptions, Transport } from './chat.js';

export type Body = Record<string, unknown>;

export interface ChatRequest {
  url: string;
  init: RequestInit;
  headers: Headers;
  /** Missing unless it is a JSON object. */
  body?: Body;
}

const TRIGGER = ['trigger', 'messageId'];

export function requestOf(input: RequestInfo | URL, init: RequestInit): ChatRequest {
  const request = { url: String(input), init, headers: new Headers(init.headers) };
  try {
    const body: unknown = JSON.parse(init.body as string);
    return isObject(body) ? { ...request, body } : request;
  } catch {
    return request;
  }
}

/** The request that `transport` would make now for `messages`. It sends nothing. */
export async function buildRequest(
  transport: Transport | undefined,
  id: string | undefined,
  messages: Message[],
  options: RequestOptions,
): Promise<ChatRequest> {
  const resolve = async <Value>(value: Value | (() => Value | PromiseLike<Value>)): Promise<Value> =>
    typeof value === 'function' ? (value as () => Value)() : value;
  const [body, headers, credentials] = await Promise.all([
    resolve(transport?.body).then((own) => ({ ...own, ...options.body })),
    resolve(transport?.headers).then((own) => Object.fromEntries(overlay(own, options.headers))),
    resolve(transport?.credentials),
  ]);
  const turn = { id, messages, trigger: 'submit-message' };
  const given = { ...turn, api: transport?.api, body, headers, credentials, requestMetadata: options.metadata };
  const prepared = await transport?.prepareSendMessagesRequest?.(given);
  return {
    url: prepared?.api ?? transport?.api ?? '',
    init: { method: 'POST', credentials: prepared?.credentials ?? credentials },
    headers: overlay({ 'content-type': 'application/json' }, prepared?.headers ?? headers),
    body: (prepared?.body ?? { ...body, ...turn }) as Body,
  };
}

function isTranscript(value: unknown): boolean {
  return [value].flat().some((item) => isObject(item) && 'role' in item);
}

function carries(value: unknown, said: Message | undefined): boolean {
  return (
    isTranscript(value) || (value !== '' && value !== undefined && [said?.id, textOf(said)].includes(value as string))
  );
}

/** What a body says beside the conversation, wherever the app's `prepareSendMessagesRequest` put that. */
export function choicesOf(body: Body | undefined, said: Message | undefined): Body {
  const chosen = Object.entries(body ?? {}).filter(
    ([name, value]) => name !== 'id' && !TRIGGER.includes(name) && !carries(value, said),
  );
  const inner = (value: unknown): unknown => (isObject(value) && !Array.isArray(value) ? nested(value) : value);
  const nested = (value: Body): Body => ({
    ...choicesOf(value, said),
    id: carries(value.id, said) ? undefined : value.id,
  });
  return Object.fromEntries(
    chosen.toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([name, value]) => [name, inner(value)]),
  );
}

/** `kept`, with the fields of `fresh` that carry the conversation. */
function withConversation(kept: unknown, fresh: unknown, said: Message | undefined): unknown {
  if (carries(fresh, said)) return fresh;
  if (!isObject(fresh) || !isObject(kept) || Array.isArray(fresh)) return kept;
  const names = [...new Set([...Object.keys(kept), ...Object.keys(fresh)])];
  const field = (name: string): unknown =>
    TRIGGER.includes(name) ? fresh[name] : withConversation(kept[name], fresh[name], said);
  return Object.fromEntries(names.map((name) => [name, field(name)]));
}

/** `kept` again, for the conversation of `fresh`. `isOwn` says that this chat's own transport built `fresh`. */
export function withChoices(
  kept: ChatRequest,
  fresh: ChatRequest,
  said: Message | undefined,
  isOwn: boolean,
): ChatRequest {
  return {
    url: kept.url,
    init: { ...kept.init, body: fresh.init.body, signal: fresh.init.signal },
    headers: withCredentials(kept.headers, isOwn ? fresh.headers : undefined),
    body: kept.body && fresh.body && (withConversation(kept.body, fresh.body, said) as Body),
  };
}

/** `request` as the same input as `of`, or with none as a new message. */
export function withTrigger(request: ChatRequest, of: ChatRequest | undefined): ChatRequest {
  const fields = TRIGGER.filter((name) => name in (request.body ?? {}) || name in (of?.body ?? {}));
  const trigger = fields.map((name) => [
    name,
    of ? of.body?.[name] : name === 'trigger' ? 'submit-message' : undefined,
  ]);
  return { ...request, body: request.body && { ...request.body, ...Object.fromEntries(trigger) } };
}

/** `body` with each list of UI messages in it changed. */
export function mapMessages(body: Body, change: (messages: Message[]) => Message[]): Body {
  const map = (value: unknown): unknown => {
    if (Array.isArray(value))
      return value.length > 0 && value.every((item) => Array.isArray(item?.parts)) ? change(value) : value;
    return isObject(value) && !('role' in value) ? mapMessages(value, change) : value;
  };
  return Object.fromEntries(Object.entries(body).map(([name, value]) => [name, map(value)]));
}
