//! From a request to its agent, by the cheapest step that can tell.

use super::classifier::{self, MAX_SHOWN, Prompt};
use super::follow::Chances;
use super::small_talk::is_small_talk;
use super::{AUTO, Hint, Learnt, Memory, Router, Scope};
use crate::hash;
use crate::input::{Checked, Input, MAX_ID};
use serde::Serialize;

/// With no more chance than this that it follows up, a message is judged as a first one is.
const UNLIKELY: f32 = 0.02;

/// A hint this sure needs only to be well ahead of staying: short requests all read a little like follow-ups.
const CERTAIN: f32 = 0.995;

pub struct Request<'a> {
    pub text: &'a str,
    pub folded: &'a str,
    pub selected: Option<String>,
    pub previous: Option<String>,
    pub arena: bool,
    pub has_classifier: bool,
    pub scope: Scope,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Route {
    pub agent: Option<String>,
    pub reason: RouteReason,
    /// What the memory has learnt from this request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lesson: Option<Learnt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(export))]
pub enum RouteReason {
    Pinned,
    Single,
    FollowUp,
    Trivial,
    Cached,
    Local,
    Classified,
    Fallback,
    NoAgents,
    NotAllowed,
    ArenaNeedsAgent,
    /// Only in a preview: the classifier would be asked.
    Unsure,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Step {
    Done(Route),
    /// Ask the classifier, and `conclude` with its answer.
    Ask(Prompt),
}

impl<'a> Request<'a> {
    pub fn read(fields: &Input, text: &'a str, folded: &'a str, router: &Router) -> Checked<Self> {
        fields.object(&["selected", "previous", "arena", "classifier", "allowedAgentSlugs"])?;
        let slug = |name| Checked::Ok(fields.field(name).optional(|slug| slug.text(MAX_ID))?.map(String::from));
        Ok(Self {
            text,
            folded,
            selected: slug("selected")?.filter(|slug| slug != AUTO),
            previous: slug("previous")?,
            arena: fields.field("arena").flag()?,
            has_classifier: fields.field("classifier").flag()?,
            scope: router.scope(&fields.field("allowedAgentSlugs"))?,
        })
    }
}

fn refusal(reason: RouteReason) -> Local {
    Local::Decided(Route { agent: None, reason, lesson: None })
}

/// What the steps without the classifier come to.
enum Local {
    Decided(Route),
    /// With the best guess.
    Unsure(usize, Box<Hint>),
}

impl Router {
    /// What `begin` would do. It changes nothing.
    pub fn preview(&self, request: &Request, memory: Option<&Memory>) -> Route {
        match self.decide(request, memory) {
            Local::Decided(route) => route,
            Local::Unsure(guess, _) => self.route(guess, RouteReason::Unsure),
        }
    }

    pub fn begin(&self, request: &Request, memory: Option<&mut Memory>) -> Step {
        let hint = match self.decide(request, memory.as_deref()) {
            Local::Decided(route) => return Step::Done(self.noted(request, route, memory)),
            Local::Unsure(_, hint) => hint,
        };
        // The previous agent is always shown, as the message may go on with it in other words.
        let previous = self.candidate(request.previous.as_deref(), &request.scope);
        let others = hint.ranked.iter().map(|(agent, _)| *agent).filter(|agent| Some(*agent) != previous);
        let shown = previous.into_iter().chain(others).take(MAX_SHOWN).map(|agent| &self.agents[agent]);
        Step::Ask(classifier::prompt(shown, previous.map(|agent| &self.agents[agent]), request.text))
    }

    /// A correction is the request that `previous` has answered, sent again to another agent.
    fn noted(&self, request: &Request, mut route: Route, memory: Option<&mut Memory>) -> Route {
        let (Some(memory), Some(agent)) = (memory, &route.agent) else { return route };
        let answered_by = memory
            .answered(request.folded)
            .filter(|by| *by != agent && request.previous.as_deref().is_none_or(|previous| previous == *by));
        if route.reason == RouteReason::Pinned && answered_by.is_some() && !self.reads_as_follow_up(request.folded) {
            route.lesson = memory.correct(self, request.folded, agent);
        }
        memory.note_route(request.folded, agent);
        route
    }

    fn decide(&self, request: &Request, memory: Option<&Memory>) -> Local {
        use RouteReason::{ArenaNeedsAgent, Cached, Fallback, FollowUp, NoAgents, NotAllowed, Pinned, Single, Trivial};
        let to = |agent, reason| Local::Decided(self.route(agent, reason));
        if let Some(pin) = &request.selected {
            let pinned =
                self.position(pin).filter(|&agent| self.agents[agent].is_visible && request.scope.allows(agent));
            return pinned.map_or(refusal(NotAllowed), |agent| to(agent, Pinned));
        }
        if request.arena {
            return refusal(ArenaNeedsAgent);
        }
        let mut candidates = self.candidates(&request.scope);
        match (candidates.next(), candidates.next()) {
            (None, _) => return refusal(NoAgents),
            (Some(only), None) => return to(only, Single),
            _ => {}
        }
        let previous = self.candidate(request.previous.as_deref(), &request.scope);
        if is_small_talk(request.folded) {
            return to(self.last_resort(request), if previous.is_some() { FollowUp } else { Trivial });
        }
        let is_follow_up = || previous.is_some() && self.reads_as_follow_up(request.folded);
        let recalled =
            memory.into_iter().flat_map(|memory| memory.recall(request.folded, self.context(request), !is_follow_up()));
        if let Some(agent) = recalled.into_iter().find_map(|slug| self.candidate(Some(slug), &request.scope)) {
            return to(agent, Cached);
        }
        // "Why?" went to one agent once. With another previous agent, or other candidates, that answer is no evidence.
        let memory = memory.filter(|memory| !memory.has_answer_to(request.folded));
        let hint = self.hint(request.folded, &request.scope, memory);
        let mut guess = hint.ranked[0].0;
        if let Some(previous) = previous {
            let sequel = self.sequel(request.folded, &hint, previous);
            let (Chances { stays, moves }, sure) = (sequel.chances(), self.sure());
            guess = if stays >= moves { previous } else { sequel.other };
            if stays >= sure.stays && guess == previous {
                return to(previous, FollowUp);
            }
            let is_certain = hint.confidence >= CERTAIN && moves > 2.0 * stays && self.own_minimum.is_none();
            let is_clear = hint.confident
                && hint.ranked[0].0 == guess
                && (stays < UNLIKELY || is_certain || !request.has_classifier);
            if guess != previous && (moves >= sure.moves && !self.fits_excluded_agent(request) || is_clear) {
                return to(guess, RouteReason::Local);
            }
        } else if hint.confident {
            return to(guess, RouteReason::Local);
        }
        if request.has_classifier { Local::Unsure(guess, hint.into()) } else { to(self.last_resort(request), Fallback) }
    }

    /// No answer means that the classifier failed or timed out.
    pub fn conclude(&self, request: &Request, answer: Option<&str>, mut memory: Option<&mut Memory>) -> Route {
        let named = answer.and_then(|answer| classifier::named_agent(answer, &self.agents));
        let Some(agent) = named.filter(|&agent| self.is_candidate(agent, &request.scope)) else {
            return self.noted(request, self.route(self.last_resort(request), RouteReason::Fallback), memory);
        };
        let slug = &self.agents[agent].slug;
        if let Some(memory) = &mut memory {
            // "Make it shorter" says nothing of the agent that it stayed with, nor does a second best of the first.
            let is_example = request.previous.as_ref() != Some(slug) && !self.fits_excluded_agent(request);
            memory.note_answer(self, request.folded, slug, self.context(request), is_example);
        }
        self.noted(request, self.route(agent, RouteReason::Classified), memory)
    }

    fn fits_excluded_agent(&self, request: &Request) -> bool {
        let best = || self.hint(request.folded, &Scope::default(), None).ranked.first().map(|(agent, _)| *agent);
        request.scope.is_narrowed() && best().is_some_and(|agent| !request.scope.allows(agent))
    }

    fn route(&self, agent: usize, reason: RouteReason) -> Route {
        Route { agent: Some(self.agents[agent].slug.clone()), reason, lesson: None }
    }

    fn candidate(&self, slug: Option<&str>, scope: &Scope) -> Option<usize> {
        self.position(slug?).filter(|&agent| self.is_candidate(agent, scope))
    }

    /// The previous agent, else the default, else the first. There is one, or the ladder would have ended.
    fn last_resort(&self, request: &Request) -> usize {
        let mut preferred = [&request.previous, &self.default_agent].into_iter();
        let preferred = preferred.find_map(|slug| self.candidate(slug.as_deref(), &request.scope));
        preferred.or_else(|| self.candidates(&request.scope).next()).unwrap_or_default()
    }

    /// What a classifier's answer depended on beside the message: the candidates, in any order, and the previous agent.
    fn context(&self, request: &Request) -> u64 {
        let slug = |agent: usize| self.agents[agent].slug.as_bytes();
        let previous = self.candidate(request.previous.as_deref(), &request.scope).map_or(&[][..], slug);
        let candidates =
            self.candidates(&request.scope).fold(0u64, |sum, agent| sum.wrapping_add(hash::stable(&[slug(agent)])));
        hash::stable(&[&candidates.to_le_bytes(), previous])
    }
}
