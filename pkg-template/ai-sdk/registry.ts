import type { Message } from '../answer/ui-messages.js';

const MAX_UNSEEN = 50;

/** The keepers on this page, by conversation. */
export class Registry<Keeper extends object> {
  readonly #kept = new Map<string, Keeper>();
  /** Those that were made for a render, which React may yet throw away. */
  readonly #made = new Map<string, WeakRef<Keeper>>();
  readonly #sweeper = new FinalizationRegistry<string>(
    (name) => this.#made.get(name)?.deref() ?? this.#made.delete(name),
  );
  /** The messages of chats that went on after they were left. */
  readonly #unseen = new Map<string, Message[]>();

  find(name: string): Keeper | undefined {
    return this.#kept.get(name) ?? this.#made.get(name)?.deref();
  }

  all(): Keeper[] {
    return [...this.#kept.values()];
  }

  add(name: string, keeper: Keeper): Keeper {
    this.#made.set(name, new WeakRef(keeper));
    this.#sweeper.register(keeper, name);
    return keeper;
  }

  keep(name: string, keeper: Keeper): void {
    this.#kept.set(name, keeper);
  }

  move(from: string, to: string, keeper: Keeper): void {
    if (this.#kept.get(from) === keeper) this.keep(to, keeper);
    if (from !== to) this.drop(from, keeper);
  }

  drop(name: string, keeper: Keeper): void {
    if (this.find(name) !== keeper) return;
    this.#kept.delete(name);
    this.#made.delete(name);
  }

  keepUnseen(name: string, messages: Message[]): void {
    if (this.#unseen.size >= MAX_UNSEEN) this.#unseen.delete(this.#unseen.keys().next().value!);
    this.#unseen.set(name, messages);
  }

  /** The messages for a chat that is opened again with `loaded`, unless those have a question that the others lack. */
  takeUnseen(name: string, loaded: Message[]): Message[] {
    const unseen = this.#unseen.get(name);
    this.#unseen.delete(name);
    const ids = new Set(unseen?.map(({ id }) => id));
    return unseen && loaded.every(({ id, role }) => role !== 'user' || ids.has(id)) ? unseen : loaded;
  }
}
