export const START = Date.UTC(2027, 0, 1);

/** No story does real I/O, so after one turn of the event loop every promise that can go on has done so. */
const runPromises = () => new Promise((resolve) => setImmediate(resolve));

/** One story's time. It is handed to whoever needs it and patches no global, so the test runner keeps its own. */
export class Clock {
  now = START;
  #timers = new Map();
  #lastId = 0;

  after(ms, run) {
    this.#timers.set(++this.#lastId, { at: this.now + Math.max(0, Math.ceil(ms) || 0), run });
    return this.#lastId;
  }

  cancel(id) {
    this.#timers.delete(id);
  }

  sleep(ms) {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  async advance(ms) {
    const end = this.now + ms;
    await runPromises();
    for (let timer, sameTime = 0; (timer = this.#takeDueBy(end));) {
      sameTime = timer.at === this.now ? sameTime + 1 : 0;
      if (sameTime > 10_000) throw new Error('Timers keep starting each other, and no time passes');
      this.now = timer.at;
      timer.run();
      await runPromises();
    }
    this.now = end;
  }

  #takeDueBy(end) {
    let firstId;
    let first;
    for (const [id, timer] of this.#timers) {
      if (timer.at <= end && !(first?.at <= timer.at)) [firstId, first] = [id, timer];
    }
    this.#timers.delete(firstId);
    return first;
  }
}
