import './server.js';

export * from '../server/ai-sdk.js';
