use crate::input::{Checked, Input};
use serde::Serialize;

/// Why nothing will be sent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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

    pub fn read(value: &Input) -> Checked<Self> {
        Ok(Self::ALL[value.one_of(&Self::ALL.map(|(_, name)| name))?].0)
    }
}
