use super::convert::{argument, refuse, to_js};
use super::inbox::{clock, with_report};
use super::now;
use crate::failure;
use crate::stream::Resumer;
use crate::stream::turns::{self, Offer, Position};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = safeSentence)]
pub fn safe_sentence(text_end: usize, end: usize, status: u16) -> String {
    let now = now();
    failure::safe_sentence(&with_report(text_end, end, status, |report| failure::classify(&report, clock(now))), now)
}

#[wasm_bindgen]
pub struct Ledger(turns::Ledger);

/// Positions cross as JavaScript numbers.
#[wasm_bindgen]
impl Ledger {
    #[wasm_bindgen(constructor)]
    pub fn new(output_start: f64) -> Self {
        Self(turns::Ledger::starting_at(output_start as Position))
    }

    pub fn note(&mut self, at: f64, record: &str) -> Result<(), JsError> {
        self.0.note(at as Position, record).map_err(refuse)
    }

    #[wasm_bindgen(js_name = isBehind)]
    pub fn is_behind(&self, input_start: f64) -> bool {
        self.0.is_behind(input_start as Position)
    }

    #[wasm_bindgen(js_name = isAllAnswered)]
    pub fn is_all_answered(&self) -> bool {
        self.0.is_all_answered()
    }

    #[wasm_bindgen(js_name = isIdle)]
    pub fn is_idle(&self) -> bool {
        self.0.is_idle()
    }

    #[wasm_bindgen(js_name = isStopped)]
    pub fn is_stopped(&self) -> bool {
        self.0.is_stopped()
    }

    pub fn accept(&self, offer: &str) -> Result<JsValue, JsError> {
        Ok(to_js(&self.0.accept(&argument(offer, "body", Offer::read)?)))
    }

    pub fn stop(&self, message: Option<String>) -> JsValue {
        to_js(&self.0.stop(message.as_deref()))
    }

    pub fn work(&self) -> JsValue {
        to_js(&self.0.work())
    }

    pub fn steers(&self) -> JsValue {
        to_js(&self.0.steers())
    }

    #[wasm_bindgen(js_name = noteWritten)]
    pub fn note_written(&mut self, event: &str) -> bool {
        self.0.note_written(event)
    }

    pub fn complete(&self, is_orderly: bool) -> JsValue {
        to_js(&self.0.complete(is_orderly))
    }

    pub fn locate(&self, at: f64) -> JsValue {
        to_js(&self.0.locate(at as Position))
    }

    pub fn wanted(&self, message: Option<String>) -> Option<f64> {
        self.0.wanted(message.as_deref()).map(|at| at as f64)
    }
}

#[wasm_bindgen(js_name = eventPosition)]
pub fn event_position(id: &str) -> JsValue {
    to_js(&turns::event_position(id))
}

#[wasm_bindgen(js_name = progressEvent)]
pub fn progress_event(path: Vec<String>, name: &str, part: &str, data: &str) -> String {
    turns::subtask::progress_event(&path, name, part, data)
}

/// An AI SDK stream with its adjacent deltas joined.
#[wasm_bindgen(js_name = mergeDeltas)]
pub fn merge_deltas(events: &str) -> String {
    let merged = Resumer::new(true, false, true).push(events.as_bytes()).unwrap_or_default();
    String::from_utf8(merged).unwrap_or_default()
}
