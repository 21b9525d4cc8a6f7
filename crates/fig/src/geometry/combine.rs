//! Boolean operations, and flattening.

use kurbo::{Affine, BezPath, ParamCurveExtrema, PathSeg};
use linesweeper::{BinaryOp, FillRule};

use super::{Area, Network, Outline, stroke};
use crate::{Error, Kind, Node, Record, Result, Scene, error::require};

const MAX_OVERLAPS: usize = 100_000;
/// What a combined shape takes over from one of its parts.
const LOOK: [&str; 9] = [
    "fillPaints",
    "strokePaints",
    "strokeWeight",
    "strokeAlign",
    "strokeCap",
    "strokeJoin",
    "dashPattern",
    "effects",
    "opacity",
];

/// Time and memory grow with the crossings, and there can be far more of those than curves.
fn check_crossings(curves: impl Iterator<Item = PathSeg>) -> Result<()> {
    let mut boxes: Vec<_> = curves.map(|curve| curve.bounding_box()).collect();
    boxes.sort_by(|a, b| a.x0.total_cmp(&b.x0));
    let abreast = boxes.iter().enumerate().flat_map(|(at, own)| {
        boxes[at + 1..].iter().take_while(|other| other.x0 <= own.x1).map(|other| own.overlaps(*other))
    });
    let most = MAX_OVERLAPS + 4 * boxes.len();
    require!(
        abreast.take(100 * most).filter(|&overlaps| overlaps).nth(most).is_none(),
        "the shapes cross too often to be combined: over {most} pairs of their curves overlap"
    );
    Ok(())
}

fn apply(a: &BezPath, b: &BezPath, rule: FillRule, operation: BinaryOp) -> Result<BezPath> {
    check_crossings(a.segments().chain(b.segments()))?;
    let failed =
        |cause: &dyn std::fmt::Debug| Error::Invalid(format!("the shapes cannot be combined: {cause:?}"));
    let contours = linesweeper::binary_op(a, b, rule, operation).map_err(|error| failed(&error))?;
    Ok(contours.contours().flat_map(|contour| contour.path.iter()).collect())
}

/// Paths whose contours do not cross, as one. By halves, so that many parts take little longer each than a few.
fn fold(paths: &[BezPath], operation: BinaryOp) -> Result<BezPath> {
    match paths {
        [] => Ok(BezPath::new()),
        [only] => Ok(only.clone()),
        _ => {
            let (first, second) = paths.split_at(paths.len() / 2);
            let (first, second) = (fold(first, operation)?, fold(second, operation)?);
            if matches!(operation, BinaryOp::Union | BinaryOp::Xor)
                && !first.control_box().overlaps(second.control_box())
            {
                return Ok(first.into_iter().chain(second).collect());
            }
            apply(&first, &second, FillRule::EvenOdd, operation)
        }
    }
}

/// The same area, with contours that are closed and do not cross.
fn simplified(area: &Area, transform: Affine) -> Result<BezPath> {
    apply(
        &(transform * super::closed(&area.path)),
        &BezPath::new(),
        if area.is_even_odd { FillRule::EvenOdd } else { FillRule::NonZero },
        BinaryOp::Union,
    )
}

/// What a shape covers in its parent, with its stroke.
fn covered(kind: Kind, record: &Record, outline: &Outline) -> Result<BezPath> {
    let areas =
        outline.areas.iter().map(|area| simplified(area, record.transform())).collect::<Result<Vec<_>>>()?;
    let fill = fold(&areas, BinaryOp::Union)?;
    if !record.is_painted("strokePaints") {
        return Ok(fill);
    }
    let stroke = simplified(&stroke::outline(kind, record, outline), record.transform())?;
    let operation = match (record["strokeAlign"].text(), record.is_painted("fillPaints")) {
        _ if fill.is_empty() => return Ok(stroke),
        ("INSIDE", true) => return Ok(fill),
        (_, true) => BinaryOp::Union,
        ("INSIDE", false) => BinaryOp::Intersection,
        ("OUTSIDE", false) => BinaryOp::Difference,
        (_, false) => return Ok(stroke),
    };
    apply(&stroke, &fill, FillRule::EvenOdd, operation)
}

