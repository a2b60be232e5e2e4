//! The browser's side of a stream.

use super::convert::to_js;
use crate::stream::{self, Broken, Next};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Resumer {
    resumer: stream::Resumer,
    /// What the last `push` or `disconnected` gave.
    events: Result<Vec<u8>, Broken>,
}

/// The milliseconds until the reconnect, or -1 for the stream's end, or -2 for its failure.
fn code(next: &Next) -> f64 {
    match next {
        Next::Reconnect { after } => *after as f64,
        Next::End => -1.0,
        Next::Fail => -2.0,
    }
}

/// Eight bytes a step, where `==` takes one in wasm.
fn are_equal(a: &[u8], b: &[u8]) -> bool {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks(), b.as_chunks());
    a.len() == b.len()
        && a.iter().zip(b).all(|(a, b)| u64::from_le_bytes(*a) == u64::from_le_bytes(*b))
        && a_rest == b_rest
}

#[wasm_bindgen(js_name = stallMs)]
pub fn stall_ms() -> f64 {
    stream::STALL as f64
}

#[wasm_bindgen]
impl Resumer {
    #[wasm_bindgen(constructor)]
    pub fn new(has_ai_sdk_header: bool, can_resume: bool, is_replay: bool) -> Self {
        Self { resumer: stream::Resumer::new(has_ai_sdk_header, can_resume, is_replay), events: Ok(Vec::new()) }
    }

    /// Whether the events are `bytes` as they are, as on a live stream, where handing them back would be the largest cost.
    pub fn push(&mut self, bytes: &[u8]) -> bool {
        self.events = self.resumer.push(bytes);
        !bytes.is_empty() && self.events.as_deref().is_ok_and(|events| are_equal(events, bytes))
    }

    /// The events of the last `push`, or after `disconnected` a last one that only lacked its blank line.
    #[wasm_bindgen(js_name = takeEvents)]
    pub fn take_events(&mut self) -> Result<Vec<u8>, JsError> {
        std::mem::replace(&mut self.events, Ok(Vec::new())).map_err(|broken| match broken {
            Broken::TooLarge => JsError::new("keepturn: an event's size is too large; the limit is 64 MB"),
            Broken::Diverged => JsError::new("Network error: the resumed stream differs from the one that was cut."),
        })
    }

    pub fn disconnected(&mut self, cleanly: bool) -> f64 {
        let (next, unterminated) = self.resumer.disconnected(cleanly);
        self.events = Ok(unterminated);
        code(&next)
    }

    pub fn refused(&mut self, status: u16) -> f64 {
        code(&self.resumer.refused(status))
    }

    #[wasm_bindgen(js_name = lastId)]
    pub fn last_id(&self) -> Vec<u8> {
        self.resumer.last_id().into()
    }

    /// The latest event that tells of a wait on the server, once.
    #[wasm_bindgen(js_name = takeWait)]
    pub fn take_wait(&mut self) -> Option<String> {
        String::from_utf8(self.resumer.take_wait()?).ok()
    }

    #[wasm_bindgen(js_name = isWhole)]
    pub fn is_whole(&self) -> bool {
        self.resumer.is_whole()
    }

    pub fn heard(&self) -> u32 {
        self.resumer.heard()
    }

    pub fn stray(&self) -> Vec<u8> {
        self.resumer.stray().into()
    }

    pub fn outcome(&self) -> JsValue {
        to_js(self.resumer.outcome())
    }
}
