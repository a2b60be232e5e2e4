import { tellDeveloper } from '../core/developer.js';

export interface ModelLink {
  models(): string[] | undefined;
  isModelPicked(): boolean;
  /** Resolves with the model that the session then has, or with nothing if the agent answers with an error. */
  setModel(model: string): Promise<string | undefined>;
}

/** Which model a session has been switched to, going by what the agent has answered. */
export class SessionModels {
  /** Nothing while the session has its default. */
  #fallback: string | undefined;
  /** The agent would not go back to the default. */
  #isStuck = false;
  readonly #refused = new Set<string>();
  #switches = 0;

  constructor(private readonly link: ModelLink) {}

  /** The models to fall back along. The machine takes a turn to start on the first, so a stuck session has none. */
  get usable(): string[] | undefined {
    if (this.#isStuck) return undefined;
    return this.link.models()?.filter((model, index) => index === 0 || !this.#refused.has(model));
  }

  /** With no model, to the default. Resolves with whether the session has it. */
  async switchTo(model: string | undefined): Promise<boolean> {
    const preferred = this.link.models()?.[0];
    const [before, wanted] = [this.#fallback ?? preferred, model ?? preferred];
    const note = (now: string | undefined): void => void (this.#fallback = now === preferred ? undefined : now);
    // A prompt that comes before the answer must switch back.
    note(wanted);
    if (wanted === before || wanted === undefined || this.link.isModelPicked()) return true;
    const serial = ++this.#switches;
    let now = before;
    try {
      now = (await this.link.setModel(wanted)) ?? before;
    } finally {
      if (serial === this.#switches) {
        note(now);
        this.#isStuck = wanted === preferred && now !== wanted;
      }
    }
    if (now === wanted) return true;
    this.#refused.add(wanted);
    tellDeveloper(
      `keepturn: the agent refused the model "${wanted}". Check the options models and modelOption of keepSessions().`,
    );
    return false;
  }
}
