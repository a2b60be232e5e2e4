//! `keepModel`'s side. Arguments arrive as JSON, and an error that a call is about is in the inbox.

use super::convert::to_js;
use super::now;
use super::server::{parse, rulebook, with_error};
use crate::failure::Verdict;
use crate::policy::{self, Next, Reason};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Models(policy::Models);

#[wasm_bindgen]
impl Models {
    #[wasm_bindgen(constructor)]
    pub fn new(names: &str, rules: &str) -> Result<Self, JsError> {
        Ok(Self(policy::Models::new(parse(names)?, rulebook(rules)?)))
    }

    pub fn begin(&mut self, consent: &str, seed: u32) -> Result<u32, JsError> {
        Ok(self.0.begin(parse(consent)?, seed.into(), now()))
    }

    pub fn abandoned(&mut self, call: u32, until: f64) {
        self.0.abandoned(call, until as _, now());
    }

    #[wasm_bindgen(js_name = isPatient)]
    pub fn is_patient(&self, call: u32) -> bool {
        self.0.is_patient(call)
    }

    pub fn end(&mut self, call: u32) {
        self.0.end(call);
    }

    pub fn choose(&self, named: Option<String>) -> usize {
        self.0.choose(named.as_deref(), now())
    }

    pub fn ask(&mut self, call: u32, model: usize) -> JsValue {
        to_js(&self.0.ask(call, model, now()))
    }

    pub fn firsts(&self) -> Vec<u32> {
        self.0.firsts()
    }

    pub fn responded(&mut self, call: u32, model: usize) {
        self.0.responded(call, model, now());
    }

    pub fn failed(&mut self, call: u32, model: usize, due: f64, text_end: usize, end: usize, status: u16) {
        with_error(text_end, end, status, |(verdict, _)| self.0.failed(call, model, &verdict, due as _, now()));
    }

    pub fn forbids(&self, text_end: usize, end: usize, status: u16) -> JsValue {
        with_error(text_end, end, status, |error| to_js(&self.0.forbids(error, now())))
    }

    pub fn ended(
        &mut self,
        call: u32,
        attempt: &str,
        text_end: usize,
        end: usize,
        status: u16,
    ) -> Result<JsValue, JsError> {
        let attempt = parse(attempt)?;
        Ok(with_error(text_end, end, status, |error| to_js(&self.0.ended(call, &attempt, error, now()))))
    }

    pub fn next(&self, call: u32) -> JsValue {
        to_js(&self.0.next(call, now()))
    }

    pub fn go(&mut self, call: u32) -> JsValue {
        to_js(&self.0.go(call, now()))
    }
}

/// The sentence for an error that is passed on with `next` still to do, or after giving up.
#[wasm_bindgen(js_name = lastSentence)]
pub fn last_sentence(next: &str, text_end: usize, end: usize, status: u16) -> Result<String, JsError> {
    let next: Option<Next> = parse(next)?;
    Ok(with_error(text_end, end, status, |(verdict, _)| match next {
        Some(Next::Stop { reason }) => Reason::sentence(Some(reason), &verdict, now()),
        Some(Next::Wait { until, .. }) => Reason::sentence(None, &Verdict { retry_at: Some(until), ..verdict }, now()),
        _ => Reason::sentence(None, &verdict, now()),
    }))
}

#[wasm_bindgen]
pub struct Joiner(crate::answer::Joiner);

#[wasm_bindgen]
impl Joiner {
    #[wasm_bindgen(constructor)]
    pub fn new(before: &str) -> Self {
        Self(crate::answer::Joiner::new(before))
    }

    pub fn instruction(&self) -> String {
        self.0.instruction()
    }

    pub fn push(&mut self, piece: &str) -> String {
        self.0.push(piece)
    }

    #[wasm_bindgen(js_name = isJoined)]
    pub fn is_joined(&self) -> bool {
        self.0.is_joined()
    }

    pub fn finish(&mut self) -> String {
        self.0.finish()
    }
}
