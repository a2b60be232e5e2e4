const LATENCY_MS = 20;

/** Carries the pages' requests to the backend, with no sockets. */
export class Network {
  isOnline = true;
  #world;
  #connections = new Set();

  constructor(world) {
    this.#world = world;
  }

  setOnline(isOnline) {
    this.isOnline = isOnline;
    for (const page of this.#world.pages) page.dispatch(isOnline ? 'online' : 'offline');
    if (isOnline) this.#world.promises.networkFailed();
    else this.cut();
  }

  /** Breaks the connections of one page, or of all. */
  cut(page) {
    this.#world.promises.networkFailed();
    for (const connection of this.#connections) {
      if (!page || connection.page === page) connection.end(new TypeError('network error'));
    }
  }

  fetch(page, url, { method = 'GET', headers, body, signal } = {}) {
    const { clock, backend, promises } = this.#world;
    return new Promise((resolve, reject) => {
      if (page.isGone) return;
      signal?.throwIfAborted();
      const toServer = new AbortController();
      const request = { url: String(url), method, headers: new Headers(headers), body, signal: toServer.signal };
      const turn = backend.turnAskedBy(request);
      if (turn) {
        const rivals = [...this.#connections].filter((other) => other.turn?.id === turn.id);
        promises.requested(page, turn, { headers: request.headers, rival: rivals[0]?.page });
      }
      if (!this.isOnline) return void page.after(LATENCY_MS, () => reject(new TypeError('Failed to fetch')));

      let fail = reject;
      const connection = {
        page,
        turn,
        end: (reason) => {
          if (!this.#connections.delete(connection)) return;
          toServer.abort();
          if (!page.isGone) fail(reason);
        },
      };
      this.#connections.add(connection);
      signal?.addEventListener('abort', () => connection.end(signal.reason));

      const relay = async (reader, toPage) => {
        fail = (reason) => toPage.error(reason);
        const hangUp = () => backend.hasTheTruth && reader.cancel().catch(() => {});
        if (toServer.signal.aborted) hangUp();
        else toServer.signal.addEventListener('abort', hangUp);
        for (let read; !(read = await reader.read()).done;) {
          if (this.#connections.has(connection)) toPage.enqueue(read.value);
        }
        if (this.#connections.delete(connection)) toPage.close();
      };
      // A request that has left reaches the server, whatever becomes of its connection.
      clock.after(LATENCY_MS, async () => {
        const response = await backend.handle(request, () => connection.end(new TypeError('network error')));
        if (!response.body) return this.#connections.delete(connection) && resolve(response);
        const stream = new ReadableStream({
          start: (toPage) =>
            void relay(response.body.getReader(), toPage).catch(() => connection.end(new TypeError('network error'))),
          cancel: () => connection.end(),
        });
        if (this.#connections.has(connection)) resolve(new Response(stream, response));
      });
    });
  }
}
