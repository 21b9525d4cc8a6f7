//! The file's small structs, as the types that code works with.

use kurbo::{Affine, Point, Size};

use crate::{Record, Value, record};

/// Red, green, blue and alpha, each from 0 to 1.
pub type Color = [f32; 4];

impl Value {
    /// A `Vector`, or the origin.
    pub fn point(&self) -> Point {
        Point::new(self["x"].or(0.0), self["y"].or(0.0))
    }

    /// A `Matrix`, or the identity.
    pub fn affine(&self) -> Affine {
        let cells = [("m00", 1.0), ("m10", 0.0), ("m01", 0.0), ("m11", 1.0), ("m02", 0.0), ("m12", 0.0)];
        Affine::new(cells.map(|(name, usual)| self[name].or(usual)))
    }

    /// A `Color`, or black.
    pub fn color(&self) -> Color {
        [("r", 0.0), ("g", 0.0), ("b", 0.0), ("a", 1.0)].map(|(name, usual)| self[name].or(usual) as f32)
    }
}

impl From<Point> for Value {
    fn from(point: Point) -> Self {
        record! {"x": point.x, "y": point.y}.into()
    }
}

impl From<Size> for Value {
    fn from(size: Size) -> Self {
        size.to_vec2().to_point().into()
    }
}

impl From<Affine> for Value {
    fn from(affine: Affine) -> Self {
        let [m00, m10, m01, m11, m02, m12] = affine.as_coeffs();
        record! {"m00": m00, "m01": m01, "m02": m02, "m10": m10, "m11": m11, "m12": m12}.into()
    }
}

impl From<Color> for Value {
    fn from([r, g, b, a]: Color) -> Self {
        record! {"r": r, "g": g, "b": b, "a": a}.into()
    }
}

/// A `Paint` of one colour. Figma keeps the alpha as the paint's opacity.
pub fn solid([r, g, b, a]: Color) -> Value {
    record! {"type": "SOLID", "color": [r, g, b, 1.0], "opacity": a, "visible": true, "blendMode": "NORMAL"}
        .into()
}

impl Record {
    /// A node's size.
    pub fn size(&self) -> Size {
        self["size"].point().to_vec2().to_size()
    }

    /// A node's place in its parent.
    pub fn transform(&self) -> Affine {
        self["transform"].affine()
    }

    /// Whether a node, a paint or an effect is switched on.
    pub fn is_visible(&self) -> bool {
        !self["visible"].is_false()
    }

    /// A node's corner radii, clockwise from the top left.
    pub fn corner_radii(&self) -> [f64; 4] {
        let own = self["rectangleCornerRadiiIndependent"].is_true();
        Self::CORNERS.map(|name| if own { &self[name] } else { &self["cornerRadius"] }.or(0.0))
    }

    /// The fields that give a box these radii.
    pub(crate) fn of_radii(radii: [f64; 4]) -> Self {
        let are_alike = radii == [radii[0]; 4];
        let shared = [
            ("cornerRadius", are_alike.then_some(radii[0]).into()),
            ("rectangleCornerRadiiIndependent", (!are_alike).into()),
        ];
        Self::of(Self::CORNERS.into_iter().zip(radii.map(Value::from)).chain(shared))
    }

    /// The fields behind [`Record::corner_radii`].
    pub const CORNERS: [&str; 4] = [
        "rectangleTopLeftCornerRadius",
        "rectangleTopRightCornerRadius",
        "rectangleBottomRightCornerRadius",
        "rectangleBottomLeftCornerRadius",
    ];

    /// A node's stroke weights, clockwise from the top.
    pub fn stroke_weights(&self) -> [f64; 4] {
        let own = self["borderStrokeWeightsIndependent"].is_true();
        Self::BORDERS.map(|name| if own { self[name].or(0.0) } else { self["strokeWeight"].or(1.0) })
    }

    /// The fields behind [`Record::stroke_weights`].
    pub const BORDERS: [&str; 4] =
        ["borderTopWeight", "borderRightWeight", "borderBottomWeight", "borderLeftWeight"];

    /// An auto-layout frame's padding, clockwise from the top.
    pub fn padding(&self) -> [f64; 4] {
        Self::PADDING.map(|name| self[name].or(self["stackPadding"].or(0.0)))
    }

    /// The fields behind [`Record::padding`].
    pub const PADDING: [&str; 4] =
        ["stackVerticalPadding", "stackPaddingRight", "stackPaddingBottom", "stackHorizontalPadding"];

    /// A node's fills. The frames of the oldest files have a background instead.
    pub fn fills(&self) -> Value {
        let background = || {
            let [r, g, b, a] = self["backgroundColor"].color();
            vec![solid([r, g, b, a * self["backgroundOpacity"].or(1.0) as f32])]
        };
        let stored =
            [&self["fillPaints"], &self["backgroundPaints"]].into_iter().find(|paints| !paints.is_absent());
        stored.cloned().unwrap_or_else(|| self["backgroundEnabled"].is_true().then(background).into())
    }

    /// A node's or a style's paints or effects that are switched on, back to front.
    pub fn shown(&self, field: &str) -> Vec<Self> {
        let all = if field == "fillPaints" { self.fills() } else { self[field].clone() };
        all.records().filter(|one| one.is_visible() && one["opacity"].or(1.0) > 0.0).cloned().collect()
    }

    /// A solid paint's colour, with its opacity as the alpha.
    pub fn paint_color(&self) -> Color {
        let [r, g, b, a] = self["color"].color();
        [r, g, b, a * self["opacity"].or(1.0) as f32]
    }

    /// A gradient's positions and colours in order, with its opacity in their alphas.
    pub fn stops(&self) -> Vec<(f32, Color)> {
        let stop = |stop: &Self| {
            (
                stop["position"].or(0.0).clamp(0.0, 1.0) as f32,
                stop.clone().with("opacity", &self["opacity"]).paint_color(),
            )
        };
        let mut stops: Vec<_> = self["stops"].records().map(stop).collect();
        stops.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        stops
    }

    /// Whether any of a node's `fillPaints` or `strokePaints` is switched on.
    pub fn is_painted(&self, paints: &str) -> bool {
        self[paints].list().iter().any(|paint| !paint["visible"].is_false())
    }
}
