//! The tools, by subject. Each is an argument type, whose doc comments the model reads, and a function.
#![allow(clippy::needless_pass_by_value, reason = "every tool has one signature")]

mod analysis;
mod batch;
mod code;
mod create;
mod diff;
pub(crate) mod documents;
mod export;
mod find;
mod fonts;
mod import;
mod layout;
mod outline;
mod overlaps;
mod read;
mod structure;
mod style;
mod text;
mod variables;
mod vectors;
mod view;

use std::sync::LazyLock;

use crate::operation::Operation;

/// What every subject needs.
mod prelude {
    pub(super) use schemars::JsonSchema;
    pub(super) use serde::{Deserialize, Serialize};
    pub(super) use serde_json::json;
    pub(super) use toolyard_fig::Kind;

    pub(super) use super::{choice, echo};
    pub(super) use crate::{Json, Outcome, editor::Editor, operation::operations};
}

/// Declares an enum of strings.
macro_rules! choice {
    ($name:ident: $($member:ident),+) => {
        #[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "SCREAMING_SNAKE_CASE")]
        enum $name { $($member),+ }
    };
}
use choice;

impl crate::editor::Editor<'_> {
    /// Sets the properties in `fields` that are not null, and answers with them and the node's id.
    fn update(&mut self, id: &str, fields: &crate::Json) -> crate::Outcome {
        let node = self.node(id)?;
        self.set_given(node, fields)?;
        Ok(echo(&self.id(node), fields))
    }

    /// Like [`Self::update`], but answers with the present value of each property in `fields`.
    fn update_showing(&mut self, id: &str, fields: &crate::Json) -> crate::Outcome {
        let (mut answer, node) = (self.update(id, fields)?, self.node(id)?);
        let (names, view) =
            (fields.as_object().into_iter().flat_map(|fields| fields.keys()), self.scene.view(node));
        names.for_each(|name| answer[name] = self.property(node, &view, name).into());
        Ok(answer)
    }

    /// Like [`Self::update`], but answers with the names of the properties.
    fn update_some(&mut self, id: &str, fields: &crate::Json) -> crate::Outcome {
        let node = self.node(id)?;
        Ok(serde_json::json!({"id": self.id(node), "updated": self.set_given(node, fields)?}))
    }
}

/// An id, and those of `fields` that are not null.
fn echo(id: &str, fields: &crate::Json) -> crate::Json {
    let shown = |value: &crate::Json| value.as_f64().map_or_else(|| value.clone(), crate::values::number);
    let given = fields.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    [("id", id.into())].into_iter().chain(given.map(|(name, value)| (name.as_str(), shown(value)))).collect()
}

/// All the tools that work inside a document.
pub(crate) fn operations() -> &'static [Operation] {
    static ALL: LazyLock<Vec<Operation>> = LazyLock::new(|| {
        let subjects = [
            read::operations,
            outline::operations,
            find::operations,
            view::operations,
            create::operations,
            structure::operations,
            style::operations,
            layout::operations,
            text::operations,
            vectors::operations,
            variables::operations,
            import::operations,
            analysis::operations,
            fonts::operations,
            overlaps::operations,
            diff::operations,
            batch::operations,
        ];
        let exports = export::operations().into_iter().chain(code::operations()).map(Operation::exporting);
        subjects.into_iter().flat_map(|subject| subject()).chain(exports).collect()
    });
    &ALL
}
