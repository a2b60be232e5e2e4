import type { KeeperOptions } from '../adapters/keeper.js';
import { expectFunction } from '../core/arguments.js';
import type { PromptParameters, RpcResponse } from './host.js';
import { SessionKeeper } from './session.js';

export type { PromptParameters, SessionKeeper };

/** A `Stream` of `@agentclientprotocol/sdk`. */
export interface MessageStream<Message> {
  readable: ReadableStream<Message>;
  writable: WritableStream<Message>;
}

export interface SessionsOptions extends Omit<KeeperOptions, 'conversation'> {
  /** Sends `session/prompt` as the app does for the person, so that the message is shown too. */
  prompt(parameters: PromptParameters): Promise<unknown>;
  /** A session's models, the default first. A model that fails gives way to the next. */
  models?(sessionId: string): string[] | undefined;
  /** The id of the agent's config option for the model. By default `model`. */
  modelOption?: string;
}

interface RpcMessage extends RpcResponse {
  id?: unknown;
  method?: string;
  params?: { sessionId?: unknown; configId?: unknown; prompt?: unknown; update?: Record<string, unknown> };
}

/** What to do with the response to each of the client's requests, by id. */
type Requests = Map<unknown, (response: RpcResponse) => void>;
/** The holds of each of the agent's requests, by id. */
type Dialogs = Map<unknown, (() => void)[]>;

/** How the ids of the requests that we make ourselves begin. */
const OWN_REQUEST = 'keepturn-model-';

const DIALOGS = new Set(['session/request_permission', 'elicitation/create']);

/** Auto-reply for the sessions of an ACP client. It reads the connection's messages, and changes none of them. */
export class Sessions {
  readonly #options: SessionsOptions;
  readonly #sessions = new Map<string, SessionKeeper>();
  #connection: { write(message: unknown): Promise<void>; awaited: Requests } | undefined;
  /** Settles when the client's last message has gone out. */
  #written: Promise<unknown> | undefined;
  #ownRequests = 0;
  /** The sessions whose model the client has set, which is the person's pick. */
  readonly #picked = new Set<string>();

  constructor(options: SessionsOptions) {
    expectFunction(options?.prompt, 'options.prompt');
    this.#options = options;
  }

  /** The auto-reply of a session, for `<keepturn-banner>`. */
  session(sessionId: string): SessionKeeper {
    let session = this.#sessions.get(sessionId);
    if (!session) {
      session = new SessionKeeper(
        { ...this.#options, conversation: sessionId },
        {
          prompt: (parameters) => this.#options.prompt(parameters),
          models: () => this.#options.models?.(sessionId),
          isModelPicked: () => this.#picked.has(sessionId),
          cancel: () => this.#cancel(sessionId),
          setModel: (model) => this.#setModel(sessionId, model),
        },
      );
      this.#sessions.set(sessionId, session);
    }
    return session;
  }

  /** Connect the client to the result in place of `stream`. After a lost connection, watch the new one. */
  watch<Message>(stream: MessageStream<Message>): MessageStream<Message> {
    const [reader, writer] = [stream.readable.getReader(), stream.writable.getWriter()];
    const awaited: Requests = new Map();
    const dialogs: Dialogs = new Map();
    const write = (message: unknown): Promise<void> => writer.write(message as Message);
    this.#connection = { write, awaited };
    const closed = (): void => {
      if (this.#connection?.write === write) for (const session of this.#sessions.values()) session.disconnected();
      for (const respond of awaited.values()) respond({ error: 'The connection to the agent was lost.' });
      for (const release of [...dialogs.values()].flat()) release();
      awaited.clear();
    };
    const pull = async (controller: ReadableStreamDefaultController<Message>): Promise<void> => {
      const { done, value } = await reader.read().catch((error: unknown) => {
        closed();
        throw error;
      });
      if (done) {
        closed();
        return controller.close();
      }
      this.#incoming(value as RpcMessage, awaited, dialogs);
      if (!String((value as RpcMessage).id).startsWith(OWN_REQUEST)) controller.enqueue(value);
      else await pull(controller);
    };
    const readable = new ReadableStream<Message>({
      pull,
      cancel: (reason) => reader.cancel(reason),
    });
    const writable = new WritableStream<Message>({
      write: (message) => {
        const preparing = this.#outgoing(message as RpcMessage, awaited, dialogs);
        const writing = preparing ? preparing.then(() => write(message)) : write(message);
        this.#written = writing.catch(() => {});
        return writing;
      },
      close: () => writer.close(),
      abort: (reason) => writer.abort(reason),
    });
    return { readable, writable };
  }

  dispose(): void {
    for (const sessionId of this.#sessions.keys()) this.#end(sessionId);
  }

  async #cancel(sessionId: string): Promise<void> {
    // It must not overtake a prompt that waits for its model.
    await this.#written;
    await this.#connection?.write({ jsonrpc: '2.0', method: 'session/cancel', params: { sessionId } });
  }

  async #setModel(sessionId: string, value: string): Promise<void> {
    const { write, awaited } = this.#connection!;
    const [id, configId] = [OWN_REQUEST + this.#ownRequests++, this.#options.modelOption ?? 'model'];
    const answered = new Promise((resolve) => awaited.set(id, resolve));
    await write({ jsonrpc: '2.0', id, method: 'session/set_config_option', params: { sessionId, configId, value } });
    await answered;
  }

  #end(sessionId: string): void {
    this.#sessions.get(sessionId)?.dispose();
    this.#sessions.delete(sessionId);
    this.#picked.delete(sessionId);
  }

  /** Returns what a prompt must wait for. */
  #outgoing({ id, method, params }: RpcMessage, awaited: Requests, dialogs: Dialogs): Promise<unknown> | void {
    if (method === undefined) {
      for (const release of dialogs.get(id) ?? []) release();
      return void dialogs.delete(id);
    }
    const sessionId = params?.sessionId;
    if (typeof sessionId !== 'string' || sessionId === '') return;
    const setsModel =
      method === 'session/set_config_option' && params?.configId === (this.#options.modelOption ?? 'model');
    if (method === 'session/prompt')
      return this.session(sessionId)
        .prompted(params!)
        .then((respond) => awaited.set(id, respond));
    if (setsModel || method === 'session/set_model') this.#picked.add(sessionId);
    else if (method === 'session/load' || method === 'session/resume')
      awaited.set(id, this.session(sessionId).reopening(method === 'session/load'));
    else if (method === 'session/cancel') this.session(sessionId).report({ type: 'stopped' });
    else if (method === 'session/close' || method === 'session/delete') this.#end(sessionId);
  }

  #incoming(message: RpcMessage, awaited: Requests, dialogs: Dialogs): void {
    const { id, method, params } = message;
    const session = this.#sessions.get(params?.sessionId as string);
    if (method === undefined) {
      awaited.get(id)?.(message);
      awaited.delete(id);
    } else if (method === 'session/update') {
      session?.updated(params?.update ?? {});
    } else if (DIALOGS.has(method)) {
      // An elicitation need not belong to a session, and then holds all.
      const held = params?.sessionId === undefined ? [...this.#sessions.values()] : session ? [session] : [];
      dialogs.set(
        id,
        held.map((each) => each.hold('approval')),
      );
    }
  }
}

export function keepSessions(options: SessionsOptions): Sessions {
  return new Sessions(options);
}
