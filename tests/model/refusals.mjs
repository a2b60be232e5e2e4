/** Why a real provider would refuse this prompt, if one would. */
export function refusalOf(prompt, storedItems) {
  for (const [at, { role, content }] of prompt.entries()) {
    if (role !== 'assistant') continue;
    if (content.every(({ type, text }) => type === 'text' && text.trim() === '')) return 'an empty assistant message';
    if (content.at(-1).type === 'reasoning') return 'reasoning with nothing after it';
    const results = prompt[at + 1]?.role === 'tool' ? prompt[at + 1].content : [];
    for (const { type, toolCallId, providerOptions } of content) {
      const itemId = providerOptions?.openai?.itemId;
      if (itemId && !storedItems.has(itemId)) return `the item ${itemId}, which was never stored`;
      if (type === 'tool-call' && !results.some((result) => result.toolCallId === toolCallId)) {
        return `the tool call ${toolCallId}, which has no result`;
      }
    }
  }
  return undefined;
}
