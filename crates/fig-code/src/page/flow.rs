//! Auto-layout, as flexbox and grid.

use toolyard_fig::{Axis, Record, Sizing, Track};
use toolyard_fig_render::{Result, number};

use super::{Builder, Element, Layer, position};
use crate::css::{Style, px, shorthand};

const PADDING: [&str; 4] = ["paddingTop", "paddingRight", "paddingBottom", "paddingLeft"];
pub(super) const SIDES: [&str; 2] = ["width", "height"];

fn alignment(name: &str) -> &'static str {
    match name {
        "CENTER" => "center",
        "MAX" => "flex-end",
        "BASELINE" => "baseline",
        "SPACE_EVENLY" | "SPACE_BETWEEN" => "space-between",
        _ => "flex-start",
    }
}

/// The space between a stack's children along its direction.
fn spacing(stack: &Record) -> f64 {
    if stack["stackPrimaryAlignItems"].text().starts_with("SPACE") {
        0.0
    } else {
        stack["stackSpacing"].or(0.0)
    }
}

/// Has a stack's children overlap and cover each other as in the design.
pub(super) fn order(parent: &Record, is_stack: bool, children: &mut [Element]) {
    let (count, is_reversed) = (children.len(), is_stack && parent["stackReverseZIndex"].is_true());
    let is_placed = |style: &Style| style.0.get("position").is_some_and(|how| how == "absolute");
    let (last, mut has_placed) = (children.iter().rposition(|child| !is_placed(&child.style)), false);
    for (at, Element { style, .. }) in children.iter_mut().enumerate() {
        let is_placed = is_placed(style);
        if !is_placed && Some(at) != last && spacing(parent) < 0.0 {
            let side = ["margin-right", "margin-bottom"][parent.primary_axis() as usize];
            let own =
                style.0.get(side).and_then(|own| own.trim_end_matches("px").parse().ok()).unwrap_or(0.0);
            style.set(side, px(own + spacing(parent)));
        }
        if is_reversed && count > 1 {
            style.set("z-index", (count - at).to_string());
        } else if has_placed && !is_placed {
            style.set("position", "relative");
        }
        has_placed |= style.0.contains_key("position");
    }
}

impl Builder<'_, '_> {
    /// How a frame lays out its children, if it does.
    pub(super) fn stack(&mut self, layer: &mut Layer) -> Result<()> {
        if !self.scene.is_stack(layer.node) {
            return Ok(());
        }
        let view = layer.view.clone();
        let gaps = if view["stackMode"].text() == "GRID" { self.grid(layer) } else { self.flex(layer)? };
        let [rows, columns] = gaps.map(|(property, gap)| self.length(layer, property, gap.max(0.0)));
        layer.style.unless("gap", if rows == columns { rows } else { format!("{rows} {columns}") }, "0");
        let padding = std::array::from_fn(|side| self.length(layer, PADDING[side], view.padding()[side]));
        layer.style.unless("padding", shorthand(&padding), "0");
        if view["stackReverseZIndex"].is_true() {
            layer.style.set("isolation", "isolate");
        }
        Ok(())
    }

