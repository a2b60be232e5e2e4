//! The guards as `docs/auto-reply.md` words them. It sees what happened, and none of the engine's own records.

use keepturn::chat::{Action, Command, Event, Phase, Reason, SendType};
use keepturn::policy::Gain;
use keepturn::policy::rules::Rule;
use keepturn::time::{DAY, MINUTE, SECOND, Timestamp};
use std::collections::{BTreeMap, BTreeSet};

pub type Verdict = Result<(), String>;

fn require(holds: bool, guard: &str) -> Verdict {
    if holds { Ok(()) } else { Err(guard.into()) }
}

/// A failure as the story made it.
#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub turn: String,
    /// The sending rule that matches, if any.
    pub rule: Option<Rule>,
    pub is_abort: bool,
    pub stated_wait: i64,
    pub partial: bool,
    pub may_have_run: bool,
    pub gain: Gain,
}

#[derive(Clone, Debug)]
struct Open {
    failure: Failure,
    failed_at: Timestamp,
    /// The last time that anything could have started its countdown.
    armed_at: Timestamp,
    asked_by_hand: bool,
    send_failed: bool,
    /// A hold, a sleep or a closed tab came between.
    was_delayed: bool,
}

#[derive(Default)]
struct Tab {
    holds: usize,
    /// No automatic send before this.
    quiet_until: Timestamp,
    turn: Option<String>,
    /// How many answers there had been when it opened, and when it last sent or reported `sent` or `started`.
    opened_after: usize,
    acted_after: usize,
    has_reported_failure: bool,
    last_send: Option<(usize, Open)>,
}

#[derive(Default)]
pub struct Checker {
    pub now: Timestamp,
    /// The tabs may not share their storage, so only what one tab can know is checked.
    pub is_split: bool,
    is_offline: bool,
    is_off: bool,
    is_cancelled: bool,
    open: Option<Open>,
    /// Each failure that was followed by a send, `sent` or `started`, or replaced: its turn, and the tab while it is open.
    answers: Vec<(String, Option<u32>)>,
    burst: u32,
    unattended: u32,
    /// Nothing is known yet of the last automatic send's answer.
    awaits_answer: bool,
    last_sends: BTreeMap<String, Timestamp>,
    keys: BTreeSet<String>,
    tabs: BTreeMap<u32, Tab>,
}

impl Checker {
    fn tab(&mut self, id: u32) -> &mut Tab {
        self.tabs.entry(id).or_default()
    }

    fn delay(&mut self) {
        self.open.iter_mut().for_each(|open| open.was_delayed = true);
    }

    fn quiet(&mut self, id: u32, seconds: i64) {
        let until = self.now + seconds * SECOND;
        self.tab(id).quiet_until = self.tab(id).quiet_until.max(until);
    }

    fn answer(&mut self, by: Option<u32>) -> Option<Open> {
        let open = self.open.take();
        self.answers.extend(open.as_ref().map(|open| (open.failure.turn.clone(), by)));
        let count = self.answers.len();
        if let Some(tab) = by.map(|id| self.tab(id)) {
            (tab.acted_after, tab.has_reported_failure, tab.last_send) = (count, false, None);
        }
        open
    }

    /// Anything but a failure, of which the checker is told more than the engine is.
    pub fn note(&mut self, id: u32, command: &Command) {
        match command {
            Command::Report(Event::Loaded { turn }) => self.loaded(id, turn),
            Command::Report(Event::Sent) => self.sent_by_hand(id),
            Command::Report(Event::Typed) => self.typed(id),
            Command::Report(Event::Started) => self.started(id),
            Command::Report(Event::Finished) => self.finished(id),
            Command::Report(Event::Stopped) => self.cancelled(Some(id)),
            Command::Cancel => self.cancelled(None),
            Command::Hold { .. } => self.held(id, true),
            Command::Release { .. } => self.held(id, false),
            Command::SendNow => self.send_now(),
            Command::SetEnabled(is_on) => self.switched(*is_on),
            Command::SendFailed { .. } => self.send_rejected(id),
            _ => {}
        }
    }

    pub fn opened(&mut self, id: u32) {
        self.tab(id).opened_after = self.answers.len();
    }

    pub fn closed(&mut self, id: u32, has_crashed: bool) {
        self.tabs.remove(&id);
        self.answers.iter_mut().filter(|(_, by)| *by == Some(id) && !has_crashed).for_each(|(_, by)| *by = None);
        self.delay();
    }

