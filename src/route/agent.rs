use super::AUTO;
use crate::input::{Checked, Input};
use fnv::FnvHashMap;

pub const MAX_AGENTS: usize = 10_000;
const MAX_EXAMPLES: usize = 10_000;
const MAX_TEXT: usize = 100_000;

pub struct Agent {
    pub slug: String,
    pub name: String,
    pub description: String,
    pub examples: Vec<String>,
    pub is_visible: bool,
    pub makes_images: bool,
}

impl Agent {
    /// Fields that we do not know are the app's own, as agents come straight from its database.
    fn read(agent: &Input) -> Checked<Self> {
        if !agent.value.is_object() {
            return Err(agent.must_be("an object"));
        }
        let slug = agent.field("slug").id()?;
        if slug.trim().eq_ignore_ascii_case(AUTO) {
            return Err(agent.field("slug").must_be("a slug other than \"auto\", which means Auto"));
        }
        let models = agent.field("supportedModels");
        if models.list(crate::policy::MAX_MODELS, Input::id)?.is_empty() && !models.value.is_null() {
            return Err(models.must_be("a list of at least one model"));
        }
        let behavior = agent.field("primaryBehavior").optional(|name| name.one_of(&["chat", "image-generation"]))?;
        Ok(Self {
            slug,
            name: agent.field("name").text(MAX_TEXT)?.into(),
            description: agent.field("description").optional(|text| text.text(MAX_TEXT))?.unwrap_or_default().into(),
            examples: agent.field("examples").list(MAX_EXAMPLES, |text| Ok(text.text(MAX_TEXT)?.into()))?,
            is_visible: agent.field("visibleInChat").optional(Input::boolean)?.unwrap_or(true),
            makes_images: behavior == Some(1),
        })
    }

    /// The agents, and the position of each by its slug.
    pub fn read_all(list: &Input) -> Checked<(Vec<Self>, FnvHashMap<String, usize>)> {
        let (mut agents, mut positions) = (Vec::new(), FnvHashMap::default());
        for item in list.items(MAX_AGENTS)? {
            let agent = Self::read(&item)?;
            if positions.insert(agent.slug.clone(), agents.len()).is_some() {
                return Err(item.field("slug").must_be("unique, and no duplicate of another agent's"));
            }
            agents.push(agent);
        }
        Ok((agents, positions))
    }

    /// Whether Auto may pick it.
    pub fn is_routable(&self) -> bool {
        self.is_visible && !self.makes_images
    }
}
