import { type ProviderMessage, type Reply, textOf } from './request.js';

export interface AgentScript {
  /** For the option `answer` of `createTestProvider`. */
  answer(messages: ProviderMessage[]): Reply;
  /** The text of a whole turn: that of each step, one after the other. */
  text: string;
}

const stepText = (step: number): string =>
  `Step ${step} begins with opening ledger ${step}, where I compare every figure with its forecast ` +
  `and write down the differences that belong in part ${step} of the report. `;

const LAST_TEXT =
  'The work is done. Sales rose in the north, held steady along the coast and fell slightly inland. ' +
  'Costs stayed below plan in every quarter but the third, when two suppliers raised their prices. ' +
  'I recommend renewing both contracts early and reviewing the forecast again in spring.';

/** A turn that calls `tool` with `{ step: 1 }` to `{ step: steps }`, says a sentence before each call, and sums up. */
export function agentScript({ steps, tool = 'work' }: { steps: number; tool?: string }): AgentScript {
  if (!Number.isInteger(steps) || steps < 0) throw new RangeError(`steps must be a whole number, not ${steps}`);
  return {
    text: Array.from({ length: steps }, (_, index) => stepText(index + 1)).join('') + LAST_TEXT,
    answer(messages) {
      const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
      // A model that is told that a call was interrupted makes it again.
      const step =
        turn.filter((message) => message.role === 'tool' && !/interrupted/i.test(textOf(message))).length + 1;
      return step > steps ? { text: LAST_TEXT } : { text: stepText(step), tool, input: { step } };
    },
  };
}
