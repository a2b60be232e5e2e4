use crate::support::*;
use keepturn::chat::{Command, Event, Phase, Reason};
use keepturn::policy::rules::{Effect, Rule, builtins};

fn fail(chat: &mut Chat, model: &str, text: &str) {
    chat.fail_with(text, |failed| {
        (failed.model, failed.models) = (Some(model.into()), vec!["a".into(), "b".into(), "c".into()])
    });
}

#[track_caller]
fn expect_model_after(chat: &mut Chat, model: &str, wait: i64) {
    chat.expect_send_after(seconds(wait));
    assert_eq!(chat.last_action().model.as_deref(), Some(model));
}

#[test]
fn each_model_is_tried_after_three_seconds_and_then_the_one_that_is_free_first() {
    let mut chat = Chat::enabled();
    fail(&mut chat, "a", "429: try again in 90s");
    assert!(matches!(chat.phase(), Phase::Counting { pending, .. } if pending.rule == "model-fallback"));
    expect_model_after(&mut chat, "b", 3);
    fail(&mut chat, "b", "429: try again in 43s");
    chat.reload();
    chat.report(loaded("turn"));
    expect_model_after(&mut chat, "c", 3);
    fail(&mut chat, "c", "model not found");
    expect_model_after(&mut chat, "b", 40);
    assert_eq!(chat.last_action().attempt, 1);
}

#[test]
fn a_fallback_starts_no_cooldown_and_another_failure_stays_with_its_model() {
    let mut chat = Chat::enabled();
    fail(&mut chat, "a", "Overloaded");
    chat.wait_for_send();
    fail(&mut chat, "b", "500 Internal Server Error");
    expect_model_after(&mut chat, "b", 3);
}

#[test]
fn if_no_model_exists_it_stops() {
    let mut chat = Chat::enabled();
    for model in ["a", "b", "c"] {
        fail(&mut chat, model, "model not found");
        chat.advance(seconds(3));
    }
    chat.expect_stop(Reason::NoRule);
}

#[test]
fn the_switch_and_a_stop_rule_hold_a_fallback_back() {
    let mut chat = Chat::with_rule(Rule { effect: Effect::Stop, ..phrase_rule("audit") });
    fail(&mut chat, "a", "429: audit");
    chat.expect_stop(Reason::StopRule);
    chat.report(Event::Sent);
    chat.command(Command::SetEnabled(false));
    fail(&mut chat, "a", "429");
    chat.expect_stop(Reason::Disabled);
}

#[test]
fn fallbacks_count_as_unattended_and_each_turn_starts_from_the_default() {
    let mut chat = Chat::enabled();
    for _ in 0..20 {
        fail(&mut chat, "a", "Overloaded");
        expect_model_after(&mut chat, "b", 3);
        chat.report(Event::Finished);
    }
    fail(&mut chat, "a", "Overloaded");
    chat.expect_stop(Reason::UnattendedLimit);
}

#[test]
fn a_failure_that_names_no_model_is_that_of_the_last_send() {
    let mut chat = Chat::enabled();
    for (model, wait) in [("b", 3), ("c", 3), ("a", 94)] {
        chat.fail_with("429: try again in 100s", |failed| failed.models = vec!["a".into(), "b".into(), "c".into()]);
        expect_model_after(&mut chat, model, wait);
    }
}

#[test]
fn no_other_model_is_tried_where_the_rule_is_off() {
    let mut chat = Chat::enabled();
    chat.set_rules(builtins().into_iter().map(|rule| Rule { enabled: false, ..rule }).collect());
    fail(&mut chat, "a", "429");
    chat.expect_stop(Reason::NoRule);
    chat.report(Event::Sent);
    fail(&mut chat, "a", "model not found");
    expect_model_after(&mut chat, "b", 3);
}

#[test]
fn a_wait_of_up_to_ten_seconds_is_waited_out() {
    for (wait, model, after) in [(10, "a", 10), (11, "b", 3)] {
        let mut chat = Chat::enabled();
        fail(&mut chat, "a", &format!("429: try again in {wait}s"));
        expect_model_after(&mut chat, model, after);
    }
}
