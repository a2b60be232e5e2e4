//! Turn continuity: a browser's stream of server-sent events, and a server's logs of turns.

pub mod ai_sdk;
mod cursor;
pub mod framing;
mod merge;
mod protocol;
mod resume;
#[cfg(feature = "server")]
pub mod turns;

pub use ai_sdk::Outcome;
pub use resume::{Broken, Next, Resumer, STALL};
