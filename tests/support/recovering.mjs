// Server processes that recover turns on one store, and that a test may kill.

import { createTurns } from 'keepturn/server';
import { answer, uiMessages } from 'keepturn/server/ai-sdk';
import { SDKS, outline } from './chat-app.mjs';
import { openProvider } from './kept.mjs';
import { clientOf } from './turns.mjs';

const forever = new Promise(() => {});

/**
 * `time` is a fake time. `respond(options, process, turn)` is the callback of `answer`, `before(turn, process)` begins
 * `run`, `saving(process)` comes before a save, and `turns` has more options for `createTurns`.
 */
export function openServers(time, store, faults, { sdk = SDKS['ai 7'], id = 'chat', ...more } = {}) {
  const app = { ...time, ...openProvider(sdk, faults, more), runs: [], saves: [], events: [], errors: [] };
  app.shown = () => outline(app.saves.at(-1)?.messages ?? []);
  app.said = () =>
    app.saves
      .at(-1)
      ?.messages.at(-1)
      .parts.map((part) => part.text ?? '')
      .join('');
  app.endings = () => app.saves.map(({ ending }) => ending).join(' ');

  app.start = () => {
    // A killed process reaches neither the store, the provider nor the app's database.
    const alive =
      (act) =>
      (...given) =>
        process.isDead ? forever : act(...given);
    const process = { isDead: false, kill: () => ((process.isDead = true), forever) };
    const names = ['get', 'swap', 'append', 'read', 'expire', 'schedule', 'unschedule', 'due'];
    const model = sdk.wrapLanguageModel({
      model: app.models('a'),
      middleware: { wrapStream: alive(({ doStream }) => doStream()) },
    });
    const respond = more.respond ?? ((options) => sdk.streamText(options));
    const turns = createTurns({
      recover: true,
      store: Object.fromEntries(names.map((name) => [name, alive((...call) => store[name](...call))])),
      authorize: () => true,
      onError: alive((error) => app.errors.push(error)),
      onEvent: alive((event) => app.events.push(event)),
      async run(turn) {
        app.runs.push({ attempt: turn.attempt, steps: turn.steps, context: turn.context, process });
        await uiMessages(turn);
        await more.before?.(turn, process);
        await answer(turn, (options) => respond({ ...app.call, model, ...options }, process, turn), {
          onFinish: alive(async ({ messages, ending }) => {
            await more.saving?.(process);
            app.saves.push(structuredClone({ messages, ending }));
          }),
        });
      },
      ...more.turns,
    });
    time.atEnd(process.kill);
    const handle = (request) => turns.handle(request, { context: { user: 'ann' } });
    const client = clientOf(handle, id);
    /** Sends a message, and closes the tab. */
    const leave = (message = 'Go') => void client.send(message).then(({ body }) => body.cancel());
    return Object.assign(process, client, { turns, handle, leave });
  };
  return app;
}
