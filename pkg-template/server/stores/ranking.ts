export interface Ranked<T> {
  item: T;
  rank: number;
}

/** Items by rank, the lowest first. It is a heap that knows each item's place, so a change of rank leaves nothing behind. */
export class Ranking<T> {
  readonly #heap: Ranked<T>[] = [];
  readonly #places = new Map<T, number>();

  get first(): Ranked<T> | undefined {
    return this.#heap[0];
  }

  set(item: T, rank: number): void {
    this.#settle({ item, rank }, this.#places.get(item) ?? this.#heap.length);
  }

  delete(item: T): void {
    const place = this.#places.get(item);
    if (place === undefined) return;
    this.#places.delete(item);
    const last = this.#heap.pop()!;
    if (place < this.#heap.length) this.#settle(last, place);
  }

  /** The first `limit` items with a rank of at most `max`. */
  upTo(max: number, limit: number): Ranked<T>[] {
    const found: Ranked<T>[] = [];
    for (let next = this.first; next && next.rank <= max && found.length < limit; next = this.first) {
      found.push(next);
      this.delete(next.item);
    }
    for (const { item, rank } of found) this.set(item, rank);
    return found;
  }

  /** Moves the gap at `place` up or down until `entry` fits into it. */
  #settle(entry: Ranked<T>, place: number): void {
    const rankAt = (index: number): number => this.#heap[index]?.rank ?? Infinity;
    for (;;) {
      const parent = (place - 1) >> 1;
      const left = 2 * place + 1;
      const child = rankAt(left + 1) < rankAt(left) ? left + 1 : left;
      const next = place > 0 && rankAt(parent) > entry.rank ? parent : rankAt(child) < entry.rank ? child : place;
      if (next === place) return this.#put(entry, place);
      this.#put(this.#heap[next]!, place);
      place = next;
    }
  }

  #put(entry: Ranked<T>, place: number): void {
    this.#heap[place] = entry;
    this.#places.set(entry.item, place);
  }
}
