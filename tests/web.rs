//! The binding, in a real browser: its timers, its storage, its events and its `Intl`.
#![cfg(target_arch = "wasm32")]

use gloo_timers::future::TimeoutFuture;
use keepturn::web::{auto_reply, classify, inbox, settings};
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::*;

wasm_bindgen_test_configure!(run_in_browser);

#[wasm_bindgen(inline_js = r#"
export const host = () => ({
  log: [],
  changed(state) { if (state) this.log.push(state.reason ?? state.phase); },
  notify() {},
  claim(name, purpose) { if (purpose === 'send') this.claimed = name; },
  send(action) { this.log.push(action.type); },
});
export const log = (host) => host.log.join(' ');
export const claimed = (host) => host.claimed;
export const stored = (key) => localStorage.getItem(key);
export const writeElsewhere = (key, value) => {
  localStorage.setItem(key, value);
  dispatchEvent(new StorageEvent('storage', { key }));
};
export const leave = () => dispatchEvent(new Event('pagehide'));
export const write = (memory, at, text) => new TextEncoder().encodeInto(text, new Uint8Array(memory.buffer, at)).written;
export const read = (memory, at, index) => new Float64Array(memory.buffer, at, 3)[index];
"#)]
extern "C" {
    fn host() -> JsValue;
    fn log(host: &JsValue) -> String;
    fn claimed(host: &JsValue) -> Option<String>;
    fn stored(key: &str) -> Option<String>;
    #[wasm_bindgen(js_name = writeElsewhere)]
    fn write_elsewhere(key: &str, value: &str);
    fn leave();
    fn write(memory: JsValue, at: *mut u8, text: &str) -> usize;
    fn read(memory: JsValue, at: *const f64, index: usize) -> f64;
}

/// An engine that is counting down for a 503.
fn counting(conversation: &str) -> (u32, JsValue) {
    let host = host();
    let options = format!(r#"{{"conversation":"{conversation}","defaultEnabled":true}}"#);
    let id = auto_reply::create(&options, 1, host.clone().unchecked_into(), false).unwrap();
    auto_reply::report_event(id, r#"{"type":"failed","turn":"t"}"#, 0, 0, 503).unwrap();
    (id, host)
}

#[wasm_bindgen_test]
async fn a_real_timer_counts_down_to_a_claim_and_a_send() {
    let (id, host) = counting("timer");
    assert!(stored("keepturn:turn:0::timer").unwrap().starts_with(r#"{"v":1,"#));
    TimeoutFuture::new(2500).await;
    assert_eq!(claimed(&host), None);
    while claimed(&host).is_none() {
        TimeoutFuture::new(100).await;
    }
    auto_reply::claimed(id, claimed(&host).unwrap(), None, 0.0);
    assert!(log(&host).ends_with("counting idle retry"), "{}", log(&host));
    auto_reply::dispose(id);
}

#[wasm_bindgen_test]
fn another_tabs_switch_arrives_by_a_storage_event() {
    let (id, host) = counting("switch");
    write_elsewhere("keepturn:choice:0::switch", r#"{"v":1,"touched":0,"enabled":false,"cancelled":false}"#);
    assert_eq!(log(&host), "counting disabled");
    auto_reply::dispose(id);
}

#[wasm_bindgen_test]
fn a_page_that_is_left_gives_up_its_countdown() {
    let (id, _) = counting("left");
    leave();
    assert!(stored("keepturn:turn:0::left").unwrap().contains(r#""sender":null"#));
    auto_reply::dispose(id);
}

#[wasm_bindgen_test]
fn a_wrong_argument_changes_nothing() {
    let (id, host) = counting("wrong");
    assert!(auto_reply::report_event(id, r#"{"type":"loaded"}"#, 0, 0, 0).is_err());
    let rules = settings::open("null", js_sys::Function::default()).unwrap();
    assert!(settings::set_rules(rules, "[]").is_err());
    assert_eq!(log(&host), "counting");
    auto_reply::dispose(id);
}

#[wasm_bindgen_test]
fn zones_come_from_intl() {
    let new_year = 1_798_761_600_000.0;
    for (zone, hours) in [("Asia/Tokyo", 6.0), ("Asia/Kolkata", 9.5), ("America/St_Johns", 18.5), ("Etc/UTC", 15.0)] {
        let text = format!("Limit reached, resets 3pm ({zone})");
        let end = write(wasm_bindgen::memory(), inbox::inbox(), &text);
        classify::classify(end, end, 0, new_year);
        assert_eq!(read(wasm_bindgen::memory(), classify::outbox(), 2), new_year + hours * 3_600_000.0, "{zone}");
    }
}
