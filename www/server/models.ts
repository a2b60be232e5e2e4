import type { LanguageModel } from 'ai';
import { keepModel } from 'keepturn/server/ai-sdk';

/** Makes one kept model for each list of ids, so that its calls share what they learn of rate limits. */
export function keptModels(model: (id: string) => LanguageModel): (ids: string[]) => LanguageModel {
  const known = new Map<string, LanguageModel>();
  return (ids) => {
    const key = JSON.stringify(ids);
    if (!known.has(key)) known.set(key, keepModel(ids.map((id) => model(id))));
    return known.get(key)!;
  };
}
