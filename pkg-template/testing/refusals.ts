import type { Fault } from './faults.js';

interface Refusal {
  status: number;
  headers?: Record<string, string>;
  message: string;
  type: string;
  code?: string;
}

const LIMITED = { status: 429, message: 'Rate limit reached.', type: 'tokens', code: 'rate_limit_exceeded' };

/** Such as "3:05pm", rounded up to the minute. */
function clockTimeIn(seconds: number): string {
  const time = new Date(Math.ceil((Date.now() / 1000 + seconds) / 60) * 60_000);
  const [hours, minutes] = [time.getUTCHours(), String(time.getUTCMinutes()).padStart(2, '0')];
  return `${hours % 12 || 12}:${minutes}${hours < 12 ? 'am' : 'pm'}`;
}

function refusalOf({ trouble, seconds = 8 }: Fault): Refusal | undefined {
  switch (trouble) {
    case 'rate_limit':
      return { ...LIMITED, headers: { 'retry-after': String(seconds) } };
    case 'rate_limit_in_text':
      return { ...LIMITED, message: `Rate limit reached. Please try again in ${seconds}s.` };
    case 'rate_limit_unstated':
      return LIMITED;
    case 'usage_limit':
      return {
        status: 429,
        message: `You have hit your usage limit · resets ${clockTimeIn(seconds)} (UTC)`,
        type: 'usage_limit_reached',
      };
    case 'unavailable':
      return { status: 503, message: 'Service Unavailable', type: 'server_error' };
    case 'overloaded':
      return { status: 529, message: 'Overloaded', type: 'overloaded_error' };
    case 'no_credit':
      return {
        status: 429,
        message: 'Your quota is used up. Check your plan and billing details.',
        type: 'insufficient_quota',
        code: 'insufficient_quota',
      };
    case 'bad_key':
      return {
        status: 401,
        message: 'Incorrect API key provided.',
        type: 'invalid_request_error',
        code: 'invalid_api_key',
      };
    default:
      return undefined;
  }
}

/** The error answer for a trouble that comes before any answer, in OpenAI's envelope. */
export function refuse(fault: Fault): Response | undefined {
  const refusal = refusalOf(fault);
  if (!refusal) return undefined;
  const { status, headers, message, type, code } = refusal;
  return Response.json({ error: { message: fault.message ?? message, type, code } }, { status, headers });
}
