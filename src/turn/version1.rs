//! Version 1 kept a conversation in two logs, input and output. This makes a ledger of their control records.

use super::ledger::{Fault, Input, Past};
use super::{Ledger, Mode, Status};
use crate::failure::Kind;
use crate::input::Checked;
use crate::time::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Deserialize)]
struct Message {
    input: String,
    message: String,
    mode: Mode,
}

/// A message that was handed to a loop: its place in the input log, and that of its turn in the output log.
#[derive(Clone, Deserialize)]
struct Handed {
    #[serde(flatten)]
    message: Message,
    at: u32,
    turn: u32,
    status: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Record {
    Message(Message),
    Stop { target: u32 },
    Handed(Handed),
    Complete { cursor: u32, ahead: Vec<u32>, recent: Vec<Handed> },
}

/// The input `id` gets the body at `input`, and the events from `output` up to the end of that turn.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(export, rename = "Version1Copy"))]
pub struct Copy {
    pub id: String,
    pub input: u32,
    pub output: Option<u32>,
}

/// `records` are the control records of both logs, each with its position. The copied logs live until `kept_until`.
pub fn migrate(records: &[(u32, String)], now: Timestamp, kept_until: Timestamp) -> Checked<(Ledger, Vec<Copy>)> {
    let (mut messages, mut stops, mut handed_at) = (Vec::new(), Vec::new(), Vec::new());
    let (mut cursor, mut ahead, mut recent) = (0, Vec::new(), Vec::new());
    for (at, text) in records {
        match serde_json::from_str(text).map_err(|error| format!("a record of version 1 is damaged: {error}"))? {
            Record::Message(message) => messages.push((*at, message)),
            Record::Stop { target } => stops.push(target),
            Record::Handed(handed) => {
                ahead.push(handed.at);
                handed_at.push(*at);
                recent.push(Handed { turn: if handed.status == "running" { *at } else { handed.turn }, ..handed });
            }
            Record::Complete { cursor: read, ahead: passed, recent: all } => {
                (cursor, ahead, recent) = (read, passed, all)
            }
        }
    }
    let input = |at: u32, Message { input, message, mode }: Message| Input {
        id: format!("v1-{at}"),
        key: input,
        message,
        mode,
        ..Input::default()
    };
    let (mut ledger, mut copies) = (Ledger { kept_until, busy_since: now, ..Ledger::default() }, Vec::new());
    for Handed { message, at, turn, status } in recent {
        // A turn that was running has lost its process to the upgrade.
        let status = serde_json::from_value(status.into()).unwrap_or(Status::Failed);
        let is_kept = status != Status::Steered && handed_at.contains(&turn);
        let input = Input {
            parent: ledger.last().map(|last| last.input.message.clone()).filter(|parent| *parent != message.message),
            ..input(at, message)
        };
        copies.extend(is_kept.then(|| Copy { id: input.id.clone(), input: at, output: Some(turn) }));
        let fault = Fault {
            kind: Kind::ServerError,
            status: None,
            retry_at: None,
            is_lost: false,
            gave_up: None,
            may_have_run: false,
            is_after_tool: false,
        };
        let (kept_until, fault) =
            (if is_kept { kept_until } else { 0 }, Some(fault).filter(|_| status == Status::Failed));
        ledger.past.push(Past { input, status, ended_at: 0, kept_until, size: 1, records: 0, fault });
    }
    for (at, message) in messages.into_iter().filter(|(at, _)| *at >= cursor) {
        ledger.pending.retain(|earlier| earlier.key != message.input);
        if !ahead.contains(&at) {
            let input = Input { is_stopped: stops.contains(&at), ..input(at, message) };
            copies.push(Copy { id: input.id.clone(), input: at, output: None });
            ledger.pending.push(input);
        }
    }
    Ok((ledger, copies))
}
