import { expectFunction, expectOptions } from '../core/arguments.js';
import { tellDeveloper } from '../core/developer.js';
import { init, isReady } from '../core/wasm.js';
import { type FetchOptions, describe, isEventStream, withBody } from './connection.js';
import { Events } from './events.js';

/**
 * A `fetch` that hands the app one unbroken stream of whole events, and leaves other responses alone. It resumes by GET,
 * and never repeats a POST.
 */
export function createFetch(options: FetchOptions = {}): typeof fetch {
  const names = ['fetch', 'resumeUrl', 'headers', 'onReconnecting'] as const;
  expectOptions(options, [...names]);
  for (const name of names) {
    if (options[name] !== undefined) expectFunction(options[name], `options.${name}`);
  }
  return async (input, request) => {
    const loading = init().catch((error: Error) => tellDeveloper(`${error.message} Streams are not resumed.`));
    const response = await (options.fetch ?? fetch)(input, request);
    if (!isEventStream(response)) return response;
    await loading;
    if (!isReady()) return response;
    const events = new Events(response, describe(input, request, response), options);
    return withBody(response, { pull: (controller) => events.pull(controller), cancel: events.close });
  };
}
