//! One conversation in a browser: its request, its waiting messages and Stop; the countdown, tabs and storage.

mod countdown;
mod event;
pub mod machine;
mod observer;
mod record;
mod state;
pub mod store;

pub use crate::policy::{Pending, Reason, SendType, preview};
pub use countdown::{Claim, Command, Countdown, Effects, Purpose, Rival, World};
pub use event::{Event, Failed, Options, Status};
pub use observer::Happened;
pub use record::Continuation;
pub use state::{Action, Phase, State, Storage};
