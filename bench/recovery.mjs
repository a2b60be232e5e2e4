// Going on after a provider's troubles: npm run bench -- recovery [troubles|limit|overhead|waiting] [runs] [contender]

import { measureLimit } from './lib/recovery/limit.mjs';
import { measureOverhead } from './lib/recovery/overhead.mjs';
import { measureTroubles } from './lib/recovery/troubles.mjs';
import { measureWaiting } from './lib/recovery/waiting.mjs';

globalThis.AI_SDK_LOG_WARNINGS = false;
const PARTS = { overhead: measureOverhead, troubles: measureTroubles, limit: measureLimit, waiting: measureWaiting };
const [part, count, contender] = process.argv.slice(2);
if (part && !PARTS[part]) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}`);
for (const measure of part ? [PARTS[part]] : Object.values(PARTS)) await measure(count && Number(count), contender);
