//! Named styles. A node keeps a copy of its style's fields, but Figma lets that go stale.

use super::{Node, Scene};
use crate::{Record, Result, Value};

struct Style {
    /// What the Plugin API calls it.
    name: &'static str,
    /// The fields that link to it, in new files and in old.
    links: [&'static str; 2],
    fields: &'static [&'static str],
}

const STYLES: [Style; 4] = [
    Style { name: "fill", links: ["styleIdForFill", "inheritFillStyleID"], fields: &["fillPaints"] },
    Style {
        name: "stroke",
        links: ["styleIdForStrokeFill", "inheritFillStyleIDForStroke"],
        fields: &["strokePaints"],
    },
    Style { name: "effect", links: ["styleIdForEffect", "inheritEffectStyleID"], fields: &["effects"] },
    Style {
        name: "text",
        links: ["styleIdForText", "inheritTextStyleID"],
        fields: &[
            "fontName",
            "fontSize",
            "lineHeight",
            "letterSpacing",
            "textCase",
            "textDecoration",
            "paragraphIndent",
            "paragraphSpacing",
        ],
    },
];

impl Scene<'_> {
    /// Its fields as they look: [`Scene::get`], with the present values of its styles and colour variables.
    pub fn view(&self, node: Node) -> Record {
        self.view_of(node, self.get(node))
    }

    /// Like [`Scene::view`], for a part of a node: a run of its text, or a region of a vector.
    pub fn view_of(&self, node: Node, part: Record) -> Record {
        self.recolored(node, &self.styled(part))
    }

    /// The fills that show on the run of a text, or the region of a vector, that has this style. `view` is the node's.
    pub fn part_fills(&self, node: Node, view: &Record, style: u32) -> Vec<Record> {
        let mut styles = ["textData", "vectorData"]
            .into_iter()
            .flat_map(|data| view[data]["styleOverrideTable"].records());
        let own = styles.find(|own| style != 0 && own["styleID"].uint() == Some(style.into()));
        let own = own.map(|own| self.view_of(node, own.clone()));
        own.as_ref().filter(|own| !own["fillPaints"].is_absent()).unwrap_or(view).shown("fillPaints")
    }

    /// The document's named styles, those copied from libraries included. Each has a `styleType`.
    pub fn all_styles(&self) -> Vec<Node> {
        let is_style =
            |record: Record| !record["styleType"].is_absent() && !record["isSoftDeleted"].is_true();
        self.internal_nodes().into_iter().filter(|&node| is_style(self.get(node))).collect()
    }

    /// Its named styles, each with what it styles: `fill`, `stroke`, `effect` or `text`.
    pub fn styles(&self, node: Node) -> Vec<(&'static str, Node)> {
        let record = self.get(node);
        STYLES.iter().filter_map(|style| Some((style.name, self.linked(&record, style)?))).collect()
    }

    pub(crate) fn styled(&self, mut record: Record) -> Record {
        for style in &STYLES {
            let Some(source) = self.linked(&record, style).map(|node| self.get(node)) else { continue };
            for &field in style.fields {
                record.set(field, &source[if field == "strokePaints" { "fillPaints" } else { field }]);
            }
        }
        record
    }

    /// Detaches the style that gives `field`, and keeps its look.
    pub(super) fn leave_style(&mut self, node: Node, field: &str) -> Result<()> {
        let Some(style) = STYLES.iter().find(|style| style.fields.contains(&field)) else { return Ok(()) };
        let record = self.get(node);
        let styled = self.styled(record.clone());
        for link in style.links.into_iter().filter(|&link| !record[link].is_absent()) {
            style.fields.iter().try_for_each(|&field| self.assign(node, field, styled[field].clone()))?;
            self.assign(node, link, self.no_link(node, link))?;
        }
        Ok(())
    }

    /// An override cannot remove a field, so there the link has to say "none".
    fn no_link(&self, node: Node, link: &str) -> Value {
        match self.is_layer(node) || self.master_of(node).is_some() {
            false => Value::Absent,
            true if link.starts_with("inherit") => crate::Guid::NONE.into(),
            true => crate::record! {"guid": crate::Guid::NONE}.into(),
        }
    }

    fn linked(&self, record: &Record, style: &Style) -> Option<Node> {
        let [new, old] = style.links.map(|link| &record[link]);
        if new.is_absent() { self.existing(old.guid()?) } else { self.referent(new) }
    }

    /// What a `StyleId`, a `VariableID` or the like names: by guid, or by its key in a library.
    pub(crate) fn referent(&self, reference: &Value) -> Option<Node> {
        let in_library = || {
            let key = Some(reference["assetRef"]["key"].text()).filter(|key| !key.is_empty())?;
            let keyed = |node: Node| (self.get(node)["key"].text().into(), self.guid(node));
            self.library
                .get_or_init(|| self.internal_nodes().into_iter().map(keyed).collect())
                .get(key)
                .copied()
        };
        self.existing(reference["guid"].guid().or_else(in_library)?)
    }
}
