use keepturn::answer::Joiner;

const TEXT: &str = "The quarterly figures are in. Revenue rose by 12.5% in the north,\nand fell in the south. \
                    Überall sonst blieb er gleich: 数字没有变化。 We propose three steps, and list them below.";

fn joined(before: &str, continuation: &str, piece: usize) -> String {
    let mut joiner = Joiner::new(before);
    let letters = Vec::from_iter(continuation.chars());
    let new = String::from_iter(letters.chunks(piece).map(|piece| joiner.push(&String::from_iter(piece))));
    [before, &new, &joiner.finish()].concat()
}

fn cue(before: &str) -> String {
    Joiner::new(before).instruction().split_once("\n\n").unwrap().1.into()
}

#[test]
fn a_text_is_whole_wherever_it_is_cut_and_however_the_model_goes_on() {
    for (cut, _) in TEXT.char_indices().skip(1) {
        let (before, rest) = TEXT.split_at(cut);
        let cued = before.rfind(&cue(before)).unwrap();
        let earlier = before[..cued].trim_end().rfind(' ').unwrap_or(0);
        for continuation in [&TEXT[cued..], &TEXT[earlier..], TEXT, rest] {
            for piece in [1, 5, 1000] {
                assert_eq!(joined(before, continuation, piece), TEXT, "{before:?} and {continuation:?}");
            }
        }
    }
}

#[test]
fn what_a_model_says_before_the_last_words_is_dropped() {
    let before = "Revenue rose in the north, and fell in the so";
    for preamble in ["Sure, here is the rest: \"", "...", "**"] {
        let continuation = format!("{preamble}{}uth.", cue(before));
        assert_eq!(joined(before, &continuation, 3), format!("{before}uth."));
    }
}

#[test]
fn the_last_word_again_is_joined_and_a_like_word_is_not() {
    assert_eq!(joined("We saw the qu", "quick fox.", 1), "We saw the quick fox.");
    assert_eq!(joined("We chose plan a", " and went home.", 1), "We chose plan a and went home.");
    assert_eq!(joined("We went to the ", "theatre.", 1), "We went to the theatre.");
    assert_eq!(joined("That is all.", "Next comes more.", 4), "That is all. Next comes more.");
}

#[test]
fn a_model_that_starts_over_in_other_words_repeats_nothing() {
    let before = "Here are the three steps. First, open the lid and";
    let text = joined(before, "Here are the three steps. To begin, lift the cover.", 7);
    assert_eq!(text, format!("{before}\n\nTo begin, lift the cover."));
}

#[test]
fn a_text_that_repeats_itself_loses_nothing() {
    let before = "la ".repeat(40);
    assert_eq!(joined(&before, &format!("{} la la end", cue(&before)), 2), format!("{before}la la end"));
}

#[test]
fn the_last_words_with_other_punctuation_do_not_come_twice() {
    let before = "2. Put a tea bag in a cup.\n3. Pour the hot";
    assert_eq!(joined(before, "4. Pour the hot water into it.", 3), format!("{before} water into it."));
    assert_eq!(
        joined("It is scattered more than", "The sky is blue.", 3),
        "It is scattered more than\n\nThe sky is blue."
    );
}
