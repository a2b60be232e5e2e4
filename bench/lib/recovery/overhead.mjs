import { streamText } from 'ai';
import { keepModel } from 'keepturn/server/ai-sdk';
import { createTestProvider } from 'keepturn/testing';
import { median, printTable } from '../measure.mjs';
import { HOUR, onFakeClock } from './clock.mjs';
import { modelOf } from './model.mjs';

const providerOf = (words, wordMs) => createTestProvider({ answer: () => ({ text: 'word '.repeat(words) }), wordMs });

/** The time at which each piece of text arrives. */
async function arrivals(model) {
  const times = [];
  for await (const _ of streamText({ model, prompt: 'Write the report' }).textStream) times.push(Date.now());
  return times;
}

/** Processor time, which other work on the machine disturbs less than it does the clock's. */
async function cpuMs(model, calls) {
  const start = process.cpuUsage();
  for (let call = 0; call < calls; call++) await arrivals(model);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000 / calls;
}

async function cost(words, rounds) {
  const provider = providerOf(words);
  const [plain, kept] = [modelOf(provider), keepModel(modelOf(provider))];
  const pairs = [];
  for (let round = -5; round < rounds; round++) {
    const pair = new Map();
    for (const model of round % 2 ? [plain, kept] : [kept, plain])
      pair.set(model, await cpuMs(model, Math.ceil(500 / words)));
    if (round >= 0) pairs.push([pair.get(plain), pair.get(kept)]);
    provider.requests.length = 0;
  }
  return {
    'Plain, ms': median(pairs.map(([ms]) => ms)),
    'keepModel, ms': median(pairs.map(([, ms]) => ms)),
    'Added, %': 100 * (median(pairs.map(([without, within]) => within / without)) - 1),
  };
}

/** Words come 30 ms apart on a fake clock, so a piece that is held for the next one shows as 30 ms. */
async function longestDelay(words) {
  const timesOf = (wrap) =>
    onFakeClock(async (pass) => {
      const times = arrivals(wrap(modelOf(providerOf(words, 30))));
      await pass(HOUR);
      return times;
    });
  const [plain, kept] = [await timesOf((model) => model), await timesOf(keepModel)];
  return Math.max(...plain.map((at, index) => kept[index] - at));
}

export async function measureOverhead(rounds = 41) {
  const rows = [];
  for (const words of [50, 500, 2000])
    rows.push({ Words: words, ...(await cost(words, rounds)), 'Longest delay of text, ms': await longestDelay(words) });
  printTable('streamText with no trouble, from a provider that takes no time', rows);
}
