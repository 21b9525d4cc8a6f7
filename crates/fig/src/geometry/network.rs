//! Vector networks: points, the curves between them, and the areas that those enclose.

use kurbo::{
    Affine, BezPath, CubicBez, Line, ParamCurve, ParamCurveExtrema, PathEl, PathSeg, Point, Rect, Vec2,
};

use super::{Area, Outline, corners, path_data};
use crate::{Record, Result, error::require, limits};

/// A vector's shape.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Network {
    pub vertices: Vec<Vertex>,
    pub segments: Vec<Segment>,
    pub regions: Vec<Region>,
}

/// A point. A `style` other than 0 names an entry of the vector's `styleOverrideTable`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Vertex {
    pub point: Point,
    pub style: u32,
}

/// A curve between two vertices. Each tangent is relative to its vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Segment {
    pub start: usize,
    pub end: usize,
    pub tangent_start: Vec2,
    pub tangent_end: Vec2,
    pub style: u32,
}

/// An area, bounded by loops of segments.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Region {
    pub loops: Vec<Vec<usize>>,
    pub is_even_odd: bool,
    pub style: u32,
}

impl Network {
    /// The network of an SVG path, such as `M0 0 L10 0 L5 8 Z`.
    pub fn from_svg(data: &str) -> Result<Self> {
        Self::from_svg_paths(&[data])
    }

    /// The network of several SVG paths, each of which is filled by itself.
    pub fn from_svg_paths(paths: &[&str]) -> Result<Self> {
        let mut room = path_data::MAX_ELEMENTS;
        let areas = paths.iter().map(|data| path_data::read(data, &mut room).map(Area::from));
        Ok(Self::of(&areas.collect::<Result<Vec<_>>>()?))
    }

    /// Moves its points and tangents.
    pub fn transform(&mut self, by: Affine) {
        let turned = |tangent: Vec2| (by.with_translation(Vec2::ZERO) * tangent.to_point()).to_vec2();
        self.vertices.iter_mut().for_each(|vertex| vertex.point = by * vertex.point);
        self.segments.iter_mut().for_each(|it| {
            (it.tangent_start, it.tangent_end) = (turned(it.tangent_start), turned(it.tangent_end))
        });
    }

    pub(super) fn of(areas: &[Area]) -> Self {
        let mut network = Self::default();
        for area in areas {
            let subpaths = super::subpaths(&area.path);
            let loops: Vec<_> = subpaths.filter_map(|subpath| network.add(subpath)).collect();
            network.regions.extend((!loops.is_empty()).then_some(Region {
                loops,
                is_even_odd: area.is_even_odd,
                style: 0,
            }));
        }
        network
    }

    /// Adds curves that fill nothing, even where they are closed.
    pub(super) fn add_lines(&mut self, lines: &BezPath) {
        super::subpaths(lines).for_each(|subpath| _ = self.add(subpath));
    }

    /// Only its segments that bound no filled area.
    pub(super) fn into_lines(mut self) -> Self {
        let segments = if self.regions.is_empty() {
            self.runs().into_iter().filter(|run| !is_closed(run)).flatten().collect()
        } else {
            let bounding: foldhash::HashSet<_> =
                self.regions.drain(..).flat_map(|region| region.loops).flatten().collect();
            (0..self.segments.len()).filter(|at| !bounding.contains(at)).map(|at| self.segments[at]).collect()
        };
        Self { segments, ..self }
    }

    /// Adds one subpath, and returns its segments if it is closed.
    fn add(&mut self, subpath: &[PathEl]) -> Option<Vec<usize>> {
        let curves: Vec<_> = kurbo::segments(subpath.iter().copied()).collect();
        let (origin, first, first_segment) =
            (curves.first()?.start(), self.vertices.len(), self.segments.len());
        let is_closed = curves.last()?.end().distance(origin) < 1e-6;
        for (at, curve) in curves.iter().enumerate() {
            let CubicBez { p0, p1, p2, p3 } = curve.to_cubic();
            let (tangent_start, tangent_end) =
                if matches!(curve, PathSeg::Line(_)) { Default::default() } else { (p1 - p0, p2 - p3) };
            let end = if is_closed && at + 1 == curves.len() { first } else { first + at + 1 };
            self.vertices.push(Vertex { point: p0, style: 0 });
            self.segments.push(Segment { start: first + at, end, tangent_start, tangent_end, style: 0 });
        }
        self.vertices
            .extend(curves.last().filter(|_| !is_closed).map(|last| Vertex { point: last.end(), style: 0 }));
        is_closed.then(|| (first_segment..self.segments.len()).collect())
    }

    pub(super) fn check(&self) -> Result<()> {
        let in_loops = self.regions.iter().flat_map(|region| &region.loops).map(Vec::len).sum::<usize>();
        require!(
            self.vertices.len().max(self.segments.len()).max(in_loops / 4) <= limits::PATH_POINTS,
            "a network may have {} vertices or segments",
            limits::PATH_POINTS
        );
        let tangents = self.segments.iter().flat_map(|segment| [segment.tangent_start, segment.tangent_end]);
        let mut offsets = self.vertices.iter().map(|vertex| vertex.point.to_vec2()).chain(tangents);
        require!(
            offsets.all(|offset| offset.length() <= limits::MAGNITUDE.into()),
            "a point of the network is past ±{}",
            limits::MAGNITUDE
        );
        self.check_indices()
    }

