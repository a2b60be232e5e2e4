export { type ChatEvaluation, type Evaluation, type Labelled, evaluate } from './evaluate.js';
export { reconcileModels } from './models.js';
export { createRouter } from './router.js';
export * from './types.js';
