//! A turn's status, for apps whose failures arrive as data. It may be passed any number of times.

use super::{Countdown, MAX_LATE};
use crate::chat::{Event, Failed, Reason, Status};
use crate::time::Timestamp;

/// The last status that a tab was given.
#[derive(PartialEq)]
pub struct Known {
    turn: String,
    pub status: Status,
    at: Option<Timestamp>,
}

impl Countdown {
    /// `failed` names the turn, and has its error if it has failed. `at` is when it came to this status.
    pub(super) fn status(&mut self, status: Status, at: Option<Timestamp>, failed: Failed) {
        // A row can lag, or come from a cache.
        if at.is_some() && at < self.record.status_at {
            return;
        }
        self.record.status_at = self.record.status_at.max(at);
        let known = Known { turn: failed.turn.clone(), status, at: at.filter(|_| status == Status::Failed) };
        let before = self.tab.status.replace(known);
        if before == self.tab.status {
            return;
        }
        // Another tab's send may have come between, and then the failure that this tab last had has been answered.
        let follows_failure = before.as_ref().is_some_and(|before| before.status == Status::Failed);
        let is_own_send = self.tab.unconfirmed.is_some() || follows_failure && !self.has_failure();
        match &before {
            None => self.report(Event::Loaded { turn: failed.turn.clone() }),
            Some(before) if before.turn != failed.turn && !is_own_send => self.report(Event::Sent),
            // The status that came between may never have been passed.
            Some(before) if before.status != Status::Running && (is_own_send || status != Status::Failed) => {
                self.report(Event::Started)
            }
            Some(_) => {}
        }
        // One failure gets one send, whichever page or tab has seen it.
        if status == Status::Failed
            && at.is_some()
            && std::mem::replace(&mut self.record.failed_at, at) == at
            && !self.has_failure()
        {
            return;
        }
        // Nobody expects a chat that failed long ago to go on when it is opened.
        let is_old = at.map_or(before.is_none(), |at| self.now - at > MAX_LATE);
        self.report(match status {
            Status::Running => Event::Started,
            Status::Finished if before.is_none() => Event::Started,
            Status::Finished => Event::Finished,
            Status::Stopped => Event::Stopped,
            Status::Failed => Event::Failed(Failed { stopped: is_old.then_some(Reason::WokeLate), ..failed }),
        });
    }
}
