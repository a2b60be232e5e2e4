//! A cut answer goes on in the same message. The model is asked to repeat its last words, which settles spaces and half
//! words. It may repeat more, start over or go straight on, and no text may come twice. Lengths leave white space out.

/// About how much the model is asked to repeat.
const CUE: usize = 32;
/// A shorter overlap may be chance.
const SURE: usize = 12;
/// How much a model may say before it repeats the cue.
const PREAMBLE: usize = 160;
/// How far back a repetition may begin, other than at the start.
const REACH: usize = 8000;

pub struct Joiner {
    before: String,
    /// Its characters, each with its place.
    letters: Vec<(usize, char)>,
    cue: usize,
    held: String,
    /// The held characters, each with the place of its end.
    heard: Vec<(usize, char)>,
    /// Where in `letters` a repetition may have begun that is still going on.
    starts: Vec<usize>,
    /// How much of `heard` repeats the end, and how much the start.
    overlap: usize,
    restated: usize,
    is_joined: bool,
}

fn letters(text: &str) -> impl Iterator<Item = (usize, char)> {
    text.char_indices().filter(|(_, letter)| !letter.is_whitespace())
}

fn is_same(a: char, b: char) -> bool {
    a == b || a.to_lowercase().eq(b.to_lowercase())
}

impl Joiner {
    pub fn new(before: &str) -> Self {
        let letters = Vec::from_iter(letters(before));
        let latest = letters.len().saturating_sub(CUE);
        let begins_word = |at: &usize| *at == 0 || before[..letters[*at].0].ends_with(char::is_whitespace);
        let cue = (latest.saturating_sub(CUE)..=latest).rfind(begins_word).unwrap_or(latest);
        let earliest = letters.len().saturating_sub(REACH);
        let starts = (0..letters.len()).filter(|at| *at == 0 || *at >= earliest).collect();
        let (held, heard, is_joined) = (String::new(), Vec::new(), letters.is_empty());
        Self { before: before.into(), letters, cue, held, heard, starts, overlap: 0, restated: 0, is_joined }
    }

    /// What the model is told after the text so far.
    pub fn instruction(&self) -> String {
        let cue = self.letters.get(self.cue).map_or("", |(at, _)| self.before[*at..].trim_end());
        // A model that is given the words in quotes answers in quotes.
        ["Your answer was cut off. Write the rest of it, and do not mention the interruption. Begin with exactly these words:\n\n", cue].concat()
    }

    pub fn is_joined(&self) -> bool {
        self.is_joined
    }

    /// Takes the next piece of the continuation, and returns what is new of it.
    pub fn push(&mut self, piece: &str) -> String {
        if self.is_joined {
            return piece.into();
        }
        let offset = self.held.len();
        self.held.push_str(piece);
        for (at, letter) in letters(piece) {
            self.hear(offset + at + letter.len_utf8(), letter);
            // With the letter after an overlap comes the white space between them.
            if self.heard.len() > self.overlap && self.is_settled() {
                return self.finish();
            }
        }
        String::new()
    }

    fn hear(&mut self, end: usize, letter: char) {
        let count = self.heard.len();
        self.heard.push((end, letter));
        self.starts.retain(|start| is_same(self.letters[start + count].1, letter));
        if self.starts.first() == Some(&0) {
            self.restated = count + 1;
        }
        if let Some(start) = self.starts.pop_if(|start| *start + count + 1 == self.letters.len()) {
            self.overlap = count + 1;
            // In a text that repeats itself, more would match by chance.
            if start == self.cue && self.starts.len() > 1 {
                self.starts.clear();
            }
        } else if self.starts.is_empty() && self.ends_as_before() {
            self.overlap = count + 1;
        }
    }

    /// Whether a short overlap is the last word again, and not a chance likeness to the next one.
    fn is_word(&self) -> bool {
        let (start, end) = (self.letters.len() - self.overlap, self.heard[self.overlap - 1].0);
        let (at, first) = self.letters[start];
        let is_next_word = self.held.starts_with(char::is_whitespace) || self.before.ends_with(char::is_whitespace);
        let is_whole = !self.held[end..].starts_with(char::is_alphanumeric) && (self.overlap > 2 || start == 0);
        let begins = start == 0 || !self.before[..at].ends_with(char::is_alphanumeric) || !first.is_ascii();
        (start == 0 || first.is_alphanumeric()) && begins && (!is_next_word || is_whole)
    }

