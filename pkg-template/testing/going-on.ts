import { type ProviderMessage, textOf } from './request.js';

/** What the model does when it is asked to go on with a cut text. Real models do all four. */
export type GoingOn = 'repeats_last_words' | 'repeats_more' | 'starts_over' | 'goes_straight_on';

const CONTINUE = /^(continue|mach weiter|继续)[.!]?$/i;
const JSON_STRING = /"(?:[^"\\\n]|\\["\\/bfnrt]|\\u[\da-f]{4})+"/gi;
const [LAST_WORDS, MORE_WORDS] = [3, 6];

export interface Conversation {
  /** The messages without cut texts and without the requests to go on with them. */
  messages: ProviderMessage[];
  /** The pieces of the present step's text that the model has sent already. */
  said: string[];
  /** The last words, if the request to go on quotes them. */
  quoted?: string;
}

/** `keepModel` gives the words after a blank line. An app's own request may give them as a JSON string. */
function quotedEnd(request: string, said: string): string | undefined {
  const afterBlankLine = request.split('\n\n').slice(1).join('\n\n');
  const strings = (request.match(JSON_STRING) ?? []).map((json) => JSON.parse(json.replaceAll('\t', '\\t')) as string);
  const quotes = [afterBlankLine, ...strings].map((quote) => quote.trim());
  return quotes.find((quote) => quote !== '' && said.trimEnd().endsWith(quote));
}

const isText = (message: ProviderMessage | undefined): boolean =>
  message?.role === 'assistant' && !('tool_calls' in message && message.tool_calls);

export function readConversation(all: ProviderMessage[]): Conversation {
  let conversation: Conversation = { messages: [], said: [] };
  for (const message of all) {
    const { messages, said } = conversation;
    const before = isText(messages.at(-1)) ? textOf(messages.at(-1)) : undefined;
    const asked = message.role === 'user' && messages.some(({ role }) => role === 'user') ? textOf(message) : '';
    const quoted = before === undefined ? undefined : quotedEnd(asked, before);
    if (quoted === undefined && !CONTINUE.test(asked.trim())) {
      messages.push(message);
      conversation = { messages, said: isText(message) ? said : [] };
      continue;
    }
    const start = messages.findLastIndex((earlier) => !isText(earlier)) + 1;
    conversation = { messages, said: [...said, ...messages.splice(start).map(textOf)], quoted };
  }
  return conversation;
}

/** How far into `text` the pieces have come. Each may repeat some of those before it. */
function reached(text: string, said: string[]): number {
  return said.reduce((end, piece) => {
    const start = text.lastIndexOf(piece.trimStart(), end + 1);
    return start < 0 ? end : Math.max(end, start + piece.trimStart().length);
  }, 0);
}

function wordsBack(text: string, from: number, count: number): number {
  return [...text.slice(0, from).matchAll(/\S+/g)].at(-count)?.index ?? 0;
}

/** What the model sends of `text`, the whole text of its step. */
export function goOn(text: string, { said, quoted }: Conversation, habit: GoingOn): string {
  const end = reached(text, said);
  const lastWords = quoted ? Math.max(0, text.slice(0, end).lastIndexOf(quoted)) : wordsBack(text, end, LAST_WORDS);
  const starts: Record<GoingOn, number> = {
    repeats_last_words: lastWords,
    repeats_more: wordsBack(text, lastWords, MORE_WORDS),
    starts_over: 0,
    goes_straight_on: end,
  };
  return text.slice(starts[habit]);
}
