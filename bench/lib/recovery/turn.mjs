import { stepCountIs, tool } from 'ai';
import { agentScript, createTestProvider } from 'keepturn/testing';
import { z } from 'zod';
import { HOUR, MINUTE, SECOND, onFakeClock } from './clock.mjs';
import { modelOf } from './model.mjs';

export const STEPS = 6;
const script = agentScript({ steps: STEPS });
const LAST_WORD = script.text.slice(script.text.lastIndexOf(' ') + 1);
const ALL_STEPS = Array.from({ length: STEPS }, (_, index) => index + 1).join();

const textOf = (answers) =>
  answers.flatMap(({ parts }) => parts.map((part) => (part.type === 'text' ? part.text : ''))).join('');

/** From the moment at which a request would have been answered again, to the next request that was. */
function secondsToGoOn(requests, { seconds, trouble }) {
  const index = requests.findIndex((request) => request.trouble);
  if (index < 0) return undefined;
  const { at, endedAt } = requests[index];
  const backAt = seconds ? at + seconds * SECOND : trouble === 'silence' ? at : endedAt;
  return (requests.slice(index + 1).find((request) => !request.trouble)?.at - backAt) / SECOND;
}

/** One agent turn of a contender, with up to six hours to get through `fault`. */
export const playTurn = (contender, { fault, goingOn } = {}) =>
  onFakeClock(async (pass) => {
    const provider = createTestProvider({ answer: script.answer, goingOn, wordMs: 30 });
    if (fault) provider.fail(fault);
    const ran = [];
    const work = tool({
      inputSchema: z.object({ step: z.number() }),
      execute: ({ step }) => (ran.push(step), `Ledger ${step} is checked.`),
    });
    const app = contender({ model: modelOf(provider), tools: { work }, stopWhen: stepCountIs(20), onError() {} });
    const answers = () => app.messages().filter(({ role }) => role === 'assistant');
    const hasEnded = () => textOf(answers()).endsWith(LAST_WORD);
    await pass(6 * HOUR, hasEnded);
    // Whatever a contender still sends after the end counts against it.
    await pass(MINUTE);

    const [text, { requests, tokens }] = [textOf(answers()), provider];
    const isWhole = text === script.text && ran.join() === ALL_STEPS;
    const result = {
      isWhole,
      isOneMessage: isWhole && app.messages().length === 2,
      hasEnded: hasEnded(),
      seconds: fault && secondsToGoOn(requests, fault),
      tokens: tokens.input + tokens.output,
      requests: requests.length,
      flaw: isWhole ? undefined : `tools ran ${ran.join()}; ${firstDifference(text)}`,
    };
    app.close?.();
    await pass(SECOND);
    return result;
  });

function firstDifference(text) {
  const at = [...`${script.text}\0`].findIndex((character, index) => character !== text[index]);
  return text === script.text
    ? 'the text is right'
    : JSON.stringify(`${text.slice(Math.max(0, at - 30), at)}|${text.slice(at, at + 40)}`);
}
