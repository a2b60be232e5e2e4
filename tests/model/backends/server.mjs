// keepturn/server in two processes on one store. The app saves each chat in its database, in `onFinish`.

import { ORIGIN } from '../page.mjs';
import { ServerProcess } from '../server/process.mjs';
import { SharedStore } from '../server/store.mjs';
import { outline } from '../transcript.mjs';

export { ServerPromises as Promises } from '../server/promises.mjs';

const LOAD_MS = 40;
const HOUR = 3_600_000;
/** They only lengthen a trace. */
const EMPTY_FIELDS = /,"\w+":(false|null|0)\b/g;

export function createBackend(world) {
  const { promises, network, clock, log } = world;
  const store = new SharedStore(world);
  const database = new Map();
  const load = (conversation) => JSON.parse(database.get(conversation) ?? '[]');
  const processes = [];
  let started = 0;
  let requests = 0;
  let isBalanced = false;
  /** The place in `processes` of the one that last ran a turn. */
  let busiest = 0;

  const app = {
    store,
    onRun(process, turn) {
      busiest = Math.max(0, processes.indexOf(process));
      promises.turnBegan(turn.body.messages);
    },
    save(conversation, { messages, ending }) {
      promises.savedInDatabase(load(conversation), messages, ending);
      database.set(conversation, JSON.stringify(messages));
    },
  };
  const processAt = (place) => (processes[place] ??= new ServerProcess(world, `process${++started}`, app));

  /** The next request starts another in its place. */
  function retire(place) {
    const process = processes[place];
    processes[place] = undefined;
    return process;
  }

  const disturbing = (run, how) => () => (promises.disturbed(how), run());
  const losing = (run) => disturbing(run, { losesKeys: true });

  return {
    hasTheTruth: true,

    get isStoreAway() {
      return store.isAway;
    },

    keeperOptions: (view) => ({
      api: `${ORIGIN}/api/chat`,
      async onMovedOn() {
        log(`${view.page.name} is told to load again`);
        do await new Promise((resolve) => view.page.after(network.isOnline ? LOAD_MS : 5000, resolve));
        while (!network.isOnline);
        view.chat.messages = load(view.conversation);
      },
    }),

    turnAskedBy({ url, method, body }) {
      const { messages } = JSON.parse(body ?? '{}');
      return { what: `${method} ${new URL(url).search} ${messages ? `"${outline(messages)}"` : (body ?? '')}` };
    },

    async handle(request, cutConnection) {
      const process = processAt(isBalanced ? ++requests % 2 : 0);
      const response = await process.handle(request, cutConnection);
      const hasText = !response.ok || response.headers.get('content-type')?.includes('json');
      const text = hasText ? await response.text() : (response.headers.get('keepturn-resume') ?? '');
      log(`${process.name}: ${response.status} ${text.replaceAll(EMPTY_FIELDS, '')}`);
      return hasText ? new Response(text, response) : response;
    },

    load: (_page, conversation) => load(conversation),

    steps: {
      /** From now on, requests go to the two processes by turns. */
      balance: () => void (isBalanced = true),
      kill: disturbing(() => retire(busiest)?.kill()),
      deploy: () => void retire(busiest)?.close(),
      /** As with the memory store, which goes with its process. */
      restart: losing(() => {
        for (const place of [0, 1]) retire(place)?.kill();
        store.empty();
      }),
      'store-away': disturbing(() => (store.isAway = true)),
      'store-back'() {
        if (store.isAway) promises.disturbed();
        store.isAway = false;
      },
      'lose-state': losing(() => store.loseState(world.view.conversation)),
      'lose-body': losing(() => store.loseLog(world.view.conversation, 'b.')),
      'lose-output': losing(() => store.loseLog(world.view.conversation, 'o.')),
    },

    /** Texts go an hour after their turn, and the ledger 30 days after them. */
    async checkExpiry() {
      for (const tab of world.tabs) tab.unload();
      await clock.advance(2 * HOUR);
      const left = await store.logsLeft();
      await clock.advance(31 * 24 * HOUR);
      left.push(...(await store.statesLeft()));
      if (left.length > 0) promises.break('kept-for-ever', left.join(', '));
    },
  };
}
