//! Prints for each message of the task on standard input, after its `previous` agent: the best other agent, its cues, and
//! what else it is judged by. `tools/table/follow.py` fits the weights to that.

use keepturn::input::Input;
use keepturn::route::{Router, Scope, Table, is_small_talk};
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let task: Value = serde_json::from_reader(std::io::stdin().lock())?;
    let table = std::env::args().nth(1).and_then(|path| Table::read(std::fs::read(path).ok()?));
    let fold = |text: &str| text.nfkd().collect::<String>().to_lowercase();
    let router =
        Router::new(&Input::new(&json!({ "agents": task["agents"] }), "options"), table.map(Into::into), &fold)?;
    for query in task["queries"].as_array().into_iter().flatten() {
        let folded = fold(query["text"].as_str().unwrap_or_default());
        let previous = router.position(query["previous"].as_str().unwrap_or_default()).ok_or("no previous agent")?;
        let sequel = router.sequel(&folded, &router.hint(&folded, &Scope::default(), None), previous);
        println!(
            "{}",
            json!([task["agents"][sequel.other]["slug"], is_small_talk(&folded), sequel.cues, sequel.signals])
        );
    }
    Ok(())
}
