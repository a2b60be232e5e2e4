use super::Position;
use super::records::{Handed, Message, Mode, Record, Status};
use crate::input::Checked;
use crate::stream::ai_sdk::Reader;

/// Both cursors come from the output log's records alone: nothing that a caller says can set them.
#[derive(Default)]
pub struct Ledger {
    /// Where reading resumes: every input before it is answered.
    pub(super) cursor: Position,
    /// The inputs from the cursor on that were handed over all the same, as a steer is that passes a queued message.
    pub(super) ahead: Vec<Position>,
    /// The latest handed inputs, oldest first.
    pub(super) recent: Vec<Handed>,
    /// The input log, as far as it is not trimmed.
    messages: Vec<(Position, Message)>,
    stops: Vec<Position>,
    pub(super) input_end: Position,
    /// Where the turn-complete records are, and where the output log starts.
    pub(super) completes: Vec<Position>,
    pub(super) output_start: Position,
    /// What the running turn has written, if it runs here.
    pub(super) written: Reader,
}

impl Ledger {
    pub fn starting_at(output_start: Position) -> Self {
        Self { output_start, ..Self::default() }
    }

    /// Takes a record of either log.
    pub fn note(&mut self, at: Position, record: &str) -> Checked<()> {
        match Record::decode(record)? {
            Record::Message(message) => {
                self.messages.push((at, message));
                self.input_end = at + 1;
            }
            Record::Stop { target } => {
                self.stops.push(target);
                self.input_end = at + 1;
            }
            Record::Handed(handed) => {
                self.ahead.push(handed.at);
                // A turn is named by where its first record came to lie.
                let turn = if handed.status == Status::Running { at } else { handed.turn };
                self.recent.push(Handed { turn, ..handed });
            }
            Record::Complete { cursor, ahead, recent } => {
                (self.cursor, self.ahead, self.recent) = (cursor, ahead, recent);
                self.completes.push(at);
            }
        }
        Ok(())
    }

    /// Whether an input log that starts at `start` was trimmed after the output log was read, which must be read again.
    pub fn is_behind(&self, start: Position) -> bool {
        start > self.cursor
    }

    /// The messages that no loop has had, oldest first.
    pub(super) fn pending(&self) -> impl Iterator<Item = (Position, &Message)> + Clone {
        let unanswered = &self.messages[self.messages.partition_point(|(at, _)| *at < self.cursor)..];
        let is_replaced = |at: Position, message: &Message| {
            message.mode != Mode::Turn
                && unanswered.iter().any(|(later, its)| *later > at && its.input == message.input)
        };
        let messages = unanswered.iter().map(|(at, message)| (*at, message));
        messages.filter(move |(at, message)| !self.ahead.contains(at) && !is_replaced(*at, message))
    }

    /// A follow-up must not get between a tool call and its result. It waits for the browser's next turn, or until the
    /// browser sends it as a turn of its own, which replaces it.
    pub(super) fn must_wait(&self, message: &Message) -> bool {
        message.mode != Mode::Turn && self.turns().next_back().is_some_and(|turn| turn.status == Status::Paused)
    }

    /// The pending messages that a loop may have now.
    pub(super) fn due(&self) -> impl Iterator<Item = (Position, &Message)> {
        self.pending().filter(|(_, message)| !self.must_wait(message))
    }

    pub(super) fn turns(&self) -> impl DoubleEndedIterator<Item = &Handed> {
        self.recent.iter().filter(|handed| handed.status != Status::Steered)
    }

    pub(super) fn running(&self) -> Option<&Handed> {
        self.turns().next_back().filter(|turn| turn.status == Status::Running)
    }

    pub(super) fn has_stop(&self, target: Position) -> bool {
        self.stops.contains(&target)
    }

    pub fn is_idle(&self) -> bool {
        self.running().is_none() && self.due().next().is_none()
    }

    pub fn is_all_answered(&self) -> bool {
        self.running().is_none() && self.pending().next().is_none()
    }
}
