//! Draws a story from a seed, and tells it to the browser and the checker alike.

use crate::browser::Browser;
use crate::checker::{Checker, Failure, Verdict};
use fastrand::Rng;
use keepturn::chat::{Command, Event, Failed, Phase, Reason};
use keepturn::failure::{Evidence, Kind};
use keepturn::policy::Gain;
use keepturn::policy::rules::{Rule, builtins};
use keepturn::time::{DAY, HOUR, MINUTE, Millis, SECOND};

const KINDS: [Kind; 6] =
    [Kind::RateLimit, Kind::RateLimit, Kind::ServerError, Kind::Network, Kind::Billing, Kind::Aborted];

struct Story {
    random: Rng,
    browser: Browser,
    checker: Checker,
    rules: Vec<Rule>,
    has_tabs: bool,
    has_faults: bool,
    holds: Vec<(u32, u32)>,
    last_key: Option<(u32, String)>,
    sends: u64,
    is_told: bool,
}

/// Returns the number of sends.
pub fn run(seed: u64, is_told: bool) -> Result<u64, String> {
    let mut random = Rng::with_seed(seed);
    let mut draw_rule = |rule| Rule {
        enabled: true,
        delay_ms: *random.choice(&[0, 0, 500, 3000]).unwrap(),
        cooldown_ms: *random.choice(&[0, 0, 700, 2000]).unwrap(),
        max_per_burst: *random.choice(&[1, 3, 5, 50]).unwrap(),
        ..rule
    };
    let mut rules: Vec<_> = builtins().into_iter().map(&mut draw_rule).collect();
    // A rule for aborts, which must not answer them all the same.
    rules[4].r#match.kinds = vec![Kind::Aborted];
    let (has_tabs, has_faults) = [(true, false), (true, false), (false, true), (true, true)][seed as usize % 4];
    let (browser, checker, holds, last_key, sends) = Default::default();
    let mut story = Story { random, browser, checker, rules, has_tabs, has_faults, holds, last_key, sends, is_told };
    story.checker.is_split = has_tabs && has_faults;
    story.set_time(1_798_804_800_000);
    story.open();
    for _ in 0..25 {
        story.step()?;
    }
    story.finish()?;
    Ok(story.sends)
}

impl Story {
    fn set_time(&mut self, now: i64) {
        (self.browser.now, self.checker.now) = (now, now);
    }

    fn tell(&mut self, tab: u32, command: Command) {
        if self.is_told {
            println!("{} ms, tab {tab}: {command:?}", self.browser.now % DAY);
        }
        self.checker.note(tab, &command);
        self.browser.tell(tab, command);
    }

    fn report(&mut self, tab: u32, event: Event) {
        self.tell(tab, Command::Report(event));
    }

    fn tabs(&self) -> Vec<u32> {
        self.browser.tabs.keys().copied().collect()
    }

    fn open(&mut self) -> u32 {
        let tab = self.browser.open(&self.rules);
        self.checker.opened(tab);
        tab
    }

    fn turn(&mut self) -> String {
        (*self.random.choice(&["a", "a", "a", "a", "b"]).unwrap()).into()
    }

