//! Exports, as other programs show them: Chromium for HTML and SVG, and Poppler for PDF.

use std::{fs, path::PathBuf, process::Command};

use image::RgbaImage;
use serde_json::{Value, json};

use crate::support::{
    Design,
    pictures::{BLUE, FEATURES, RED, assert_probes, difference, flag},
};

fn open(path: impl Into<PathBuf>, ending: &str) -> RgbaImage {
    image::open(path.into().with_added_extension(ending)).unwrap().into_rgba8()
}

fn browse(design: &Design, files: &[Value]) -> Value {
    let list = design.path("list.json");
    fs::write(&list, json!(files).to_string()).unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/outside/clients/browser.mjs");
    let chromium = crate::output(Command::new("sh").args(["-c", "command -v chromium"]));
    serde_json::from_str(&crate::output(crate::node().args([script, chromium.trim()]).arg(list))).unwrap()
}

/// Each file of the corpus, open, with the nodes that `selector` finds on its pages.
fn each_file(selector: &str, mut visit: impl FnMut(&str, &mut Design, Vec<Value>)) {
    for path in crate::figma::files() {
        let mut design = Design::start(&[]);
        fs::copy(&path, design.path("in.fig")).unwrap();
        let pages = design.call("open_file", json!({"path": "in.fig"}))["pages"].take();
        let found = |page: &Value| {
            design.call("query_nodes", json!({"selector": selector, "page": page["id"]}))["nodes"]
                .as_array()
                .unwrap()
                .clone()
        };
        let ids =
            pages.as_array().unwrap().iter().flat_map(found).map(|mut node| node["id"].take()).collect();
        visit(&path.file_name().unwrap().to_string_lossy(), &mut design, ids);
    }
}

/// At most `count` of them, evenly spread.
fn spread(ids: Vec<Value>, count: usize) -> Vec<Value> {
    let step = ids.len().div_ceil(count).max(1);
    ids.into_iter().step_by(step).collect()
}

#[test]
#[ignore = "needs Chromium and Poppler"]
fn each_feature_looks_the_same_as_svg_and_as_pdf() {
    let mut design = Design::start(&[]);
    let ids = design.features();
    let export = |(at, id)| design.call("export_svg", json!({"ids": [id], "path": format!("{at}.svg")}));
    let files: Vec<_> = ids.iter().enumerate().map(export).collect();
    browse(&design, &files);
    design.call("export_pdf", json!({"ids": ids, "path": "all.pdf"}));
    crate::output(
        Command::new("pdftocairo").args(["-png", "-r", "72", "all.pdf", "page"]).current_dir(design.path("")),
    );
    for (at, (name, _, probes)) in FEATURES.iter().enumerate() {
        assert_probes(&format!("{name} as SVG"), &open(design.path(&format!("{at}.svg")), "png"), probes);
        assert_probes(
            &format!("{name} as PDF"),
            &open(design.path(&format!("page-{:02}", at + 1)), "png"),
            probes,
        );
    }
    design.call("render", json!({"jsx": "<Text name='t' w={90}>Fine coffee, and naïve crêpes</Text>"}));
    design.call("export_pdf", json!({"ids": ["@t"], "path": "t.pdf"}));
    let text = crate::output(Command::new("pdftotext").arg(design.path("t.pdf")).arg("-"));
    assert_eq!(text.split_whitespace().collect::<Vec<_>>().join(" "), "Fine coffee, and naïve crêpes");
}

#[test]
#[ignore = "needs files that Figma wrote"]
fn jsx_builds_the_same_picture() {
    let mut errors = Vec::new();
    each_file("/*[not(self::SECTION)][@visible] | //SECTION/FRAME", |name, design, ids| {
        for id in spread(ids, 5) {
            let copy = design.copy_through_jsx(&id);
            let [old, new] = [&id, &copy].map(|id| design.look(json!({"ids": [id], "maxEdge": 800})).0);
            let error = difference(&old, &new);
            (error > 0.5).then(|| println!("{name} {id}: {error:.2}"));
            errors.push(error);
        }
    });
    let same = errors.iter().filter(|&&error| error <= 0.5).count();
    println!("{same} of {} frames are within 0.5 of 255 after JSX", errors.len());
    assert!(errors.len() >= 40 && same * 100 >= errors.len() * 95);
}

/// How many of the browser's boxes are within 2 px of the design's, and how many there are.
fn agreeing(design: &mut Design, root: &Value, boxes: &Value) -> [usize; 2] {
    let mut bounds = |id: &str| {
        let bounds = design.call("node_bounds", json!({"id": id}))["bounds"].take();
        ["x", "y", "width", "height"].map(|key| bounds[key].as_f64().unwrap())
    };
    let ([left, top, ..], boxes) = (bounds(root.as_str().unwrap()), boxes.as_object().unwrap());
    let is_near = |(id, shown): &(&String, &Value)| {
        let [x, y, width, height] = bounds(id);
        [x - left, y - top, width, height]
            .iter()
            .enumerate()
            .all(|(at, own)| (own - shown[at].as_f64().unwrap()).abs() <= 2.0)
    };
    [boxes.iter().filter(is_near).count(), boxes.len()]
}

