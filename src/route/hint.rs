//! Ranks the agents for a message by four likenesses to their descriptions and examples.

use super::confidence::Evidence;
use super::examples::Examples;
use super::features::Features;
use super::{Memory, Router, Scope};

/// What counts how much: the agent's direction, the spelling, its nearest example, and its nearest words.
const WEIGHTS: [f32; 4] = [0.36, 0.8, 0.15, 0.21];
/// How much more the spelling counts in Chinese, where there are examples: the table knows less of it.
const UNSPACED_BOOST: f32 = 11.0;

pub struct Hint {
    /// The candidates' positions and scores, best first.
    pub ranked: Vec<(usize, f32)>,
    pub confidence: f32,
    pub confident: bool,
    pub evidence: Evidence,
    pub(super) message: Features,
    /// Each agent's four likenesses, its lead in single words, and its total.
    numbers: Vec<f32>,
}

impl Hint {
    pub(super) fn likenesses(&self, agent: usize) -> [f32; 5] {
        std::array::from_fn(|at| self.numbers[at * self.numbers.len() / 6 + agent])
    }
}

/// Folded openings that say what to do, and not what it is about.
const VERBS: &str = "write |create |draft |generate |compose |make |explain |schreib|erstell|entwirf |erkla|e\u{301}cri|re\u{301}dige|cre\u{301}e|explique|写|起草|生成";
/// How far into a message they are looked for, in bytes.
const OPENING: usize = 24;
/// The confidence that the rest of such a message must have by itself.
const PLAUSIBLE: f32 = 0.6;

/// What follows the verb that a message opens with.
fn subject(folded: &str) -> Option<&str> {
    let opening = &folded[..folded.floor_char_boundary(OPENING)];
    let begins_word = |at: &usize| !opening[..*at].ends_with(|before: char| before.is_ascii_alphabetic());
    let end =
        VERBS.split('|').find_map(|verb| Some(opening.find(verb).filter(begins_word)? + verb.trim_end().len()))?;
    Some(folded[end..].trim_start_matches(|letter: char| letter.is_ascii_alphabetic()))
}

impl Router {
    /// "Write a poem" is not for the one agent that writes, if that writes emails.
    pub fn hint(&self, folded: &str, scope: &Scope, memory: Option<&Memory>) -> Hint {
        let mut hint = self.compare(folded, scope, memory);
        if let Some(subject) = (hint.confident && !hint.ranked.is_empty()).then(|| subject(folded)).flatten() {
            let rest = self.compare(subject, scope, memory);
            let support = if rest.ranked[0].0 == hint.ranked[0].0 { rest.confidence } else { 0.0 };
            if support < PLAUSIBLE {
                hint.confidence = support.midpoint(hint.confidence);
                hint.confident = hint.confidence >= self.min_confidence;
            }
        }
        hint
    }

