import {
  type ModelMessage,
  type ToolSet,
  type UIMessage,
  type UIMessageChunk,
  type UIMessageStreamOptions,
  convertToModelMessages,
  generateId,
} from 'ai';
import { mendMessages } from '../answer/ui-messages.js';
import { chunksOf, splitAtSteers, uiMessages, withAnswer } from './history.js';
import { safeError } from './safe-error.js';
import type { Turn } from './turn.js';
import { server } from './wasm.js';

export { uiMessages };

/** What `streamText` needs of a turn. If you have a `prepareStep` of your own, call this one from it. */
export interface CallOptions {
  messages: ModelMessage[];
  abortSignal: AbortSignal;
  prepareStep(step: { stepNumber: number; messages: ModelMessage[] }): Promise<{ messages: ModelMessage[] }>;
}

export interface AnswerOptions<Message extends UIMessage> extends Omit<
  UIMessageStreamOptions<Message>,
  'onFinish' | 'onEnd'
> {
  /** For saving, also after a failure or Stop. `messages` are what the browser has, with steers and subtasks. */
  onFinish?(event: { messages: Message[]; responseMessage: Message | undefined; isAborted: boolean }): unknown;
  /** By default the turn's own, from `uiMessages`. */
  originalMessages?: Message[];
  /** For tools with a `toModelOutput`. */
  tools?: ToolSet;
}

/** Answers `turn` with the `streamText` that `call` makes: with its history, its steers, its Stop and `safeError`. */
export async function answer<Message extends UIMessage = UIMessage>(
  turn: Turn,
  call: (options: CallOptions) => {
    toUIMessageStream(options: UIMessageStreamOptions<Message>): ReadableStream<UIMessageChunk>;
  },
  { tools, onFinish, ...options }: AnswerOptions<Message> = {},
): Promise<void> {
  const originalMessages = mendMessages(
    server(),
    options.originalMessages ?? (await uiMessages<Message>(turn)),
    'continued',
  );
  const forModel = (messages: UIMessage[]): Promise<ModelMessage[]> =>
    convertToModelMessages(splitAtSteers(messages), { tools });
  const steps = new StepCount(turn.signal);
  const steers: { at: number; messages: ModelMessage[] }[] = [];

  const result = call({
    messages: await forModel(originalMessages),
    abortSignal: turn.signal,
    async prepareStep(step) {
      // `ai` 7 carries a step's messages forward, and 6 starts from its own each time.
      if ('initialMessages' in step) steers.length = 0;
      if (step.stepNumber > 0) {
        // A steer must come after all of the step before it, which may still be on its way to the log.
        await steps.reached(step.stepNumber);
        steers.push({
          at: step.messages.length,
          messages: await forModel((await turn.takeSteers()) as unknown as UIMessage[]),
        });
      }
      return {
        messages: steers.reduceRight(
          (messages, steer) => messages.toSpliced(steer.at, 0, ...steer.messages),
          step.messages,
        ),
      };
    },
  });

  const continued = originalMessages.at(-1)?.role === 'assistant' ? originalMessages.at(-1) : undefined;
  const stream = result.toUIMessageStream({
    generateMessageId: generateId,
    onError: safeError,
    redactToolErrors: false,
    ...options,
    originalMessages,
  });
  await turn.pipe(stream, (chunk) => {
    if (chunk.type === 'finish-step') steps.add();
    if (chunk.type === 'start' && continued)
      for (const earlier of chunksOf(continued)) turn.write(earlier, { prelude: true });
  });

  if (!onFinish) return;
  const chunks = (await turn.chunks()) as UIMessageChunk[];
  const isWhole =
    !turn.signal.aborted && chunks.at(-1)?.type === 'finish' && !chunks.some(({ type }) => type === 'error');
  const tail = isWhole ? 'waiting' : 'cut';
  const messages = mendMessages(server(), await withAnswer(originalMessages, chunks), tail) as Message[];
  const responseMessage = messages.at(-1)?.role === 'assistant' ? messages.at(-1) : undefined;
  await onFinish({ messages, responseMessage, isAborted: turn.signal.aborted });
}

class StepCount {
  #count = 0;
  #changed: (() => void) | undefined;

  constructor(private readonly signal: AbortSignal) {
    signal.addEventListener('abort', () => this.#changed?.());
  }

  add(): void {
    this.#count++;
    this.#changed?.();
  }

  async reached(count: number): Promise<void> {
    while (this.#count < count && !this.signal.aborted) await new Promise<void>((resolve) => (this.#changed = resolve));
  }
}
