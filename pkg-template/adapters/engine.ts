import { type AutoReplyOptions, type Engine, type MachineListener, createEngine } from '../core/auto-reply.js';
import { tellDeveloper } from '../core/developer.js';
import { Observable } from '../core/observable.js';
import { init, isReady } from '../core/wasm.js';
import type { Continuation } from '../generated/Continuation.js';
import type { State } from '../generated/State.js';

export type EngineOptions = Omit<AutoReplyOptions, 'send'>;

/** Where the wasm never loads, the calls that wait for it must not pile up. */
const MAX_WAITING = 1000;

/** An engine that can be used before the wasm has loaded, and started again after its end. */
export class LazyEngine {
  readonly state: Observable<State>;
  readonly history = new Observable<Continuation[]>([]);
  engine: Engine | undefined;
  /** The calls that waited for the wasm are being made, so what they ask for may have happened already. */
  isCatchingUp = false;
  #waiting: ((engine: Engine) => void)[] = [];
  #starting: Promise<void> | undefined;
  /** Each hold's reason, and its release in the present engine. */
  readonly #holds = new Set<{ reason: string; release?(): void }>();

  constructor(
    private readonly options: () => EngineOptions,
    private readonly machine: MachineListener,
  ) {
    this.state = new Observable<State>({
      enabled: options().defaultEnabled ?? false,
      storage: 'memory',
      phase: 'idle',
    });
  }

  /** It resolves also if the wasm cannot load, and the next call tries again. */
  start(): Promise<void> {
    if (isReady() && !this.engine) this.#run();
    if (this.engine) return Promise.resolve();
    const starting: Promise<void> = (this.#starting ??= init()
      .then(() => void (this.#starting === starting && !this.engine && this.#run()))
      .catch((error: Error) => tellDeveloper(`${error.message} Auto-reply is off.`))
      .finally(() => void (this.#starting === starting && (this.#starting = undefined))));
    return starting;
  }

  #run(): void {
    const { conversation, defaultEnabled, namespace, locale } = this.options();
    const onEvent: EngineOptions['onEvent'] = (event) => this.options().onEvent?.(event);
    const engine = createEngine({ conversation, defaultEnabled, namespace, locale, onEvent, send() {} }, this.machine);
    this.engine = engine;
    for (const hold of this.#holds) hold.release = engine.hold(hold.reason);
    this.isCatchingUp = true;
    try {
      for (const call of this.#waiting.splice(0)) call(engine);
    } finally {
      this.isCatchingUp = false;
    }
    engine.subscribe((state) => this.state.set(state));
    engine.subscribeHistory((history) => this.history.set(history));
  }

  call(call: (engine: Engine) => void): void {
    if (this.engine) call(this.engine);
    else if (this.#waiting.length < MAX_WAITING) this.#waiting.push(call);
  }

  hold(reason: string): () => void {
    const hold = { reason, release: this.engine?.hold(reason) };
    this.#holds.add(hold);
    return () => void (this.#holds.delete(hold) && hold.release?.());
  }

  dispose(): void {
    this.engine?.dispose();
    this.engine = this.#starting = undefined;
    this.#waiting = [];
  }
}
