//! Random stories of tabs, of one chat and of a server's turns, judged by what the docs promise.
//! `RUNS=1000000 cargo test --profile long --test simulation` runs more of them, and `SEED` tells one.
#![cfg(not(target_arch = "wasm32"))]

mod browser;
mod chat;
mod checker;
mod story;
mod turns;

/// `run` tells a seed's story, and returns how often it sent.
fn simulate(runs: u64, run: fn(u64, bool) -> Result<u64, String>) {
    let number = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let seeds = number("SEED").map_or(0..number("RUNS").unwrap_or(runs), |seed| seed..seed + 1);
    let mut sends = 0;
    for seed in seeds.clone() {
        sends += run(seed, number("SEED").is_some()).unwrap_or_else(|broken| panic!("SEED={seed}: {broken}"));
    }
    println!("{} stories, {sends} sends", seeds.end - seeds.start);
    assert!(sends >= seeds.end - seeds.start || number("SEED").is_some(), "the stories hardly send");
}

#[test]
fn no_story_breaks_a_guard_or_loses_a_failure() {
    simulate(4000, story::run);
}

#[test]
fn a_chat_sends_each_message_once_and_nothing_unwanted() {
    simulate(1000, chat::run);
}

#[test]
fn a_server_runs_each_turn_once_and_nothing_unwanted() {
    simulate(1000, turns::run);
}
