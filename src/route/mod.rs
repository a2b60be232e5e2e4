//! Auto routing: which agent gets a message.
//!
//! Texts arrive folded (NFKD and lower case), which the platform does for free.

mod agent;
mod classifier;
mod confidence;
mod examples;
mod features;
mod follow;
mod hint;
mod ladder;
mod memory;
pub mod models;
mod router;
mod small_talk;
mod spread;
mod table;
mod text;
mod vector;

pub use agent::Agent;
pub use classifier::Prompt;
pub use confidence::Evidence;
pub use hint::Hint;
pub use ladder::{Request, Route, RouteReason, Step};
pub use memory::{Learnt, Memory};
pub use router::{Router, Scope};
pub use small_talk::is_small_talk;
pub use table::Table;

/// What a composer sends for "Auto". No agent can have it as its slug.
pub const AUTO: &str = "auto";
