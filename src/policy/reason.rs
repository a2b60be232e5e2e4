use crate::failure::{self, Verdict};
use crate::input::{Checked, Input};
use crate::time::Timestamp;
use serde::{Deserialize, Serialize};

const GAVE_UP: &str = ", gave up ";

/// Why nothing will be sent.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(export))]
pub enum Reason {
    Disabled,
    Cancelled,
    NoRule,
    StopRule,
    MayHaveRun,
    MaxPerBurst,
    UnattendedLimit,
    WaitTooLong,
    WokeLate,
    SendFailed,
    /// The tab that was to send is closed or frozen, and this one cannot send in its place.
    TabGone,
    /// After a reload, the request would have another agent or model than the one that failed.
    ChoicesChanged,
    /// The page was left in mid-answer.
    Interrupted,
    /// The server has not taken a Stop, so the turn may still run.
    StopRefused,
    /// The conversation has gone on elsewhere, and this page does not have all of it.
    MovedOn,
    /// The request is over one of `keepturn/server`'s limits.
    Refused,
}

impl Reason {
    /// Every reason with its name.
    const ALL: [(Reason, &str); 16] = [
        (Self::Disabled, "disabled"),
        (Self::Cancelled, "cancelled"),
        (Self::NoRule, "no_rule"),
        (Self::StopRule, "stop_rule"),
        (Self::MayHaveRun, "may_have_run"),
        (Self::MaxPerBurst, "max_per_burst"),
        (Self::UnattendedLimit, "unattended_limit"),
        (Self::WaitTooLong, "wait_too_long"),
        (Self::WokeLate, "woke_late"),
        (Self::SendFailed, "send_failed"),
        (Self::TabGone, "tab_gone"),
        (Self::ChoicesChanged, "choices_changed"),
        (Self::Interrupted, "interrupted"),
        (Self::StopRefused, "stop_refused"),
        (Self::MovedOn, "moved_on"),
        (Self::Refused, "refused"),
    ];

    /// The sentence of `safeError`. Where one place has given up it says so, and the next does not begin again.
    pub fn sentence(gave_up: Option<Self>, verdict: &Verdict, now: Timestamp) -> String {
        let sentence = failure::safe_sentence(verdict, now);
        let Some(reason) = gave_up else { return sentence };
        [sentence.trim_end_matches(')'), GAVE_UP, Self::ALL[reason as usize].1, ")"].concat()
    }

    pub fn given_up(text: &str) -> Option<Self> {
        let name = text.split_once("(keepturn: ")?.1.split_once(')')?.0.split_once(GAVE_UP)?.1;
        Self::ALL.iter().find(|(_, known)| *known == name).map(|(reason, _)| *reason)
    }

    pub fn read(value: &Input) -> Checked<Self> {
        Ok(Self::ALL[value.one_of(&Self::ALL.map(|(_, name)| name))?].0)
    }
}
