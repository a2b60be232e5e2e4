import type { Completion } from './completion.js';
import { type ProviderRequest, end, tokensIn } from './request.js';

/** An error as Node's `fetch` gives it, since that is what SDKs and apps look for. */
export const networkError = (message: string, cause: string, code: string): TypeError =>
  new TypeError(message, { cause: Object.assign(new Error(cause), { code }) });

/** Sends a completion piece by piece as it is read, and keeps the request's record up to date. */
export function bodyOf(
  { pieces, ending }: Completion,
  request: ProviderRequest,
  signal: AbortSignal,
  pauseMs: () => number,
): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  let [sent, characters] = [0, 0];
  let timer: ReturnType<typeof setTimeout> | undefined;
  let onAbort: () => void;

  function finish(outcome: ProviderRequest['outcome']): void {
    clearTimeout(timer);
    signal.removeEventListener('abort', onAbort);
    end(request, outcome);
  }

  function sendNext(controller: ReadableStreamDefaultController<Uint8Array>): void {
    const piece = pieces[sent++];
    if (piece) {
      characters += piece.characters;
      request.tokens.output = tokensIn(characters);
      controller.enqueue(encoder.encode(piece.data));
      if (sent === pieces.length && ending === 'closes') sendNext(controller);
    } else if (ending !== 'hangs') {
      finish(request.trouble ? 'broken' : 'answered');
      if (ending === 'closes') controller.close();
      else controller.error(networkError('terminated', 'other side closed', 'UND_ERR_SOCKET'));
    }
  }

  return new ReadableStream(
    {
      start(controller) {
        onAbort = () => {
          finish('aborted');
          controller.error(signal.reason);
        };
        signal.addEventListener('abort', onAbort);
      },
      async pull(controller) {
        if (sent > 0 && pauseMs() > 0) await new Promise((resolve) => (timer = setTimeout(resolve, pauseMs())));
        sendNext(controller);
      },
      cancel: () => finish('aborted'),
    },
    // A stream that breaks drops what it holds, so it must hold nothing.
    { highWaterMark: 0 },
  );
}
