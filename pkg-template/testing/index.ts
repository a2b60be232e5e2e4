export { type StoreCheck, checkStore } from './store.js';
