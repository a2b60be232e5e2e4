export { type AnswerOptions, type CallOptions, type Finish, answer } from './ai-sdk/answer.js';
export { uiMessages } from './ai-sdk/history.js';
