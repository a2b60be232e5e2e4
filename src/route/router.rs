//! The agents, and what their descriptions and examples say. It remembers nothing of the messages that it routes.

use super::agent::MAX_AGENTS;
use super::confidence;
use super::examples::{Examples, Postings, Profile};
use super::features::Features;
use super::spread::Spread;
use super::vector::Vector;
use super::{Agent, Table};
use crate::input::{Checked, Input, MAX_ID};
use fnv::FnvHashMap;
use std::rc::Rc;

pub struct Router {
    pub(super) agents: Vec<Agent>,
    pub(super) default_agent: Option<String>,
    pub(super) table: Option<Rc<Table>>,
    positions: FnvHashMap<String, usize>,
    pub min_confidence: f32,
    /// The app's own `minConfidence`, which then also holds for staying and moving.
    pub(super) own_minimum: Option<f32>,
    pub(super) examples: Examples,
    pub(super) example_count: usize,
    pub(super) profiles: Vec<Profile>,
    pub(super) spread: Option<Spread>,
}

/// Which agents a request allows.
#[derive(Default)]
pub struct Scope(Option<Vec<bool>>);

impl Scope {
    pub fn is_narrowed(&self) -> bool {
        self.0.is_some()
    }

    pub fn allows(&self, agent: usize) -> bool {
        self.0.as_ref().is_none_or(|allowed| allowed[agent])
    }
}

impl Router {
    /// `fold` gives a text in NFKD and lower case.
    pub fn new(options: &Input, table: Option<Rc<Table>>, fold: &dyn Fn(&str) -> String) -> Checked<Self> {
        options.object(&["agents", "defaultAgent", "timeoutMs", "minConfidence", "table"])?;
        options.field("timeoutMs").optional(|timeout| timeout.integer(1, i32::MAX.into()))?;
        let chance = |value: &Input| {
            value
                .value
                .as_f64()
                .filter(|chance| (0.0..=1.0).contains(chance))
                .ok_or_else(|| value.must_be("a number from 0 to 1"))
        };
        let (agents, positions) = Agent::read_all(&options.field("agents"))?;
        let examples = agents.iter().filter(|agent| agent.is_routable()).map(|agent| agent.examples.len());
        let mut router = Self {
            default_agent: options.field("defaultAgent").optional(Input::id)?,
            min_confidence: options
                .field("minConfidence")
                .optional(chance)?
                .map_or(confidence::default_minimum(examples, table.is_some()), |chance| chance as f32),
            own_minimum: options.field("minConfidence").optional(chance)?.map(|chance| chance as f32),
            profiles: agents.iter().map(|_| Profile::default()).collect(),
            agents,
            table,
            positions,
            examples: Examples::default(),
            example_count: 0,
            spread: None,
        };
        router.study(fold);
        Ok(router)
    }

    fn study(&mut self, fold: &dyn Fn(&str) -> String) {
        let mut read = Vec::new();
        for (position, agent) in self.agents.iter().enumerate().filter(|(_, agent)| agent.is_routable()) {
            let about = [&agent.name, ". ", &agent.description].concat();
            read.extend(
                [&about]
                    .into_iter()
                    .chain(&agent.examples)
                    .map(|text| (position, Features::of(&fold(text), self.table.as_deref()))),
            );
        }
        self.example_count = read.len();
        for (part, _) in read.iter().flat_map(|(_, features)| &features.spelling) {
            self.examples.spellings.entry(*part).or_default().count += 1;
        }
        for (agent, features) in &read {
            let spelling = self.weigh(features);
            add(&mut self.examples, None, *agent, &mut self.profiles[*agent], features, &spelling);
        }
        if self.table.is_some() {
            let means: Vec<_> = self.profiles.iter().map(mean).collect();
            let spread = Spread::of(
                &read.iter().map(|(agent, features)| (*agent, &features.meaning)).collect::<Vec<_>>(),
                &means,
            );
            self.profiles.iter_mut().zip(means).for_each(|(profile, mean)| profile.direction = spread.direction(mean));
            self.spread = Some(spread);
        }
    }

    /// Rare parts of a spelling weigh more.
    pub(super) fn rarity(&self, postings: Option<&Postings>) -> f32 {
        confidence::ln((self.example_count as f32 + 1.0) / (postings.map_or(0, |postings| postings.count) as f32 + 1.0))
            .max(0.0)
            + 1.0
    }

    /// An example's spelling, weighted and at length 1.
    fn weigh(&self, features: &Features) -> Vec<f32> {
        let weights =
            features.spelling.iter().map(|(part, weight)| weight * self.rarity(self.examples.spellings.get(part)));
        let length = weights.clone().map(|weight| weight * weight).sum::<f32>().sqrt();
        weights.map(|weight| weight / length).collect()
    }

    /// Adds a memory's example. Its profiles include the router's own examples.
    pub(super) fn teach(
        &self,
        examples: &mut Examples,
        profiles: &mut FnvHashMap<usize, Profile>,
        agent: usize,
        folded: &str,
    ) {
        let (own, features) = (&self.profiles[agent], Features::of(folded, self.table.as_deref()));
        let profile = profiles.entry(agent).or_insert_with(|| own.clone());
        add(examples, Some(&self.examples), agent, profile, &features, &self.weigh(&features));
    }

    pub(super) fn aim(&self, profile: &mut Profile) {
        self.spread.iter().for_each(|spread| profile.direction = spread.direction(mean(profile)));
    }

    pub fn position(&self, slug: &str) -> Option<usize> {
        self.positions.get(slug).copied()
    }

    /// From `allowedAgentSlugs`.
    pub fn scope(&self, slugs: &Input) -> Checked<Scope> {
        let mut allowed = (!slugs.value.is_null()).then(|| vec![false; self.agents.len()]);
        for position in slugs.list(10 * MAX_AGENTS, |slug| Ok(self.position(slug.text(MAX_ID)?)))?.into_iter().flatten()
        {
            allowed.iter_mut().for_each(|allowed| allowed[position] = true);
        }
        Ok(Scope(allowed))
    }

    pub(super) fn is_candidate(&self, agent: usize, scope: &Scope) -> bool {
        self.agents[agent].is_routable() && scope.allows(agent)
    }

    pub(super) fn candidates(&self, scope: &Scope) -> impl Iterator<Item = usize> {
        (0..self.agents.len()).filter(move |&agent| self.is_candidate(agent, scope))
    }
}

fn mean(profile: &Profile) -> Vector {
    profile.meaning.clone().scaled(1.0 / profile.count.max(1) as f32)
}

/// Adds an example to `examples`, which may lie on top of `beneath`.
fn add(
    examples: &mut Examples,
    beneath: Option<&Examples>,
    agent: usize,
    profile: &mut Profile,
    features: &Features,
    weights: &[f32],
) {
    for ((part, _), weight) in features.spelling.iter().zip(weights) {
        let before = examples.add_spelling(agent, *part, *weight)
            + beneath.map_or(0.0, |beneath| beneath.spelling(agent, *part));
        profile.spelling += weight * (weight + 2.0 * before);
    }
    examples.add_meaning(agent, features);
    profile.meaning.add(&features.meaning, 1.0);
    profile.count += 1;
}
