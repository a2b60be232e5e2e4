// Judges each join from the proxy's record. It shares no code with the joiner, so that it can find that wrong.

/** So many letters in a row are no chance likeness. */
const SURE = 12;
/** So many words in a row count as text that came twice. */
const TWICE = 6;

// Models number a list anew, so digits are left out.
const lettersOf = (text) => text.toLowerCase().replace(/\P{L}/gu, '');
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

export const DEEDS = ['repeated the words', 'repeated more', 'started over', 'went straight on', 'something else'];

/** The longest end of the text that the instruction quotes, whatever its wording. */
function cueOf(old, instruction) {
  const told = lettersOf(instruction.replaceAll('\\n', ''));
  let at = 0;
  while (!told.includes(old.slice(at))) at++;
  return old.slice(at);
}

function deedOf({ before, instruction, said }) {
  const [old, fresh] = [lettersOf(before), lettersOf(said)];
  const cue = cueOf(old, instruction);
  if (cue && fresh.startsWith(cue)) return 'repeated the words';
  if (fresh.startsWith(old.slice(0, SURE))) return 'started over';
  for (let length = old.length; length >= SURE; length--) {
    if (fresh.startsWith(old.slice(-length))) return length > cue.length ? 'repeated more' : 'repeated the words';
  }
  const isInSentence = /[\p{L}\p{N},] ?$/u.test(before);
  const isNewBeginning = /^\s*["\p{Lu}]/u.test(said) && isInSentence;
  const isAside = /\b(sorry|apolog|cut off|interrupt|last words)/i.test(said);
  return isNewBeginning || isAside || twiceIn(before, said) ? 'something else' : 'went straight on';
}

/** The first run of words that `added` has again. */
function twiceIn(before, added) {
  const [old, fresh] = [wordsOf(before), wordsOf(added)];
  if (old.length === 0) return;
  const length = Math.min(TWICE, old.length);
  // Of a very short beginning, only a repetition at the seam counts.
  const last = length < TWICE ? 0 : fresh.length - length;
  for (let at = 0; at <= last; at++) {
    const run = fresh.slice(at, at + length).join(' ');
    if (` ${old.join(' ')} `.includes(` ${run} `)) return run;
  }
}

/** What a reader would stumble over where the two halves meet. */
function flawOf({ before, said }, added) {
  if (!/[\p{L}\p{N}]/u.test(added)) return 'nothing was added';
  if (/\p{Ll}$/u.test(before) && /^\p{Lu}/u.test(added)) return 'two words are glued';
  const seam = /\s*$/.exec(before)[0] + /^\s*/.exec(added)[0];
  const spaceSaid = /\s*$/.exec(said.slice(0, said.lastIndexOf(added.trim())))[0];
  if (/\s$/.test(before) && /^\s/.test(added) && seam.length > spaceSaid.length) return 'white space came twice';
}

/** A request that goes on ends with the text so far and the instruction. The next one shows what was kept of its answer. */
export function joinsOf(attempts, finalText) {
  const joins = attempts
    .filter(({ messages, text }) => messages.at(-2)?.role === 'assistant' && text !== '')
    .map(({ messages, text }) => ({
      before: messages.at(-2).content,
      instruction: messages.at(-1).content,
      said: text,
    }));
  return joins.map((join, at) => {
    const added = (joins[at + 1]?.before ?? finalText).slice(join.before.length);
    return { ...join, added, deed: deedOf(join), twice: twiceIn(join.before, added), flaw: flawOf(join, added) };
  });
}
