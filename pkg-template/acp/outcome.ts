import { isObject } from '../core/arguments.js';
import type { Sign } from '../generated/Sign.js';
import { isStoppedByHook, sessionFailureOf } from './codex.js';

/** Names such as `error`, `vendor/errorMessage` and `sessionFailure`, and not `lastToolError` or `errorCount`. */
const FAILURE_FIELD =
  /(^|[./:])((session|turn|prompt|agent|api|provider)_?)?(error|failure)(_?(message|info|details))?$/i;

function failureIn(meta: unknown, depth: number): unknown {
  if (!isObject(meta) || depth === 0) return undefined;
  for (const [name, value] of Object.entries(meta)) {
    const says = isObject(value)
      ? Object.keys(value).length > 0 && value.severity !== 'warning'
      : typeof value === 'string' && value !== '';
    const failure = FAILURE_FIELD.test(name) ? (says ? value : undefined) : failureIn(value, depth - 1);
    if (failure !== undefined) return failure;
  }
  return undefined;
}

/** What to classify, if the result of `session/prompt` is not a success. Some agents hide a failure in `_meta`. */
export function failureOf({ stopReason, _meta: meta }: Record<string, unknown>): unknown {
  return (
    sessionFailureOf(meta) ??
    failureIn(meta, 4) ??
    (stopReason === 'end_turn' ? undefined : `stop reason: ${String(stopReason)}`)
  );
}

/** What a `session/update` says of the answer. `running` has the ids of the tool calls that are not over. */
export function signsOf(update: Record<string, unknown>, running: Set<unknown>): Sign[] {
  const { sessionUpdate: kind, content, toolCallId, status } = update;
  if (kind === 'agent_thought_chunk') return ['step'];
  if (kind === 'agent_message_chunk')
    return isObject(content) && content.type === 'text' && !/\S/.test(String(content.text)) ? [] : ['content'];
  if (isStoppedByHook(update)) return ['content'];
  if (kind === 'plan') return ['data'];
  if (kind !== 'tool_call' && kind !== 'tool_call_update') return [];
  const signs: Sign[] = kind === 'tool_call' && running.size < running.add(toolCallId).size ? ['call'] : [];
  return (status === 'completed' || status === 'failed') && running.delete(toolCallId) ? [...signs, 'result'] : signs;
}
