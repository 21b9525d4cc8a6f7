//! What a page uses, and how often.

use std::{collections::BTreeMap, hash::Hash};

use indexmap::IndexMap;
use toolyard_fig::{Color, Node};
use toolyard_fig_render::hex;

use super::prelude::*;
use crate::values::number;

operations! {
    Read: [analyze_colors, analyze_typography, analyze_spacing, analyze_clusters],
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Grouping {
    Family,
    Size,
    Weight,
}

/// The values under each key, the commonest key first.
pub(super) fn tally<K: Hash + Eq, V>(uses: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut all = IndexMap::<K, Vec<V>>::new();
    uses.into_iter().for_each(|(key, value)| all.entry(key).or_default().push(value));
    all.sort_by_cached_key(|_, values| std::cmp::Reverse(values.len()));
    all.into_iter().collect()
}

impl Editor<'_> {
    /// Visits the layers of the current page that show, those inside instances included, and counts them. Each is decoded once.
    fn each_shown(&self, mut visit: impl FnMut(Node)) -> Outcome<usize> {
        let (mut left, mut count) = (self.scene.children(self.page()?)?, 0);
        left.reverse();
        while let Some(node) = left.pop() {
            if self.scene.get(node).is_visible() {
                visit(node);
                count += 1;
                if self.scene.kind(node) != Kind::Boolean {
                    left.extend(self.scene.children(node)?.into_iter().rev());
                }
            }
        }
        Ok(count)
    }

    /// What `read` makes of each style of each text on the current page.
    pub(super) fn type_in_use<T>(
        &self,
        read: impl Fn(Node, &toolyard_fig::Record) -> T,
    ) -> Outcome<Vec<(T, Node)>> {
        let mut uses = Vec::new();
        self.each_shown(|node| {
            if self.scene.kind(node) == Kind::Text {
                uses.extend(
                    self.scene
                        .styled_runs(&self.scene.view(node))
                        .iter()
                        .map(|(_, run)| (read(node, run), node)),
                );
            }
        })?;
        Ok(uses)
    }
}

/// The colours of the current page's fills, strokes and shadows, the commonest first.
#[derive(Deserialize, JsonSchema)]
struct AnalyzeColors {
    /// Default: 30
    limit: Option<usize>,
    /// Also group colours that are nearly the same
    #[serde(default)]
    show_similar: bool,
    /// How near, as a distance in RGB from 0 to 255. Default: 15
    threshold: Option<f64>,
}

