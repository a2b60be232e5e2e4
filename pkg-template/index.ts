export {
  type AutoReply,
  type AutoReplyOptions,
  type Failure,
  type TurnEvent,
  createAutoReply,
} from './core/auto-reply.js';
export { type ClassifyOptions, classify } from './core/classify.js';
export { type Preview, type Settings, loadSettings } from './core/settings.js';
export { type Said, type SendKeeper, type SendKeeperOptions, type Sending, keepSend } from './send/index.js';
export { init } from './core/wasm.js';
export type { FetchOptions } from './stream/connection.js';
export { createFetch } from './stream/fetch.js';
export type { Action } from './generated/Action.js';
export type { Continuation } from './generated/Continuation.js';
export type { Kind } from './generated/Kind.js';
export type { Pending } from './generated/Pending.js';
export type { Reason } from './generated/Reason.js';
export type { Rule } from './generated/Rule.js';
export type { State } from './generated/State.js';
export type { Verdict } from './generated/Verdict.js';
export type { RecoveryEvent } from './core/recovery-event.js';
