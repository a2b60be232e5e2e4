use super::convert::{argument, to_js};
use crate::answer::{self, Part, Tail};
use wasm_bindgen::prelude::*;

/// The edits for an answer, given as `{ parts, tail }`.
#[wasm_bindgen]
pub fn mend(sketch: &str) -> Result<JsValue, JsError> {
    argument(sketch, "answer", |sketch| {
        let parts = sketch.field("parts").list(usize::MAX, Part::read)?;
        Ok(to_js(&answer::mend(&parts, Tail::read(&sketch.field("tail"))?)))
    })
}
