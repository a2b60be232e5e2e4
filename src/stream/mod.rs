//! Server-sent events: framing, cursors, merging, and what each protocol's events say.

pub mod ai_sdk;
mod cursor;
pub mod framing;
mod merge;
mod protocol;
mod providers;
mod resume;

pub use ai_sdk::Outcome;
pub use resume::{Broken, Next, Resumer, STALL};
