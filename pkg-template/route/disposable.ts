/** An object in the wasm's memory. It is freed once it has been disposed of and no call is using it. */
export class Disposable<Value extends { free(): void }> {
  #users = 1;
  #isDisposed = false;

  constructor(
    private readonly own: Value,
    private readonly name: string,
  ) {}

  get value(): Value {
    if (this.#isDisposed) throw new Error(`keepturn: the ${this.name} has been disposed of`);
    return this.own;
  }

  async keep<Result>(use: (value: Value) => Promise<Result>): Promise<Result> {
    const { value } = this;
    this.#users++;
    return use(value).finally(() => this.#release());
  }

  dispose(): void {
    if (!this.#isDisposed) this.#release();
    this.#isDisposed = true;
  }

  #release(): void {
    if (--this.#users === 0) this.own.free();
  }
}