fn analyze_colors(
    editor: &mut Editor<'_>,
    AnalyzeColors { limit, show_similar, threshold }: AnalyzeColors,
) -> Outcome {
    let (scene, mut uses) = (&editor.scene, Vec::new());
    let total = editor.each_shown(|node| {
        let (view, bindings) = (scene.view(node), scene.bindings(node));
        let runs = view.runs().into_iter().map(|(_, run)| (scene.view_of(node, run), "", "fillPaints"));
        let own = [("fills", "fillPaints"), ("strokes", "strokePaints"), ("", "effects")]
            .map(|(name, field)| (view.clone(), name, field));
        for (source, name, field) in own.into_iter().chain(runs) {
            for paint in source.shown(field) {
                let at = source[field].records().position(|own| *own == paint).unwrap_or(0);
                let variable = bindings
                    .iter()
                    .find(|(bound, _)| *bound == format!("{name}/{at}/color"))
                    .map(|(_, variable)| *variable);
                let is_flat = paint["type"].text() == "SOLID" || paint["type"].text().ends_with("SHADOW");
                let colors = is_flat
                    .then(|| paint.paint_color())
                    .into_iter()
                    .chain(paint.stops().into_iter().map(|(_, color)| color));
                uses.extend(colors.map(|color| (hex(color), (color, variable))));
            }
        }
    })?;
    let (colors, limit) = (tally(uses), limit.unwrap_or(30));
    let mut answer = json!({"totalNodes": total, "uniqueColors": colors.len()});
    if show_similar {
        let distance = |a: Color, b: Color| {
            a.iter().zip(b).map(|(a, b)| (255.0 * f64::from(a - b)).powi(2)).sum::<f64>().sqrt()
        };
        let mut clusters: Vec<(Color, Vec<&String>, usize)> = Vec::new();
        for (name, uses) in colors.iter().take(1000) {
            match clusters
                .iter_mut()
                .find(|(first, ..)| distance(*first, uses[0].0) <= threshold.unwrap_or(15.0))
            {
                Some((_, names, count)) => {
                    names.push(name);
                    *count += uses.len();
                }
                None => clusters.push((uses[0].0, vec![name], uses.len())),
            }
        }
        let clusters = clusters.into_iter().filter(|(_, names, _)| names.len() > 1).take(limit);
        answer["similarClusters"] = clusters
            .map(|(_, names, count)| json!({"colors": names, "totalCount": count, "suggestedHex": names[0]}))
            .collect();
    }
    let show = |(name, uses): &(String, Vec<(Color, Option<Node>)>)| {
        let variable = uses.iter().find_map(|(_, variable)| *variable).map(|variable| editor.name(variable));
        json!({"hex": name, "count": uses.len(), "variableName": variable, "boundCount": uses.iter().filter(|(_, variable)| variable.is_some()).count()})
    };
    answer["colors"] = colors.iter().take(limit).map(show).collect();
    Ok(answer)
}

/// The text styles on the current page, the commonest first.
#[derive(Deserialize, JsonSchema)]
struct AnalyzeTypography {
    /// Default: 30
    limit: Option<usize>,
    group_by: Option<Grouping>,
}

fn analyze_typography(
    editor: &mut Editor<'_>,
    AnalyzeTypography { limit, group_by }: AnalyzeTypography,
) -> Outcome {
    let by = json!(group_by);
    let style = |node, run: &toolyard_fig::Record| {
        let fields = [
            ("family", "fontFamily"),
            ("size", "fontSize"),
            ("weight", "fontWeight"),
            ("lineHeight", "lineHeight"),
        ];
        let fields = fields.into_iter().filter(|(name, _)| by.is_null() || by == *name);
        fields.map(|(name, property)| (name, editor.property(node, run, property))).collect::<Json>()
    };
    let runs = editor.type_in_use(style)?;
    let (texts, mut styles) = (runs.chunk_by(|a, b| a.1 == b.1).count(), tally(runs));
    styles.iter_mut().for_each(|(_, nodes)| nodes.dedup());
    let mut answer = json!({"totalTextNodes": texts, "uniqueStyles": styles.len()});
    styles.sort_by_key(|(_, nodes)| std::cmp::Reverse(nodes.len()));
    let counted = |(mut style, nodes): (Json, Vec<Node>)| {
        style["count"] = nodes.len().into();
        style
    };
    answer[if by.is_null() { "styles" } else { "groups" }] =
        styles.into_iter().take(limit.unwrap_or(30)).map(counted).collect();
    Ok(answer)
}

/// The gaps and padding of the current page's auto-layout, and which are off a grid.
#[derive(Deserialize, JsonSchema)]
struct AnalyzeSpacing {
    /// Default: 8
    #[schemars(range(min = 1))]
    grid: Option<f64>,
}