impl Scene<'_> {
    /// Puts `nodes` in a boolean node. `operation` is `UNION`, `SUBTRACT` (the others from the backmost), `INTERSECT` or `XOR`.
    pub fn combine(&mut self, operation: &str, nodes: &[Node]) -> Result<Node> {
        self.settle()?;
        let nodes = self.in_paint_order(nodes)?;
        require!(nodes.len() > 1, "a boolean operation needs two different nodes at least");
        nodes.iter().try_for_each(|&node| {
            self.expect(node, "a shape", |kind| !matches!(kind, Kind::Slice | Kind::Section | Kind::Other))
        })?;
        let look = self.look(nodes[if operation == "SUBTRACT" { 0 } else { nodes.len() - 1 }])?;
        let name = match operation {
            "SUBTRACT" => "Subtract",
            "INTERSECT" => "Intersect",
            "XOR" => "Exclude",
            _ => "Union",
        };
        let combined = self.wrap(Kind::Boolean, &nodes)?;
        self.set_all(combined, &look.with("booleanOperation", operation).with("name", name))?;
        Ok(combined)
    }

    /// Replaces `nodes` with one vector that has all their outlines, and the look of the frontmost.
    pub fn flatten(&mut self, nodes: &[Node]) -> Result<Node> {
        self.settle()?;
        let nodes = self.in_paint_order(nodes)?;
        let front = nodes[nodes.len() - 1];
        let parent = self.parent(front).unwrap_or(front);
        let (mut areas, mut lines) = (Vec::new(), BezPath::new());
        for &node in &nodes {
            let parts = self
                .descendants(node, |inner| self.is_see_through(inner))?
                .into_iter()
                .filter(|_| self.is_see_through(node));
            for part in [node].into_iter().chain(parts).filter(|&part| self.shows_own_outline(part)) {
                let (place, outline) = (
                    self.absolute(parent).inverse() * self.absolute(part),
                    self.outline(part)?.unwrap_or_default(),
                );
                let drawn = if outline.areas.iter().all(|area| area.path.is_empty()) {
                    vec![outline.line.into()]
                } else {
                    if self.kind(part) == Kind::Vector {
                        lines.extend(place * self.network(part)?.into_lines().outline(&self.view(part)).line);
                    }
                    outline.areas
                };
                areas.extend(drawn.into_iter().map(|area| Area { path: place * area.path, ..area }));
            }
        }
        let mut network = Network::of(&areas);
        network.add_lines(&lines);
        require!(!network.segments.is_empty(), "the nodes have no outline to flatten");
        let look = self.look(front)?.with("name", self.name(front));
        let vector = self.create(Kind::Vector, parent, Some(self.index(front) + 1))?;
        self.set_all(vector, &look)?;
        self.take_role(vector, front, false)?;
        self.set_network(vector, network)?;
        nodes.into_iter().try_for_each(|node| self.remove(node))?;
        Ok(vector)
    }

    pub(super) fn combined(&self, boolean: Node) -> Result<Area> {
        let parts = self.covers(boolean)?;
        let path = match (self.get(boolean)["booleanOperation"].text(), &parts[..]) {
            ("SUBTRACT", [first, rest @ ..]) => {
                apply(first, &fold(rest, BinaryOp::Union)?, FillRule::EvenOdd, BinaryOp::Difference)?
            }
            ("INTERSECT", _) => fold(&parts, BinaryOp::Intersection)?,
            ("XOR", _) => fold(&parts, BinaryOp::Xor)?,
            _ => fold(&parts, BinaryOp::Union)?,
        };
        Ok(Area { path, is_even_odd: true, style: 0 })
    }

    /// What each visible child of `parent` covers, in the parent's coordinates.
    fn covers(&self, parent: Node) -> Result<Vec<BezPath>> {
        let cover = |node: Node| {
            let record = self.get(node);
            let mut parts = if self.is_see_through(node) { self.covers(node)? } else { Vec::new() };
            parts.iter_mut().for_each(|part| part.apply_affine(record.transform()));
            if let Some(outline) = self.outline(node)?.filter(|_| self.shows_own_outline(node)) {
                parts.push(covered(self.kind(node), &record, &outline)?);
            }
            fold(&parts, BinaryOp::Union)
        };
        self.children(parent)?.into_iter().filter(|&child| self.get(child).is_visible()).map(cover).collect()
    }

    /// Whether its children count as shapes of their own.
    fn is_see_through(&self, node: Node) -> bool {
        self.kind(node) != Kind::Boolean && self.get(node).is_visible()
    }

    fn shows_own_outline(&self, node: Node) -> bool {
        let (kind, record) = (self.kind(node), self.get(node));
        record.is_visible()
            && (!kind.has_children()
                || kind == Kind::Boolean
                || record.is_painted("fillPaints")
                || record.is_painted("strokePaints"))
    }

    fn look(&self, node: Node) -> Result<Record> {
        let inside = || {
            self.descendants(node, |_| true)
                .map(|inside| inside.into_iter().rfind(|&part| self.shows_own_outline(part)))
        };
        let mut look = self.view(if self.shows_own_outline(node) { node } else { inside()?.unwrap_or(node) });
        look.retain(|field| LOOK.contains(&field));
        Ok(look)
    }
}
