import type { Message, MessagePart } from '../answer/ui-messages.js';

export interface RequestOptions {
  headers?: Record<string, string> | Headers;
  body?: object;
  metadata?: unknown;
}

/** A `Chat`, or what `useChat` returns, of `ai` 6 or 7. */
export interface ChatLike {
  readonly id?: string;
  messages: { id: string; role: string; parts: { type: string }[] }[];
  readonly status: string;
  readonly error?: unknown;
  sendMessage(...parameters: never[]): Promise<void>;
  regenerate(...parameters: never[]): Promise<void>;
  addToolApprovalResponse(...parameters: never[]): void | PromiseLike<void>;
  addToolOutput(...parameters: never[]): void | PromiseLike<void>;
  resumeStream(...parameters: never[]): Promise<void>;
  clearError(): void;
  stop(): Promise<void>;
  setMessages?(messages: never): void;
}

/** What `sendMessage` takes. With `messageId` it is an edit. */
export interface Draft extends Partial<Message> {
  messageId?: string;
  text?: string;
  files?: FileList | MessagePart[];
}

export interface Methods {
  sendMessage(message?: Draft, options?: RequestOptions): Promise<void>;
  regenerate(options?: RequestOptions & { messageId?: string }): Promise<void>;
  addToolApprovalResponse(response: object): void | PromiseLike<void>;
  addToolOutput(output: object): void | PromiseLike<void>;
}

type Resolvable<Value> = Value | (() => Value | PromiseLike<Value>);

export interface Transport {
  api?: string;
  headers?: Resolvable<HeadersInit>;
  body?: Resolvable<object>;
  credentials?: Resolvable<RequestCredentials>;
  prepareSendMessagesRequest?(request: object): PromiseLike<Prepared> | Prepared;
}
type Prepared = { api?: string; headers?: HeadersInit; body?: object; credentials?: RequestCredentials };

/** What a plain `Chat` has, and `useChat` hides; and `ai` 7's own queue. */
interface Extras {
  transport?: Transport;
  generateId?(): string;
  setStatus?(status: object): void;
  experimental_queuedMessages?: Message[];
  experimental_sendQueuedMessageNow?(id: string): Promise<void>;
}

/** Early versions of `useChat` have one `setMessages`, which belongs to the chat that was rendered last. */
const setterOwners = new WeakMap<object, ChatHandle>();

/** One chat's live state and its own methods, however the app holds it. */
export class ChatHandle {
  readonly own: Methods;
  chat: ChatLike & Extras;
  /** The SDK adds the answer of a retry to the message of an approval whose request failed. */
  hasApproved = false;
  /** The messages as last read, for a chat whose `setMessages` has gone to another. */
  #known: Message[];

  constructor(chat: ChatLike, onStatus: () => void) {
    const { sendMessage, regenerate, addToolApprovalResponse, addToolOutput } = chat as unknown as Methods;
    this.own = { sendMessage, regenerate, addToolApprovalResponse, addToolOutput };
    [this.chat, this.#known] = [chat, chat.messages];
    const setStatus = this.chat.setStatus?.bind(chat);
    if (setStatus) this.chat.setStatus = (status) => void [setStatus(status), onStatus()];
  }

  rendered(chat: ChatLike): void {
    if (chat.setMessages) setterOwners.set(chat.setMessages, this);
    [this.chat, this.#known] = [chat, chat.messages];
  }

  /** What `useChat` returns is one render's snapshot; only its updater sees the chat as it is. */
  get isSnapshot(): boolean {
    return this.chat.setMessages !== undefined;
  }

  get isCutOff(): boolean {
    return this.isSnapshot && setterOwners.get(this.chat.setMessages!) !== this;
  }

  get isBusy(): boolean {
    return this.chat.status === 'submitted' || this.chat.status === 'streaming';
  }

  get queued(): Message[] {
    return this.chat.experimental_queuedMessages ?? [];
  }

  get messages(): Message[] {
    if (!this.isSnapshot) return this.chat.messages;
    if (this.isCutOff) return this.#known;
    // To return would set the messages, and so render again.
    const read = (messages: Message[]): never => {
      throw (this.#known = messages);
    };
    try {
      this.chat.setMessages!(read as never);
    } catch (thrown) {
      if (thrown !== this.#known) throw thrown;
    }
    return this.#known;
  }

  set messages(messages: Message[]) {
    if (messages === this.messages) return;
    this.#known = messages;
    if (!this.isSnapshot) this.chat.messages = messages;
    else if (!this.isCutOff) this.chat.setMessages!(messages as never);
  }

  /** Sends the transcript as it is, or with `reply` after it, ahead of the messages in the SDK's own queue. */
  repeat(reply: Message | undefined, options: RequestOptions): Promise<void> {
    const hasQueue = this.queued.length > 0;
    if (reply && (hasQueue || this.isCutOff)) this.messages = [...this.messages, reply];
    if (reply && !hasQueue) return this.own.sendMessage(reply, options);
    const last = this.messages.at(-1);
    const endsWithPerson = last?.role === 'user';
    if (
      last?.role === 'assistant' &&
      this.hasApproved &&
      !hasQueue &&
      !this.isCutOff &&
      !last.parts.some(({ state }) => state === 'approval-responded')
    ) {
      // Only as a message that is sent does it take the place of that approval's.
      this.messages = this.messages.slice(0, -1);
      return this.own.sendMessage(last, options);
    }
    const mustBeginAnew = endsWithPerson && !hasQueue && (this.hasApproved || this.isCutOff);
    return mustBeginAnew ? this.own.regenerate(options) : this.own.sendMessage(undefined, options);
  }
}
