//! How much a message reads like a follow-up, by its wording alone.

use super::super::table::Language;
use super::super::text;
use super::{cues, weights};
use fnv::FnvHashMap;

/// What follows these words is a paste, or says nothing more of what the message is.
const MAX_WORDS: usize = 32;
const LONGEST_CHINESE_CUE: usize = 3;

type Forms = FnvHashMap<&'static str, Vec<&'static str>>;

struct Lexicon {
    /// For English, German, French and Chinese.
    forms: [Forms; 4],
    weights: FnvHashMap<&'static str, f32>,
}

thread_local! {
    static LEXICON: Lexicon = Lexicon {
        forms: [cues::ENGLISH, cues::GERMAN, cues::FRENCH, cues::CHINESE].map(forms),
        weights: weights::CUES.split(' ').filter_map(weight).collect(),
    };
}

fn forms(lines: &'static str) -> Forms {
    let mut forms = Forms::default();
    for (cue, list) in lines.lines().filter_map(|line| line.split_once(' ')) {
        list.split(' ').for_each(|form| forms.entry(form).or_default().push(cue));
    }
    forms
}

fn weight(entry: &'static str) -> Option<(&'static str, f32)> {
    let (cue, tenths) = entry.rsplit_once('=')?;
    Some((cue, f32::from(tenths.parse::<i8>().ok()?) / 10.0))
}

/// Each cue once. Those of the first word come again after a `^`, and English pairs of words are joined by a `_`.
pub fn cues_of(folded: &str, language: Language) -> Vec<String> {
    let mut words = Vec::new();
    text::each_word(text::head(folded, 20 * MAX_WORDS), |word| words.push(String::from(word)));
    let is_chinese = words.iter().any(|word| word.starts_with(text::is_unspaced));
    let length = words.len().div_ceil(if is_chinese { 2 } else { 1 });
    let mut found =
        vec![String::from("#"), format!("#{}", [2, 4, 6, 9, 14, 24].partition_point(|most| *most < length))];
    found.extend(folded.trim_end().ends_with('?').then(|| "#?".into()));
    words.truncate(MAX_WORDS);
    LEXICON.with(|Lexicon { forms, .. }| {
        let knows = |at: usize| words.iter().filter(|word| forms[at].contains_key(word.as_str())).count();
        // The table's guess is weak on a few words, and there is none without it.
        let own = [Language::English, Language::German, Language::French].iter().position(|known| *known == language);
        let spoken = (0..3).max_by_key(|at| 2 * knows(*at) + if own == Some(*at) { 3 } else { 0 }).unwrap_or(0);
        for (at, word) in words.iter().enumerate() {
            let start = found.len();
            if word.starts_with(text::is_unspaced) {
                let runs = (at + 1..=words.len().min(at + LONGEST_CHINESE_CUE)).map(|end| words[at..end].concat());
                found.extend(runs.filter_map(|run| forms[3].get(run.as_str())).flatten().map(|cue| String::from(*cue)));
            } else if word.starts_with(|first: char| first.is_ascii_digit()) {
                found.push("#number".into());
            } else {
                found.extend(forms[spoken].get(word.as_str()).into_iter().flatten().map(|cue| String::from(*cue)));
                found.extend((spoken == 0).then(|| word.clone()));
            }
            if at == 0 {
                found.extend(Vec::from_iter(found[start..].iter().map(|cue| format!("^{cue}"))));
            } else if spoken == 0 && !is_chinese {
                found.push(format!("{}_{word}", words[at - 1]));
            }
        }
    });
    found.sort_unstable();
    found.dedup();
    found
}

/// The log odds that a message with these cues goes on from the answer before it.
pub fn odds(cues: &[String]) -> f32 {
    LEXICON.with(|lexicon| cues.iter().filter_map(|cue| lexicon.weights.get(cue.as_str())).sum())
}
