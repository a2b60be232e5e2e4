//! The page's events, heard while any engine or settings object needs them.

use super::storage::STORE;
use super::{auto_reply, settings};
use crate::chat::Command;
use js_sys::Reflect;
use std::cell::RefCell;
use std::rc::{Rc, Weak};
use wasm_bindgen::prelude::*;
use web_sys::{Event, EventTarget, StorageEvent};

const EVENTS: [&str; 9] =
    ["storage", "online", "offline", "visibilitychange", "pagehide", "pageshow", "freeze", "resume", "focus"];

thread_local! {
    static LISTENING: RefCell<Weak<Listening>> = const { RefCell::new(Weak::new()) };
    static NAVIGATOR: Option<Navigator> =
        Reflect::get(&js_sys::global(), &"navigator".into()).ok().filter(JsValue::is_object).map(JsCast::unchecked_into);
}

#[wasm_bindgen]
extern "C" {
    type Navigator;
    #[wasm_bindgen(method, getter, js_name = onLine)]
    fn on_line(this: &Navigator) -> Option<bool>;
}

pub fn is_online() -> bool {
    NAVIGATOR.with(|navigator| navigator.as_ref().and_then(Navigator::on_line) != Some(false))
}

/// Dropping the last one removes the listeners.
pub struct Listening(Closure<dyn Fn(Event)>);

fn target() -> EventTarget {
    js_sys::global().unchecked_into()
}

pub fn listen() -> Rc<Listening> {
    LISTENING.with_borrow_mut(|shared| {
        shared.upgrade().unwrap_or_else(|| {
            let listening = Rc::new(Listening(Closure::new(heard)));
            for name in EVENTS {
                // Capturing reaches the document's events too. Node has no events, and the call fails.
                target()
                    .add_event_listener_with_callback_and_bool(name, listening.0.as_ref().unchecked_ref(), true)
                    .ok();
            }
            *shared = Rc::downgrade(&listening);
            listening
        })
    })
}

impl Drop for Listening {
    fn drop(&mut self) {
        for name in EVENTS {
            target().remove_event_listener_with_callback_and_bool(name, self.0.as_ref().unchecked_ref(), true).ok();
        }
    }
}

fn heard(event: Event) {
    match event.type_().as_str() {
        "storage" => storage_changed(event.unchecked_into::<StorageEvent>().key()),
        "pagehide" | "freeze" => auto_reply::tell_all(&Command::Leave),
        "pageshow" | "resume" => {
            // No storage events arrive while a page is frozen.
            settings::reread_all();
            auto_reply::tell_all(&Command::Return);
        }
        // Capturing hears every element's focus too.
        "focus" if event.target().as_ref() != Some(&target()) => {}
        _ => auto_reply::tell_all(&Command::Woke),
    }
}

/// No key means that the storage was cleared.
fn storage_changed(key: Option<String>) {
    let Some(key) = key else { return auto_reply::tell_all(&Command::Refresh) };
    match STORE.with_borrow_mut(|store| store.changed_elsewhere(&key)) {
        Some(address) if address.is_namespace() => settings::reread_all(),
        Some(address) => auto_reply::refresh_conversation(&address, None),
        None => {}
    }
}
