import assert from 'node:assert/strict';
import { median, percent, printTable } from '../measure.mjs';
import { CONTENDERS } from './contenders.mjs';
import { STEPS, playTurn } from './turn.mjs';

const TROUBLES = {
  '429, 20 s in a header': { trouble: 'rate_limit', seconds: 20 },
  '429, 90 s in the text': { trouble: 'rate_limit_in_text', seconds: 90 },
  'Outage of 3 minutes': { trouble: 'unavailable', seconds: 180 },
  'Outage of 45 minutes': { trouble: 'unavailable', seconds: 2700 },
  'Usage limit of 3 hours': { trouble: 'usage_limit', seconds: 10_800 },
  'Every other request fails': { trouble: 'overloaded', every: 2 },
  'Cut in mid-text': { trouble: 'cut' },
  'Early close in mid-text': { trouble: 'early_close' },
  'Error in mid-text': { trouble: 'error_in_text' },
  "Cut in a tool's input": { trouble: 'cut_in_tool_input' },
  Silence: { trouble: 'silence' },
  'Empty answer': { trouble: 'empty' },
};
const HOPELESS = ['no_credit', 'bad_key'];
const HABITS = ['repeats_last_words', 'repeats_more', 'starts_over', 'goes_straight_on'];

/** With 28 runs, each of the seven requests meets the trouble under each habit. Breaks fall in words and between them. */
function situation(fault, run) {
  const isInInput = fault.trouble === 'cut_in_tool_input';
  const characters = fault.trouble === 'silence' ? 0 : isInInput ? 1 + (run % 8) : 1 + ((run * 37 + 20) % 140);
  const after = isInInput ? (run + Math.floor(run / 12)) % STEPS : run % (STEPS + 1);
  return { fault: { ...fault, after, characters }, goingOn: HABITS[run % HABITS.length] };
}

async function score(name, runs) {
  const contender = CONTENDERS[name];
  const untroubled = await playTurn(contender);
  assert.ok(untroubled.isOneMessage, `${name} is set up wrongly: ${untroubled.flaw}`);
  const turns = [];
  for (const [trouble, fault] of Object.entries(TROUBLES))
    for (let run = 0; run < runs; run++) {
      const given = situation(fault, run);
      const turn = await playTurn(contender, given);
      turns.push({ ...turn, trouble, given, extraTokens: turn.tokens - untroubled.tokens });
    }
  let hopelessRetries = 0;
  for (const trouble of HOPELESS)
    hopelessRetries += (await playTurn(contender, { fault: { trouble, times: Infinity } })).requests - 1;
  return { name, turns, hopelessRetries, tokens: untroubled.tokens };
}

const ended = (turns) => turns.filter(({ hasEnded }) => hasEnded);
const share = (turns, field) => percent(turns.filter((turn) => turn[field]).length, turns.length);
const middle = (turns, field) => median(ended(turns).map((turn) => turn[field]));

/** With a contender's name, it also lists each of its turns that is not whole. */
export async function measureTroubles(runs = 28, only = undefined) {
  const scores = [];
  for (const name of only ? [only] : Object.keys(CONTENDERS)) scores.push(await score(name, runs));

  printTable(
    `A turn of ${STEPS} tool steps and ${scores[0].tokens} tokens, ${runs} times with each of twelve troubles`,
    scores.map(({ name, turns, hopelessRetries }) => ({
      '': name,
      Whole: share(turns, 'isWhole'),
      'Whole, in one message': share(turns, 'isOneMessage'),
      'Reached the end': share(turns, 'hasEnded'),
      'Retries of two failures that cannot pass': hopelessRetries,
    })),
  );
  const printEach = (title, cell) =>
    printTable(
      title,
      Object.keys(TROUBLES).map((trouble) => ({
        '': trouble,
        ...Object.fromEntries(
          scores.map(({ name, turns }) => [name, cell(turns.filter((turn) => turn.trouble === trouble))]),
        ),
      })),
    );
  printEach(
    'Turns that are whole (that reached the end)',
    (turns) => `${turns.filter(({ isWhole }) => isWhole).length} (${ended(turns).length})`,
  );
  printEach("Seconds from the provider's return to going on: the median of turns that reached the end", (turns) =>
    middle(turns, 'seconds'),
  );
  printEach('Tokens paid twice: the median of turns that reached the end', (turns) => middle(turns, 'extraTokens'));

  for (const { given, flaw } of only ? scores[0].turns : []) if (flaw) console.log(JSON.stringify(given), flaw);
}
