//! Whether a message stays with the agent that answered last, goes to the best other, or is for neither. A small network
//! weighs its wording against how well it fits each. `tools/table/follow.py` fits the weights.

mod cues;
mod weights;
mod wording;

use super::confidence::ln;
use super::features::Features;
use super::{Hint, Router, Scope};
use wording::cues_of;

const SIGNALS: usize = 30;
/// The log odds from which a message is a follow-up by its wording alone, and so nothing to learn from.
const PLAIN_FOLLOW_UP: f32 = 1.5;

/// What a message is judged by after `previous`.
pub struct Sequel {
    pub other: usize,
    /// Those of the message, and of its last sentence.
    pub cues: [Vec<String>; 2],
    /// The first two are the log odds of those.
    pub signals: [f32; SIGNALS],
}

/// The chances that it stays, and that it goes to the other agent.
pub struct Chances {
    pub stays: f32,
    pub moves: f32,
}

fn last_sentence(folded: &str) -> &str {
    let text = super::text::head(folded, 600).trim_end_matches(|last: char| !last.is_alphanumeric());
    let ends = [". ", "! ", "? ", "。"].iter().filter_map(|end| Some(text.rfind(end)? + end.len()));
    ends.max().map_or(folded, |start| &folded[start..])
}

/// The score of `previous`, the best other's, and the most that another leads by in single words.
fn standing(hint: &Hint, previous: usize) -> [f32; 3] {
    hint.ranked.iter().fold([0.0; 3], |[own, other, lead], &(agent, score)| match agent == previous {
        true => [score, other, lead],
        false => [own, other.max(score), lead.max(hint.likenesses(agent)[4])],
    })
}

impl Router {
    /// There must be another candidate than `previous`.
    pub fn sequel(&self, folded: &str, hint: &Hint, previous: usize) -> Sequel {
        let mut others = hint.ranked.iter().filter(|(agent, _)| *agent != previous);
        let (other, theirs) = others.next().copied().unwrap_or((previous, 0.0));
        let third = others.next().map_or(0.0, |(_, score)| *score);
        let own = hint.ranked.iter().find(|(agent, _)| *agent == previous).map_or(0.0, |(_, score)| *score);
        let (cues, message) = (cues_of(folded, hint.message.language), &hint.message);
        let ([a, b], leads) = ([previous, other].map(|agent| hint.likenesses(agent)), hint.ranked[0].0 == previous);
        let odds = (ln(hint.confidence + 0.01) - ln(1.01 - hint.confidence)) / 4.0;
        let topics = message.topics.iter().map(|topic| topic.weight);
        // "Great. Am I free on Monday?" begins as a follow-up, and ends as a new request.
        let closing = last_sentence(folded);
        let alone = (closing.len() < folded.len()).then(|| self.compare(closing, &Scope::default(), None));
        let [end_own, end_other, _] = standing(alone.as_ref().unwrap_or(hint), previous);
        let closing_cues = cues_of(closing, message.language);
        let [_, _, word_lead] = standing(hint, previous);
        let signals = [
            wording::odds(&cues) / 4.0,
            wording::odds(&closing_cues) / 4.0,
            f32::from(alone.is_some()),
            2.0 * end_own,
            2.0 * end_other,
            word_lead.sqrt(),
            hint.ranked.iter().filter(|(_, score)| *score > own).take(6).count() as f32 / 6.0,
            2.0 * own,
            2.0 * theirs,
            2.0 * third,
            if leads { odds + 1.2 } else { 0.0 },
            if leads { 0.0 } else { odds + 1.2 },
            f32::from(leads),
            a[0],
            a[1].sqrt(),
            a[2],
            a[3],
            a[4].sqrt(),
            b[0],
            b[1].sqrt(),
            b[2],
            b[3],
            b[4].sqrt(),
            1.0 / (self.profiles[other].count.max(1) as f32).sqrt(),
            ln(message.words.clamp(1, 60) as f32) / 3.0,
            ln(topics.clone().sum::<f32>().min(30.0) + 1.0) / 2.0,
            topics.fold(0.0, f32::max) / 2.0,
            ln(hint.ranked.len().min(30) as f32) / 3.0,
            f32::from(self.table.is_none()),
            message.unspaced as f32 / message.words.max(1) as f32,
        ];
        Sequel { other, cues: [cues, closing_cues], signals }
    }

    /// The chances from which the classifier is not asked. With few examples a change of agent is easier to miss, and the
    /// bar for a hint is higher too.
    pub(super) fn sure(&self) -> Chances {
        let [stays, moves] = weights::SURE;
        let own = |default| self.own_minimum.unwrap_or(default);
        Chances { stays: own(stays + (self.min_confidence - 0.83) / 8.0), moves: own(moves) }
    }

    pub(super) fn reads_as_follow_up(&self, folded: &str) -> bool {
        let language = Features::of(folded, self.table.as_deref()).language;
        let cues = cues_of(folded, language);
        // Shortness is not enough: "I was charged twice" is a request.
        let points_back =
            cues.iter().any(|cue| ["#back", "#edit", "#more", "#doubt", "^#link"].contains(&cue.as_str()));
        points_back && wording::odds(&cues) >= PLAIN_FOLLOW_UP
    }
}

impl Sequel {
    pub fn chances(&self) -> Chances {
        let (mut stays, mut moves) = (weights::BIAS[0], weights::BIAS[1]);
        for unit in &weights::UNITS {
            let (inputs, [bias, to_stays, to_moves]) =
                unit.split_last_chunk().map(|(inputs, rest)| (inputs, *rest)).unwrap_or_default();
            let value =
                (bias + inputs.iter().zip(self.signals).map(|(weight, signal)| weight * signal).sum::<f32>()).max(0.0);
            (stays, moves) = (stays + to_stays * value, moves + to_moves * value);
        }
        let (stays, moves) = (stays.min(30.0).exp(), moves.min(30.0).exp());
        Chances { stays: stays / (1.0 + stays + moves), moves: moves / (1.0 + stays + moves) }
    }
}
