//! Rules on their way to a server, and as a server is given them.

use super::{Match, Rule, Rulebook, builtins, read};
use crate::input::{Checked, Input, parse};

impl Rulebook {
    /// `json` is a list of rules, to which none is added; or `null` for the built-in ones.
    pub fn of_option(json: &str) -> Checked<Self> {
        let list = parse(json, "rules")?;
        Ok(Self::new(if list.is_null() { builtins() } else { read::all(&Input::new(&list, "rules"))? }))
    }

    /// As JSON, unless they do what the built-in ones do.
    pub fn for_server(&self) -> &Option<String> {
        self.for_server.get_or_init(|| for_server(&self.rules))
    }
}

/// The person's rules as a server gets them: without names, replies or phrases, which may be private. A rule that needs a
/// phrase is left out, as it would not match in the tab either.
fn for_server(rules: &[Rule]) -> Option<String> {
    let is_usable = |rule: &&Rule| rule.enabled && rule.r#match.phrases.is_empty();
    let plain = |rule: &Rule| Rule {
        name: "-".into(),
        reply_text: None,
        builtin: false,
        r#match: Match { except: Vec::new(), ..rule.r#match.clone() },
        ..rule.clone()
    };
    let strip = |rules: &[Rule]| Vec::from_iter(rules.iter().filter(is_usable).map(plain));
    Some(strip(rules)).filter(|own| *own != strip(&builtins())).and_then(|own| serde_json::to_string(&own).ok())
}
