// keepturn/server as docs/recover.md has it. The server goes on after a failure, with or without a tab.

import { createServerBackend } from '../server/backend.mjs';

export { ServerPromises as Promises } from '../server/promises.mjs';

export const createBackend = (world) => createServerBackend(world, { recover: true });
