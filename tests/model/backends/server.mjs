// keepturn/server, with an app that saves only in `onFinish`. The tabs go on after a failure.

import { createServerBackend } from '../server/backend.mjs';

export { ServerPromises as Promises } from '../server/promises.mjs';

export const createBackend = (world) => createServerBackend(world, { recover: false });