    /// Returns the gaps between rows and between columns, each after its property.
    fn flex(&self, layer: &mut Layer) -> Result<[(&'static str, f64); 2]> {
        let Layer { view, style, node, .. } = layer;
        let (justify, align) =
            (view["stackPrimaryAlignItems"].text(), alignment(view["stackCounterAlignItems"].text()));
        let flows = |&child: &_| self.scene.is_in_flow(child) && self.scene.get(child).is_visible();
        let is_alone =
            justify == "SPACE_EVENLY" && self.scene.children(*node)?.into_iter().filter(flows).count() == 1;
        style.set("display", "flex");
        style.unless("flex-direction", ["row", "column"][view.primary_axis() as usize], "row");
        style.unless("justify-content", if is_alone { "center" } else { alignment(justify) }, "flex-start");
        style.set("align-items", align);
        let along = (if justify.starts_with("SPACE") { "" } else { "itemSpacing" }, spacing(view));
        if view["stackWrap"].text() != "WRAP" {
            return Ok([along; 2]);
        }
        let spreads = view["stackCounterAlignContent"].text() == "SPACE_BETWEEN";
        style.set("flex-wrap", "wrap");
        style.set("align-content", if spreads { "space-between" } else { align });
        let across = if spreads { 0.0 } else { view["stackCounterSpacing"].or(view["stackSpacing"].or(0.0)) };
        let mut gaps = [("counterAxisSpacing", across), along];
        gaps.rotate_left(view.primary_axis() as usize);
        Ok(gaps)
    }

    fn grid(&self, Layer { view, style, .. }: &mut Layer) -> [(&'static str, f64); 2] {
        let track = |track: Track| match track {
            Track::Flex(share) => format!("minmax(0, {}fr)", number(share, 3)),
            Track::Fixed(pixels) => px(pixels),
            Track::Hug => "max-content".into(),
        };
        style.set("display", "grid");
        for (axis, property) in Axis::BOTH.into_iter().zip(["grid-template-columns", "grid-template-rows"]) {
            let tracks: Vec<_> = view.tracks(axis).into_iter().map(track).collect();
            let are_alike = tracks.len() > 1 && tracks.iter().all(|track| *track == tracks[0]);
            style.unless(
                property,
                if are_alike { format!("repeat({}, {})", tracks.len(), tracks[0]) } else { tracks.join(" ") },
                "",
            );
        }
        ["gridRowGap", "gridColumnGap"].map(|gap| (gap, view[gap].or(0.0)))
    }

    /// How a layer takes its place in an auto-layout parent.
    pub(super) fn flow(&mut self, layer: &mut Layer) -> Result<()> {
        let (scene, turned) = (self.scene, position::turn(&layer.view.transform()));
        let holder = scene.parent(layer.node).unwrap_or(layer.node);
        let parent = scene.get(holder);
        let fills = Axis::BOTH.map(|axis| turned.is_none() && scene.sizing(layer.node, axis) == Sizing::Fill);
        self.size(layer, fills)?;
        let Layer { view, style, .. } = layer;
        if let Some(turned) = turned {
            // It takes the room of the box around it.
            let spare =
                (view.transform().transform_rect_bbox(view.size().to_rect()).size() - view.size()) / 2.0;
            for (side, spare) in [
                ("top", spare.height),
                ("right", spare.width),
                ("bottom", spare.height),
                ("left", spare.width),
            ] {
                style.unless(&format!("margin-{side}"), px(spare), "0");
            }
            style.set("transform", turned);
        }
        if parent["stackMode"].text() == "GRID" {
            let places = [
                ("grid-column", "justify-self", "gridChildHorizontalAlign"),
                ("grid-row", "align-self", "gridChildVerticalAlign"),
            ];
            for (axis, (track, align, field)) in Axis::BOTH.into_iter().zip(places) {
                let (first, span) = view.cell(&parent, axis);
                let first = first.map_or("auto".into(), |first| (first + 1).to_string());
                style.unless(track, if span > 1 { format!("{first} / span {span}") } else { first }, "auto");
                if !fills[axis as usize] {
                    style.set(align, alignment(view[field].text()).trim_start_matches("flex-"));
                }
            }
            return Ok(());
        }
        let (along, across) = (parent.primary_axis() as usize, 1 - parent.primary_axis() as usize);
        match fills[along] {
            true if self.hugs(holder, parent.primary_axis())? => style.set("flex", "1 0 auto"),
            true => {
                style.set("flex", format!("1 1 {}", px(self.basis(holder)?)));
                style.0.entry(format!("min-{}", SIDES[along])).or_insert("0".into());
            }
            false => style.set("flex-shrink", "0"),
        }
        match view.own_alignment() {
            _ if fills[across] && across == 0 && style.0.contains_key("max-width") => {
                style.set("width", "100%")
            }
            _ if fills[across] => style.set("align-self", "stretch"),
            own @ ("MIN" | "CENTER" | "MAX") => {
                style.unless("align-self", alignment(own), alignment(parent["stackCounterAlignItems"].text()))
            }
            _ => {}
        }
        Ok(())
    }

    /// Figma gives the children that fill a stack the same size, and CSS the same room inside their padding, unless all
    /// start from a size that holds any of those.
    fn basis(&self, stack: toolyard_fig::Node) -> Result<f64> {
        let (scene, axis) = (self.scene, self.scene.get(stack).primary_axis());
        let inset = |child| {
            let (record, side) = (scene.get(child), 1 - axis as usize);
            let sides = [record.padding(), record.border()].map(|sides| sides[side] + sides[side + 2]);
            if scene.is_stack(child) { sides.iter().sum() } else { 0.0 }
        };
        let filling =
            scene.children(stack)?.into_iter().filter(|&child| scene.sizing(child, axis) == Sizing::Fill);
        let insets: Vec<f64> = filling.map(inset).collect();
        Ok(if insets.iter().all(|inset| *inset == insets[0]) {
            0.0
        } else {
            insets.into_iter().fold(0.0, f64::max)
        })
    }

    /// Whether a side comes from the content. A stack with nothing in it keeps the size that it has.
    fn hugs(&self, node: toolyard_fig::Node, axis: Axis) -> Result<bool> {
        let scene = self.scene;
        let flows = |&child: &_| scene.is_in_flow(child) && scene.get(child).is_visible();
        Ok(scene.sizing(node, axis) == Sizing::Hug
            && (!scene.is_stack(node) || scene.children(node)?.iter().any(flows)))
    }

    /// Its limits, and its width and height but where its parent gives those.
    pub(super) fn size(&mut self, layer: &mut Layer, is_given: [bool; 2]) -> Result<()> {
        for (axis, side) in Axis::BOTH.into_iter().zip(SIDES) {
            if !is_given[axis as usize] {
                if !self.hugs(layer.node, axis)? || (axis == Axis::Horizontal && self.lacks_font(layer)) {
                    let length = self.length(layer, side, axis.of(layer.view.size()));
                    layer.style.set(side, length);
                } else if axis == Axis::Horizontal {
                    layer.style.set(side, "max-content");
                }
            }
            for (field, end) in [("minSize", "min"), ("maxSize", "max")] {
                if let Some(limit) = layer.view.limit(field, axis) {
                    let limit =
                        self.length(layer, &format!("{end}{}", ["Width", "Height"][axis as usize]), limit);
                    layer.style.set(format!("{end}-{side}"), limit);
                }
            }
        }
        Ok(())
    }
}
