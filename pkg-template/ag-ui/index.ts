import { Keeper, type KeeperOptions, settingsOf } from '../adapters/keeper.js';
import { AgentHost, type AgentKeeperOptions, type AgentLike } from './host.js';

export type { RunParameters } from './run.js';
export type { AgentKeeperOptions, AgentLike };

/** Auto-reply for one AG-UI agent. */
export class AgentKeeper extends Keeper<AgentKeeperOptions & KeeperOptions> {
  readonly #host: AgentHost;
  /** @internal */
  protected readonly driver;

  constructor(agent: AgentLike, options: AgentKeeperOptions) {
    super({ ...options, conversation: options.conversation ?? agent?.threadId });
    this.#host = new AgentHost(agent, () => this.options);
    this.driver = this.#host.driver;
    this.driver.tell({ type: 'configured', ...settingsOf(this.options) });
    this.driver.tell({ type: 'seen', isNewHost: true });
    void this.driver.lazy.start();
  }

  /** For the app's Stop button. An abort alone looks like leaving the chat, and only detaches. */
  readonly stop = (): void => void this.driver.stop();

  override dispose(): void {
    this.#host.release();
    super.dispose();
  }
}

/** Follows `agent`'s runs, and continues those that fail. It lives until its `dispose()`. */
export function keepAgent(agent: AgentLike, options: AgentKeeperOptions = {}): AgentKeeper {
  return new AgentKeeper(agent, options);
}
