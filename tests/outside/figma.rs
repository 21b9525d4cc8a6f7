//! Files that Figma wrote are the judge of layout, text and outlines.

use std::fs::File;

use kurbo::{Affine, BezPath, PathEl, Point, Shape, Size};
use toolyard_fig::{Axis, Document, Fonts, Kind, Node, Scene, Sizing, Value};

pub(crate) fn files() -> Vec<std::path::PathBuf> {
    let mut paths: Vec<_> =
        crate::provided("FIGMA_FILES", "").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "fig"));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

fn corpus() -> impl Iterator<Item = (String, Document)> {
    files().into_iter().map(|path| {
        (path.file_name().unwrap().display().to_string(), Document::open(File::open(path).unwrap()).unwrap())
    })
}

/// The nodes that have records, on every page.
fn nodes(scene: &Scene<'_>) -> Vec<Node> {
    scene.descendants(scene.root(), |node| scene.kind(node) != Kind::Instance).unwrap()
}

fn distance(scene: &Scene<'_>, node: Node, (transform, size): (Affine, Size)) -> f64 {
    let now = scene.get(node);
    let (moved, grown) = (now.transform().translation() - transform.translation(), now.size() - size);
    [moved.x, moved.y, grown.width, grown.height].into_iter().map(f64::abs).fold(0.0, f64::max)
}

#[test]
#[ignore = "needs files that Figma wrote"]
fn auto_layout_puts_nodes_where_figma_did() {
    let (fonts, mut right, mut all) = (Fonts::default(), 0, 0);
    for (name, mut document) in corpus() {
        let mut scene = document.scene(&fonts);
        let is_shown =
            |node| [node].into_iter().chain(scene.ancestors(node)).all(|node| scene.get(node).is_visible());
        let laid_out = nodes(&scene)
            .into_iter()
            .filter(|&node| is_shown(node) && (scene.is_in_flow(node) || scene.is_stack(node)));
        let stored: Vec<_> =
            laid_out.map(|node| (node, (scene.get(node).transform(), scene.get(node).size()))).collect();
        for &(node, (transform, size)) in &stored {
            if scene.is_in_flow(node) {
                scene.set(node, "transform", transform.with_translation((-999.0, -999.0).into())).unwrap();
            }
            let has_content = scene
                .children(node)
                .unwrap()
                .into_iter()
                .any(|child| scene.is_in_flow(child) && scene.get(child).is_visible());
            let [width, height] = Axis::BOTH.map(|axis| match scene.sizing(node, axis) {
                Sizing::Fill if scene.kind(node) != Kind::Text => 1.0,
                Sizing::Hug if has_content => 1.0,
                _ => axis.of(size),
            });
            scene.set(node, "size", Size::new(width, height)).unwrap();
        }
        scene.settle().unwrap();
        let wrong: Vec<_> =
            stored.iter().filter(|(node, before)| distance(&scene, *node, *before) > 0.5).collect();
        if !stored.is_empty() {
            println!("{name}: {} of {} within half a pixel", stored.len() - wrong.len(), stored.len());
        }
        for (node, (transform, size)) in wrong.iter().take(40) {
            let now = scene.get(*node);
            println!(
                "  {} {:?} is {:.1} at {:.1}, not {size:.1} at {:.1}",
                scene.id(*node),
                scene.kind(*node),
                now.size(),
                now.transform().translation(),
                transform.translation()
            );
        }
        (right, all) = (right + stored.len() - wrong.len(), all + stored.len());
    }
    assert!(all > 0 && right * 100 >= all * 99, "{right} of {all}");
}

#[test]
#[ignore = "needs files that Figma wrote"]
fn inter_is_set_as_figma_set_it() {
    let (fonts, mut right, mut all) = (Fonts::default(), 0, 0);
    for (_, mut document) in corpus() {
        let mut scene = document.scene(&fonts);
        for node in nodes(&scene) {
            let before = scene.view(node);
            let font = &before.typeset()["fontMetaData"].list();
            if scene.kind(node) != Kind::Text
                || font.len() != 1
                || font[0]["key"]["family"].text() != "Inter"
                || scene.sizing(node, Axis::Vertical) != Sizing::Hug
            {
                continue;
            }
            scene.set_characters(node, "?").unwrap();
            scene.set(node, "textData", &before["textData"]).unwrap();
            scene.settle().unwrap();
            let (now, then) = (scene.get(node).size(), before.size());
            let is_right = (now.height - then.height).abs() <= 1.0
                && (now.width - then.width).abs() <= 1.0 + then.width * 0.03;
            if !is_right {
                println!("  \"{:.30}\" is {now:.1}, not {then:.1}", before.characters());
            }
            (right, all) = (right + usize::from(is_right), all + 1);
        }
    }
    println!("{right} of {all} texts");
    assert!(all > 0 && right * 10 >= all * 9);
}

#[test]
#[ignore = "needs files that Figma wrote"]
fn outlines_are_drawn_as_figma_drew_them() {
    let (fonts, mut right, mut all) = (Fonts::default(), 0, 0);
    for (name, mut document) in corpus() {
        let mut scene = document.scene(&fonts);
        for (node, field) in
            nodes(&scene).into_iter().flat_map(|node| [(node, "fillGeometry"), (node, "strokeGeometry")])
        {
            let (before, record) = (closed(scene.stored_outlines(node, field)), scene.get(node));
            let Some(bounds) = before
                .iter()
                .map(Shape::bounding_box)
                .reduce(|a, b| a.union(b))
                .filter(|_| scene.kind(node) != Kind::Text)
            else {
                continue;
            };
            scene.set(node, "miterLimit", 99.0).unwrap();
            scene.set(node, "miterLimit", &record["miterLimit"]).unwrap();
            scene.settle().unwrap();
            let after = closed(scene.stored_outlines(node, field));
            let covers = |paths: &[BezPath], geometry: &Value, point| {
                paths.iter().zip(geometry.records()).any(|(path, stored)| {
                    if stored["windingRule"].text() == "ODD" {
                        path.winding(point) % 2 != 0
                    } else {
                        path.winding(point) != 0
                    }
                })
            };
            let (now, area) = (scene.get(node), bounds.inflate(1.0, 1.0));
            let points = (0..400).map(|n| {
                Point::new(
                    area.x0 + area.width() * (f64::from(n) * 0.618_034 + 0.01).fract(),
                    area.y0 + area.height() * (f64::from(n) + 0.5) / 400.0,
                )
            });
            let differing = points
                .filter(|&point| covers(&before, &record[field], point) != covers(&after, &now[field], point))
                .count();
            if differing > 8 {
                println!(
                    "  {name} {} {:?} {field}: {differing} of 400 points differ",
                    scene.id(node),
                    scene.kind(node)
                );
            }
            (right, all) = (right + usize::from(differing <= 8), all + 1);
        }
    }
    println!("{right} of {all} outlines");
    assert!(all > 0 && right * 100 >= all * 98);
}

/// A fill closes what is left open.
fn closed(paths: Vec<BezPath>) -> Vec<BezPath> {
    let close = |path: BezPath| {
        let subpaths = path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
        subpaths.flat_map(|subpath| subpath.iter().copied().chain([PathEl::ClosePath])).collect()
    };
    paths.into_iter().map(close).collect()
}