fn analyze_spacing(editor: &mut Editor<'_>, AnalyzeSpacing { grid }: AnalyzeSpacing) -> Outcome {
    let (scene, grid, mut gaps, mut paddings) = (&editor.scene, grid.unwrap_or(8.0), Vec::new(), Vec::new());
    let total = editor.each_shown(|node| {
        let Some(stack) = scene.is_stack(node).then(|| scene.get(node)) else { return };
        let (is_grid, is_spread) = (
            stack["stackMode"].text() == "GRID",
            stack["stackPrimaryAlignItems"].text().starts_with("SPACE"),
        );
        let fields = [
            ("gridRowGap", is_grid),
            ("gridColumnGap", is_grid),
            ("stackSpacing", !is_grid && !is_spread),
            ("stackCounterSpacing", stack["stackWrap"].text() == "WRAP"),
        ];
        gaps.extend(
            fields.into_iter().filter(|(_, applies)| *applies).filter_map(|(field, _)| stack[field].number()),
        );
        paddings.extend(stack.padding());
    })?;
    let mut answer = json!({"totalNodes": total, "gridSize": number(grid)});
    for (all, off, spaces) in [("gaps", "offGridGaps", gaps), ("paddings", "offGridPaddings", paddings)] {
        let mut spaces = tally(
            spaces
                .into_iter()
                .filter(|space| *space != 0.0)
                .map(|space| (number((space * 100.0).round() / 100.0), ())),
        );
        spaces.truncate(200);
        answer[all] =
            spaces.iter().map(|(space, uses)| json!({"value": space, "count": uses.len()})).collect();
        answer[off] = spaces
            .into_iter()
            .map(|(space, _)| space)
            .filter(|space| space.as_f64().is_some_and(|space| space % grid != 0.0))
            .collect();
    }
    Ok(answer)
}

/// Frames and groups on the current page that have the same size and kinds of children, and so could be components.
#[derive(Deserialize, JsonSchema)]
struct AnalyzeClusters {
    /// Default: 2
    min_count: Option<usize>,
    /// Of the shorter side. Default: 30
    min_size: Option<f64>,
    /// Default: 20
    limit: Option<usize>,
}

fn analyze_clusters(
    editor: &mut Editor<'_>,
    AnalyzeClusters { min_count, min_size, limit }: AnalyzeClusters,
) -> Outcome {
    let scene = &editor.scene;
    let is_container = |node| matches!(scene.kind(node), Kind::Frame | Kind::Group);
    let has_children = |node| {
        scene.kind(node) != Kind::Instance && scene.children(node).is_ok_and(|children| !children.is_empty())
    };
    let nodes =
        scene.descendants(editor.page()?, |node| has_children(node) && scene.get(node).is_visible())?;
    let (total, mut signed) = (nodes.len(), Vec::new());
    let is_candidate = |&node: &Node| {
        is_container(node)
            && scene.get(node).is_visible()
            && scene.get(node).size().min_side() >= min_size.unwrap_or(30.0)
    };
    for node in nodes.into_iter().filter(is_candidate) {
        let (size, mut kinds) = (scene.get(node).size(), BTreeMap::<_, usize>::new());
        editor
            .shown_children(node)?
            .into_iter()
            .for_each(|child| *kinds.entry(scene.kind(child).name()).or_default() += 1);
        let kinds: Vec<_> = kinds.into_iter().map(|(kind, count)| format!("{kind}:{count}")).collect();
        let [width, height] = [size.width, size.height].map(|side| (side / 10.0).round() * 10.0);
        signed.extend((!kinds.is_empty()).then(|| {
            (format!("{}:{width}x{height}|{}", scene.kind(node).name(), kinds.join(",")), (node, size))
        }));
    }
    let cluster = |(signature, nodes): (String, Vec<(Node, kurbo::Size)>)| {
        let mean = nodes.iter().fold(kurbo::Size::ZERO, |sum, (_, size)| sum + *size) / nodes.len() as f64;
        let examples: Json = nodes.iter().take(3).map(|&(node, _)| editor.brief(node)).collect();
        json!({"signature": signature, "count": nodes.len(), "avgWidth": number(mean.width.round()), "avgHeight": number(mean.height.round()), "examples": examples})
    };
    let clusters = tally(signed).into_iter().filter(|(_, nodes)| nodes.len() >= min_count.unwrap_or(2));
    Ok(
        json!({"totalNodes": total, "clusters": clusters.take(limit.unwrap_or(20)).map(cluster).collect::<Json>()}),
    )
}
