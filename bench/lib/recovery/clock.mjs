import { setImmediate as turnOfLoop } from 'node:timers/promises';
import FakeTimers from '@sinonjs/fake-timers';

export const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];

/** Runs `story` on a fake clock. Its `pass(ms, isDone)` lets streams flow between any two timers, and may end early. */
export async function onFakeClock(story) {
  const toFake = ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'];
  const clock = FakeTimers.install({ now: Date.UTC(2027, 0, 1, 12), toFake });
  async function pass(ms, isDone = () => false) {
    const limit = { isOver: false };
    const timer = setTimeout(() => (limit.isOver = true), ms);
    for (;;) {
      for (let turn = 0; turn < 3; turn++) await turnOfLoop();
      if (limit.isOver || isDone()) return clearTimeout(timer);
      clock.next();
    }
  }
  try {
    return await story(pass);
  } finally {
    clock.uninstall();
  }
}