    pub fn slept(&mut self, is_counting: bool) {
        Vec::from_iter(self.tabs.keys().copied())
            .into_iter()
            .for_each(|id| self.quiet(id, if is_counting { 3 } else { 0 }));
        self.delay();
    }

    pub fn set_offline(&mut self, is_offline: bool) {
        self.is_offline = is_offline;
        Vec::from_iter(self.tabs.keys().copied()).into_iter().for_each(|id| self.quiet(id, 3));
        self.delay();
    }

    fn held(&mut self, id: u32, is_on: bool) {
        self.tab(id).holds = self.tab(id).holds.wrapping_add_signed(if is_on { 1 } else { -1 });
        self.quiet(id, 3);
        self.delay();
    }

    fn typed(&mut self, id: u32) {
        self.quiet(id, 8);
    }

    fn loaded(&mut self, id: u32, turn: &str) {
        if self.open.as_ref().is_some_and(|open| open.failure.turn != turn) {
            self.answer(None);
        }
        let tab = self.tab(id);
        if tab.turn.replace(turn.into()).is_none_or(|before| before != turn) {
            (tab.has_reported_failure, tab.last_send) = (false, None);
        }
    }

    fn started(&mut self, id: u32) {
        self.answer(Some(id));
    }

    fn sent_by_hand(&mut self, id: u32) {
        self.answer(Some(id));
        self.tab(id).turn = None;
        (self.is_cancelled, self.burst, self.unattended, self.awaits_answer) = (false, 0, 0, false);
        let now = self.now;
        self.tab(id).quiet_until = self.tab(id).quiet_until.min(now + 3 * SECOND);
    }

    fn finished(&mut self, id: u32) {
        self.tab(id).last_send = None;
        if self.open.is_none() && !self.tab(id).has_reported_failure {
            (self.burst, self.awaits_answer) = (0, false);
        }
    }

    fn cancelled(&mut self, reported_by: Option<u32>) {
        self.is_cancelled = true;
        self.open.iter_mut().for_each(|open| open.asked_by_hand = false);
        reported_by.into_iter().for_each(|id| self.tab(id).last_send = None);
    }

    pub fn failed(&mut self, id: u32, failure: &Failure) {
        let answer =
            self.answers.iter().rposition(|(turn, _)| *turn == failure.turn).map(|at| (at, self.answers[at].1));
        let open_turn = self.open.as_ref().map(|open| open.failure.turn.clone());
        let tab = self.tab(id);
        let is_late = answer.is_some_and(|(at, by)| tab.acted_after <= at && !(by.is_none() && tab.opened_after > at));
        if is_late && open_turn.is_some_and(|turn| turn != failure.turn && tab.turn == Some(turn)) {
            return tab.last_send = None;
        }
        (tab.turn, tab.has_reported_failure, tab.last_send) = (Some(failure.turn.clone()), true, None);
        if !is_late && self.open.as_ref().is_none_or(|open| open.failure.turn != failure.turn) {
            self.answer(None);
            self.unattended -= u32::from(std::mem::take(&mut self.awaits_answer) && failure.gain == Gain::Refused);
            self.burst *= u32::from(failure.gain != Gain::Progress);
            let was_delayed = self.is_offline || self.tabs.values().any(|tab| tab.holds > 0);
            let (failed_at, armed_at) = (self.now, self.now);
            self.open = Some(Open {
                failure: failure.clone(),
                failed_at,
                armed_at,
                asked_by_hand: false,
                send_failed: false,
                was_delayed,
            });
        }
    }

    fn send_now(&mut self) {
        (self.is_cancelled, self.unattended, self.awaits_answer) = (false, 0, false);
        self.open.iter_mut().for_each(|open| (open.asked_by_hand, open.armed_at) = (true, self.now));
    }

    fn switched(&mut self, is_on: bool) {
        self.is_off = !is_on;
        self.unattended *= u32::from(!is_on);
        self.awaits_answer &= !is_on;
        for open in self.open.iter_mut() {
            if is_on { open.armed_at = self.now } else { open.asked_by_hand = false }
        }
    }

    fn send_rejected(&mut self, id: u32) {
        let last_send = self.tab(id).last_send.take();
        if let Some((_, open)) = last_send.filter(|(count, _)| *count == self.answers.len() && self.open.is_none()) {
            self.open = Some(Open { send_failed: true, asked_by_hand: false, ..open });
        }
    }

