//! What is read from a text: its meaning by the table, and its spelling.

use super::table::{Entry, Language, Table};
use super::text;
use super::vector::{Signs, Vector};

/// The most characters of a text that are read. A message says what it wants at its start.
const MAX_READ: usize = 1500;
const LONGEST_WORD: usize = 40;
const SHORTEST_PIECE: usize = 4;
const LONGEST_CHINESE_WORD: usize = 4;
/// A word with a shorter vector has no topic of its own.
const TOPICAL: f32 = 0.5;
const PAIR_WEIGHT: f32 = 0.85;
const FRAGMENT_WEIGHT: f32 = 0.6;

/// A word with a topic.
#[derive(Clone, Copy)]
pub struct Topic {
    pub entry: Entry,
    pub signs: Signs,
    pub weight: f32,
}

#[derive(Default)]
pub struct Features {
    /// The sum of its words' vectors, at length 1.
    pub meaning: Vector,
    pub topics: Vec<Topic>,
    /// Hashes of its words, its pairs of words and its fragments of four letters, with their weights.
    pub spelling: Vec<(u32, f32)>,
    pub words: usize,
    pub language: Language,
    /// The words that the table has whole.
    pub known: usize,
    /// The characters of scripts without spaces, of which the table knows less.
    pub unspaced: usize,
    entries: Vec<Entry>,
}

fn mix(hash: u32, value: u32) -> u32 {
    (hash.rotate_left(13) ^ value).wrapping_mul(0x9e37_79b1)
}

impl Features {
    pub fn of(folded: &str, table: Option<&Table>) -> Self {
        let (mut joined, mut ends) = (String::with_capacity(folded.len().min(MAX_READ)), Vec::with_capacity(32));
        text::each_word(text::head(folded, MAX_READ), |word| {
            joined += text::head(word, LONGEST_WORD);
            ends.push(joined.len());
        });
        let words: Vec<&str> =
            ends.iter().scan(0, |start, &end| Some(&joined[std::mem::replace(start, end)..end])).collect();
        let mut features =
            Self { words: words.len(), spelling: Vec::with_capacity(joined.len() + words.len()), ..Self::default() };
        features.unspaced = words.iter().filter(|word| word.starts_with(text::is_unspaced)).count();
        // Without the table, a word's length is all that tells whether it has a topic.
        let by_length =
            |word: &&str| if table.is_none() && word.is_ascii() { (word.len() as f32 / 6.0).min(1.0) } else { 1.0 };
        let mut weights: Vec<_> = words.iter().map(by_length).collect();
        if let Some(table) = table {
            let language = language(&words, table);
            features.language = language;
            let mut index = 0;
            while index < words.len() {
                let whole = || Some((1, find(table, language, words[index])?));
                let Some((count, entry)) = chinese_word(table, &words[index..]).or_else(whole) else {
                    features.add_pieces(table, language, words[index]);
                    index += 1;
                    continue;
                };
                features.known += count;
                weights[index..index + count].fill(features.add(table, entry).min(1.5).sqrt().sqrt());
                index += count;
            }
            features.meaning = features.meaning.unit();
        }
        features.spell(&words, &weights);
        features
    }

    /// Returns the word's weight. A word counts once, however often it is said.
    fn add(&mut self, table: &Table, entry: Entry) -> f32 {
        let vector = table.vector(entry);
        let weight = vector.dot(&vector).sqrt();
        if !self.entries.contains(&entry) {
            self.entries.push(entry);
            self.meaning.add(&vector, 1.0);
            self.topics.extend((weight >= TOPICAL).then(|| Topic { entry, signs: vector.signs(), weight }));
        }
        weight
    }

    /// A compound, a rare form or a typo is read as the longest known words in it.
    fn add_pieces(&mut self, table: &Table, language: Language, word: &str) {
        let mut start = 0;
        while start + SHORTEST_PIECE <= word.len() && word.as_bytes()[0].is_ascii_lowercase() && word.is_ascii() {
            let mut ends = (start + SHORTEST_PIECE..=word.len().min(start + 14)).rev();
            match ends.find_map(|end| Some((end, find(table, language, &word[start..end])?))) {
                Some((end, entry)) => {
                    self.add(table, entry);
                    start = end;
                }
                None => start += 1,
            }
        }
    }

    fn spell(&mut self, words: &[&str], weights: &[f32]) {
        let mut seen = Vec::with_capacity(2 * words.len());
        let mut is_new = |hash| {
            let is_new = !seen.contains(&hash);
            seen.extend(is_new.then_some(hash));
            is_new
        };
        let mut previous = (0, 0.8);
        for (word, &weight) in words.iter().zip(weights) {
            let hash = word.bytes().fold(1, |hash, byte| mix(hash, byte.into()));
            let pair = mix(mix(2, previous.0), hash);
            if is_new(pair) {
                self.spelling.push((pair, PAIR_WEIGHT * (weight * previous.1).sqrt()));
            }
            previous = (hash, weight);
            if !is_new(hash) {
                continue;
            }
            self.spelling.push((hash, weight));
            if !word.starts_with(text::is_unspaced) {
                let mut window = u32::from(b'<');
                for (index, byte) in word.bytes().chain([b'>']).enumerate() {
                    window = window << 8 | u32::from(byte);
                    self.spelling.extend((index >= 2).then(|| (mix(3, window), FRAGMENT_WEIGHT * weight)));
                }
            }
        }
    }
}

/// The longest word that the first characters make, and how many they are.
fn chinese_word(table: &Table, words: &[&str]) -> Option<(usize, Entry)> {
    let characters =
        words.iter().take(LONGEST_CHINESE_WORD).take_while(|word| word.starts_with(text::is_unspaced)).count();
    (1..=characters).rev().find_map(|count| Some((count, table.find(Language::Chinese, &words[..count].concat())?)))
}

/// Every language falls back to English.
fn find(table: &Table, language: Language, word: &str) -> Option<Entry> {
    let own = if language == Language::English { None } else { table.find(language, word) };
    own.or_else(|| table.find(Language::English, word))
}

/// "War" and "pain" mean one thing among English words, and another among German or French ones.
fn language(words: &[&str], table: &Table) -> Language {
    let sample = || words.iter().filter(|word| word.len() > 1 && word.as_bytes()[0].is_ascii_lowercase()).take(12);
    let [german, french] = [Language::German, Language::French]
        .map(|language| sample().filter(|word| table.find(language, word).is_some()).count());
    match german.max(french) {
        most if 5 * most < 2 * sample().count() => Language::English,
        most if most == german => Language::German,
        _ => Language::French,
    }
}
