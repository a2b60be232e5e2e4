import { START } from './clock.mjs';
import { claimsDatabase, webStorage } from './storage.mjs';

export const ORIGIN = 'http://chat.invalid';

/** One load of the app in a tab: the globals that its scripts see, until it is reloaded or closed. */
export class Page {
  isGone = false;
  #world;
  #listeners = [];

  constructor(world, name, sessionItems) {
    this.#world = world;
    this.name = name;
    this.window = { ...this.#platform(), ...this.#time(), ...this.#storage(sessionItems), ...this.#events() };
    Object.assign(this.window, { globalThis: this.window, window: this.window, self: this.window });
    world.pages.add(this);
  }

  after(ms, run) {
    return this.#world.clock.after(ms, () => this.isGone || run());
  }

  dispatch(type, fields) {
    for (const each of this.#listeners) if (each.type === type) each.listener({ type, ...fields });
  }

  unload() {
    this.dispatch('pagehide', { persisted: false });
    this.isGone = true;
    this.#world.pages.delete(this);
    this.#world.network.cut(this);
  }

  #platform() {
    const { network, promises, random, log } = this.#world;
    const randomBytes = (array) => {
      const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
      for (let at = 0; at < bytes.length; at++) bytes[at] = random() * 256;
      return array;
    };
    return {
      location: new URL(ORIGIN),
      // When garbage is collected must not change a story.
      FinalizationRegistry: class {
        register() {}
        unregister() {}
      },
      navigator: {
        language: 'en',
        get onLine() {
          return network.isOnline;
        },
      },
      fetch: (url, init) => network.fetch(this, url, init),
      console: {
        warn: (...words) => log(`${this.name} warns:`, ...words),
        error: (...words) => this.isGone || promises.crashed(words.join(' ')),
      },
      // Ids and jitter are seeded, so that a story plays the same way each time.
      crypto: { getRandomValues: randomBytes },
      Math: Object.create(Math, { random: { value: random } }),
    };
  }

  #time() {
    const { clock } = this.#world;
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
      setTimeout: (run, ms) => this.after(ms, run),
      setInterval: (run, ms) => {
        const tick = () => {
          intervals.set(id, this.after(ms, tick));
          run();
        };
        const id = this.after(ms, tick);
        return id;
      },
      clearTimeout: clear,
      clearInterval: clear,
    };
  }

  #storage(sessionItems) {
    const { localItems, claims, pages } = this.#world;
    const isGone = () => this.isGone;
    const tellOtherPages = (change) => {
      for (const other of pages) {
        if (other === this) continue;
        other.after(0, () => other.dispatch('storage', { ...change, storageArea: other.window.localStorage }));
      }
    };
    return {
      localStorage: webStorage(localItems, { isGone, onChange: tellOtherPages }),
      sessionStorage: webStorage(sessionItems, { isGone }),
      indexedDB: claimsDatabase(claims, (run) => this.after(0, run)),
      IDBKeyRange: { upperBound: (upper) => ({ upper }) },
    };
  }

  #events() {
    const events = {
      addEventListener: (type, listener) => (this.#listeners = [...this.#listeners, { type, listener }]),
      removeEventListener: (type, listener) =>
        (this.#listeners = this.#listeners.filter((each) => each.type !== type || each.listener !== listener)),
    };
    return { ...events, document: { ...events, visibilityState: 'visible', documentElement: { lang: 'en' } } };
  }
}
