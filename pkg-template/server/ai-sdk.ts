export { type AnswerOptions, type CallOptions, type Finish, answer } from './ai-sdk/answer.js';
export { uiMessages } from './ai-sdk/history.js';
export { hasAnswer, withMessage } from './ai-sdk/saved.js';
export { type KeptModel, keepModel, keptFor } from './model/index.js';
export type { KeepModelOptions } from './model/pool.js';
