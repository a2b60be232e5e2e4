globalThis.AI_SDK_LOG_WARNINGS = false;

async function load(core, react) {
  const [ai, { Chat }, { MockLanguageModelV3 }] = await Promise.all(
    [core, react, `${core}/test`].map((name) => import(name)),
  );
  return { ai, Chat, MockModel: MockLanguageModelV3 };
}

/** The AI SDK by its major version. */
export const SDKS = { 6: await load('ai6', 'ai6-react'), 7: await load('ai', '@ai-sdk/react') };
