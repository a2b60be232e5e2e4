//! How an answer ended, and how a cut one is mended. Every host and the server judge by these.

mod ending;
mod join;
mod mend;

pub use ending::{Context, End, Ending, STALL, Sign, Tally};
pub use join::Joiner;
pub use mend::{Edit, Part, Tail, is_cut, mend};
