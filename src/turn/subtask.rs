//! A subtask's progress in the root chat.

/// The progress as a data part under the subtask's own path. Whatever `data` is, even a `finish` or a root's part id, it
/// can neither collide with the root's parts nor end its step. A later one of the same `part` replaces the earlier.
pub fn progress_event(path: &[String], name: &str, part: &str, data: &str) -> String {
    let id = serde_json::to_string(&(path, part)).and_then(|id| serde_json::to_string(&id)).unwrap_or_default();
    let name = serde_json::to_string(name).unwrap_or_default();
    format!(
        r#"{{"type":"data-keepturn-subtask","id":{id},"data":{{"name":{name},"depth":{},"progress":{data}}}}}"#,
        path.len()
    )
}