    pub(super) fn compare(&self, folded: &str, scope: &Scope, memory: Option<&Memory>) -> Hint {
        let features = Features::of(folded, self.table.as_deref());
        let profile = |agent| memory.and_then(|memory| memory.profiles.get(&agent)).unwrap_or(&self.profiles[agent]);
        let count = self.agents.len();
        let mut numbers = vec![0.0; 6 * count];
        let mut parts = numbers.chunks_exact_mut(count.max(1));
        let [direction, spelling, nearest, topics, word_leads, total] =
            [(); 6].map(|()| parts.next().unwrap_or_default());
        let learnt = memory.map(|memory| &memory.examples);

        let length = self.compare_spelling(&features, learnt, spelling);
        spelling
            .iter_mut()
            .enumerate()
            .for_each(|(agent, score)| *score /= length * profile(agent).spelling.sqrt().max(1e-3));
        if let Some(spread) =
            self.spread.as_ref().filter(|_| count > 0 && features.meaning.dot(&features.meaning) > 0.0)
        {
            let mut centred = features.meaning.clone();
            centred.add(&spread.centre, -1.0);
            let (centred, meaning) = (centred.unit().pack(), features.meaning.pack());
            direction.iter_mut().enumerate().for_each(|(agent, score)| *score = profile(agent).direction.dot(&centred));
            let sets = || [&self.examples].into_iter().chain(learnt);
            sets().for_each(|examples| examples.nearest(&meaning, nearest));
            let share = |weight: f32| weight * weight.sqrt();
            let all_shares: f32 = features.topics.iter().map(|topic| share(topic.weight)).sum();
            for topic in &features.topics {
                total.fill(0.0);
                sets().for_each(|examples| examples.nearest_topic(topic, total));
                topics
                    .iter_mut()
                    .zip(&*total)
                    .for_each(|(score, best)| *score += best * share(topic.weight) / all_shares);
                let (agent, lead) = leader(total);
                word_leads[agent] += lead;
            }
        }
        let weights = self.weights(&features);
        for agent in 0..count {
            total[agent] = weights[0] * direction[agent]
                + weights[1] * spelling[agent]
                + weights[2] * nearest[agent]
                + weights[3] * topics[agent];
        }

        let mut ranked: Vec<_> = self.candidates(scope).map(|agent| (agent, total[agent])).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let Some(&(best, _)) = ranked.first().filter(|(best, _)| spelling[*best] > 0.0 || topics[*best] > 0.0) else {
            return Hint {
                ranked,
                confidence: 0.0,
                confident: false,
                evidence: Evidence::default(),
                message: features,
                numbers,
            };
        };
        // An agent that is not allowed is a rival too: a message that is meant for it is not clearly another's.
        let rivals: Vec<_> = self.candidates(&Scope::default()).filter(|agent| *agent != best).collect();
        let evidence = Evidence::of(
            best,
            &rivals,
            [total, direction, spelling, nearest, topics, word_leads],
            profile(best).count,
            &features,
        );
        let confidence = evidence.chance(self.table.is_some());
        Hint { ranked, confidence, confident: confidence >= self.min_confidence, evidence, message: features, numbers }
    }

    fn weights(&self, message: &Features) -> [f32; 4] {
        let of_examples = 1.0 - (self.agents.len() as f32 / self.example_count.max(1) as f32).min(1.0);
        let boost = UNSPACED_BOOST * of_examples * message.unspaced as f32 / message.words.max(1) as f32;
        let mut weights = WEIGHTS;
        weights[1] *= 1.0 + boost;
        // Keeps the totals in the range that the confidence knows.
        weights.map(|weight| weight / (1.0 + boost / 3.0))
    }

    /// Adds each agent's product with the message's spelling to `scores`, and returns that spelling's length.
    fn compare_spelling(&self, features: &Features, learnt: Option<&Examples>, scores: &mut [f32]) -> f32 {
        let mut squares = 1e-6;
        for (part, weight) in &features.spelling {
            let (own, learnt) =
                (self.examples.spellings.get(part), learnt.and_then(|learnt| learnt.spellings.get(part)));
            let weight = weight * self.rarity(own);
            // What no example has is half evidence against all of them.
            squares += weight * weight * if own.or(learnt).is_some() { 1.0 } else { 0.5 };
            for postings in [own, learnt].into_iter().flatten() {
                // What many agents share tells little of which is meant.
                let weight = weight / (postings.agents.len() as f32).sqrt();
                postings.agents.iter().for_each(|(agent, theirs)| scores[*agent as usize] += weight * theirs);
            }
        }
        squares.sqrt()
    }
}

/// The agent with the highest score, and how far the next is behind.
fn leader(scores: &[f32]) -> (usize, f32) {
    let (mut leader, mut first, mut second) = (0, 0.0, 0.0);
    for (agent, &score) in scores.iter().enumerate() {
        if score > first {
            (leader, first, second) = (agent, score, first);
        } else if score > second {
            second = score;
        }
    }
    (leader, first - second)
}
