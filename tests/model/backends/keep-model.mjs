// The plain route with `keepModel` and `keptFor`, as docs/keep-model.md has it.

import { repeatableGlobals } from '../globals.mjs';
import { loadServerPackage } from '../server/package-copy.mjs';
import { createBackend as createRoute } from './route.mjs';

export { Promises } from '../promises.mjs';

export function createBackend(world) {
  const {
    sdk: { ai },
    provider,
    clock,
  } = world;
  const { keepModel, keptFor, safeError } = loadServerPackage(repeatableGlobals(world, clock), ai);
  const kept = keepModel(provider.model);
  return {
    ...createRoute(world),

    keeperOptions: () => ({ serverWaits: true }),

    async handle(request) {
      const { messages: originalMessages } = JSON.parse(request.body);
      const messages = await ai.convertToModelMessages(originalMessages);
      const stream = ai.createUIMessageStream({
        originalMessages,
        execute({ writer }) {
          const result = ai.streamText({
            model: keptFor(kept, request, writer),
            tools: provider.tools,
            stopWhen: ai.stepCountIs(50),
            messages,
            abortSignal: request.signal,
            onError: provider.onError,
          });
          writer.merge(result.toUIMessageStream({ onError: safeError, redactToolErrors: false }));
        },
      });
      return ai.createUIMessageStreamResponse({ stream });
    },
  };
}
