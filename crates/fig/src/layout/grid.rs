//! Grid layout: tracks with ids of their own, and children anchored to them.

use foldhash::{HashMap, HashSet};
use taffy::{
    AlignContent, AlignItems, Display, GridPlacement, LengthPercentage, Line, Style, style_helpers as track,
};

use super::{
    Axis, Sizing,
    stack::{alignment, sides},
};
use crate::{Guid, Node, Record, Result, Scene, error::require, position, record};

const MAX_TRACKS: usize = 1000;

/// The size of a grid's column or row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Track {
    /// A share of the room that is left.
    Flex(f64),
    /// In pixels.
    Fixed(f64),
    /// That of its content.
    Hug,
}

struct Fields {
    order: &'static str,
    sizes: &'static str,
    gap: &'static str,
    anchor: &'static str,
    span: &'static str,
    align: &'static str,
}

const FIELDS: [Fields; 2] = [
    Fields {
        order: "gridColumns",
        sizes: "gridColumnsSizing",
        gap: "gridColumnGap",
        anchor: "gridColumnAnchor",
        span: "gridColumnSpan",
        align: "gridChildHorizontalAlign",
    },
    Fields {
        order: "gridRows",
        sizes: "gridRowsSizing",
        gap: "gridRowGap",
        anchor: "gridRowAnchor",
        span: "gridRowSpan",
        align: "gridChildVerticalAlign",
    },
];

impl Record {
    /// A grid's columns or rows.
    pub fn tracks(&self, axis: Axis) -> Vec<Track> {
        let sizes = self[FIELDS[axis as usize].sizes]["entries"].records().rev();
        let sizes: HashMap<_, _> =
            sizes.map(|entry| (entry["id"].guid(), &entry["trackSize"]["maxSizing"])).collect();
        let track = |id: Guid| {
            let size = sizes.get(&Some(id));
            match size.map(|size| (size["type"].text(), size["value"].or(1.0))) {
                Some(("FIXED", pixels)) => Track::Fixed(pixels),
                Some(("HUG", _)) => Track::Hug,
                other => Track::Flex(other.map_or(1.0, |(_, share)| share)),
            }
        };
        self.track_ids(axis).into_iter().map(track).collect()
    }

    fn track_ids(&self, axis: Axis) -> Vec<Guid> {
        let mut entries: Vec<_> =
            self[FIELDS[axis as usize].order]["entries"].records().take(MAX_TRACKS).collect();
        entries.sort_by_key(|entry| entry["position"].text());
        entries.into_iter().filter_map(|entry| entry["id"].guid()).collect()
    }

    /// The first track that a child takes in `grid`, if it has one, and how many it takes.
    pub fn cell(&self, grid: &Self, axis: Axis) -> (Option<usize>, usize) {
        let (tracks, anchor) =
            (grid[FIELDS[axis as usize].order]["entries"].records().take(MAX_TRACKS), self.anchor(axis));
        let own = tracks.clone().find(|track| anchor.is_some() && track["id"].guid() == anchor);
        let start =
            own.map(|own| tracks.filter(|other| other["position"].text() < own["position"].text()).count());
        (start, self.span(axis))
    }

    fn anchor(&self, axis: Axis) -> Option<Guid> {
        self[FIELDS[axis as usize].anchor].guid()
    }

    fn span(&self, axis: Axis) -> usize {
        self[FIELDS[axis as usize].span].index().unwrap_or(1).clamp(1, MAX_TRACKS)
    }
}

/// A grid's tracks by their ids, for finding the cells of all its children.
pub(super) struct Cells([HashMap<Guid, usize>; 2]);

impl Cells {
    pub(super) fn of(grid: &Record) -> Self {
        Self(Axis::BOTH.map(|axis| grid.track_ids(axis).into_iter().zip(0..).collect()))
    }

    fn find(&self, child: &Record, axis: Axis) -> (Option<usize>, usize) {
        (child.anchor(axis).and_then(|id| self.0[axis as usize].get(&id).copied()), child.span(axis))
    }
}

pub(super) fn add_tracks(frame: &Record, hugs: [bool; 2], style: &mut Style) {
    [style.grid_template_columns, style.grid_template_rows] = Axis::BOTH.map(|axis| {
        let sized = |size| match size {
            // A frame that hugs has no room to share out.
            Track::Flex(_) if hugs[axis as usize] => track::max_content(),
            Track::Flex(share) => track::flex(share as f32),
            Track::Fixed(pixels) => track::length(pixels as f32),
            Track::Hug => track::max_content(),
        };
        frame.tracks(axis).into_iter().map(sized).collect()
    });
    (style.display, style.justify_content, style.align_content) =
        (Display::Grid, AlignContent::START, AlignContent::START);
    style.gap = sides(|axis| LengthPercentage::length(frame[FIELDS[axis as usize].gap].or(0.0) as f32));
}

