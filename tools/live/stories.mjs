// A story is a question, and the faults that its requests meet in turn.

const SKY = 'In three sentences, why is the sky blue?';
const TEA = 'List four short numbered steps to make tea.';
const CODE = 'Write a Python function that returns the largest number in a list, with a loop. Give only the code.';
const TALE = 'Tell a story of four sentences about a fox and a boat.';

const afterWord = (least) => ({ cutAfter: new RegExp(`^.{${least},}?\\w(?= )`, 's') });
const inWord = { cutAfter: /^.{60,}? [a-z]{3}(?=[a-z]{2})/s };
const afterSentence = { cutAfter: /^.{30,}?[a-z][.!?](?=\s)/s };
const afterLine = { cutAfter: /^.{45,}?\n/s };

export const STORIES = {
  refused: { question: SKY, faults: [{ status: 429, waitSeconds: 1 }, { status: 503 }] },
  'first-word': { question: SKY, faults: [afterWord(1)] },
  'in-word': { question: SKY, faults: [inWord] },
  'after-word': { question: TALE, faults: [afterWord(90)] },
  'after-sentence': { question: TALE, faults: [afterSentence] },
  'in-list': { question: TEA, faults: [afterWord(70)] },
  'in-code': { question: CODE, faults: [afterLine] },
  'early-close': { question: TEA, faults: [{ ...afterLine, isClean: true }] },
  'cut-twice': { question: TALE, faults: [afterWord(50), { status: 503 }, afterWord(80)] },
  // A wait of over a minute ends `run`, so the next run joins on to the log.
  'long-wait': { question: SKY, faults: [afterWord(70), { status: 429, waitSeconds: 65 }], only: 'recover' },
};

/** The proxy does nothing here: whoever runs it kills the provider. */
export function outage(announce) {
  let isAnnounced = false;
  function onText(text) {
    if (isAnnounced || text.length < 80) return;
    isAnnounced = true;
    announce();
  }
  return { question: 'Tell a long story about a fox and a boat.', faults: [{ onText }] };
}
