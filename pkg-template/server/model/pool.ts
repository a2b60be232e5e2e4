import { type LanguageModel, gateway, wrapLanguageModel } from 'ai';
import { expectFunction, expectOptions, json } from '../../core/arguments.js';
import type { RecoveryEvent } from '../../core/recovery-event.js';
import type { Rule } from '../../generated/Rule.js';
import type { Models } from '../../wasm/server.js';
import { server } from '../wasm.js';
import type { Model } from './protocol.js';

export interface KeepModelOptions {
  /** In place of the built-in rules. Their phrases see the provider's own words. */
  rules?: Rule[];
  /** A longer wait is not sat out here: the error is passed on, with its wait. */
  maxWaitMs?: number;
  /** How long a stream may be silent. Four minutes by default. */
  stallMs?: number;
  /** A tool's output is an answer, so an empty step after it is not tried again. */
  toolOutputIsAnswer?: boolean;
  onEvent?(event: RecoveryEvent): void;
}

function resolve(model: LanguageModel, index: number): Model {
  const provider = (globalThis as { AI_SDK_DEFAULT_PROVIDER?: typeof gateway }).AI_SDK_DEFAULT_PROVIDER ?? gateway;
  const resolved = (typeof model === 'string' ? provider.languageModel(model) : model) as unknown as Model;
  expectFunction(resolved?.doStream, `models[${index}] must be a language model or its id: its doStream`);
  return resolved;
}

/** The models of one `keepModel`, and what its calls share. */
export class Pool {
  readonly models: Model[];
  /** Each model's id, with its place if another has the same. */
  readonly names: string[];
  readonly rules: string;
  readonly shared: Models;
  /** What wakes each call. */
  readonly calls = new Map<number, () => void>();

  constructor(
    given: LanguageModel[],
    readonly options: KeepModelOptions,
  ) {
    expectOptions(options, ['rules', 'maxWaitMs', 'stallMs', 'toolOutputIsAnswer', 'onEvent']);
    if (given.length === 0) throw new Error('keepturn: models must have at least one model');
    if (options.onEvent !== undefined) expectFunction(options.onEvent, 'options.onEvent');
    for (const name of ['maxWaitMs', 'stallMs'] as const)
      if (
        options[name] !== undefined &&
        !(typeof options[name] === 'number' && options[name] >= Number(name === 'stallMs'))
      )
        throw new Error(`keepturn: options.${name} must be a number of milliseconds`);
    const models = given.map(resolve);
    const areAlike = models.every(
      ({ specificationVersion }) => specificationVersion === models[0]!.specificationVersion,
    );
    const adapt = (model: Model): Model => wrapLanguageModel({ model, middleware: {} } as never) as unknown as Model;
    this.models = areAlike ? models : models.map(adapt);
    this.names = models.map(({ modelId }, at) =>
      models.findIndex((other) => other.modelId === modelId) < at ? `${modelId} (${at + 1})` : modelId,
    );
    this.rules = json(options.rules, 'options.rules');
    this.shared = new (server().Models)(json(this.names, 'models'), this.rules);
  }

  /** The SDK downloads the files that any of the models could not fetch itself. */
  async supportedUrls(): Promise<Record<string, RegExp[]>> {
    const [first, ...others] = await Promise.all(this.models.map(({ supportedUrls }) => supportedUrls));
    const isCommon = (type: string, pattern: RegExp): boolean =>
      others.every((other) => other?.[type]?.some((own) => `${own}` === `${pattern}`));
    return Object.fromEntries(
      Object.entries(first ?? {}).map(([type, patterns]) => [
        type,
        patterns.filter((pattern) => isCommon(type, pattern)),
      ]),
    );
  }

  wakeFirsts(): void {
    for (const call of this.shared.firsts()) this.calls.get(call)?.();
  }
}
