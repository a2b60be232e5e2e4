// The test provider behind the real OpenAI-compatible package, and a call's outcome on a fake clock.

import * as compatible7 from '@ai-sdk/openai-compatible';
import * as compatible6 from 'ai6-openai-compatible';
import { builtinRules } from 'keepturn/server';
import { agentScript, createTestProvider } from 'keepturn/testing';
import { z } from 'zod';
import { SDKS } from './chat-app.mjs';

/** An agent's turn of `steps` calls of `work`, from a provider that has `faults`. `ran` lists the steps that ran. */
export function openProvider(sdk, faults, { steps = 0, work, ...options } = {}) {
  const script = agentScript({ steps });
  const provider = createTestProvider({ answer: script.answer, ...options });
  provider.fail(...faults);
  const { createOpenAICompatible } = sdk === SDKS['ai 6'] ? compatible6 : compatible7;
  const baseURL = 'http://provider.test/v1';
  const models = createOpenAICompatible({ name: 'test', baseURL, fetch: provider.fetch, includeUsage: true });
  const ran = [];
  async function execute({ step }) {
    ran.push(step);
    await work?.(step);
    return 'done';
  }
  const tools = { work: sdk.tool({ inputSchema: z.object({ step: z.number() }), execute }) };
  return { provider, models, ran, text: script.text, call: { tools, stopWhen: sdk.stepCountIs(50), onError() {} } };
}

/** Each way to make a call. It resolves with the text of all steps, or rejects with the call's error. */
export const WAYS = {
  streamText: (sdk, options) => read(sdk.streamText({ onError() {}, prompt: 'Go', ...options })),
  async generateText(sdk, options) {
    const { steps } = await sdk.generateText({ prompt: 'Go', ...options });
    return steps.map(({ text }) => text).join('');
  },
};

export async function read(result) {
  let text = '';
  for await (const part of result.fullStream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'abort') throw new Error('Aborted');
    if (part.type === 'text-delta') text += part.text;
  }
  return text;
}

/** An object that gets the `value` or `error` of `promise`, and the time `at` which it came. */
export function track(promise) {
  const outcome = {};
  promise.then(
    (value) => Object.assign(outcome, { value, at: Date.now() }),
    (error) => Object.assign(outcome, { error, at: Date.now() }),
  );
  return outcome;
}

/** The built-in rules, with `changes` to the one named `id`. */
export const rulesWith = (id, changes) =>
  builtinRules().map((rule) => (rule.id === id ? { ...rule, ...changes } : rule));

export const typesOf = (events) => events.map(({ type }) => type).join(' ');
