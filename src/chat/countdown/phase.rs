//! From the plan to the phase: who sends, what holds it, and when to wake.

use super::tab::LAST_CALL;
use super::{Countdown, expiry};
use crate::chat::Phase;
use crate::chat::record::Failure;
use crate::policy::Plan;
use crate::policy::Reason;
use crate::time::{Millis, SECOND, Timestamp, whole_seconds};

/// How late another tab's send may be before that tab counts as gone.
const OVERDUE: Millis = 5 * SECOND;

/// The phase, and when it changes by itself.
type Outlook = (Phase, Option<Timestamp>);

pub(super) fn send_at(plan: &Plan, failure: &Failure) -> Timestamp {
    plan.due.max(failure.not_before)
}

impl Countdown {
    pub(super) fn count_down(&mut self) -> Outlook {
        self.give_up_on_rival();
        if self.plan().is_some_and(|plan| plan.is_ok_and(|plan| self.sender_is_gone(&plan))) {
            self.take_over();
        }
        let (Some(plan), Some(kind)) = (self.plan(), self.record.failure.as_ref().map(|failure| failure.facts.kind))
        else {
            self.tab.saw_countdown = false;
            return (Phase::Idle, None);
        };
        let stopped = |reason| (Phase::Stopped { kind, reason }, None);
        let plan = match plan {
            Ok(plan) => plan,
            Err(reason) => {
                // Only the sender writes it down: each further writer is a chance to overwrite a newer record.
                self.own_failure().into_iter().for_each(|failure| failure.stopped = Some(reason));
                return stopped(reason);
            }
        };
        if self.sender_is_gone(&plan) {
            // A page that has just loaded knows nothing until the app reports its turn.
            let knows_of_it = self.tab.saw_countdown || self.tab.turn.is_some();
            return if knows_of_it && !self.tab.is_away { stopped(Reason::TabGone) } else { (Phase::Idle, None) };
        }
        self.tab.saw_countdown = true;
        let holds = self.apply_holds(&plan);
        self.outlook(plan, holds)
    }

    pub(super) fn own_failure(&mut self) -> Option<&mut Failure> {
        self.record.failure.as_mut().filter(|failure| failure.sender == Some(self.tab.id))
    }

    fn sender_is_gone(&self, plan: &Plan) -> bool {
        self.record.failure.as_ref().is_some_and(|failure| match failure.sender {
            None => true,
            // After a sleep of the whole device, the sender too needs a moment.
            Some(tab) => {
                tab != self.tab.id
                    && !failure.held
                    && self.now >= send_at(plan, failure).max(self.tab.woke_at) + OVERDUE
            }
        })
    }

    pub(super) fn take_over(&mut self) {
        let Some(failure) = &mut self.record.failure else { return };
        if failure.sender != Some(self.tab.id) && self.tab.can_answer(failure) {
            failure.sender = Some(self.tab.id);
            failure.not_before = failure.not_before.max(self.now + LAST_CALL);
        }
    }

    pub(super) fn leave(&mut self) {
        self.tab.is_away = true;
        if let Some(failure) = self.own_failure() {
            failure.sender = None;
            failure.held = false;
        }
        let own = Some(self.tab.id);
        self.record.running.iter_mut().filter(|running| running.tab == own).for_each(|running| running.tab = None);
        self.record.answers.iter_mut().filter(|answer| answer.by == own).for_each(|answer| answer.by = None);
    }

    /// What holds the send. The sender shares with the other tabs that it is held, and what that does to the deadline.
    pub(super) fn apply_holds(&mut self, plan: &Plan) -> Vec<String> {
        let Some(failure) = &mut self.record.failure else { return Vec::new() };
        if failure.sender != Some(self.tab.id) {
            return Vec::from_iter(failure.held.then(|| "other_tab".into()));
        }
        let holds = self.tab.holds(failure.by_hand, self.now);
        let was_held = std::mem::replace(&mut failure.held, !holds.is_empty());
        let quiet_at = match (was_held, failure.by_hand) {
            (true, _) => self.now + LAST_CALL,
            (false, true) if self.tab.woke_at > failure.facts.armed_at => self.tab.woke_at + LAST_CALL,
            (false, true) => 0,
            (false, false) => self.tab.quiet_at,
        };
        if holds.is_empty() && quiet_at > send_at(plan, failure) {
            failure.not_before = quiet_at;
        }
        holds
    }

    fn outlook(&mut self, plan: Plan, reasons: Vec<String>) -> Outlook {
        let too_late = expiry(&plan) + 1;
        if !reasons.is_empty() {
            let wake_at = self.tab.typing_ends(self.now).unwrap_or(too_late).min(too_late);
            return (Phase::Held { pending: plan.pending, reasons }, Some(wake_at));
        }
        let send_at = self.record.failure.as_ref().map_or(plan.due, |failure| send_at(&plan, failure));
        let seconds_left = whole_seconds(send_at - self.now);
        let wake_at = match seconds_left {
            1.. => send_at - (seconds_left - 1) * SECOND,
            _ if self.own_failure().is_some() => self.ask_to_send().unwrap_or(too_late),
            _ => send_at.max(self.tab.woke_at) + OVERDUE,
        };
        (Phase::Counting { pending: plan.pending, send_at, seconds_left }, Some(wake_at.min(too_late)))
    }
}
