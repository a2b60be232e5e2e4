//! Who works on the conversation. One process at a time holds the lease, and only for one turn.

use super::ledger::{Current, Phase};
use super::{Keep, Mode, Reply, Step, Work};
use crate::policy::{Next, Recovery};

impl Step<'_> {
    pub(super) fn claim(&mut self, owner: &str, may_begin: bool) -> Reply {
        let lease = Phase::Running { owner: owner.into(), until: self.now + self.settings.lease };
        let Some(current) = &mut self.ledger.current else { return self.begin(lease, may_begin) };
        let is_resumed = match &current.phase {
            // The answer to this very claim was lost.
            Phase::Running { owner: holder, .. } if holder == owner => return self.lease_again(),
            Phase::Running { until, .. } if *until > self.now => return Reply::Busy { until: *until, waits: false },
            Phase::Waiting { until } if *until > self.now => return Reply::Busy { until: *until, waits: true },
            Phase::Running { .. } => false,
            Phase::Waiting { .. } => true,
        };
        let goes_on = is_resumed && matches!(self.next(), Some(Next::Go { .. }));
        if goes_on && !may_begin {
            return Reply::Idle;
        }
        if goes_on {
            self.go_on();
        }
        self.ledger.current.iter_mut().for_each(|current| {
            current.phase = lease.clone();
            current.runs += u32::from(goes_on);
        });
        self.work(!goes_on, true)
    }

    /// Whether it was to run is no longer known, so it is taken for a turn whose process is gone.
    fn lease_again(&self) -> Reply {
        let is_new = self
            .ledger
            .current
            .as_ref()
            .is_some_and(|current| current.runs == 1 && !current.input.is_stopped && current.recovery.is_fresh());
        self.work(!is_new, true)
    }

    fn begin(&mut self, lease: Phase, may_begin: bool) -> Reply {
        let ledger = &mut *self.ledger;
        let next = ledger.due().next().filter(|next| may_begin || next.is_stopped).map(|next| next.id.clone());
        let Some(at) = ledger.pending.iter().position(|input| Some(&input.id) == next.as_ref()) else {
            return Reply::Idle;
        };
        let mut input = ledger.pending.remove(at);
        if input.mode == Mode::Turn {
            // Its body has all that theirs had.
            let base = ledger.past.iter().rposition(|past| past.input.mode == Mode::Turn).unwrap_or(0);
            let bodies =
                ledger.past[base..].iter().filter(|past| past.kept_until > self.now).map(|past| past.input.id.clone());
            self.keep.push(Keep { bodies: bodies.collect(), outputs: Vec::new(), ms: 0 });
        } else {
            input.parent = ledger.last().map(|last| last.input.message.clone());
        }
        let is_stopped = input.is_stopped;
        ledger.current = Some(Current {
            input,
            phase: lease,
            runs: 1,
            recovery: Recovery::new(self.now),
            model_rules: None,
            was_lost: false,
        });
        self.work(is_stopped, false)
    }

    fn work(&self, only_ends: bool, is_resumed: bool) -> Reply {
        let ledger = &*self.ledger;
        let Some(current) = &ledger.current else { return Reply::Idle };
        let history = ledger.past[ledger.history_start()..].iter().filter(|past| past.status != super::Status::Steered);
        Reply::Work(Work {
            id: current.input.id.clone(),
            earlier: history.map(|past| past.input.id.clone()).collect(),
            runs: current.runs,
            only_ends,
            is_resumed,
            model: current.recovery.model(),
            was_lost: current.was_lost,
        })
    }

    /// The turn whose lease `owner` has. One that has run out is still good until another process takes it.
    pub(super) fn held_by(&mut self, owner: &str) -> Option<&mut Current> {
        self.ledger
            .current
            .as_mut()
            .filter(|current| matches!(&current.phase, Phase::Running { owner: holder, .. } if holder == owner))
    }

    pub(super) fn hold(&mut self, owner: &str, goes_on: bool) -> Reply {
        let (now, lease) = (self.now, self.settings.lease);
        let Some(Current { phase: Phase::Running { until, .. }, input, .. }) = self.held_by(owner) else {
            return Reply::Lost;
        };
        if *until - now <= lease * 3 / 4 {
            *until = now + lease;
        }
        let (until, is_stopped) = (*until, input.is_stopped);
        // A steer that came after another turn's message is meant for that turn.
        let own = self.ledger.pending.iter().take_while(|input| input.mode != Mode::Turn && !is_stopped);
        let steers =
            own.filter(|input| input.mode == Mode::Steer && !input.is_stopped).map(|input| input.id.clone()).collect();
        let next = self.next();
        if goes_on && matches!(next, Some(Next::Go { .. })) {
            self.go_on();
        }
        let tool_is_answer = self
            .ledger
            .current
            .as_ref()
            .is_some_and(|current| current.recovery.follows_tool() || current.input.asks_again);
        Reply::Held { until, is_stopped, steers, tool_is_answer, next }
    }
}
