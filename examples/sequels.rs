//! Prints for each message of the task on standard input, after its `previous` agent: the best other agent, its cues, and
//! what else it is judged by. `tools/table/follow.py` fits the weights to that.

mod task;

use keepturn::route::{Scope, is_small_talk};
use serde_json::json;
use task::fold;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (task, router) = task::read()?;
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