    /// The earliest moment that the rule's delay, the stated wait and the cooldown allow, counted from `from`.
    fn due(&self, open: &Open, rule: &Rule, from: Timestamp) -> Timestamp {
        let cooldown = rule.cooldown_ms * (1 << self.burst.saturating_sub(1).min(4));
        let cooled = self.last_sends.get(&rule.id).map_or(0, |at| at + cooldown);
        (from + rule.delay_ms).max(open.failed_at + open.failure.stated_wait).max(cooled)
    }

    pub fn send(&mut self, id: u32, action: &Action) -> Verdict {
        require(self.keys.insert(action.key.clone()), "a key is never used for another send")?;
        require(self.tab(id).holds == 0, "5: holds are checked at the moment of sending")?;
        if self.is_split {
            return Ok(());
        }
        let open = self.open.clone().ok_or("1: one failure, one send")?;
        require(!self.is_cancelled, "6: Stop and Cancel are final")?;
        require(self.tab(id).turn.as_ref() == Some(&open.failure.turn), "only a tab that shows the turn sends")?;
        let must_reply = open.failure.partial || open.failure.may_have_run;
        require((action.r#type == SendType::Reply) == must_reply, "a retry only if nothing had arrived")?;
        if open.asked_by_hand {
            (self.burst, self.unattended, self.awaits_answer) = (0, 0, false);
        } else {
            let rule = self.allows(id, &open)?;
            (self.burst, self.unattended, self.awaits_answer) = (self.burst + 1, self.unattended + 1, true);
            require(action.attempt == self.burst, "2: the attempt is the send's number in its burst")?;
            self.last_sends.insert(rule.id, self.now);
        }
        self.answer(Some(id));
        self.tab(id).last_send = Some((self.answers.len(), open));
        Ok(())
    }

    fn allows(&mut self, id: u32, open: &Open) -> Result<Rule, String> {
        require(
            !open.failure.is_abort && !open.failure.may_have_run,
            "6: no rule answers an abort or a tool that may have run",
        )?;
        let rule = open.failure.rule.clone().ok_or("8: no rule, no send")?;
        require(self.burst < rule.max_per_burst, "2: a burst ends at its rule's maximum")?;
        require(self.unattended < 20, "3: at most 20 unattended sends")?;
        require(
            self.now >= self.due(open, &rule, open.failed_at),
            "the delay, the stated wait and the cooldown are never shortened",
        )?;
        require(self.now >= self.tab(id).quiet_until, "4, 5: 3 s after a hold or a sleep, and 8 s after a keystroke")?;
        require(!self.is_offline, "5: being offline is a hold")?;
        let latest_due = self.due(open, &rule, open.armed_at);
        require(latest_due <= open.armed_at + DAY, "7: no wait over 24 h")?;
        require(self.now <= latest_due + 30 * SECOND + 30 * MINUTE, "7: no send over 30 min late")?;
        require(!self.is_off, "8: no send while the switch is off")?;
        require(!open.send_failed, "9: a failed send is not repeated")?;
        Ok(rule)
    }

    /// The other side: a failure that has had no send is counted down, held, or stopped for a reason that is true.
    pub fn shown(&mut self, id: u32, phase: &Phase, has_timer: bool) -> Verdict {
        require(
            has_timer == matches!(phase, Phase::Counting { .. } | Phase::Held { .. }),
            "a timer runs just while a send is pending",
        )?;
        if self.is_split {
            return Ok(());
        }
        let Some(open) = self.open.clone() else {
            return require(*phase == Phase::Idle, "6: a dropped failure is not shown");
        };
        let has_turn = self.tab(id).turn.as_ref() == Some(&open.failure.turn);
        let Phase::Stopped { reason, .. } = phase else {
            return require(*phase != Phase::Idle || !has_turn, "8: whenever it will not send, the state says why");
        };
        let rule = open.failure.rule.as_ref();
        let is_true = match reason {
            Reason::Cancelled => self.is_cancelled || open.failure.is_abort,
            Reason::Disabled => self.is_off,
            Reason::NoRule | Reason::StopRule => rule.is_none(),
            Reason::MayHaveRun => open.failure.may_have_run,
            Reason::MaxPerBurst => rule.is_some_and(|rule| self.burst >= rule.max_per_burst),
            Reason::UnattendedLimit => self.unattended >= 20,
            Reason::WaitTooLong => open.failure.stated_wait > DAY,
            Reason::WokeLate => open.was_delayed && self.now > open.failed_at + 30 * MINUTE,
            Reason::SendFailed => open.send_failed,
            Reason::TabGone => open.was_delayed && !has_turn,
            _ => false,
        };
        require(is_true, &format!("8: the reason {reason:?} is not true"))
    }
}
