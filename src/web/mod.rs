//! The bindings: the only code that knows JavaScript. It calls an app's callbacks only while no state is borrowed.

#[cfg(any(feature = "core", feature = "server"))]
mod answer;
#[cfg(feature = "core")]
pub mod auto_reply;
#[cfg(feature = "core")]
pub mod classify;
mod convert;
#[cfg(any(feature = "core", feature = "server"))]
pub mod inbox;
#[cfg(feature = "server")]
mod model;
#[cfg(feature = "core")]
mod page;
#[cfg(feature = "route")]
mod route;
#[cfg(feature = "server")]
mod server;
#[cfg(feature = "core")]
pub mod settings;
#[cfg(feature = "core")]
mod storage;
#[cfg(feature = "core")]
mod stream;
#[cfg(any(feature = "core", feature = "server"))]
mod zones;

// Smaller and faster than the default allocator.
// SAFETY: these modules have one thread.
#[global_allocator]
static ALLOCATOR: talc::TalckWasm = unsafe { talc::TalckWasm::new_global() };

#[cfg(any(feature = "core", feature = "server"))]
fn now() -> crate::time::Timestamp {
    js_sys::Date::now() as _
}
