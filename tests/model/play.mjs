import { SDKS } from './sdks.mjs';
import { takeStep } from './steps.mjs';
import { World } from './world.mjs';

const MINUTE = 60_000;
/** Longer than all of a story's silences and stated waits together. */
const PATIENCE_MINUTES = 120;

const isAtRest = (view) =>
  !view.isBusy && !view.isCountingDown && view.runningTools === 0 && view.steers('pending').length === 0;

/** Does `act` in each tab that holds the conversation. */
async function inEachTab(world, conversation, act) {
  for (let left = world.tabs.length; left > 0; left--) {
    world.tab.show(conversation);
    await act();
    world.nextTab();
  }
}

/** A tab asks the server for news when the person comes back to it. */
async function lookAtEachTab(world, conversation) {
  await inEachTab(world, conversation, () => world.clock.advance(0));
  await world.clock.advance(2000);
}

/** The person comes back now and then, and does nothing but approve. */
async function comeToRest(world) {
  for (let minute = 0; minute < PATIENCE_MINUTES; minute++) {
    for (const conversation of world.promises.conversations) {
      await inEachTab(world, conversation, () => takeStep(world, 'approve'));
    }
    await world.clock.advance(MINUTE);
    if (world.views.every((view) => isAtRest(view) && !view.approval)) break;
  }
  // Long enough for a send that should not come.
  await world.clock.advance(10 * MINUTE);
  for (const view of world.views) if (!isAtRest(view)) world.promises.break('stuck', String(view));
}

async function checkEnding(world) {
  const { promises, provider, clock, backend } = world;
  world.log('-- the story is over');
  await takeStep(world, 'online');
  await takeStep(world, 'store-back');
  await comeToRest(world);
  if (promises.broken.size > 0) return;
  provider.plan.length = 0;
  for (const conversation of promises.conversations) {
    if (backend.hasTheTruth) await lookAtEachTab(world, conversation);
    world.tab.show(conversation);
    const { view } = world;
    promises.checkTranscript(view);
    const text = promises.writes(view, 'send');
    world.log('>> the next message');
    void view.chat.sendMessage({ text });
    // Too short for a retry: it must work the first time.
    await clock.advance(2000);
    promises.expectAnswered(view, text);
    if (!backend.hasTheTruth) continue;
    await lookAtEachTab(world, conversation);
    promises.expectTabsEqualSaved(conversation);
  }
  await backend.checkExpiry?.();
}

/** Plays a story as far as its first breach, and returns a map from each promise that it broke to how. What happens is added to `trace`. */
export async function play({ major, steps }, { backend = 'route', trace } = {}) {
  const { createBackend, Promises } = await import(`./backends/${backend}.mjs`);
  const world = new World({ sdk: SDKS[major], createBackend, Promises, trace });
  const crashed = (error) => world.promises.crashed(error);
  process.on('unhandledRejection', crashed);
  try {
    await world.openTab('a');
    for (const step of [0, ...steps]) if (world.promises.broken.size === 0) await takeStep(world, step);
    if (world.promises.broken.size === 0) await checkEnding(world);
  } catch (error) {
    crashed(error);
  } finally {
    process.off('unhandledRejection', crashed);
  }
  return world.promises.broken;
}
