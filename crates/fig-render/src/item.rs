//! The simple scene. All of it is in the drawing's one system of coordinates.

use std::rc::Rc;

use kurbo::{Affine, BezPath, Rect, Shape as _, Vec2};
use smol_str::SmolStr;
use toolyard_fig::{Area, Color};

pub(crate) use crate::blend::{Blend, Mix};
use crate::images::Picture;

/// How far a blur reaches, in standard deviations.
pub(crate) const BLUR_REACH: f64 = 3.0;
pub(crate) const BLACK: Color = [0.0, 0.0, 0.0, 1.0];

/// Clones share their content.
#[derive(Clone)]
pub(crate) enum Item {
    Fill(Shape, Paint),
    Group(Rc<Group>),
}

/// Outlines that are filled as one. The glyphs of a text share theirs with every other text.
#[derive(Clone)]
pub(crate) struct Shape {
    parts: Rc<[(Rc<BezPath>, Affine)]>,
    place: Affine,
    pub(crate) bounds: Rect,
    pub(crate) is_even_odd: bool,
}

#[derive(Clone)]
pub(crate) enum Paint {
    Solid(Color),
    Gradient(Rc<Gradient>),
    Image(Rc<ImagePaint>),
}

/// In its own space a linear one runs from (0, 0) to (1, 0). The others start at the origin and end 1 away,
/// or go clockwise from the x axis.
#[derive(Clone)]
pub(crate) struct Gradient {
    pub(crate) kind: GradientKind,
    pub(crate) stops: Vec<(f32, Color)>,
    pub(crate) place: Affine,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum GradientKind {
    Linear,
    Radial,
    Angular,
    Diamond,
}

#[derive(Clone)]
pub(crate) struct ImagePaint {
    pub(crate) picture: Rc<Picture>,
    /// Of a square of side 1 that holds the image.
    pub(crate) place: Affine,
    pub(crate) is_tiled: bool,
}

pub(crate) struct Group {
    pub(crate) step: Step,
    pub(crate) items: Vec<Item>,
    pub(crate) bounds: Rect,
}

/// What a group does to its items.
#[derive(Clone)]
pub(crate) enum Step {
    /// Nothing: they are one layer of the design.
    Layer(Label),
    /// Nothing: they are a shadow or a blurred background, which casts no shadow and is behind no blur.
    Effect,
    Compose {
        opacity: f32,
        blend: Blend,
    },
    Clip(Shape),
    Mask(MaskKind, Item),
    /// With this standard deviation.
    Blur(f64),
}

#[derive(Clone)]
pub(crate) struct Label {
    pub(crate) name: SmolStr,
    /// A text's characters, and the em square of each that has a glyph.
    pub(crate) text: Option<(SmolStr, Vec<(usize, Affine)>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MaskKind {
    Alpha,
    /// Shows where the mask is not.
    Inverse,
    Luminance,
}

impl Shape {
    pub(crate) fn new(parts: Rc<[(Rc<BezPath>, Affine)]>, is_even_odd: bool, place: Affine) -> Option<Self> {
        let drawn = parts.iter().filter(|(path, _)| !path.elements().is_empty());
        let bounds = drawn.map(|(path, own)| match parts.len() {
            1 => (place * *own * &**path).bounding_box(),
            _ => (place * *own).transform_rect_bbox(path.control_box()),
        });
        let bounds = bounds.reduce(|a, b| a.union(b)).filter(Rect::is_finite)?;
        Some(Self { parts, place, bounds, is_even_odd })
    }

    /// Areas with one winding rule are filled as one, so that no seam shows between them.
    pub(crate) fn of_areas(areas: impl IntoIterator<Item = Area>, place: Affine) -> Option<Self> {
        let mut is_even_odd = false;
        let part = |area: Area| {
            is_even_odd |= area.is_even_odd;
            (Rc::new(area.path), Affine::IDENTITY)
        };
        Self::new(areas.into_iter().map(part).collect(), is_even_odd, place)
    }

    pub(crate) fn of_rect(rect: Rect, place: Affine) -> Self {
        let parts = [(Rc::new(rect.to_path(0.0)), Affine::IDENTITY)].into();
        Self { parts, place, bounds: place.transform_rect_bbox(rect), is_even_odd: false }
    }

    /// The whole of it, moved by `view`.
    pub(crate) fn path(&self, view: Affine) -> BezPath {
        let placed = |(path, own): &'_ (Rc<BezPath>, Affine)| (view * self.place * *own, Rc::clone(path));
        let mut whole =
            BezPath::with_capacity(self.parts.iter().map(|(path, _)| path.elements().len()).sum());
        for (place, path) in self.parts.iter().map(placed) {
            whole.extend(path.iter().map(|element| place * element));
        }
        whole
    }

    fn moved(&self, by: Vec2) -> Self {
        Self { place: self.place.then_translate(by), bounds: self.bounds + by, ..self.clone() }
    }
}

pub(crate) fn bounds_of(items: &[Item]) -> Option<Rect> {
    items.iter().map(Item::bounds).reduce(|a, b| a.union(b))
}

impl Item {
    /// `None` if nothing of it would show.
    pub(crate) fn group(step: Step, items: Vec<Self>) -> Option<Self> {
        let whole = bounds_of(&items)?;
        let within = |other: Rect| whole.overlaps(other).then(|| whole.intersect(other));
        let bounds = match &step {
            Step::Clip(shape) => within(shape.bounds)?,
            Step::Mask(MaskKind::Alpha | MaskKind::Luminance, mask) => within(mask.bounds())?,
            Step::Blur(sigma) => whole.inflate(sigma * BLUR_REACH, sigma * BLUR_REACH),
            _ => whole,
        };
        Some(Self::Group(Rc::new(Group { step, items, bounds })))
    }

    /// A gradient over the whole box of a shape.
    pub(crate) fn field(gradient: &Rc<Gradient>, shape: &Shape) -> Self {
        Self::Fill(
            Shape::of_rect(shape.bounds.inflate(1.0, 1.0), Affine::IDENTITY),
            Paint::Gradient(Rc::clone(gradient)),
        )
    }

    pub(crate) fn under(self, step: Step) -> Option<Self> {
        Self::group(step, vec![self])
    }

    pub(crate) fn bounds(&self) -> Rect {
        match self {
            Self::Fill(shape, _) => shape.bounds,
            Self::Group(group) => group.bounds,
        }
    }

    /// Its silhouette in one colour, moved. Images keep their own transparency; other paints have none.
    pub(crate) fn silhouette(&self, color: Color, by: Vec2) -> Option<Self> {
        let flat = |shape: &Shape| Self::Fill(shape.moved(by), Paint::Solid(color));
        match self {
            Self::Fill(shape, Paint::Image(image)) if image.picture.has_alpha => {
                let image = ImagePaint { place: image.place.then_translate(by), ..ImagePaint::clone(image) };
                let mask = Self::Fill(shape.moved(by), Paint::Image(Rc::new(image)));
                flat(shape).under(Step::Mask(MaskKind::Alpha, mask))
            }
            Self::Fill(shape, _) => Some(flat(shape)),
            Self::Group(group) => {
                let step = match &group.step {
                    Step::Effect => return None,
                    Step::Clip(shape) => Step::Clip(shape.moved(by)),
                    Step::Mask(MaskKind::Inverse, mask) => {
                        Step::Mask(MaskKind::Inverse, mask.silhouette(BLACK, by)?)
                    }
                    Step::Mask(_, mask) => Step::Mask(MaskKind::Alpha, mask.silhouette(BLACK, by)?),
                    Step::Blur(sigma) => Step::Blur(*sigma),
                    Step::Layer(_) | Step::Compose { .. } => Step::PLAIN,
                };
                Self::group(step, group.items.iter().filter_map(|item| item.silhouette(color, by)).collect())
            }
        }
    }

    /// As much of it as reaches into `region`, without labels and effects.
    pub(crate) fn backdrop(&self, region: Rect) -> Option<Self> {
        let Self::Group(group) = self else { return self.bounds().overlaps(region).then(|| self.clone()) };
        let (step, region) = match &group.step {
            Step::Effect => return None,
            _ if !group.bounds.overlaps(region) => return None,
            Step::Layer(_) => (Step::PLAIN, region),
            Step::Blur(sigma) => (group.step.clone(), region.inflate(sigma * BLUR_REACH, sigma * BLUR_REACH)),
            step => (step.clone(), region),
        };
        Self::group(step, group.items.iter().filter_map(|item| item.backdrop(region)).collect())
    }

    /// Whether it blends with what is behind it.
    pub(crate) fn blends(&self) -> bool {
        let Self::Group(group) = self else { return false };
        match group.step {
            Step::Compose { blend, .. } => blend != Blend::NORMAL,
            Step::Layer(_) | Step::Effect | Step::Clip(_) => group.items.iter().any(Self::blends),
            Step::Mask(..) | Step::Blur(_) => false,
        }
    }

    /// For formats in which nothing blends through a clip: the same as under one, but with that inside whatever blends.
    pub(crate) fn clipped_within(&self, shape: &Shape) -> Option<Self> {
        let group = match self {
            Self::Group(group) if self.blends() => group,
            _ => return self.clone().under(Step::Clip(shape.clone())),
        };
        let items = match group.step {
            Step::Compose { .. } => {
                Self::group(Step::Clip(shape.clone()), group.items.clone()).into_iter().collect()
            }
            _ => group.items.iter().filter_map(|item| item.clipped_within(shape)).collect(),
        };
        Self::group(group.step.clone(), items)
    }

    /// For formats that have no inverse mask: one of luminance that does the same within `bounds`.
    pub(crate) fn inverted(&self, bounds: Rect) -> Vec<Self> {
        let white =
            Self::Fill(Shape::of_rect(bounds.inflate(1.0, 1.0), Affine::IDENTITY), Paint::Solid([1.0; 4]));
        [white].into_iter().chain(self.silhouette(BLACK, Vec2::ZERO)).collect()
    }
}

impl Step {
    /// Does nothing.
    pub(crate) const PLAIN: Self = Self::Layer(Label { name: SmolStr::new_static(""), text: None });
}