impl Scene<'_> {
    /// Sets a grid's columns or rows. Children in tracks that go find other cells.
    pub fn set_tracks(&mut self, node: Node, axis: Axis, tracks: &[Track]) -> Result<()> {
        require!(
            (1..=MAX_TRACKS).contains(&tracks.len()),
            "a grid has from 1 to {MAX_TRACKS} columns or rows"
        );
        let (old, mut last, mut order, mut sizes) =
            (self.get(node).track_ids(axis), None, Vec::new(), Vec::new());
        for (at, track) in tracks.iter().enumerate() {
            let id = old.get(at).copied().unwrap_or_else(|| self.document.new_guid(&old));
            let size = match *track {
                Track::Flex(share) => record! {"type": "FLEX", "value": share},
                Track::Fixed(pixels) => record! {"type": "FIXED", "value": pixels},
                Track::Hug => record! {"type": "HUG", "value": 1.0},
            };
            last = position::between(last.as_deref(), None);
            order.push(record! {"id": id, "position": last.clone()});
            sizes.push(
                record! {"id": id, "trackSize": record! {"minSizing": size.clone(), "maxSizing": size}},
            );
        }
        self.set(node, FIELDS[axis as usize].order, record! {"entries": order})?;
        self.set(node, FIELDS[axis as usize].sizes, record! {"entries": sizes})
    }

    /// Puts a grid's child in the cell at this column and row, counted from 0.
    pub fn set_cell(&mut self, node: Node, cell: [usize; 2]) -> Result<()> {
        let grid = self.parent(node).map(|parent| self.get(parent)).unwrap_or_default();
        self.anchor(node, &Axis::BOTH.map(|axis| grid.track_ids(axis)), cell)
    }

    fn anchor(&mut self, node: Node, tracks: &[Vec<Guid>; 2], cell: [usize; 2]) -> Result<()> {
        Axis::BOTH.into_iter().try_for_each(|axis| {
            let id = tracks[axis as usize].get(cell[axis as usize]).copied();
            require!(id.is_some(), "{} is not in a grid that has that cell", self.describe(node));
            self.set(node, FIELDS[axis as usize].anchor, id)
        })
    }

    /// A grid has one track each way at least.
    pub(super) fn complete_grid(&mut self, node: Node) -> Result<()> {
        let frame = self.get(node);
        let mut empty = Axis::BOTH
            .into_iter()
            .filter(|&axis| frame["stackMode"].text() == "GRID" && frame.track_ids(axis).is_empty());
        empty.try_for_each(|axis| self.set_tracks(node, axis, &[Track::Flex(1.0)]))
    }

    /// Gives each child of a grid that has no cell the first free one, in new rows if need be.
    pub(super) fn anchor_children(&mut self, node: Node) -> Result<()> {
        let frame = self.get(node);
        if frame["stackMode"].text() != "GRID" || self.is_layer(node) || self.master_of(node).is_some() {
            return Ok(());
        }
        let cells = |[column, row]: [usize; 2], [wide, high]: [usize; 2]| {
            (row..row + high).flat_map(move |row| (column..column + wide).map(move |column| [column, row]))
        };
        let (columns, mut taken, mut loose) =
            (frame.track_ids(Axis::Horizontal).len().max(1), HashSet::default(), Vec::new());
        let known = Cells::of(&frame);
        for child in self.flowing(node)? {
            match Axis::BOTH.map(|axis| known.find(&self.get(child), axis)) {
                [(Some(column), wide), (Some(row), high)] => taken.extend(cells([column, row], [wide, high])),
                [(_, wide), (_, high)] => loose.push((child, [wide.min(columns), high])),
            }
        }
        let (mut next, mut placed, mut needed) = (0, Vec::new(), 0);
        for (child, span) in loose {
            while next % columns + span[0] > columns
                || cells([next % columns, next / columns], span).any(|cell| taken.contains(&cell))
            {
                next += 1;
            }
            let cell = [next % columns, next / columns];
            needed = needed.max(cell[1] + span[1]);
            require!(needed <= MAX_TRACKS, "a grid has from 1 to {MAX_TRACKS} columns or rows");
            taken.extend(cells(cell, span));
            placed.push((child, cell));
        }
        if needed > frame.track_ids(Axis::Vertical).len() {
            let mut rows = frame.tracks(Axis::Vertical);
            rows.resize(needed, rows.last().copied().unwrap_or(Track::Hug));
            self.set_tracks(node, Axis::Vertical, &rows)?;
        }
        let tracks = Axis::BOTH.map(|axis| self.get(node).track_ids(axis));
        placed.into_iter().try_for_each(|(child, cell)| self.anchor(child, &tracks, cell))
    }

    pub(super) fn place_in_grid(&self, cells: &Cells, child: Node, style: &mut Style) {
        let record = self.get(child);
        [style.grid_column, style.grid_row] = Axis::BOTH.map(|axis| {
            let (start, span) = cells.find(&record, axis);
            Line {
                start: start.map_or(GridPlacement::Auto, |at| track::line(at as i16 + 1)),
                end: GridPlacement::Span(span as u16),
            }
        });
        [style.justify_self, style.align_self] = Axis::BOTH.map(|axis| match self.sizing(child, axis) {
            Sizing::Fill => Some(AlignItems::STRETCH),
            _ => alignment(record[FIELDS[axis as usize].align].text()).or(Some(AlignItems::START)),
        });
    }
}
