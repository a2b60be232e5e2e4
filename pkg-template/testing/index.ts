export { type StoreCheck, checkStore } from './store.js';
export type { Fault, Trouble } from './faults.js';
export type { GoingOn } from './going-on.js';
export type { LoopbackServer } from './loopback.js';
export { type TestProvider, type TestProviderOptions, createTestProvider } from './provider.js';
export type { ProviderMessage, ProviderRequest, Reply } from './request.js';
export { type AgentScript, agentScript } from './script.js';
