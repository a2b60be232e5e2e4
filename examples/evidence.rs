//! Prints for each labelled message of the task on standard input: whether the hint was right, what the confidence is
//! judged by, and the confidence that it needs. `tools/table/calibrate.py` fits the weights to that.

mod task;

use keepturn::route::Scope;
use serde_json::json;
use task::fold;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (task, router) = task::read()?;
    for query in task["queries"].as_array().into_iter().flatten() {
        let hint = router.hint(&fold(query["text"].as_str().unwrap_or_default()), &Scope::default(), None);
        let is_right = task["agents"][hint.ranked[0].0]["slug"] == query["agent"];
        println!("{}", json!([is_right, hint.evidence.0.to_vec(), router.min_confidence]));
    }
    Ok(())
}
