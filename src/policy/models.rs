//! The calls through one `keepModel`: which model each asks, and when.

use super::gate::Gate;
use super::rules::{Rulebook, Subject};
use super::{Attempt, Consent, Next, Pending, Reason, Recovery, RecoveryEvent, preview};
use crate::answer::STALL;
use crate::failure::{Kind, Verdict};
use crate::time::{MINUTE, SECOND, Timestamp};
use std::collections::BTreeMap;

/// A model whose stated wait is longer than this is skipped for a fallback.
const SKIPPED_FOR: i64 = 10 * SECOND;

pub struct Models {
    rulebook: Rulebook,
    gates: Vec<(String, Gate)>,
    calls: BTreeMap<u32, Call>,
    serial: u32,
    /// The calls that begin in this time pass their waits on, unless they can tell a tab of them.
    impatient_since: Timestamp,
    impatient_until: Timestamp,
}

struct Call {
    /// Unused while a turn's ledger counts the attempts.
    recovery: Recovery,
    consent: Option<Consent>,
    strikes: u32,
    began_at: Timestamp,
}

impl Models {
    pub fn new(names: Vec<String>, rulebook: Rulebook) -> Self {
        let gates = names.into_iter().map(|name| (name, Gate::default())).collect();
        Self { rulebook, gates, calls: BTreeMap::new(), serial: 0, impatient_since: 0, impatient_until: 0 }
    }

    pub fn begin(&mut self, consent: Option<Consent>, seed: i64, now: Timestamp) -> u32 {
        self.serial = self.serial.wrapping_add(1);
        self.calls.insert(self.serial, Call { recovery: Recovery::new(seed), consent, strikes: 0, began_at: now });
        self.serial
    }

    /// A tab takes a long wait that it is not told of for a stall, and tries only twice more. Those tries must bring it the
    /// provider's error, so that it can count down itself.
    pub fn abandoned(&mut self, call: u32, until: Timestamp, now: Timestamp) {
        if self.calls.get(&call).is_some_and(|call| now - call.began_at >= STALL - MINUTE) {
            self.impatient_since = now;
            self.impatient_until = self.impatient_until.max(until + STALL);
        }
    }

    pub fn is_patient(&self, call: u32) -> bool {
        self.calls
            .get(&call)
            .is_some_and(|call| call.began_at >= self.impatient_until || call.began_at < self.impatient_since)
    }

    pub fn end(&mut self, call: u32) {
        self.leave(call);
        self.calls.remove(&call);
    }

    /// The index of the model for an attempt: the one that its plan has `named`, or else the first that is not skipped.
    pub fn choose(&self, named: Option<&str>, now: Timestamp) -> usize {
        let free_at = |at: &usize| self.gates[*at].1.stated_until().max(now + SKIPPED_FOR);
        let planned = self.gates.iter().position(|(name, _)| Some(name.as_str()) == named);
        planned.or_else(|| (0..self.gates.len()).min_by_key(free_at)).unwrap_or(0)
    }

    /// The wait for other calls' rate limit, if there is one.
    pub fn ask(&mut self, call: u32, model: usize, now: Timestamp) -> Option<Next> {
        let until = self.gates[model].1.ask(call, now)?;
        let (_, rule) = self.rulebook.first_match(Kind::RateLimit, Some(429), Subject::Text("")).unzip();
        let (rule, max_attempts) = rule.map(|rule| (rule.id.clone(), rule.max_per_burst)).unwrap_or_default();
        let attempt = self.calls.get(&call).map_or(1, |call| call.strikes.max(1));
        Some(Next::Wait { pending: Pending { kind: Kind::RateLimit, rule, attempt, max_attempts, model: None }, until })
    }

    /// The calls that are first in their lines.
    pub fn firsts(&self) -> Vec<u32> {
        self.gates.iter().filter_map(|(_, gate)| gate.first()).collect()
    }

    pub fn responded(&mut self, call: u32, model: usize, now: Timestamp) {
        self.gates[model].1.admitted(now);
        self.leave(call);
    }

    fn leave(&mut self, call: u32) {
        self.gates.iter_mut().for_each(|(_, gate)| gate.leave(call));
    }

    /// Shares a rate limit with the other calls.
    pub fn failed(&mut self, call: u32, model: usize, verdict: &Verdict, due: Timestamp, now: Timestamp) {
        if let Some(own) = self.calls.get_mut(&call).filter(|_| verdict.kind == Kind::RateLimit) {
            self.gates[model].1.refused(call, &mut own.strikes, verdict.retry_at, due, now);
        }
        self.leave(call);
    }

    /// Why these rules answer such an error with no send, for a turn that has rules of its own too.
    pub fn forbids(&self, (verdict, text): (Verdict, &str), now: Timestamp) -> Option<Reason> {
        let rule = self.rulebook.first_match(verdict.kind, verdict.status, Subject::Text(text)).map(|(_, rule)| rule);
        preview(rule, &verdict, now).err().filter(|_| rule.is_some() || verdict.kind != Kind::ModelNotFound)
    }

    pub fn ended(
        &mut self,
        call: u32,
        attempt: &Attempt,
        error: (Verdict, &str),
        now: Timestamp,
    ) -> Vec<RecoveryEvent> {
        let Some(Call { recovery, consent, .. }) = self.calls.get_mut(&call) else { return Vec::new() };
        let mut events = recovery.attempt_ended(attempt, error, &self.rulebook, consent.as_ref(), now);
        match (recovery.next(Some(&self.rulebook), consent.as_ref(), now), recovery.failure()) {
            (Some(Next::Stop { reason }), Some(failure)) => events.push(recovery.gave_up(failure.kind, reason, now)),
            (None, _) => events.extend(recovery.finished(now)),
            _ => {}
        }
        events
    }

    pub fn next(&self, call: u32, now: Timestamp) -> Option<Next> {
        let call = self.calls.get(&call)?;
        call.recovery.next(Some(&self.rulebook), call.consent.as_ref(), now)
    }

    pub fn go(&mut self, call: u32, now: Timestamp) -> Option<RecoveryEvent> {
        let call = self.calls.get_mut(&call)?;
        call.recovery.go(&self.rulebook, call.consent.as_ref(), now)
    }
}
