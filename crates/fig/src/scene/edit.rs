//! Setting a field, and what that leaves to be done.

use super::{Node, Scene};
use crate::{Kind, Record, Result, Value, error::require, limits};

bitflags::bitflags! {
    /// What is out of date in a node.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(crate) struct Needs: u8 {
        /// Its size, or the places of its children or its glyphs.
        const LAYOUT = 1;
        /// Its stored outlines.
        const OUTLINE = 2;
        /// Its glyphs.
        const GLYPHS = 4;
    }
}

impl Needs {
    /// What a change to `field` does to a node, and whether its parent may have to make room.
    pub(crate) fn after(field: &str, record: &Record) -> (Self, bool) {
        let is_undrawn = |paints, geometry| record.is_painted(paints) && record[geometry].list().is_empty();
        match field {
            "textData" | "fontName" | "fontSize" | "lineHeight" | "letterSpacing" | "textCase" => {
                (Self::GLYPHS | Self::LAYOUT, false)
            }
            "textAlignHorizontal"
            | "textAlignVertical"
            | "textAutoResize"
            | "textDecoration"
            | "textTruncation"
            | "maxLines"
            | "paragraphIndent"
            | "paragraphSpacing" => (Self::LAYOUT, false),
            "fillPaints" if is_undrawn(field, "fillGeometry") => (Self::OUTLINE, false),
            "strokePaints" if is_undrawn(field, "strokeGeometry") => (Self::OUTLINE, false),
            "transform" | "visible" => (Self::empty(), true),
            "size" | "minSize" | "maxSize" | "bordersTakeSpace" | "booleanOperation" => (Self::LAYOUT, true),
            "strokeWeight" | "strokeAlign" if record["bordersTakeSpace"].is_true() => {
                (Self::OUTLINE | Self::LAYOUT, false)
            }
            "strokeWeight" | "strokeAlign" | "strokeCap" | "strokeJoin" | "miterLimit" | "dashPattern"
            | "vectorData" | "count" | "starInnerScale" | "arcData" => (Self::OUTLINE, false),
            _ if field.starts_with("stack") || field.starts_with("grid") => (Self::LAYOUT, true),
            _ if ["corner", "rectangle", "border"].iter().any(|start| field.starts_with(start)) => {
                (Self::OUTLINE, false)
            }
            _ => (Self::empty(), false),
        }
    }
}

impl Scene<'_> {
    /// Sets a field as a person would: it leaves the style or the variable that gave it, and in an
    /// instance it becomes an override.
    pub fn set(&mut self, node: Node, field: &str, value: impl Into<Value>) -> Result<()> {
        require!(!matches!(field, "guid" | "parentIndex" | "type" | "phase"), "{field} cannot be set");
        self.leave_style(node, field)?;
        let value = value.into();
        self.leave_variables(node, field, &value)?;
        self.assign(node, field, value)
    }

    /// Sets each of a record's fields.
    pub fn set_all(&mut self, node: Node, fields: &Record) -> Result<()> {
        fields.fields().try_for_each(|(field, value)| self.set(node, field, value))
    }

    /// Sets its corner radii, clockwise from the top left.
    pub fn set_radii(&mut self, node: Node, radii: [f64; 4]) -> Result<()> {
        let (kind, are_alike) = (self.kind(node), radii.iter().all(|radius| *radius == radii[0]));
        let is_box = kind.is_frame() || matches!(kind, Kind::Rectangle | Kind::Section);
        self.expect(node, "a shape with corners", |kind| {
            is_box || (are_alike && matches!(kind, Kind::Polygon | Kind::Star | Kind::Vector))
        })?;
        if is_box {
            self.set_all(node, &Record::of_radii(radii))
        } else {
            self.set(node, "cornerRadius", radii[0])
        }
    }

    /// Like [`Scene::set`], but styles and variables stay attached.
    pub(crate) fn assign(&mut self, node: Node, field: &str, value: Value) -> Result<()> {
        if self.get(node)[field] == value {
            return Ok(());
        }
        self.keep_override(node, field, &value)?;
        self.derive(node, field, value)?;
        self.follow(node, field);
        Ok(())
    }

    /// Notes what a change to `field` leaves to be done.
    pub(crate) fn follow(&mut self, node: Node, field: &str) {
        if field == "name" && self.kind(node) == Kind::Variable {
            self.shortcuts.names = None;
        }
        let (needs, moves) = Needs::after(field, &self.get(node));
        if needs.contains(Needs::GLYPHS) || field == "textTruncation" {
            self.entry_mut(node).shaped = None;
        }
        if self.kind(node) == Kind::Text {
            self.entry_mut(node)
                .borrowed
                .take_if(|_| needs.contains(Needs::LAYOUT) && !moves && field != "textAutoResize");
            *self.changed_texts.entry(self.guid(node)).or_default() |= needs;
        }
        self.need(node, needs);
        if moves {
            self.need_room(self.parent(node));
        }
    }

    /// Stores something that was worked out, and does nothing more.
    pub(crate) fn derive(&mut self, node: Node, field: &str, value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        if matches!(field, "size" | "transform") {
            let fits = |(_, number): (&str, &Value)| {
                number.number().is_some_and(|number| number.abs() <= limits::MAGNITUDE.into())
            };
            require!(
                value.record().fields().all(fits),
                "the {field} of {} would be past ±{}",
                self.describe(node),
                limits::MAGNITUDE
            );
        }
        if self.get(node)[field] != value {
            self.entry_mut(node).record.get_or_insert_default().set(field, value);
            self.unwritten.insert(node);
        }
        Ok(())
    }

    pub(crate) fn need(&mut self, node: Node, needs: Needs) {
        if !needs.is_empty() {
            self.entry_mut(node).needs |= needs;
            self.pending.insert((self.ancestors(node).count(), node));
        }
    }

    /// Has a parent follow its children, if it is one that does.
    pub(crate) fn need_room(&mut self, parent: Option<Node>) {
        let follows = |&parent: &Node| self.kind(parent).is_group() || self.is_stack(parent);
        if let Some(parent) = parent.filter(follows) {
            self.need(parent, Needs::LAYOUT);
        }
    }

    /// Fails unless `node` is of one of these kinds.
    pub fn expect(&self, node: Node, what: &str, is_right: impl FnOnce(Kind) -> bool) -> Result<()> {
        require!(is_right(self.kind(node)), "{} is not {what}", self.describe(node));
        Ok(())
    }
}
