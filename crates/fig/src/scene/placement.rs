//! Where a node is.

use kurbo::{Affine, Point, Rect};

use super::{Node, Scene};
use crate::{Kind, Record, Result, error::require};

impl Record {
    /// The box around a node, in its parent.
    pub(crate) fn bounds(&self) -> Rect {
        self.transform().transform_rect_bbox(self.size().to_rect())
    }
}

impl Scene<'_> {
    /// From its own coordinates to the page's.
    pub fn absolute(&self, node: Node) -> Affine {
        let layers =
            [node].into_iter().chain(self.ancestors(node)).filter(|&node| self.kind(node).is_layer());
        layers.fold(Affine::IDENTITY, |inner, node| self.get(node).transform() * inner)
    }

    /// The box around it, on the page.
    pub fn bounds(&self, node: Node) -> Rect {
        self.absolute(node).transform_rect_bbox(self.get(node).size().to_rect())
    }

    /// Its place as people give it: from the nearest frame, since a group has no coordinates of its own.
    pub fn placement(&self, node: Node) -> Affine {
        self.groups_around(node) * self.get(node).transform()
    }

    /// Sets what [`Scene::placement`] gives.
    pub fn set_placement(&mut self, node: Node, placement: Affine) -> Result<()> {
        self.expect(node, "a layer", Kind::is_layer)?;
        require!(
            !self.is_layer(node),
            "{} is inside an instance, where nothing can move; move it in the component",
            self.describe(node)
        );
        self.set(node, "transform", self.groups_around(node).inverse() * placement)
    }

    /// Moves its top left corner.
    pub fn move_to(&mut self, node: Node, x: Option<f64>, y: Option<f64>) -> Result<()> {
        let now = self.placement(node);
        let to = Point::new(x.unwrap_or(now.translation().x), y.unwrap_or(now.translation().y));
        self.set_placement(node, now.with_translation(to.to_vec2()))
    }

    /// Degrees anticlockwise, as Figma shows them.
    pub fn rotation(&self, node: Node) -> f64 {
        let [m00, m10, ..] = self.placement(node).as_coeffs();
        (-m10).atan2(m00).to_degrees() + 0.0
    }

    /// Turns it about its centre.
    pub fn set_rotation(&mut self, node: Node, degrees: f64) -> Result<()> {
        let (now, turn) = (self.placement(node), (self.rotation(node) - degrees).to_radians());
        let turned = now.then_rotate_about(turn, now * self.get(node).size().to_rect().center());
        // So that a quarter turn is exact.
        self.set_placement(
            node,
            Affine::new(turned.as_coeffs().map(|cell| if cell.abs() < 1e-6 { 0.0 } else { cell })),
        )
    }

    fn groups_around(&self, node: Node) -> Affine {
        let groups = self.ancestors(node).take_while(|&group| self.kind(group).is_group());
        groups.fold(Affine::IDENTITY, |inner, group| self.get(group).transform() * inner)
    }
}
