import { expectFunction } from './arguments.js';

interface Subscription<T> {
  listener(value: T): void;
  seen?: T;
}

/** What an app's listener throws must not stop its caller. */
export function callListener(call: () => unknown): void {
  const report = (error: unknown): void => console.error('keepturn: a listener threw', error);
  try {
    const result = call();
    if (result instanceof Promise) result.catch(report);
  } catch (error) {
    report(error);
  }
}

/** A value and its listeners. A listener may throw, unsubscribe or change the value. */
export class Observable<T> {
  readonly #subscriptions = new Set<Subscription<T>>();

  constructor(public value: T) {}

  /** Calls `listener` at once, and on each change. */
  subscribe(listener: (value: T) => void): () => void {
    expectFunction(listener, 'listener');
    const subscription = { listener };
    this.#subscriptions.add(subscription);
    this.#tell(subscription);
    return () => void this.#subscriptions.delete(subscription);
  }

  set(value: T): void {
    this.value = value;
    this.notify();
  }

  /** Tells each listener that has not seen the present value. */
  notify(): void {
    for (const subscription of this.#subscriptions) this.#tell(subscription);
  }

  clear(): void {
    this.#subscriptions.clear();
  }

  #tell(subscription: Subscription<T>): void {
    if (subscription.seen === this.value) return;
    subscription.seen = this.value;
    callListener(() => subscription.listener(this.value));
  }
}
