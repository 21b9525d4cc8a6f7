//! What a node is, in the Plugin API's terms rather than the file's.

use crate::Record;

/// The type of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Document,
    Page,
    Section,
    Frame,
    Group,
    Component,
    ComponentSet,
    Instance,
    Boolean,
    Rectangle,
    Ellipse,
    Line,
    Polygon,
    Star,
    Vector,
    Text,
    Slice,
    Variable,
    Collection,
    /// One that this crate keeps but knows nothing about.
    Other,
}

/// Each kind, with its name in the Plugin API and its `type` in the file.
const KINDS: [(Kind, &str, &str); 19] = [
    (Kind::Document, "DOCUMENT", "DOCUMENT"),
    (Kind::Page, "PAGE", "CANVAS"),
    (Kind::Section, "SECTION", "SECTION"),
    (Kind::Frame, "FRAME", "FRAME"),
    (Kind::Group, "GROUP", "FRAME"),
    (Kind::Component, "COMPONENT", "SYMBOL"),
    (Kind::ComponentSet, "COMPONENT_SET", "FRAME"),
    (Kind::Instance, "INSTANCE", "INSTANCE"),
    (Kind::Boolean, "BOOLEAN_OPERATION", "BOOLEAN_OPERATION"),
    (Kind::Rectangle, "RECTANGLE", "ROUNDED_RECTANGLE"),
    (Kind::Ellipse, "ELLIPSE", "ELLIPSE"),
    (Kind::Line, "LINE", "LINE"),
    (Kind::Polygon, "POLYGON", "REGULAR_POLYGON"),
    (Kind::Star, "STAR", "STAR"),
    (Kind::Vector, "VECTOR", "VECTOR"),
    (Kind::Text, "TEXT", "TEXT"),
    (Kind::Slice, "SLICE", "SLICE"),
    (Kind::Variable, "VARIABLE", "VARIABLE"),
    (Kind::Collection, "VARIABLE_COLLECTION", "VARIABLE_SET"),
];

impl Kind {
    pub(crate) fn of(record: &Record) -> Self {
        match record["type"].text() {
            "FRAME" if record["isStateGroup"].is_true() => Self::ComponentSet,
            "FRAME"
                if record["resizeToFit"].is_true() && matches!(record["stackMode"].text(), "" | "NONE") =>
            {
                Self::Group
            }
            "GROUP" => Self::Group,
            "RECTANGLE" => Self::Rectangle,
            stored => KINDS.iter().find(|(.., name)| *name == stored).map_or(Self::Other, |(kind, ..)| *kind),
        }
    }

    /// The kind with this name in the Plugin API.
    pub fn named(name: &str) -> Option<Self> {
        KINDS.iter().find(|(_, known, _)| *known == name).map(|(kind, ..)| *kind)
    }

    /// Its name in the Plugin API.
    pub fn name(self) -> &'static str {
        KINDS.iter().find(|(kind, ..)| *kind == self).map_or("OTHER", |(_, name, _)| name)
    }

    pub(crate) fn stored(self) -> &'static str {
        KINDS.iter().find(|(kind, ..)| *kind == self).map_or("NONE", |(.., stored)| stored)
    }

    /// Whether it has a size of its own, within which it lays out its children.
    pub fn is_frame(self) -> bool {
        matches!(self, Self::Frame | Self::Component | Self::ComponentSet | Self::Instance)
    }

    /// Whether its size is that of its children.
    pub fn is_group(self) -> bool {
        matches!(self, Self::Group | Self::Boolean)
    }

    /// Whether it stands on a page.
    pub fn is_layer(self) -> bool {
        !matches!(self, Self::Document | Self::Page | Self::Variable | Self::Collection)
    }

    /// Whether layers can be inside it.
    pub fn has_children(self) -> bool {
        self.is_frame() || self.is_group() || matches!(self, Self::Page | Self::Section)
    }
}
