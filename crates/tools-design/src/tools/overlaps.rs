//! Layers that cover each other, or reach out of their frames.

use kurbo::Rect;
use toolyard_fig::Node;

use super::prelude::*;
use crate::values::{number, read_choice, rectangle};

operations! {
    Read: [analyze_overlaps],
}

const CATEGORIES: [&str; 3] = ["sibling_overlap", "parent_overflow", "overlay"];
/// Pairs that are compared, and findings that are kept.
const MAX_PAIRS: usize = 20_000_000;
const MAX_FINDINGS: usize = 100_000;
/// Boxes may meet by this much, which is rounding.
const SLACK: f64 = 0.5;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Scope {
    All,
    SameParent,
    CrossParent,
    TopLevel,
    InsideParent,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Critical,
    Major,
    Minor,
    Info,
}

struct Finding {
    category: &'static str,
    scope: Scope,
    severity: Severity,
    nodes: [Node; 2],
    /// What two layers share, or the box of one that overflows.
    region: Rect,
    area: f64,
    /// Of the smaller layer, or of the one that overflows.
    ratio: f64,
}

struct Search<'s, 'd> {
    editor: &'s Editor<'d>,
    given: &'s AnalyzeOverlaps,
    found: Vec<Finding>,
    pairs: usize,
}

fn severity(ratio: f64) -> Severity {
    match ratio {
        0.5.. => Severity::Critical,
        0.1.. => Severity::Major,
        _ => Severity::Minor,
    }
}

impl Search<'_, '_> {
    fn is_full(&self) -> bool {
        self.pairs > MAX_PAIRS || self.found.len() > MAX_FINDINGS
    }

    fn counts(&self, node: Node) -> bool {
        let record = self.editor.scene.get(node);
        (record.is_visible() || self.given.include_hidden)
            && (!record["locked"].is_true() || self.given.include_locked)
            && (record["stackPositioning"].text() != "ABSOLUTE" || self.given.include_absolute)
            && !record["mask"].is_true()
    }

    /// `neighbours` are the parent's siblings, which something that overflows it may cover.
    fn look_in(&mut self, parent: Node, neighbours: &[(Node, Rect)]) -> Outcome<()> {
        let (scene, kind) = (&self.editor.scene, self.editor.scene.kind(parent));
        if !kind.has_children() || (kind != Kind::Page && toolyard_fig_code::is_graphic(scene, parent)?) {
            return Ok(());
        }
        let mut boxes: Vec<_> = scene
            .children(parent)?
            .into_iter()
            .filter(|&child| self.counts(child))
            .map(|child| (child, scene.bounds(child)))
            .collect();
        boxes.sort_by(|(_, a), (_, b)| a.x0.total_cmp(&b.x0));
        let (around, clips) = (scene.bounds(parent), !scene.get(parent)["frameMaskDisabled"].is_true());
        for (at, &own @ (node, bounds)) in boxes.iter().enumerate() {
            let scope = if kind == Kind::Page { Scope::TopLevel } else { Scope::SameParent };
            self.compare(own, boxes[at + 1..].iter().take_while(|(_, other)| other.x0 < bounds.x1), scope);
            if kind.is_frame() && !around.inflate(SLACK, SLACK).contains_rect(bounds) && bounds.area() > 0.0 {
                let area = bounds.area() - bounds.intersect(around).area();
                let (ratio, nodes) = (area / bounds.area(), [node, parent]);
                self.found.push(Finding {
                    category: CATEGORIES[1],
                    scope: Scope::InsideParent,
                    severity: severity(ratio),
                    nodes,
                    region: bounds,
                    area,
                    ratio,
                });
                self.compare(
                    own,
                    neighbours.iter().filter(|(other, _)| !clips && *other != parent),
                    Scope::CrossParent,
                );
            }
        }
        boxes.iter().try_for_each(|&(child, _)| toolyard_fig::deeper(|| self.look_in(child, &boxes)))
    }

    fn compare<'b>(
        &mut self,
        (node, own): (Node, Rect),
        others: impl Iterator<Item = &'b (Node, Rect)>,
        scope: Scope,
    ) {
        for &(other, bounds) in others {
            self.pairs += 1;
            if self.is_full() {
                return;
            }
            let region = own.intersect(bounds);
            if region.size().min_side() > SLACK {
                let (area, ratio) = (region.area(), region.area() / own.area().min(bounds.area()));
                // One wholly on another, as a label on its background, is mostly meant.
                let is_overlay = ratio > 0.999
                    && scope != Scope::TopLevel
                    && [node, other].map(|node| self.editor.scene.kind(node)) != [Kind::Text; 2];
                let (category, severity) = if is_overlay {
                    (CATEGORIES[2], Severity::Info)
                } else {
                    (CATEGORIES[0], severity(ratio))
                };
                self.found.push(Finding {
                    category,
                    scope,
                    severity,
                    nodes: [node, other],
                    region,
                    area,
                    ratio,
                });
            }
        }
    }
}

/// Layers whose boxes overlap, or reach out of their frames, the worst first. The parts of icons are not compared.
#[derive(Deserialize, JsonSchema)]
struct AnalyzeOverlaps {
    /// Its name or id
    page: Option<String>,
    scope: Option<Scope>,
    /// Any of sibling-overlap, parent-overflow and overlay, with commas between
    category: Option<String>,
    /// The least to list
    severity: Option<Severity>,
    min_area: Option<f64>,
    /// Of the smaller layer, from 0 to 1
    min_ratio: Option<f64>,
    #[serde(default)]
    include_hidden: bool,
    #[serde(default)]
    include_locked: bool,
    #[serde(default)]
    include_absolute: bool,
    /// Default: 100
    limit: Option<usize>,
    offset: Option<usize>,
}

fn analyze_overlaps(editor: &mut Editor<'_>, given: AnalyzeOverlaps) -> Outcome {
    let categories = given
        .category
        .iter()
        .flat_map(|all| all.split(','))
        .map(|name| read_choice(&json!(name.trim()), &CATEGORIES));
    let categories: Vec<_> = categories.collect::<Outcome<_>>()?;
    let mut search = Search { editor, given: &given, found: Vec::new(), pairs: 0 };
    search.look_in(editor.page_named(given.page.as_deref())?, &[])?;
    let (is_cut, mut found) = (search.is_full(), search.found);
    found.retain(|one| {
        let is_in = |scope| {
            [Scope::All, one.scope].contains(&scope)
                || (scope, one.scope) == (Scope::SameParent, Scope::TopLevel)
        };
        given.scope.is_none_or(is_in)
            && (categories.is_empty() || categories.contains(&one.category))
            && given.severity.is_none_or(|least| one.severity <= least)
            && one.area >= given.min_area.unwrap_or(0.0)
            && one.ratio >= given.min_ratio.unwrap_or(0.0)
    });
    found.sort_by(|a, b| a.severity.cmp(&b.severity).then(b.area.total_cmp(&a.area)));
    let show = |one: &Finding| {
        json!({
            "category": one.category.replace('_', "-"), "severity": one.severity, "nodeA": editor.brief(one.nodes[0]), "nodeB": editor.brief(one.nodes[1]),
            "region": rectangle(one.region), "area": number(one.area.round()), "ratio": number((one.ratio * 100.0).round() / 100.0),
        })
    };
    let mut answer = json!({"count": found.len()});
    if is_cut {
        answer["note"] = "the page has too many overlaps to find them all".into();
    }
    Ok(editor.paged_to(answer, "overlaps", &found, given.offset, given.limit.unwrap_or(100), show))
}
