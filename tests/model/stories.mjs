import { seededRandom } from './random.mjs';
import { isStep } from './steps.mjs';

/** Each topic's steps. A story draws on a few topics, as rare steps would hardly ever meet if it drew on all. */
const TOPICS = [
  ['steer', 'queue', 'queue', 'retry-steer', 'retry-steer', 'dismiss-steer'],
  ['stop', 'stop', 'cancel', 'send-now'],
  ['next:approval', 'next:approval', 'approve', 'approve', 'deny'],
  ['next:server-tool', 'next:client-tool', 'next:client-tool', 'next:think'],
  ['next:cut-text', 'next:closed-text', 'next:cut-reasoning', 'next:cut-input', 'drop'],
  ['next:empty', 'next:only-reasoning', 'next:silence', 'next:stall'],
  ['next:limit', 'next:long-limit', 'next:overloaded', 'next:no-credit', 'new-token', 'send-now'],
  ['offline', 'online', 'online', 'drop', 'new-token'],
  ['reload', 'reload', 'other-chat'],
  ['other-tab', 'other-tab', 'other-tab', 'close-tab'],
];

const SERVER_TOPICS = [
  ['balance', 'balance', 'kill', 'kill', 'deploy', 'restart'],
  ['store-away', 'store-back', 'store-back', 'lose-state', 'lose-body', 'lose-output'],
  // Longer than the logs are kept.
  [4_000_000, 'reload', 'other-tab', 'balance'],
];

/** Within an answer, a tool, a countdown, a stated wait and a silence. */
export const WAITS = [10, 150, 300, 400, 600, 900, 1500, 3500, 25_000, 320_000];

const isReply = (step) => String(step).startsWith('next:');

/** The story of a seed. Odd seeds play on `ai` 7, and even ones on 6. */
export function storyOf(seed, { backend } = {}) {
  const topics = backend === 'server' ? [...TOPICS, ...SERVER_TOPICS] : TOPICS;
  const random = seededRandom(seed);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const choices = ['send', 'send', 'send', ...Array.from({ length: 4 }, () => pick(topics)).flat()];
  const drawn = Array.from({ length: 4 + Math.floor(random() * 9) }, () => pick(choices));
  // Some replies are planned before the first message, so that the steps meet more than plain answers.
  const replies = choices.filter((step) => isReply(step));
  const opening = replies.length > 0 ? [pick(replies), pick(replies)].slice(Math.floor(random() * 2)) : [];
  const withWait = (step) => (isReply(step) || random() < 0.2 ? [step] : [step, pick(WAITS)]);
  return { major: seed % 2 ? 7 : 6, steps: [...opening, 'send', ...drawn].flatMap(withWait) };
}

export const formatStory = ({ major, steps }) => `ai${major} ${steps.join(' ')}`;

export function parseStory(text) {
  const [sdk, ...words] = text.trim().split(/\s+/);
  if (!/^ai[67]$/.test(sdk)) throw new Error(`A story begins with ai6 or ai7, and not with "${sdk}".`);
  const steps = words.map((word) => (/^\d+$/.test(word) ? Number(word) : word));
  const unknown = steps.find((step) => !isStep(step));
  if (unknown) throw new Error(`There is no step "${unknown}". tests/model/steps.mjs has the steps.`);
  return { major: Number(sdk.at(-1)), steps };
}
