// The README's route, with no keepturn/server. The app keeps its messages in the tabs' localStorage.
// Another backend is another file in this folder with the same exports.

import { safeError } from 'keepturn/server';

export { Promises } from '../promises.mjs';

const keyOf = (conversation) => `messages:${conversation}`;

export function createBackend({ sdk: { ai }, provider, promises }) {
  return {
    /** What the app adds to the options of `keepChat`. */
    keeperOptions: () => ({}),

    /** Whether turns outlive their connections, and tabs are only views. */
    hasTheTruth: false,

    /** The conversation's `id` and `messages`, if this request asks for an answer. */
    turnAskedBy: (request) => JSON.parse(request.body),

    async handle(request) {
      const { messages } = JSON.parse(request.body);
      const result = ai.streamText({
        model: provider.model,
        tools: provider.tools,
        stopWhen: ai.stepCountIs(50),
        messages: await ai.convertToModelMessages(messages),
        abortSignal: request.signal,
        maxRetries: 0,
        onError: provider.onError,
      });
      return result.toUIMessageStreamResponse({ onError: safeError, redactToolErrors: false });
    },

    load: ({ window }, conversation) => JSON.parse(window.localStorage.getItem(keyOf(conversation)) ?? '[]'),

    /** Saves each change, and shows what another tab has saved. */
    keepSaved(view) {
      const { page, chat, conversation } = view;
      let isLoading = false;
      chat['~registerMessagesCallback'](() => {
        if (isLoading || page.isGone) return;
        page.window.localStorage.setItem(keyOf(conversation), JSON.stringify(chat.messages));
        promises.saved(conversation, chat.messages);
      });
      page.window.addEventListener('storage', ({ key }) => {
        if (key !== keyOf(conversation) || view.isBusy) return;
        isLoading = true;
        chat.messages = this.load(page, conversation);
        isLoading = false;
        view.keep.watch(chat);
      });
    },
  };
}
