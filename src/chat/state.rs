//! What the engine tells an app.

use crate::failure::Kind;
use crate::policy::{Pending, Reason, SendType};
use crate::time::Timestamp;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(export))]
pub struct Action {
    /// `retry`: send the same request again. `reply`: send `text` as a new message.
    pub r#type: SendType,
    /// Always set, for apps that can only reply.
    #[cfg_attr(feature = "types", ts(type = "string"))]
    pub text: Option<String>,
    /// Names this send, and no other. It is safe in a header or a URL.
    pub key: String,
    /// 1 for the first send of a burst.
    pub attempt: u32,
    /// The model to use, if the failure named its agent's models.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "types", ts(optional))]
    pub model: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(export))]
pub struct State {
    pub enabled: bool,
    pub storage: Storage,
    #[serde(flatten)]
    pub phase: Phase,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(export))]
pub enum Storage {
    Local,
    Memory,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "phase", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(export))]
pub enum Phase {
    Idle,
    Counting {
        #[serde(flatten)]
        pending: Pending,
        send_at: Timestamp,
        seconds_left: i64,
    },
    Held {
        #[serde(flatten)]
        pending: Pending,
        reasons: Vec<String>,
    },
    Stopped {
        kind: Kind,
        reason: Reason,
    },
}
