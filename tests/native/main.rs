//! The core modules, on a virtual clock.
#![cfg(not(target_arch = "wasm32"))]

mod answer;
mod fallback;
mod guards;
mod joining;
mod progress;
mod routing;
mod rules;
mod statuses;
mod storage;
mod support;
mod tabs;
mod timing;
mod waits;
mod words;
