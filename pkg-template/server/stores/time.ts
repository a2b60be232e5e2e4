const DAY_MS = 86_400_000;
const TIMEOUT_MS = 5000;

export type Timer = ReturnType<typeof setTimeout>;

/** A note outlives its time by 30 days, so that an app that was off for a while still finds it. */
export const noteTtl = (at: number): number => Math.max(0, at - Date.now()) + 30 * DAY_MS;

/** Databases take neither fractions nor `Infinity`. */
export const wholeMs = (ms: number): number => Math.min(Math.max(0, Math.ceil(ms)), 36_500 * DAY_MS);

/** A timer that does not keep the process alive. Outside Node a timer is a number, and has no `unref`. */
export function inBackground(ms: number, run: () => void): Timer {
  const timer = setTimeout(run, ms);
  (timer as { unref?(): void }).unref?.();
  return timer;
}

/** A server that neither answers nor hangs up is away too. `signal` tells `call` to withdraw what it has not sent yet. */
export async function inTime<T>(server: string, call: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let timer: Timer | undefined;
  try {
    return await new Promise<T>((resolve, reject) => {
      timer = setTimeout(() => {
        reject(new Error(`keepturn: ${server} does not answer`));
        controller.abort();
      }, TIMEOUT_MS);
      call(controller.signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
  }
}
