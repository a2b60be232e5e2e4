//! What the calls to one model share of its rate limit. After a refusal they go one at a time, in the order of their coming.

use crate::time::{Millis, SECOND, Timestamp};
use std::collections::VecDeque;

/// A refusal comes within this time, so a call that is still waiting for its answer has been let in.
const VERDICT: Millis = SECOND;
/// How long a first refusal with no stated wait holds the others up.
const UNSTATED: Millis = 20 * SECOND;
/// A call that has been refused so often may be too large for the limit, which says nothing of the others.
const OVERSIZED: u32 = 3;

#[derive(Debug, Default)]
pub struct Gate {
    closed_until: Timestamp,
    stated_until: Timestamp,
    /// Each call, and when it will ask again.
    line: VecDeque<(u32, Timestamp)>,
    /// The refusals since a call was last let in, and whose the last was.
    streak: u32,
    last_refused: Option<u32>,
    /// The call that went last, and when the next may follow at the latest.
    ahead: Option<(u32, Timestamp)>,
}

impl Gate {
    /// Nothing if `call` may go now. Otherwise it is in the line, and asks again at that time, or when it is `first`.
    pub fn ask(&mut self, call: u32, now: Timestamp) -> Option<Timestamp> {
        let free_at = self.closed_until.max(self.ahead.map_or(0, |(_, until)| until));
        let asks_at = free_at.max(now + VERDICT);
        // A serverless host can end a request without a word.
        self.line.retain(|(other, at)| *other == call || now < at + 5 * VERDICT);
        match self.line.iter_mut().find(|(other, _)| *other == call) {
            Some((_, at)) => *at = asks_at,
            None => self.line.push_back((call, asks_at)),
        }
        if free_at > now || self.first() != Some(call) {
            return Some(asks_at);
        }
        self.line.pop_front();
        // With no refusal of late, calls go side by side.
        self.ahead = (!self.line.is_empty() || now < self.closed_until + UNSTATED).then_some((call, now + VERDICT));
        None
    }

    pub fn first(&self) -> Option<u32> {
        self.line.front().map(|(call, _)| *call)
    }

    pub fn stated_until(&self) -> Timestamp {
        self.stated_until
    }

    /// The call has its response, or has ended.
    pub fn leave(&mut self, call: u32) {
        self.line.retain(|(other, _)| *other != call);
        self.ahead.take_if(|(ahead, _)| *ahead == call);
    }

    /// The provider has let a call in.
    pub fn admitted(&mut self, now: Timestamp) {
        if now >= self.closed_until {
            (self.streak, self.last_refused) = (0, None);
        }
    }

    /// `call` would go on by itself at `due`. Its `strikes` are the refusals that may have been its own fault.
    pub fn refused(&mut self, call: u32, strikes: &mut u32, stated: Option<Timestamp>, due: Timestamp, now: Timestamp) {
        let was_under_way = now < self.closed_until;
        if !was_under_way {
            *strikes += u32::from(self.last_refused.replace(call).is_none_or(|last| last == call));
            self.streak += u32::from(*strikes < OVERSIZED);
        }
        // Most limits are by the minute, which two tries then reach the end of.
        let guess = now + if self.streak > 1 { 2 * UNSTATED } else { UNSTATED };
        let is_crowded = was_under_way || !self.line.iter().all(|(other, _)| *other == call);
        if *strikes < OVERSIZED {
            self.stated_until = self.stated_until.max(stated.unwrap_or(0));
            self.closed_until =
                self.closed_until.max(stated.unwrap_or(if is_crowded { guess } else { due.min(guess) }));
        }
    }
}
