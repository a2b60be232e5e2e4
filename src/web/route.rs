//! `keepturn/route`.

use super::convert::{argument, refuse, to_js};
use crate::input::Input;
use crate::route::{self, Request, Scope, Table, models};
use js_sys::JsString;
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct WordTable(Rc<Table>);

/// Nothing if the bytes are damaged, or no table.
#[wasm_bindgen(js_name = readTable)]
pub fn read_table(bytes: Vec<u8>) -> Option<WordTable> {
    Table::read(bytes).map(|table| WordTable(table.into()))
}

#[wasm_bindgen]
impl WordTable {
    /// Another handle to the same table, for a router to take.
    pub fn share(&self) -> WordTable {
        WordTable(self.0.clone())
    }
}

#[wasm_bindgen(js_name = reconcileModels)]
pub fn reconcile_models(list: &str, catalogue: &str) -> Result<JsValue, JsError> {
    let ids = |json, name| {
        argument(json, name, |list| list.items(100_000)?.iter().map(Input::id).collect::<Result<Vec<_>, _>>())
    };
    Ok(to_js(&models::reconcile(ids(list, "models")?, &ids(catalogue, "catalogue")?)))
}

#[wasm_bindgen]
pub struct Router {
    router: route::Router,
    /// The last hint: its confidence, whether it is confident, its number of agents, and each one's position and score.
    outbox: RefCell<Vec<f32>>,
}

/// A handle that calls can take by reference. One without a memory stands for none.
#[wasm_bindgen]
pub struct Memory(Option<route::Memory>);

#[wasm_bindgen]
impl Memory {
    #[wasm_bindgen(constructor)]
    pub fn none() -> Memory {
        Memory(None)
    }

    pub fn list(&self) -> JsValue {
        to_js(&self.0.as_ref().map(route::Memory::list))
    }

    pub fn export(&self) -> Option<String> {
        self.0.as_ref().map(route::Memory::export)
    }
}

fn fold(text: &str) -> String {
    match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => JsString::from(text).normalize("NFKD").to_lower_case().into(),
    }
}

#[wasm_bindgen]
impl Router {
    #[wasm_bindgen(constructor)]
    pub fn new(options: &str, table: Option<WordTable>) -> Result<Router, JsError> {
        let router =
            argument(options, "options", |options| route::Router::new(options, table.map(|table| table.0), &fold))?;
        Ok(Router { router, outbox: RefCell::default() })
    }

    /// Returns where the outbox is.
    pub fn hint(&self, text: &str, allowed: Option<String>, memory: &Memory) -> Result<*const f32, JsError> {
        let scope =
            allowed.map(|slugs| argument(&slugs, "allowedAgentSlugs", |slugs| self.router.scope(slugs))).transpose()?;
        let hint = self.router.hint(&fold(text), &scope.unwrap_or_else(Scope::default), memory.0.as_ref());
        let mut outbox = self.outbox.borrow_mut();
        outbox.clear();
        outbox.extend([hint.confidence, hint.confident.into(), hint.ranked.len() as f32]);
        outbox.extend(hint.ranked.iter().flat_map(|(agent, score)| [*agent as f32, *score]));
        Ok(outbox.as_ptr())
    }

    /// A route, or the prompt for the classifier.
    pub fn begin(&self, request: &str, text: &str, memory: &mut Memory) -> Result<JsValue, JsError> {
        self.with_request(request, text, |request| to_js(&self.router.begin(request, memory.0.as_mut())))
    }

    pub fn preview(&self, request: &str, text: &str, memory: &Memory) -> Result<JsValue, JsError> {
        self.with_request(request, text, |request| to_js(&self.router.preview(request, memory.0.as_ref())))
    }

    pub fn forget(&self, memory: &mut Memory, id: Option<String>) {
        memory.0.iter_mut().for_each(|memory| memory.forget(&self.router, id.as_deref()));
    }

    pub fn conclude(
        &self,
        request: &str,
        text: &str,
        answer: Option<String>,
        memory: &mut Memory,
    ) -> Result<JsValue, JsError> {
        self.with_request(request, text, |request| {
            to_js(&self.router.conclude(request, answer.as_deref(), memory.0.as_mut()))
        })
    }

    #[wasm_bindgen(js_name = createMemory)]
    pub fn create_memory(&self, saved: Option<String>) -> Result<Memory, JsError> {
        let opened = saved.map(|saved| route::Memory::open(&saved, &self.router)).transpose().map_err(refuse)?;
        Ok(Memory(Some(opened.unwrap_or_default())))
    }

    pub fn learn(&self, memory: &mut Memory, text: &str, agent: &str) -> Result<JsValue, JsError> {
        argument(agent, "agent", |agent| memory.0.get_or_insert_default().learn(&self.router, &fold(text), agent))
            .map(|lesson| to_js(&lesson))
    }
}

impl Router {
    fn with_request(
        &self,
        fields: &str,
        text: &str,
        act: impl FnOnce(&Request) -> JsValue,
    ) -> Result<JsValue, JsError> {
        argument(fields, "request", |fields| Ok(act(&Request::read(fields, text, &fold(text), &self.router)?)))
    }
}
