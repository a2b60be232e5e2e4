import type { Trouble } from './faults.js';

/** A message of OpenAI's chat completions. */
export interface ProviderMessage {
  role: string;
  content: string | { text?: string }[] | null;
}

/** What the model says in one step: a text, a call of a tool, or both. */
export interface Reply {
  text?: string;
  tool?: string;
  input?: object;
}

/** The provider's record of one request. */
export interface ProviderRequest {
  model: string;
  stream: boolean;
  messages: ProviderMessage[];
  /** When it came, by `Date.now()`. */
  at: number;
  endedAt?: number;
  trouble?: Trouble;
  /** `broken` is an answer that began and met a trouble. `aborted` is one that the caller left. */
  outcome: 'open' | 'answered' | 'refused' | 'broken' | 'aborted';
  /** A token is four characters. A refused request costs none, and a broken one costs its prompt and what was sent. */
  tokens: { input: number; output: number };
}

export function textOf(message: ProviderMessage | undefined): string {
  const content = message?.content ?? '';
  return typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('');
}

export const tokensIn = (characters: number): number => Math.ceil(characters / 4);

/** The first ending stands. */
export function end(request: ProviderRequest, outcome: ProviderRequest['outcome']): void {
  if (request.outcome === 'open') Object.assign(request, { outcome, endedAt: Date.now() });
}
