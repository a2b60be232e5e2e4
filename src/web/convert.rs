//! Values in and out. Arguments arrive as JSON text, so that a cycle or a throwing getter fails in JavaScript and not
//! halfway through Rust.

use crate::input::{self, Checked, Input};
use serde::Serialize;
use wasm_bindgen::prelude::*;

/// Through JSON, whose writer is in the module anyway. `None` as a whole is `undefined`, and as a field `null`.
pub fn to_js(value: &impl Serialize) -> JsValue {
    from_json(&serde_json::to_string(value).unwrap_or_default())
}

fn from_json(json: &str) -> JsValue {
    js_sys::JSON::parse(json).ok().filter(|value| !value.is_null()).unwrap_or(JsValue::UNDEFINED)
}

pub fn refuse(cause: String) -> JsError {
    JsError::new(&["keepturn: ", &cause].concat())
}

/// Reads the argument called `name` from its JSON.
pub fn argument<T>(json: &str, name: &str, read: impl FnOnce(&Input) -> Checked<T>) -> Result<T, JsError> {
    input::parse(json, name).and_then(|value| read(&Input::new(&value, name))).map_err(refuse)
}
