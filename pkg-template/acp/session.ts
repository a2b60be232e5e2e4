import { Keeper, type KeeperOptions, settingsOf } from '../adapters/keeper.js';
import { noticeOf } from './codex.js';
import { type RpcResponse, SessionHost, type SessionLink } from './host.js';
import { TurnNames } from './turns.js';

/** Auto-reply for one ACP session. */
export class SessionKeeper extends Keeper {
  readonly #host: SessionHost;
  readonly #link: SessionLink;
  /** @internal */
  protected readonly driver;
  #releaseConnection: (() => void) | undefined;
  #isReplaying = false;

  /** @internal */
  constructor(options: KeeperOptions, link: SessionLink) {
    super(options);
    this.#link = link;
    this.#host = new SessionHost(options.conversation, link, () => this.options);
    this.driver = this.#host.driver;
    // ACP has no resend.
    this.driver.tell({ type: 'configured', ...settingsOf(options), onlyReplies: true });
    void this.driver.lazy.start();
  }

  /** For the app's Stop button. */
  readonly stop = (): Promise<void> => {
    void this.driver.stop();
    // We do not know whether a turn runs there, and the button must work.
    return this.#link.isForeign() ? this.#link.cancel().catch(() => {}) : Promise.resolve();
  };

  /** @internal Resolves, when the prompt may be written, with what to do with its response. */
  async prompted(parameters: { prompt?: unknown }): Promise<(response: RpcResponse) => void> {
    const respond = await this.#host.prompted(parameters);
    const release = this.hold('running');
    return (response) => void [release(), respond(response)];
  }

  /** @internal `session/load` replays the conversation, and `session/resume` does not. */
  reopening(isReplayed: boolean): (response: RpcResponse) => void {
    this.#isReplaying = isReplayed;
    if (isReplayed) this.#host.names = new TurnNames();
    return ({ result }) => {
      this.#isReplaying = false;
      if (result === undefined) return;
      if (isReplayed) this.driver.tell({ type: 'seen', isNewHost: true });
      this.#releaseConnection = void this.#releaseConnection?.();
    };
  }

  /** @internal */
  disconnected(): void {
    this.#releaseConnection ??= this.hold('disconnected');
  }

  /** @internal */
  updated(update: Record<string, unknown>): void {
    const { sessionUpdate: kind, content } = update;
    // A replay does not have codex-acp's notices.
    const isNotice = !this.#isReplaying && this.#link.codex()?.marksModelText && noticeOf(update) !== undefined;
    if ((kind === 'agent_message_chunk' && !isNotice) || kind === 'tool_call') this.#host.names.answered();
    else if (kind === 'user_message_chunk' && this.#isReplaying) this.#host.names.prompted([content]);
    if (!this.#isReplaying) this.#host.updated(update);
  }
}