    fn ends_as_before(&self) -> bool {
        let cue = &self.letters[self.letters.len().saturating_sub(CUE * 3 / 4)..];
        let mut pairs = cue.iter().rev().zip(self.heard.iter().rev());
        cue.len() >= SURE && self.heard.len() >= cue.len() && pairs.all(|(a, b)| is_same(a.1, b.1))
    }

    /// Where the last words end if they come again with other punctuation, or after a few words of the model's own.
    fn loose_overlap(&self) -> usize {
        let said = self.letters.iter().rev().map(|(_, letter)| *letter).filter(|letter| letter.is_alphabetic());
        let likeness = |end: &usize| {
            let again =
                self.heard[..*end].iter().rev().map(|(_, letter)| *letter).filter(|letter| letter.is_alphabetic());
            said.clone().zip(again).take_while(|(a, b)| is_same(*a, *b)).count()
        };
        let ends = (1..=self.heard.len().min(2 * PREAMBLE)).rev().filter(|end| self.heard[end - 1].1.is_alphabetic());
        // Models use their last noun again all the time.
        let three_words =
            self.before.split_whitespace().rev().take(3).flat_map(str::chars).filter(|letter| letter.is_alphabetic());
        let least = three_words.count().clamp(SURE - 2, CUE);
        let Some(end) = ends.max_by_key(likeness).filter(|end| likeness(end) >= least) else { return 0 };
        let marks = self.letters.iter().rev().take_while(|(_, letter)| !letter.is_alphabetic()).count();
        let repeated = self.letters[self.letters.len() - marks..].iter().zip(&self.heard[end..]);
        end + repeated.take_while(|(a, b)| a.1 == b.1).count()
    }

    fn is_settled(&self) -> bool {
        let patience = PREAMBLE + if self.restated >= SURE { self.letters.len() } else { 0 };
        self.starts.is_empty() && (self.overlap >= SURE || self.heard.len() > patience)
    }

    /// The continuation has ended, or something else follows. Returns what is new of all that is held.
    pub fn finish(&mut self) -> String {
        if std::mem::replace(&mut self.is_joined, true) {
            return String::new();
        }
        if (1..SURE).contains(&self.overlap) && !self.is_word() {
            self.overlap = 0;
        }
        if self.overlap == 0 && self.restated < SURE {
            self.overlap = self.loose_overlap();
        }
        let after = |count: usize| &self.held[count.checked_sub(1).map_or(0, |last| self.heard[last].0)..];
        match () {
            () if !self.starts.is_empty() && self.heard.len() >= SURE => String::new(),
            // It started over, and then chose other words. The sentence in which it did so stays whole.
            () if self.overlap < SURE && self.restated >= SURE => {
                let said = &self.held[..self.held.len() - after(self.restated).len()];
                let rest = &self.held[said.rfind(['.', '!', '?', '\n']).map_or(0, |end| end + 1)..];
                ["\n\n", rest.trim_start()].concat()
            }
            () => self.spaced(after(self.overlap)),
        }
    }

    fn spaced(&self, rest: &str) -> String {
        let sent = &self.before[self.before.trim_end().len()..];
        let lacks_space = self.before.ends_with(['.', '!', '?', ':']) && rest.starts_with(char::is_uppercase);
        let first_word = rest.trim_start_matches('"').split_once(' ').map_or("", |(word, _)| word);
        let is_word = first_word.starts_with(char::is_uppercase)
            && first_word.trim_end_matches(',').chars().all(char::is_alphabetic);
        let begins_anew = is_word && self.before.ends_with(|last: char| last.is_lowercase() || last == ',');
        match rest.strip_prefix(sent) {
            _ if self.overlap == 0 && lacks_space => [" ", rest].concat(),
            _ if self.overlap == 0 && begins_anew => ["\n\n", rest].concat(),
            _ if self.overlap == 0 && sent != " " => rest.into(),
            Some(rest) => rest.into(),
            None => rest.trim_start_matches(' ').into(),
        }
    }
}
