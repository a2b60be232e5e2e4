//! What follows from the transcript, which the app may load, replace or empty at any time.

use super::{Activity, Earlier, Effect, Intent, Request, Standing, Step};
use crate::answer::{self, Part};
use crate::chat::{Command, Event, Phase};

/// The turn of a chat that the app has emptied.
const NO_TURN: &str = "keepturn:none";
/// The ids of the app's holds count up from 1.
const HOLDS: [(u32, &str); 2] = [(u32::MAX, "approval"), (u32::MAX - 1, "loading")];

impl Step<'_, '_> {
    pub(super) fn restore(&mut self, activity: Activity) {
        self.chat.queue.restore(activity.waiting);
        activity.stopped_turns.iter().for_each(|turn| self.chat.stops.owe(turn, self.now));
        self.chat.earlier = Earlier { turn: activity.turn, has_left: activity.has_left };
    }

    pub(super) fn seen(&mut self, is_new_host: bool) {
        self.chat.view.taken.clone().iter().for_each(|id| self.chat.queue.deliver(id));
        if !self.chat.request.is_none() {
            return;
        }
        if self.chat.view.is_replaced && !is_new_host {
            // The messages that they were meant to follow are gone, so only the person sends them now.
            self.fail_waiting();
        }
        match self.chat.view.turn.clone() {
            Some(turn) if is_new_host || self.chat.turn.as_ref() != Some(&turn) => self.loaded(turn),
            None if self.chat.view.is_replaced && !is_new_host => {
                self.chat.standing = Standing::Answered;
                self.report(Event::Loaded { turn: NO_TURN.into() });
            }
            _ if self.chat.standing == Standing::Interrupted && !self.looks_cut(true) => {
                self.chat.standing = self.standing_of_transcript();
            }
            _ if self.chat.standing == Standing::Awaiting => self.emit(Effect::Settle),
            _ => {}
        }
        self.chat.turn.clone_from(&self.chat.view.turn);
    }

    fn loaded(&mut self, turn: String) {
        let was_watched = self.chat.earlier.turn.take().as_ref() == Some(&turn) || self.chat.view.taken.contains(&turn);
        self.report(Event::Loaded { turn });
        self.chat.standing = self.standing_of_transcript();
        if self.chat.settings.has_server && was_watched {
            self.resume();
        } else if !self.chat.settings.has_server && *self.phase() == Phase::Idle && self.looks_cut(was_watched) {
            self.chat.standing = Standing::Interrupted;
        }
    }

    /// An answer that this tab was watching may also have been cut between two parts.
    fn looks_cut(&self, was_watched: bool) -> bool {
        let answer = &self.chat.view.answer;
        let last = answer.iter().rfind(|part| **part != Part::Data);
        answer::is_cut(answer) || was_watched && !matches!(last, Some(Part::Content | Part::Signature | Part::Asked))
    }

    pub(super) fn standing_of_transcript(&self) -> Standing {
        match self.phase() {
            Phase::Idle if self.chat.view.awaits_browser() => Standing::Awaiting,
            Phase::Idle => Standing::Answered,
            _ => Standing::Unknown,
        }
    }

    pub(super) fn resume(&mut self) {
        self.chat.request = Request::Preparing(Intent::Resume);
        self.emit(Effect::Resume);
    }

    pub(super) fn apply_holds(&mut self) {
        let (view, is_quiet) = (&self.chat.view, self.chat.request.is_none());
        let is_loading = is_quiet && view.turn.is_none() && self.chat.turn.is_none() && *self.phase() != Phase::Idle;
        for (at, is_on) in [view.answer.contains(&Part::Asked), is_loading].into_iter().enumerate() {
            let (id, reason) = HOLDS[at];
            if std::mem::replace(&mut self.chat.holds[at], is_on) != is_on {
                self.tell(if is_on { Command::Hold { id, reason: reason.into() } } else { Command::Release { id } });
            }
        }
    }
}
