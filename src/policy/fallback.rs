//! Which of an agent's models gets the next send.

use super::{Attempts, Failure, Tried};
use crate::failure::Kind;

/// Whether another model can help with a failure of this kind.
pub fn is_about_the_model(kind: Kind) -> bool {
    matches!(kind, Kind::RateLimit | Kind::Overloaded | Kind::UsageLimit | Kind::ModelNotFound)
}

pub enum Choice<'a> {
    /// The failure names no models, or no other would fare better.
    Same,
    Untried(&'a str),
    /// All have failed. These exist, in the order of the list.
    AllFailed(Vec<&'a Tried>),
}

pub fn choose<'a>(failure: &'a Failure, attempts: &'a Attempts) -> Choice<'a> {
    if failure.models.is_empty() || !is_about_the_model(failure.kind) {
        return Choice::Same;
    }
    let tried = |model: &String| attempts.tried.iter().find(|tried| tried.model == *model);
    match failure.models.iter().find(|model| tried(model).is_none()) {
        Some(model) => Choice::Untried(model),
        None => Choice::AllFailed(
            failure.models.iter().filter_map(tried).filter(|tried| tried.kind != Kind::ModelNotFound).collect(),
        ),
    }
}
