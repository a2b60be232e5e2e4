//! What the loop that holds the lease does next.

use super::records::{Handed, Mode, Record, Status};
use super::{Ledger, Position};
use crate::answer::{Context, End, Ending, Sign, Tally};
use serde::Serialize;

/// How many inputs a retry is recognised for.
const REMEMBERED: usize = 100;

const ABORT: &str = r#"{"type":"abort"}"#;
const FINISH: &str = r#"{"type":"finish"}"#;
const LOST: &str =
    r#"{"type":"error","errorText":"The server lost this turn before it was complete. (keepturn: server_error)"}"#;

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(export))]
pub enum Work {
    /// A turn was begun under a lease that has run out. It ends as failed, and is not run again.
    Abandoned,
    Begin(Begin),
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(export))]
pub struct Begin {
    pub record: String,
    pub at: Position,
    /// For a follow-up, the turns since the last body that had the whole conversation: each one's input and beginning.
    pub earlier: Vec<(Position, Position)>,
    /// What the logs no longer need.
    pub trim_input: Position,
    pub trim_output: Position,
}

impl Ledger {
    /// To be asked right after the lease was taken.
    pub fn work(&self) -> Option<Work> {
        if self.running().is_some() {
            return Some(Work::Abandoned);
        }
        let (at, message) = self.due().next()?;
        let mut earlier = Vec::new();
        for turn in self.turns().rev().take_while(|_| message.mode != Mode::Turn) {
            earlier.insert(0, (turn.at, turn.turn));
            if turn.message.mode == Mode::Turn {
                break;
            }
        }
        // The turn before stays too, for a reader that is still on it.
        let keep_from = earlier.first().map(|(_, turn)| *turn).or(self.turns().next_back().map(|turn| turn.turn));
        Some(Work::Begin(Begin {
            record: Record::Handed(Handed { message: message.clone(), at, turn: 0, status: Status::Running }).encode(),
            at,
            trim_input: earlier.first().map_or(self.cursor, |(input, _)| self.cursor.min(*input)),
            trim_output: self.completes.iter().copied().rfind(|complete| Some(*complete) < keep_from).unwrap_or(0),
            earlier,
        }))
    }

    pub fn is_stopped(&self) -> bool {
        self.running().is_some_and(|turn| self.has_stop(turn.at))
    }

    /// The steers that may go into the running turn now: each one's input, and the record that hands it over.
    pub fn steers(&self) -> Vec<(Position, String)> {
        let Some(turn) = self.running().filter(|_| !self.is_stopped()) else { return Vec::new() };
        // A steer that came after another turn's message is meant for that turn.
        let own = self.pending().take_while(|(_, message)| message.mode != Mode::Turn);
        own.filter(|(at, message)| message.mode == Mode::Steer && !self.has_stop(*at))
            .map(|(at, message)| {
                (
                    at,
                    Record::Handed(Handed { message: message.clone(), at, turn: turn.turn, status: Status::Steered })
                        .encode(),
                )
            })
            .collect()
    }

    /// Takes an event that the running turn writes, so that the server and the browser agree on whether it failed.
    pub fn note_written(&mut self, event: &str) -> bool {
        self.written.note(event.as_bytes());
        self.written.has_content()
    }

    /// The last event that the running turn still lacks, if any, and its turn-complete record. `is_orderly` says that the
    /// loop went on to the next turn, and did not throw or break.
    pub fn complete(&self, is_orderly: bool) -> (Option<&'static str>, String) {
        let outcome = &self.written.outcome;
        let context = Context { text: &outcome.text, ..Context::default() };
        let ending = outcome.end.map(|end| Tally::of(&outcome.signs).judge(end, &context));
        let is_bare = outcome.end == Some(End::Finish) && !outcome.signs.contains(&Sign::Step);
        let (status, event) = match ending {
            Some(Ending::Awaiting) if !self.is_stopped() => (Status::Paused, None),
            _ if is_bare => (Status::Finished, None),
            Some(Ending::Finished | Ending::Awaiting) => (Status::Finished, None),
            _ if self.is_stopped() => (Status::Stopped, Some(ABORT)),
            Some(Ending::Failed(..)) => (Status::Failed, None),
            Some(_) => (Status::Stopped, None),
            None if is_orderly => (Status::Finished, Some(FINISH)),
            None => (Status::Failed, Some(LOST)),
        };
        let mut recent = self.recent.clone();
        recent.iter_mut().filter(|turn| turn.status == Status::Running).for_each(|turn| turn.status = status);
        let turns_start = recent.iter().rposition(|turn| turn.status != Status::Steered).unwrap_or(0);
        recent.drain(..recent.len().saturating_sub(REMEMBERED).min(turns_start));
        let cursor = self.pending().next().map_or(self.input_end, |(at, _)| at);
        let ahead = self.ahead.iter().copied().filter(|at| *at > cursor).collect();
        (event, Record::Complete { cursor, ahead, recent }.encode())
    }
}
