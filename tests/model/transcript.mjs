/** A person's message is its conversation and its number, as in `a3`. "Continue" is not one. */
export const isPersons = (text) => /^[ab]\d+$/.test(text);

/** A steer is a part of the answer that it went into. */
const steeredParts = ({ data }) => data?.parts ?? [];

export const personsMessages = (messages) =>
  messages.flatMap(({ role, parts }) =>
    (role === 'user' ? parts : parts.flatMap(steeredParts)).map(({ text }) => text).filter(isPersons),
  );

function outlinePart({ type, text, state, toolCallId, data }) {
  if (data?.parts) return `{${data.parts[0].text}}`;
  if (toolCallId) return `<${toolCallId} ${state}>`;
  if (type === 'step-start') return '|';
  return type === 'text' ? text : `(${type})`;
}

/** A conversation in one line, for traces. */
export const outline = (messages) =>
  messages
    .map(({ role, parts }) => (role === 'user' ? parts[0].text : `[${parts.map(outlinePart).join('')}]`))
    .join(' ');
