import type { BareRecoveryEvent } from '../generated/BareRecoveryEvent.js';

/** What became of a turn or a model call, for logs, traces and notifications. It holds no text. */
export interface RecoveryEvent extends BareRecoveryEvent {
  /** A model call knows none, unless `keepModel`'s caller names it. */
  conversation?: string;
}
