import { setMaxListeners } from 'node:events';
import { repeatableGlobals } from '../globals.mjs';
import { loadServerPackage } from './package-copy.mjs';

/** One process of the app, set up as docs/server.md says. */
export class ServerProcess {
  #world;
  #killed = new AbortController();
  #turns;

  constructor(world, name, { store, onRun, save }) {
    const { sdk, provider, promises, log } = (this.#world = world);
    const { createTurns, answer } = loadServerPackage(repeatableGlobals(world, this), sdk.ai);
    this.name = name;
    setMaxListeners(0, this.#killed.signal);
    const call = (options) =>
      sdk.ai.streamText({
        ...options,
        model: provider.model,
        tools: provider.tools,
        stopWhen: sdk.ai.stepCountIs(50),
        // A process that dies takes its provider's connection with it.
        abortSignal: AbortSignal.any([options.abortSignal, this.#killed.signal]),
        maxRetries: 0,
        onError: (event) => options.abortSignal.aborted || provider.onError(event),
      });
    this.#turns = createTurns({
      store: store.clientFor(this),
      authorize: () => true,
      generateId: world.generateId,
      onError: (error) => this.isGone || promises.serverReported(name, error),
      run: (turn) => {
        log(`${name} runs a turn`);
        onRun(this, turn);
        return answer(turn, call, { onFinish: (finish) => this.isGone || save(turn.conversation, finish) });
      },
    });
  }

  get isGone() {
    return this.#killed.signal.aborted;
  }

  after(ms, run) {
    return this.#world.clock.after(ms, () => this.isGone || run());
  }

  handle({ url, ...init }, cutConnection) {
    this.#killed.signal.addEventListener('abort', cutConnection);
    return this.#turns.handle(new Request(url, init));
  }

  kill() {
    this.#killed.abort();
  }

  /** SIGTERM. */
  async close() {
    await this.#turns.close();
    // Its last responses are still on their way.
    this.after(100, () => this.kill());
  }
}