#[test]
#[ignore = "needs Chromium, and files that Figma wrote"]
fn html_puts_boxes_where_the_design_has_them() {
    // The outermost auto-layout frames with six layers or more.
    let selector = "//*[@layoutMode != 'NONE'][@visible][not(ancestor::*[not(@visible)])][not(ancestor::*[@layoutMode != 'NONE'])][count(.//*) >= 6]";
    let (mut totals, mut frames) = ([[0; 2]; 4], 0);
    each_file(selector, |name, design, ids| {
        let ids = spread(ids, 15);
        let mut files = Vec::new();
        for (at, id) in ids.iter().enumerate() {
            let width = 1.25 * design.frame(id.as_str().unwrap())[2];
            for styles in ["css", "tailwind"] {
                let path = &design.call(
                    "get_html",
                    json!({"id": id, "styles": styles, "path": format!("{at}-{styles}.html")}),
                )["path"];
                files.push(json!({"path": path, "tailwind": styles == "tailwind", "width": width}));
            }
        }
        let shown = if ids.is_empty() { Value::Null } else { browse(design, &files) };
        for (at, id) in ids.iter().enumerate() {
            let mut counts = Vec::new();
            for is_widened in [0, 1] {
                counts
                    .extend([0, 1].map(|styling| agreeing(design, id, &shown[2 * at + styling][is_widened])));
                design.call("update_node", json!({"id": id, "width": files[2 * at]["width"]}));
            }
            println!("{name} {id}: {counts:?}");
            totals.iter_mut().flatten().zip(counts.concat()).for_each(|(total, count)| *total += count);
            frames += 1;
        }
    });
    println!("Boxes within 2 px in {frames} frames (CSS, Tailwind, and both widened): {totals:?}");
    assert!(frames >= 10 && totals.iter().all(|[near, all]| near * 100 >= all * 95));
}

#[test]
#[ignore = "needs Chromium"]
fn html_follows_each_kind_of_layout() {
    let mut design = Design::with(
        "<Frame name='all' flex='col' w={400} gap={4}>
          <Frame flex='row' w='fill'><Frame w='fill' h={20} flex='row' px={60} /><Frame w='fill' h={20} /></Frame>
          <Frame flex='row' wrap w={130} gap={-15} rowGap={0}>{[1, 2, 3, 4, 5].map(() => <Rect w={50} h={9} />)}</Frame>
          <Frame flex='row' gap={-10}><Rect w={30} h={9} /><Rect w={60} h={20} rotate={90} /><Rect w={30} h={9} /></Frame>
          <Frame w='fill' columns='1fr 2fr 50' gap={6}><Rect w='fill' h={30} colSpan={2} /><Rect w='fill' h='fill' /></Frame>
          <Frame w='fill' flex='row' p={4} stroke='red' strokeWidth={6} strokesIncludedInLayout><Rect w='fill' maxW={420} h={9} /></Frame>
          <Frame w='fill' h={40}>{['MAX', 'CENTER', 'SCALE', 'STRETCH'].map(horizontal => <Rect x={90} w={50} h={9} constraints={{horizontal}} />)}</Frame>
          <Text w='fill' maxLines={2}>{'Long words go on and on. '.repeat(9)}</Text>
          <Text w='fill' paragraphSpacing={9} listItems={[{paragraph: 0}, {paragraph: 1, ordered: true}]}>{'One\\nTwo'}</Text>
        </Frame>",
    );
    let id = design.node("@all")["id"].take();
    let files = ["css", "tailwind"].map(|styles| {
        let path = &design
            .call("get_html", json!({"id": id, "styles": styles, "path": format!("{styles}.html")}))["path"];
        json!({"path": path, "tailwind": styles == "tailwind", "width": 500})
    });
    let shown = browse(&design, &files);
    for is_widened in [0, 1] {
        for boxes in [0, 1].map(|styling| &shown[styling][is_widened]) {
            let [near, all] = agreeing(&mut design, &id, boxes);
            assert!(
                near == all && all > 20,
                "{boxes}\n{}",
                design.call("describe", json!({"id": id}))["outline"].as_str().unwrap()
            );
        }
        design.call("update_node", json!({"id": id, "width": 500}));
    }
}

#[test]
#[ignore = "needs files that Figma wrote"]
fn an_image_and_a_new_thumbnail_are_saved_in_each_kind_of_file() {
    each_file("/*[1]", |name, design, _| {
        let before = fs::read(design.path("in.fig")).unwrap();
        fs::write(design.path("flag.png"), flag()).unwrap();
        let id = design.call("render", json!({"jsx": "<Rect x={-999} />"}))["id"].take();
        design.call("set_image_fill", json!({"id": id, "path": "flag.png"}));
        design.save_and_reopen();
        assert_probes(name, &design.picture(id), &[(10, 50, RED), (90, 50, BLUE)]);
        let [old, new] = [&before, &fs::read(design.path("out.fig")).unwrap()].map(|file| thumbnail(file));
        assert!(new != old && new.width().max(new.height()) == 400, "{name}");
    });
}

fn thumbnail(file: &[u8]) -> RgbaImage {
    let mut png = Vec::new();
    if let Ok(mut zip) = zip::ZipArchive::new(std::io::Cursor::new(&file)) {
        std::io::copy(&mut zip.by_name("thumbnail.png").unwrap(), &mut png).unwrap();
    } else {
        let after = |at: usize| at + 4 + u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize;
        png = file[after(after(12)) + 4..].into();
    }
    image::load_from_memory(&png).unwrap().into_rgba8()
}
