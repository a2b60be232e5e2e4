import { streamText } from 'ai';
import { keepModel } from 'keepturn/server/ai-sdk';
import { agentScript, createTestProvider } from 'keepturn/testing';
import { printTable } from '../measure.mjs';
import { HOUR, MINUTE, SECOND, onFakeClock } from './clock.mjs';
import { modelOf } from './model.mjs';

const PER_MINUTE = 5;
const script = agentScript({ steps: 0 });
const CALLERS = {
  'AI SDK, 12 retries': (model) => ({ model, maxRetries: 12 }),
  keepModel: (model) => ({ model: keepModel(model) }),
};

const crowd = (caller, calls, statesWait) =>
  onFakeClock(async (pass) => {
    const provider = createTestProvider({ rateLimit: { perMinute: PER_MINUTE, statesWait }, wordMs: 30 });
    const [call, start, texts] = [caller(modelOf(provider)), Date.now(), []];
    for (let index = 0; index < calls; index++)
      void Promise.resolve(streamText({ ...call, prompt: 'Write the report', onError() {} }).text)
        .catch(() => '')
        .then((text) => texts.push(text));
    await pass(6 * HOUR, () => texts.length === calls);

    const answered = provider.requests.filter(({ outcome }) => outcome === 'answered');
    const least = (Math.ceil(calls / PER_MINUTE) - 1) * MINUTE + (answered[0].endedAt - answered[0].at);
    return {
      Finished: texts.filter((text) => text === script.text).length,
      Seconds: (Date.now() - start) / SECOND,
      'Times the least possible': (Date.now() - start) / least,
      'Refused requests': provider.requests.length - answered.length,
    };
  });

export async function measureLimit(calls = 50) {
  const rows = [];
  for (const statesWait of [true, false])
    for (const [name, caller] of Object.entries(CALLERS))
      rows.push({ '': name, Wait: statesWait ? 'stated' : 'not stated', ...(await crowd(caller, calls, statesWait)) });
  printTable(`${calls} calls at once on a limit of ${PER_MINUTE} a minute`, rows);
}