    pub(super) fn check_indices(&self) -> Result<()> {
        let (vertices, segments) = (self.vertices.len(), self.segments.len());
        require!(
            self.segments.iter().all(|it| it.start.max(it.end) < vertices),
            "a segment names a vertex past the {vertices} that there are"
        );
        let mut named = self.regions.iter().flat_map(|region| &region.loops).flatten();
        require!(
            named.all(|&segment| segment < segments),
            "a region names a segment past the {segments} that there are"
        );
        Ok(())
    }

    pub(super) fn bounds(&self) -> Rect {
        let points = self.vertices.iter().map(|vertex| Rect::from_points(vertex.point, vertex.point));
        points
            .chain(self.segments.iter().map(|segment| self.curve(segment).bounding_box()))
            .reduce(|a, b| a.union(b))
            .unwrap_or_default()
    }

    fn curve(&self, segment: &Segment) -> PathSeg {
        let (from, to) = (self.vertices[segment.start].point, self.vertices[segment.end].point);
        match (segment.tangent_start, segment.tangent_end) {
            (Vec2::ZERO, Vec2::ZERO) => Line::new(from, to).into(),
            (start, end) => CubicBez::new(from, from + start, to + end, to).into(),
        }
    }

    pub(super) fn outline(&self, vector: &Record) -> Outline {
        let styles = &vector["vectorData"]["styleOverrideTable"];
        let own = |vertex: usize, field: &str| {
            let style = styles
                .records()
                .find(|style| style["styleID"].uint() == Some(self.vertices[vertex].style.into()));
            style
                .map(|style| &style[field])
                .filter(|value| !value.is_absent())
                .unwrap_or(&vector[field])
                .clone()
        };
        let draw = |run: &Vec<Segment>| {
            let curves: Vec<_> = run
                .iter()
                .map(|segment| (self.curve(segment), own(segment.start, "cornerRadius").or(0.0)))
                .collect();
            corners::rounded(&curves, is_closed(run))
        };
        let runs = self.runs();
        let region = |region: &Region| {
            let path = region.loops.iter().flat_map(|indices| draw(&self.oriented(indices))).collect();
            Area { path, is_even_odd: region.is_even_odd, style: region.style }
        };
        let mut areas: Vec<_> = self.regions.iter().map(region).collect();
        if areas.is_empty() {
            areas.push(runs.iter().filter(|run| is_closed(run)).flat_map(draw).collect::<BezPath>().into());
        }
        let ends =
            runs.iter().filter(|run| !is_closed(run)).flat_map(|run| [run[0].start, run[run.len() - 1].end]);
        let caps = ends
            .map(|vertex| (self.vertices[vertex].point, own(vertex, "strokeCap").text().into()))
            .collect();
        Outline { areas, line: runs.iter().flat_map(draw).collect(), caps }
    }

    /// A loop's segments, each turned to start where the one before it ends.
    fn oriented(&self, indices: &[usize]) -> Vec<Segment> {
        let mut run: Vec<_> = indices.iter().map(|&index| self.segments[index]).collect();
        if let [first, second, ..] = &mut run[..]
            && ![second.start, second.end].contains(&first.end)
        {
            *first = first.reversed();
        }
        for at in 1..run.len() {
            if run[at].start != run[at - 1].end {
                run[at] = run[at].reversed();
            }
        }
        run
    }

    /// All the segments, joined into as few unbroken runs as a greedy walk finds.
    fn runs(&self) -> Vec<Vec<Segment>> {
        let mut at_vertex = vec![Vec::new(); self.vertices.len()];
        for (index, segment) in self.segments.iter().enumerate().rev() {
            [segment.end, segment.start].into_iter().for_each(|vertex| at_vertex[vertex].push(index));
        }
        let loose_ends: Vec<_> =
            (0..at_vertex.len()).filter(|&vertex| at_vertex[vertex].len() % 2 == 1).collect();
        let mut is_used = vec![false; self.segments.len()];
        let walk = |mut vertex: usize| {
            let steps = std::iter::from_fn(|| {
                let index = std::iter::from_fn(|| at_vertex[vertex].pop())
                    .find(|&index| !std::mem::replace(&mut is_used[index], true))?;
                let segment = Some(self.segments[index])
                    .filter(|segment| segment.start == vertex)
                    .unwrap_or(self.segments[index].reversed());
                vertex = segment.end;
                Some(segment)
            });
            steps.collect::<Vec<_>>()
        };
        loose_ends
            .into_iter()
            .chain(self.segments.iter().map(|segment| segment.start))
            .map(walk)
            .filter(|run| !run.is_empty())
            .collect()
    }
}

impl Segment {
    fn reversed(self) -> Self {
        Self {
            start: self.end,
            end: self.start,
            tangent_start: self.tangent_end,
            tangent_end: self.tangent_start,
            ..self
        }
    }
}

fn is_closed(run: &[Segment]) -> bool {
    run.first().zip(run.last()).is_some_and(|(first, last)| first.start == last.end)
}
