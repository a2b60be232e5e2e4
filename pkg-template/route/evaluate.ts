import { expectString } from '../core/arguments.js';
import type { Router } from './types.js';

/** `agent` is `null` for a message that no agent should take. */
export interface Labelled {
  text: string;
  agent: string | null;
}

export interface Evaluation {
  /** Of the messages that have an agent, the share whose first hint is that one. */
  top1: number;
  /** Of all messages, the share that is `confident`, and so needs no classifier. */
  confident: number;
  /** Of those, the share that is right. */
  precision: number;
  /** The messages that went wrong, the most confident first. */
  mistakes: (Labelled & { hinted: string | undefined; confidence: number; confident: boolean })[];
}

function check(router: Router, messages: Labelled[], name: string): void {
  if (!Array.isArray(messages) || messages.length === 0)
    throw new Error(`keepturn: ${name} must be a list that is not empty`);
  const candidates = new Set(router.hint('').ranked.map(({ agent }) => agent));
  for (const [index, message] of messages.entries()) {
    expectString(message?.text, `${name}[${index}].text`);
    if (message.agent !== null && !candidates.has(message.agent))
      throw new Error(
        `keepturn: ${name}[${index}].agent must be null or the slug of an agent that Auto can pick, but is ${JSON.stringify(message.agent)}`,
      );
  }
}

/** Scores single messages by their hints, or chats by what `resolve` would do. */
export function evaluate(router: Router, messages: Labelled[]): Evaluation;
export function evaluate(router: Router, chats: Labelled[][]): ChatEvaluation;
export function evaluate(router: Router, given: Labelled[] | Labelled[][]): Evaluation | ChatEvaluation {
  return Array.isArray(given?.[0])
    ? evaluateChats(router, given as Labelled[][])
    : evaluateMessages(router, given as Labelled[]);
}

function evaluateMessages(router: Router, messages: Labelled[]): Evaluation {
  check(router, messages, 'queries');
  const results = messages.map((message) => {
    const { ranked, confidence, confident } = router.hint(message.text);
    return { ...message, hinted: ranked[0]?.agent, confidence, confident };
  });
  const share = (list: typeof results): number =>
    list.filter(({ agent, hinted }) => agent === hinted).length / list.length;
  const sure = results.filter(({ confident }) => confident);
  const mistakes = results.filter(({ agent, hinted, confident }) => agent !== hinted && (agent !== null || confident));
  return {
    top1: share(results.filter(({ agent }) => agent !== null)),
    confident: sure.length / results.length,
    precision: share(sure),
    mistakes: mistakes.toSorted((a, b) => b.confidence - a.confidence),
  };
}

/** A share is `NaN` where there was nothing to count. */
export interface ChatEvaluation {
  /** Of all turns, the share that needs the classifier. */
  asked: number;
  /** Of the others, the share that is right. */
  precision: number;
  /** Of the changes of agent, the share that was left with the agent before. */
  missedChanges: number;
  mistakes: (Labelled & { previous: string | undefined; routed: string | null; reason: string })[];
}

/** Routes each chat turn by turn, with its own last result as `previous`, and a classifier that is always right. */
function evaluateChats(router: Router, chats: Labelled[][]): ChatEvaluation {
  const turns = chats.flatMap((chat, index) => {
    check(router, chat, `chats[${index}]`);
    let previous: string | undefined;
    return chat.map(({ text, agent }, at) => {
      const { agent: routed, reason } = router.preview({ text, previous });
      const turn = { text, agent, previous, routed, reason, isChange: at > 0 && agent !== chat[at - 1]!.agent };
      previous = (reason === 'unsure' ? agent : routed) ?? previous;
      return turn;
    });
  });
  const decided = turns.filter(({ reason }) => reason !== 'unsure');
  const wrong = decided.filter(({ agent, routed }) => agent !== routed);
  const missed = wrong.filter(({ isChange, previous, routed }) => isChange && routed === previous);
  return {
    asked: 1 - decided.length / turns.length,
    precision: 1 - wrong.length / decided.length,
    missedChanges: missed.length / turns.filter(({ isChange }) => isChange).length,
    mistakes: wrong.map(({ isChange: _, ...turn }) => turn),
  };
}
