// The local provider has no model. It answers from a script, so that failures can be tried at no cost.

import type { ProviderMessage, ProviderRequest, Reply } from 'keepturn/testing';

const STORY =
  'Here is the plan. First I collect the figures for the last four quarters and check them against the ledger. ' +
  'Then I compare each region with its forecast and note where the two differ by more than five percent. ' +
  'Finally I write a one-page summary with the three changes that matter most. That is all of it.';

const CONTINUE = /^(continue|mach weiter|继续)$/i;

function textOf(message: ProviderMessage | undefined): string {
  const content = message?.content ?? '';
  return typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('');
}

/** It picks the first agent that it is shown, which is the previous one or the best by the hint. */
function classify(messages: ProviderMessage[]): Reply {
  return { text: `**${/"slug":"(.*?)"/.exec(textOf(messages[0]))?.[1]}**` };
}

function carryOn(messages: ProviderMessage[]): Reply {
  const start = messages.findLastIndex((message) => message.role === 'user' && !CONTINUE.test(textOf(message)));
  const said = messages
    .slice(start)
    .filter((message) => message.role === 'assistant')
    .map(textOf)
    .join('');
  return {
    text:
      said !== '' && STORY.startsWith(said) ? STORY.slice(said.length) : 'Carrying on from there. That is all of it.',
  };
}

export function answer(messages: ProviderMessage[], request: ProviderRequest): Reply {
  if (!request.stream) return classify(messages);
  if (CONTINUE.test(textOf(request.messages.at(-1)))) return carryOn(request.messages);
  const last = messages.at(-1);
  const asked = textOf(last);
  if (/german|deutsch/i.test(asked))
    return { text: 'Gern, auf Deutsch: Alle drei Quellen sind sich einig. That is all of it.' };
  if (last?.role === 'tool' && /sources|saved|interrupted/.test(asked))
    return { text: `The result: ${asked}. That is all of it.` };
  if (last?.role === 'tool')
    return { text: /denied/i.test(asked) ? 'All right, I did not send it.' : 'Done. The email is on its way.' };
  if (/e-?mail/i.test(asked))
    return { tool: 'sendEmail', input: { to: 'team@example.com', subject: 'Quarterly summary' } };
  if (/research/i.test(asked)) return { text: 'Let me look into that. ', tool: 'research', input: { topic: asked } };
  if (/note/i.test(asked)) return { tool: 'saveNote', input: { note: STORY } };
  return { text: STORY };
}
