// Serves a `fetch` over HTTP. The types name only what is used, so that the package needs none of Node's.

export interface LoopbackServer {
  /** Such as `http://127.0.0.1:49152/v1`. */
  baseURL: string;
  /** Drops the open connections too. */
  close(): Promise<void>;
}

interface NodeResponse {
  writeHead(status: number, headers: Record<string, string>): unknown;
  flushHeaders(): void;
  write(data: Uint8Array, onSent: () => void): unknown;
  end(): unknown;
  destroy(): unknown;
  on(event: 'close', listener: () => void): unknown;
}

export type RequestListener = (request: AsyncIterable<Uint8Array>, response: NodeResponse) => void;

interface NodeServer {
  listen(port: number, host: string, onListening: () => void): unknown;
  once(event: 'error', listener: (error: Error) => void): unknown;
  address(): { port: number };
  close(onClosed: () => void): unknown;
  closeAllConnections(): void;
}

export function listenerOf(respond: (body: string, signal: AbortSignal) => Promise<Response>): RequestListener {
  async function serve(request: AsyncIterable<Uint8Array>, response: NodeResponse): Promise<void> {
    const left = new AbortController();
    response.on('close', () => left.abort());
    const decoder = new TextDecoder();
    let body = '';
    for await (const bytes of request) body += decoder.decode(bytes, { stream: true });

    const answer = await respond(body, left.signal);
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    response.flushHeaders();
    // Each piece is on its way before the next is read, so that a cut loses none.
    for await (const bytes of answer.body ?? []) await new Promise<void>((sent) => response.write(bytes, sent));
    response.end();
  }
  return (request, response) => void serve(request, response).catch(() => response.destroy());
}

export async function listen(listener: RequestListener, port: number): Promise<LoopbackServer> {
  // Bundlers must not follow this import: the rest of keepturn/testing runs in browsers too.
  const name = 'node:http';
  const http = (await import(/* @vite-ignore */ /* webpackIgnore: true */ name)) as {
    createServer(listener: RequestListener): NodeServer;
  };
  const server = http.createServer(listener);
  await new Promise<void>((resolve, reject) => {
    server.once('error', reject);
    server.listen(port, '127.0.0.1', resolve);
  });
  return {
    baseURL: `http://127.0.0.1:${server.address().port}/v1`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