    fn draw_failure(&mut self) -> (Failure, Failed) {
        let kind = *self.random.choice(&KINDS).unwrap();
        let stated_wait = *self.random.choice(&[0, 0, 0, 0, 0, 900, 4000, 7000, 25 * HOUR]).unwrap();
        let (turn, partial, may_have_run) = (self.turn(), self.random.bool(), self.random.u8(..12) == 0);
        let gain = *self.random.choice(&[Gain::Refused, Gain::Answered, Gain::Answered, Gain::Progress]).unwrap();
        let rule = self.rules.iter().find(|rule| rule.r#match.kinds.contains(&kind)).cloned();
        let retry_at = (stated_wait > 0).then_some(self.browser.now + stated_wait);
        let verdict = keepturn::failure::Verdict {
            kind,
            action: kind.advice(),
            retry_at,
            evidence: Evidence::default(),
            status: None,
        };
        let failed = Failed { turn: turn.clone(), verdict, partial, may_have_run, gain, ..Failed::default() };
        (Failure { turn, rule, is_abort: kind == Kind::Aborted, stated_wait, partial, may_have_run, gain }, failed)
    }

    fn fail(&mut self, tabs: &[u32], (failure, failed): &(Failure, Failed)) {
        for &tab in tabs {
            self.checker.failed(tab, failure);
            self.report(tab, Event::Failed(failed.clone()));
        }
    }

    fn step(&mut self) -> Verdict {
        let tab = self.random.choice(self.tabs()).unwrap();
        match self.random.u8(..100) {
            0..24 => {
                let failure = self.draw_failure();
                self.fail(&[tab], &failure);
            }
            24..44 => {
                let span = self.random.i64(1..9 * SECOND);
                self.advance(span)?;
            }
            44..46 => self.agent_loop(tab)?,
            46..72 => self.event(tab),
            72..84 => self.act(tab),
            84..87 => self.sleep(),
            _ if self.has_faults && (!self.has_tabs || self.random.bool()) => self.storage_fault(),
            87..93 => self.race()?,
            _ => self.change_tabs(tab)?,
        }
        self.judge_sends()?;
        // A claim takes time, in which the next thing may happen.
        if self.random.u8(..3) > 0 { self.settle() } else { Ok(()) }
    }

    fn event(&mut self, tab: u32) {
        let turn = self.turn();
        let event = match self.random.u8(..13) {
            0..2 => Event::Sent,
            2..5 => Event::Started,
            5..7 => Event::Finished,
            7..9 => Event::Typed,
            9..11 => Event::Loaded { turn },
            11 if self.random.bool() => Event::Stopped,
            _ => {
                let last = self.last_key.take().filter(|(tab, _)| self.browser.tabs.contains_key(tab));
                return last
                    .into_iter()
                    .for_each(|(tab, key)| self.tell(tab, Command::SendFailed { key, reason: Reason::SendFailed }));
            }
        };
        self.report(tab, event);
    }

    fn act(&mut self, tab: u32) {
        let command = match self.random.u8(..10) {
            0 => Command::Cancel,
            1..3 => Command::SendNow,
            3..5 => Command::SetEnabled(self.random.u8(..3) > 0),
            5 => return self.set_offline(!self.browser.is_offline),
            _ if !self.holds.is_empty() => return self.release(),
            _ => {
                let id = self.random.u32(..);
                self.holds.push((tab, id));
                Command::Hold { id, reason: "dialog".into() }
            }
        };
        self.tell(tab, command);
    }

    fn release(&mut self) {
        if let Some((tab, id)) = self.holds.pop() {
            self.tell(tab, Command::Release { id });
        }
    }

    fn set_offline(&mut self, is_offline: bool) {
        if self.browser.is_offline != is_offline {
            self.browser.is_offline = is_offline;
            self.checker.set_offline(is_offline);
            self.browser.refresh(None);
        }
    }

    /// An agent that fails, recovers and goes on by itself, as long as it is let.
    fn agent_loop(&mut self, tab: u32) -> Verdict {
        let failure = self.draw_failure();
        let does_finish = self.random.bool();
        for _ in 0..if failure.0.stated_wait == 0 { 24 } else { 0 } {
            let sends = self.sends;
            self.fail(&[tab], &failure);
            self.advance(4 * SECOND)?;
            if self.sends == sends {
                break;
            }
            if does_finish {
                self.report(tab, Event::Finished);
            }
        }
        Ok(())
    }

    /// All tabs report one failure, or press Send now, before any has seen another's write.
    fn race(&mut self) -> Verdict {
        self.settle()?;
        let (mut tabs, failure) = (self.tabs(), self.draw_failure());
        self.random.shuffle(&mut tabs);
        let is_send_now = self.random.bool();
        for &tab in tabs.iter().filter(|_| !is_send_now) {
            self.report(tab, Event::Started);
        }
        self.settle()?;
        self.browser.begin_race();
        if is_send_now {
            tabs.iter().for_each(|&tab| self.tell(tab, Command::SendNow));
        } else {
            self.fail(&tabs, &failure);
        }
        for _ in 0..self.random.u8(..4) {
            self.browser.answer_claim();
        }
        self.browser.end_race();
        Ok(())
    }

    fn change_tabs(&mut self, tab: u32) -> Verdict {
        if self.tabs().len() >= 3 || self.random.bool() {
            let has_crashed = self.random.u8(..4) == 0;
            self.settle()?;
            if !has_crashed {
                self.tell(tab, Command::Leave);
            }
            self.browser.tabs.remove(&tab);
            self.holds.retain(|(holder, _)| *holder != tab);
            self.checker.closed(tab, has_crashed);
        }
        let (tab, turn) = (self.open(), self.turn());
        if self.random.u8(..4) > 0 {
            self.report(tab, Event::Loaded { turn });
        }
        Ok(())
    }

    fn storage_fault(&mut self) {
        let mut disk = self.browser.disk.borrow_mut();
        match self.random.u8(..3) {
            0 => disk.is_full = !disk.is_full,
            1 => disk.values.clear(),
            _ => disk
                .values
                .iter_mut()
                .filter(|(key, _)| !key.contains("rules"))
                .for_each(|(_, value)| value.truncate(9)),
        }
        drop(disk);
        self.browser.refresh(None);
    }

    fn sleep(&mut self) {
        if self.browser.has_open_claims() {
            return;
        }
        let span = *self.random.choice(&[70 * SECOND, 20 * MINUTE, 40 * MINUTE]).unwrap();
        let is_counting = self.browser.tabs.values().any(|tab| matches!(tab.phase, Phase::Counting { .. }));
        self.set_time(self.browser.now + span);
        self.checker.slept(is_counting);
        self.browser.refresh(None);
    }

    fn advance(&mut self, span: Millis) -> Verdict {
        let end = self.browser.now + span;
        self.settle()?;
        while let Some((at, tab)) = self.browser.next_wake().filter(|(at, _)| *at <= end) {
            self.set_time(at.max(self.browser.now));
            self.browser.tell(tab, Command::Refresh);
            self.settle()?;
        }
        self.set_time(end);
        Ok(())
    }

    fn judge_sends(&mut self) -> Verdict {
        for (tab, action) in std::mem::take(&mut self.browser.sent) {
            if self.is_told {
                println!("{} ms, tab {tab} SENDS {action:?}", self.browser.now % DAY);
            }
            self.checker.send(tab, &action)?;
            self.sends += 1;
            self.last_key = Some((tab, action.key));
        }
        Ok(())
    }

    fn settle(&mut self) -> Verdict {
        self.judge_sends()?;
        while self.browser.has_open_claims() {
            self.browser.answer_claim();
            self.judge_sends()?;
        }
        for (id, tab) in &self.browser.tabs {
            self.checker
                .shown(*id, &tab.phase, tab.wake_at.is_some())
                .map_err(|broken| format!("{broken}; tab {id} shows {:?}", tab.phase))?;
        }
        Ok(())
    }

    /// With nothing in its way, whatever is pending ends in a send or a reason.
    fn finish(&mut self) -> Verdict {
        self.release();
        self.set_offline(false);
        self.advance(35 * MINUTE)?;
        let is_pending =
            self.browser.tabs.values().any(|tab| matches!(tab.phase, Phase::Counting { .. } | Phase::Held { .. }));
        if is_pending { Err("a countdown never ends".into()) } else { Ok(()) }
    }
}
