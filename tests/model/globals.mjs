import { START } from './clock.mjs';

/** Time and chance for a page or a process, so that a story plays the same way each time. `host.after` sets its timers. */
export function repeatableGlobals({ clock, random }, host) {
  const randomBytes = (array) => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let at = 0; at < bytes.length; at++) bytes[at] = random() * 256;
    return array;
  };
  const intervals = new Map();
  const clear = (id) => clock.cancel(intervals.get(id) ?? id);
  return {
    Date: class extends Date {
      static now = () => clock.now;
      constructor(...given) {
        super(...(given.length > 0 ? given : [clock.now]));
      }
    },
    performance: { now: () => clock.now - START },
    setTimeout: (run, ms) => host.after(ms, run),
    setInterval: (run, ms) => {
      const tick = () => {
        intervals.set(id, host.after(ms, tick));
        run();
      };
      const id = host.after(ms, tick);
      return id;
    },
    clearTimeout: clear,
    clearInterval: clear,
    crypto: { getRandomValues: randomBytes },
    Math: Object.create(Math, { random: { value: random } }),
    // When garbage is collected must not change a story.
    FinalizationRegistry: class {
      register() {}
      unregister() {}
    },
  };
}
