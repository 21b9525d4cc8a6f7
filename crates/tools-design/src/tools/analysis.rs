//! What a page uses, and how often.

use std::{collections::BTreeMap, hash::Hash};

use indexmap::IndexMap;
use toolyard_fig::{Color, FontName, Node};
use toolyard_fig_render::hex;

use super::prelude::*;
use crate::values::number;

operations! {
    Read: [analyze_colors, analyze_typography, analyze_spacing, analyze_clusters, get_font_status, list_available_fonts],
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Grouping {
    Family,
    Size,
    Weight,
}

/// The values under each key, the commonest key first.
fn tally<K: Hash + Eq, V>(uses: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut all = IndexMap::<K, Vec<V>>::new();
    uses.into_iter().for_each(|(key, value)| all.entry(key).or_default().push(value));
    all.sort_by_cached_key(|_, values| std::cmp::Reverse(values.len()));
    all.into_iter().collect()
}

impl Editor<'_> {
    /// The layers of the current page that show, those inside instances included.
    fn shown_layers(&self) -> Outcome<Vec<Node>> {
        let is_shown = |node| self.scene.get(node).is_visible();
        let mut nodes = self
            .scene
            .descendants(self.page()?, |node| is_shown(node) && self.scene.kind(node) != Kind::Boolean)?;
        nodes.retain(|&node| is_shown(node));
        Ok(nodes)
    }

    /// Each text on the current page, with each style that it has.
    fn type_in_use(&self) -> Outcome<Vec<(Node, toolyard_fig::Record)>> {
        let texts = self.shown_layers()?.into_iter().filter(|&node| self.scene.kind(node) == Kind::Text);
        Ok(texts
            .flat_map(|node| {
                self.scene.styled_runs(&self.scene.view(node)).into_iter().map(move |(_, run)| (node, run))
            })
            .collect())
    }

    fn some_ids(&self, nodes: &[Node]) -> Json {
        nodes.iter().take(5).map(|&node| self.id(node)).collect()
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
    let (scene, nodes, mut uses) = (&editor.scene, editor.shown_layers()?, Vec::new());
    for &node in &nodes {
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
    }
    let (colors, limit) = (tally(uses), limit.unwrap_or(30));
    let mut answer = json!({"totalNodes": nodes.len(), "uniqueColors": colors.len()});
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
    let (runs, by) = (editor.type_in_use()?, json!(group_by));
    let style = |(node, run): &(Node, toolyard_fig::Record)| {
        let fields = [
            ("family", "fontFamily"),
            ("size", "fontSize"),
            ("weight", "fontWeight"),
            ("lineHeight", "lineHeight"),
        ];
        let fields = fields.into_iter().filter(|(name, _)| by.is_null() || by == *name);
        (
            fields.map(|(name, property)| (name, editor.property(*node, run, property))).collect::<Json>(),
            *node,
        )
    };
    let mut styles = tally(runs.iter().map(style));
    styles.iter_mut().for_each(|(_, nodes)| nodes.dedup());
    let mut answer =
        json!({"totalTextNodes": runs.chunk_by(|a, b| a.0 == b.0).count(), "uniqueStyles": styles.len()});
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
    let (scene, nodes, grid) = (&editor.scene, editor.shown_layers()?, grid.unwrap_or(8.0));
    let stacks: Vec<_> =
        nodes.iter().filter(|&&node| scene.is_stack(node)).map(|&node| scene.get(node)).collect();
    let gaps = stacks.iter().flat_map(|stack| {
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
        fields.into_iter().filter(|(_, applies)| *applies).filter_map(|(field, _)| stack[field].number())
    });
    let paddings = stacks.iter().flat_map(toolyard_fig::Record::padding);
    let mut answer = json!({"totalNodes": nodes.len(), "gridSize": number(grid)});
    for (all, off, spaces) in [
        ("gaps", "offGridGaps", gaps.collect::<Vec<_>>()),
        ("paddings", "offGridPaddings", paddings.collect()),
    ] {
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
    let mut nodes = scene.descendants(editor.page()?, |node| {
        scene.kind(node) != Kind::Instance && scene.get(node).is_visible()
    })?;
    let total = nodes.len();
    nodes.retain(|&node| {
        matches!(scene.kind(node), Kind::Frame | Kind::Group)
            && scene.get(node).is_visible()
            && scene.get(node).size().min_side() >= min_size.unwrap_or(30.0)
    });
    let mut signed = Vec::new();
    for node in nodes {
        let (size, mut kinds) = (scene.get(node).size(), BTreeMap::<_, usize>::new());
        editor
            .shown_children(node)?
            .into_iter()
            .for_each(|child| *kinds.entry(scene.kind(child).name()).or_default() += 1);
        let kinds: Vec<_> = kinds.into_iter().map(|(kind, count)| format!("{kind}:{count}")).collect();
        let [width, height] = [size.width, size.height].map(|side| (side / 10.0).round() * 10.0);
        signed
            .extend((!kinds.is_empty()).then(|| {
                (format!("{}:{width}x{height}|{}", scene.kind(node).name(), kinds.join(",")), node)
            }));
    }
    let cluster = |(signature, nodes): (String, Vec<Node>)| {
        let mean =
            nodes.iter().map(|&node| scene.get(node).size()).fold(kurbo::Size::ZERO, |sum, size| sum + size)
                / nodes.len() as f64;
        let examples: Json = nodes.iter().take(3).map(|&node| editor.brief(node)).collect();
        json!({"signature": signature, "count": nodes.len(), "avgWidth": number(mean.width.round()), "avgHeight": number(mean.height.round()), "examples": examples})
    };
    let clusters = tally(signed).into_iter().filter(|(_, nodes)| nodes.len() >= min_count.unwrap_or(2));
    Ok(
        json!({"totalNodes": total, "clusters": clusters.take(limit.unwrap_or(20)).map(cluster).collect::<Json>()}),
    )
}

/// Whether the current page's fonts are here. Text in a missing one is drawn rightly until it is edited; then Inter stands in.
#[derive(Deserialize, JsonSchema)]
struct GetFontStatus {}

fn get_font_status(editor: &mut Editor<'_>, GetFontStatus {}: GetFontStatus) -> Outcome {
    let mut fonts =
        tally(editor.type_in_use()?.into_iter().map(|(node, run)| (FontName::of(&run["fontName"]), node)));
    fonts.iter_mut().for_each(|(_, nodes)| nodes.dedup());
    let is_here = |font: &FontName| editor.scene.fonts().has(font);
    let show = |(font, nodes): &(FontName, Vec<Node>)| json!({"family": font.family.as_str(), "style": font.style.as_str(), "available": is_here(font), "count": nodes.len(), "nodeIds": editor.some_ids(nodes)});
    Ok(editor.paged(
        json!({"faithful": fonts.iter().all(|(font, _)| is_here(font))}),
        "faces",
        &fonts,
        None,
        show,
    ))
}

/// The font families that text can be set in.
#[derive(Deserialize, JsonSchema)]
struct ListAvailableFonts {
    /// A part of the name
    family: Option<String>,
    offset: Option<usize>,
}

fn list_available_fonts(
    editor: &mut Editor<'_>,
    ListAvailableFonts { family, offset }: ListAvailableFonts,
) -> Outcome {
    let wanted = family.unwrap_or_default().to_lowercase();
    let families: Vec<_> = editor
        .scene
        .fonts()
        .families()
        .into_iter()
        .filter(|family| family.to_lowercase().contains(&wanted))
        .collect();
    Ok(editor.paged(json!({"count": families.len()}), "fonts", &families, offset, |family| json!(family)))
}
