import type { End } from '../generated/End.js';
import type { Sign } from '../generated/Sign.js';

export interface RunParameters {
  tools?: unknown[];
  context?: unknown[];
  forwardedProps?: unknown;
}

export interface RunInput extends RunParameters {
  runId: string;
  threadId: string;
  resume?: { interruptId: string; status: string }[];
}

export interface RunEvent {
  type: string;
  code?: string;
  delta?: unknown;
  result?: unknown;
  outcome?: { type?: string };
}

const SIGNS: Record<string, Sign> = {
  TEXT_MESSAGE_START: 'step',
  REASONING_START: 'step',
  TOOL_CALL_END: 'call',
  TOOL_CALL_RESULT: 'result',
  STATE_SNAPSHOT: 'data',
  STATE_DELTA: 'data',
  MESSAGES_SNAPSHOT: 'data',
  ACTIVITY_SNAPSHOT: 'data',
  ACTIVITY_DELTA: 'data',
  CUSTOM: 'data',
};

/** What one run has said. */
export class Run {
  /** The machine's name for it, once it has been admitted. */
  call: number | undefined;
  readonly signs: Sign[] = [];
  heardAt = 0;
  ending: { end: End; error?: unknown } | undefined;
  request: { url: string; headers: HeadersInit | undefined } | undefined;
  /** The client drops a refusal's headers. */
  refusal: Headers | undefined;

  constructor(
    readonly input: RunInput,
    /** It joins what the server has, and asks for nothing. */
    readonly isConnect: boolean,
  ) {}

  note(event: RunEvent): void {
    const { type, delta, outcome } = event;
    this.heardAt = Date.now();
    // A stream may hold several runs.
    if (type === 'RUN_STARTED') this.ending = undefined;
    else if (type === 'RUN_ERROR') this.ending = { end: event.code === 'abort' ? 'abort' : 'error', error: event };
    else if (type === 'RUN_FINISHED') this.ending = { end: outcome?.type === 'cancelled' ? 'abort' : 'finish' };
    const hasText = type === 'TEXT_MESSAGE_CONTENT' && /\S/.test(String(delta));
    const sign =
      hasText || event.result !== undefined ? 'content' : outcome?.type === 'interrupt' ? 'ask' : SIGNS[type];
    const isKnown = sign === 'data' ? this.signs.includes(sign) : sign === 'content' && this.signs.at(-1) === sign;
    if (sign && !isKnown) this.signs.push(sign);
  }
}
