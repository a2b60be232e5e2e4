// The one right answer to a request, which both a server and a person can work out.

import { createHash } from 'node:crypto';

export const DELTAS = 8;

const textOf = ({ parts }) => parts.map(({ text }) => text ?? '').join('');

/** Names all that a run was given, so that another chat's, or a history that lacks something, shows in the answer. */
export function subjectOf(conversation, messages) {
  const hash = createHash('sha256').update(JSON.stringify([conversation, messages.map(textOf)]));
  const asked = messages.filter(({ role }) => role === 'user').map(textOf);
  return [...asked, hash.digest('hex').slice(0, 8)].join('+');
}

export const deltaOf = (subject, run, index) => `${subject}/${run}/${index} `;

/** What is wrong with the deltas that a person has had, if anything. */
export function faultIn(deltas, subject, isFinished) {
  const pieces = deltas.map((delta) => delta.trim().split('/'));
  if (pieces.some(([about]) => about !== subject)) return 'wrong answer';
  if (pieces.some(([, run]) => run !== pieces[0][1])) return 'second run';
  if (pieces.some(([, , index], place) => Number(index) !== place)) return 'gap';
  if (isFinished && deltas.length !== DELTAS) return 'gap';
}
