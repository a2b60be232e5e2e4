// Takes each guard out of a copy of the machines, and fails unless a simulation notices.

import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './lib/run.mjs';
import { setUpBuild } from './lib/setup.mjs';

/** The guard, its file under src, the code that carries it out, and what takes that code's place. */
const MUTATIONS = [
  ['1: a repeated report', 'chat/countdown/reports.rs', '!is_known && ', ''],
  ['1: a slow tab', 'chat/countdown/reports.rs', '!self.is_answered(&failed.turn)', 'true'],
  [
    '1: finished after a failure',
    'chat/countdown/reports.rs',
    'self.record.failure.is_none() && self.tab.error.is_none()',
    'true',
  ],
  ['1: the claim', 'chat/countdown/sending.rs', 'Some(rival) => self.lost(name, rival)', 'Some(_) => self.won(name)'],
  ['2: the burst', 'policy/plan.rs', 'attempts.burst >= most', 'false'],
  ['3: unattended', 'policy/plan.rs', 'self.attempts.is_spent()', 'false'],
  ['4: the cooldown', 'policy/plan.rs', '[stated, cooled]', '[stated]'],
  ['4: the stated wait', 'policy/plan.rs', '[stated, cooled]', '[cooled]'],
  ['4: the last 3 s', 'chat/countdown/tab.rs', 'LAST_CALL: Millis = 3 * SECOND', 'LAST_CALL: Millis = 0'],
  ['4: a hold loses no send', 'chat/countdown/mod.rs', 'self.tab.hold(id, reason)', 'drop(self.record.answer(None))'],
  ['5: the check at sending', 'chat/countdown/sending.rs', '.filter(|plan| self.is_clear(plan))', ''],
  ['5: offline', 'chat/countdown/tab.rs', 'self.is_offline = !online', 'self.is_offline = false'],
  ['5: typing', 'chat/countdown/reports.rs', 'self.tab.typed(self.now)', '()'],
  ['6: started drops', 'chat/countdown/reports.rs', 'Event::Started => self.moved_on()', 'Event::Started => ()'],
  ['6: cancel is final', 'chat/countdown/mod.rs', 'if self.choices.cancelled', 'if false'],
  ['6: aborts', 'policy/plan.rs', 'kind == Kind::Aborted', 'false'],
  ['6: may have run', 'policy/plan.rs', '_ if failure.may_have_run ||', '_ if'],
  ['7: too long', 'policy/plan.rs', 'wait > MAX_WAIT', 'false'],
  ['7: too late', 'chat/countdown/mod.rs', 'MAX_LATE: Millis = 30 * MINUTE', 'MAX_LATE: Millis = 300 * MINUTE'],
  ['8: the switch', 'policy/plan.rs', '!self.enabled', 'false'],
  ['8: the stated reason', 'chat/countdown/phase.rs', 'return stopped(reason)', 'return (Phase::Idle, None)'],
  ['9: a failed send', 'chat/countdown/sending.rs', 'stopped: Some(reason)', 'stopped: None'],
  ['chat: nothing after Stop', 'chat/machine/request.rs', '_ if is_stopping || matches!', '_ if matches!'],
  [
    'chat: no shortcut past a countdown',
    'chat/machine/request.rs',
    'Standing::Failed | Standing::Behind',
    'Standing::Behind',
  ],
  ['chat: Stop goes first', 'chat/machine/request.rs', 'leaving.is_resume || self.chat.stops.is_empty()', 'true'],
  ['chat: in order', 'chat/machine/request.rs', 'self.chat.queue.has_pending() ||', ''],
  ['chat: behind a countdown', 'chat/machine/queue.rs', ' && !will_go_on', ''],
  ['chat: Stop is repeated', 'chat/machine/stop.rs', '(202, _) => drop', '(202 | 0, _) => drop'],
  [
    'chat: the next turn after Stop',
    'chat/machine/queue.rs',
    '(Request::None, Standing::Stopped) => self.send_next(),',
    '',
  ],
  [
    'turn: a page that is behind',
    'turn/accept.rs',
    'Some([first, ..]) if !is_same(first) => return Err(Refusal::MovedOn)',
    'Some([first, ..]) if !is_same(first) => {}',
  ],
  [
    'turn: approved once',
    'turn/accept.rs',
    'offer.approvals.iter().any(is_decided)',
    'offer.approvals.iter().any(is_decided) && false',
  ],
  [
    'turn: one lease',
    'turn/lease.rs',
    'Phase::Running { until, .. } if *until > self.now',
    'Phase::Running { until, .. } if false',
  ],
  ['turn: Stop before the run', 'turn/lease.rs', 'self.work(is_stopped, false)', 'self.work(false, false)'],
  ['turn: Stop in a wait', 'turn/recover.rs', 'if current.input.is_stopped', 'if false'],
  ['turn: follow-ups wait', 'turn/ledger.rs', 'Status::Paused | Status::Failed', 'Status::Paused'],
  ['turn: may have run', 'turn/ending.rs', 'current.input.approves && written.has_open_approval', 'false'],
  ['turn: Cancel', 'policy/recovery.rs', 'if remote.cancel', 'if false'],
  ["turn: the person's switch", 'policy/recovery.rs', 'consent.enabled', 'true'],
];

await setUpBuild();
const copy = join(root, 'target', 'mutated');
for (const path of ['Cargo.toml', 'Cargo.lock', 'src', 'tests/simulation'])
  cpSync(join(root, path), join(copy, path), { recursive: true });

for (const [guard, file, code, replacement] of MUTATIONS) {
  const path = join(copy, 'src', file);
  const source = readFileSync(path, 'utf8');
  if (!source.includes(code)) throw new Error(`${file} no longer has: ${code}`);
  writeFileSync(path, source.replace(code, replacement));
  const { stdout, stderr } = spawnSync('cargo', ['test', '--test', 'simulation'], { cwd: copy, encoding: 'utf8' });
  writeFileSync(path, source);
  const finding = /SEED=.*/.exec(stdout)?.[0];
  console.log(`${guard}: ${finding?.slice(0, 110) ?? `NOT CAUGHT\n${stderr.slice(-300)}`}`);
  if (!finding) process.exitCode = 1;
}
