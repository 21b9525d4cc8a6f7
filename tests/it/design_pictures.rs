//! Pictures: what they show, their sizes and formats, and the files that they go to.

use std::{fs, io::Read};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::support::{
    Design, eventually,
    pictures::{BLUE, FEATURES, GREEN, RED, WHITE, assert_probes, difference, flag},
};

const CLEAR: [u8; 4] = [0; 4];

fn entry(design: &Design, file: &str, name: &str) -> Option<Vec<u8>> {
    let (mut zip, mut bytes) =
        (zip::ZipArchive::new(fs::File::open(design.path(file)).unwrap()).unwrap(), Vec::new());
    zip.by_name(name).ok()?.read_to_end(&mut bytes).unwrap();
    Some(bytes)
}

#[test]
fn each_feature_is_drawn_and_survives_jsx_and_saving() {
    let mut design = Design::start(&[]);
    let ids = design.features();
    design.save_and_reopen();
    for ((name, _, probes), id) in FEATURES.iter().zip(ids) {
        let (picture, answer) = design.look(json!({"ids": [id]}));
        assert_eq!((picture.dimensions(), &answer["problems"]), ((100, 100), &Value::Null), "{name}");
        assert_probes(name, &picture, probes);
        let copy = design.copy_through_jsx(&id);
        assert!(difference(&picture, &design.picture(copy)) < 0.1, "{name} changes through JSX");
    }
}

#[test]
fn booleans_instances_and_modes_are_drawn() {
    let mut design = Design::with(
        "<Component name='c' w={40} h={40}><Rect name='a' w={40} h={40} bg='red' /><Rect name='b' w={20} h={20} /></Component>",
    );
    design.call("boolean_subtract", json!({"ids": ["@a", "@b"]}));
    let [first, second] =
        [50, 100].map(|x| design.call("create_instance", json!({"component_id": "@c", "x": x}))["id"].take());
    let collection = design.call("create_collection", json!({"name": "Theme"}))["id"].take();
    design.call("create_mode", json!({"collection_id": collection, "name": "Dark"}));
    design.call(
        "create_variable",
        json!({"name": "ink", "type": "COLOR", "collection_id": collection, "value": "red"}),
    );
    design.call("set_variable", json!({"id": "@ink", "mode": "Dark", "value": "blue"}));
    design.call("bind_variable", json!({"node_id": "@Subtract", "field": "fills", "variable_id": "@ink"}));
    design.call("set_node_mode", json!({"id": first, "collection_id": collection, "mode": "Dark"}));
    let layer = design.call("node_children", json!({"id": second}))["children"][0]["id"].take();
    design.call("set_fill", json!({"id": layer, "color": "lime"}));
    let probes = [(30, 30, RED), (10, 10, CLEAR), (80, 30, BLUE), (60, 10, CLEAR), (130, 30, GREEN)];
    assert_probes("page", &design.look(json!({})).0, &probes);
}

#[test]
fn size_follows_scale_edge_and_region_and_is_capped() {
    let mut design = Design::with("<Rect name='r' x={100} y={100} w={2000} h={1000} bg='red' />");
    for (arguments, size) in [
        (json!({}), (1280, 640)),
        (json!({"scale": 0.001}), (2, 1)),
        (json!({"scale": 9, "maxEdge": 500}), (500, 250)),
        (json!({"region": {"x": 90, "y": 95, "width": 20, "height": 10}, "scale": 10}), (200, 100)),
    ] {
        assert_eq!(design.look(arguments).0.dimensions(), size);
    }
    let (corner, _) = design.look(json!({"region": {"x": 90, "y": 90, "width": 20, "height": 20}}));
    assert_probes("region", &corner, &[(9, 9, CLEAR), (10, 10, RED)]);
    design.call("node_resize", json!({"id": "@r", "width": 9e8, "height": 1e5}));
    let huge = design.call("export_image", json!({"path": "huge.png", "scale": 1e9}));
    assert_eq!((&huge["width"], &huge["height"]), (&json!(16383), &json!(2)));
    design.fails("export_image", json!({"scale": 0}), "more than 0");
    design.fails("export_image", json!({"region": {"x": 0, "y": 0, "width": 0, "height": 5}}), "more than 0");
    design.fails("export_image", json!({"page_id": "9:9"}), "not found");
}

#[test]
fn a_node_is_drawn_alone_with_its_shadow_and_a_slice_with_what_is_under_it() {
    let mut design = Design::with(
        "<Frame bg='lime' w={99} h={99}><Rect name='r' w={10} h={10} bg='red' shadow='20 0 0 blue' /></Frame>",
    );
    let alone = design.picture("@r");
    assert_eq!(alone.dimensions(), (30, 10));
    assert_probes("alone", &alone, &[(5, 5, RED), (15, 5, CLEAR), (25, 5, BLUE)]);
    let slice = design.call("create_slice", json!({"x": 5, "y": 5, "width": 10, "height": 10}))["id"].take();
    assert_probes("slice", &design.picture(slice), &[(2, 2, RED), (8, 8, GREEN)]);
}

#[test]
fn formats_follow_the_path_and_replace_only_their_own_kind() {
    let mut design = Design::with("<Ellipse bg='red' />");
    for (path, corner) in [("a b/é.PNG", CLEAR), ("a.jpg", WHITE), ("a.webp", CLEAR)] {
        design.call("export_image", json!({"path": path}));
        design.call("export_image", json!({"path": path}));
        assert_probes(
            path,
            &image::open(design.path(path)).unwrap().into_rgba8(),
            &[(50, 50, RED), (1, 1, corner)],
        );
    }
    design.call("save_file", json!({"path": "a.fig"}));
    design.fails("export_image", json!({"path": "a.fig"}), "must end in .png");
    design.fails("export_image", json!({"path": "b.png", "format": "JPG"}), "must end in .jpg");
    design.fails("export_svg", json!({"path": "../b.svg"}), "outside");
    for (tool, path) in [
        ("export_image", "x.png"),
        ("export_svg", "x.svg"),
        ("export_pdf", "x.pdf"),
        ("get_html", "x.html"),
        ("get_jsx", "x.jsx"),
        ("design_to_tokens", "x.css"),
    ] {
        let arguments = if tool.starts_with("get") {
            json!({"id": "@Ellipse", "path": path})
        } else {
            json!({"path": path})
        };
        design.call(tool, arguments.clone());
        design.call(tool, arguments.clone());
        fs::write(design.path(path), "<html><svg/>mine").unwrap();
        design.fails(tool, arguments, "is not an export");
        assert_eq!(fs::read_to_string(design.path(path)).unwrap(), "<html><svg/>mine");
    }
    let steps = json!([{"tool": "export_image", "arguments": {"path": "never.png"}}, {"tool": "get_node", "arguments": {"id": "9:9"}}]);
    design.fails("batch_update", json!({"operations": steps}), "step 1");
    assert!(!design.path("never.png").exists());
}

#[test]
fn a_read_only_server_draws_but_writes_nothing() {
    let mut design = Design::with("<Rect bg='red' />");
    design.call("save_file", json!({"path": "a.fig"}));
    let mut reader = design.another_with(&["--read-only"]);
    reader.call("open_file", json!({"path": "a.fig"}));
    assert_probes("read-only", &reader.look(json!({})).0, &[(1, 1, RED)]);
    reader.fails("export_image", json!({"path": "a.png"}), "read-only");
    assert!(!reader.server.names().contains(&"export_assets".into()));
}

#[test]
fn saving_redraws_the_thumbnail_only_after_an_edit() {
    let mut design = Design::with("<Rect name='r' x={5} w={800} h={400} bg='red' />");
    let thumbnail = |design: &Design| entry(design, "out.fig", "thumbnail.png").unwrap();
    design.save_and_reopen();
    let first = thumbnail(&design);
    assert_probes("thumbnail", &image::load_from_memory(&first).unwrap().into_rgba8(), &[(399, 199, RED)]);
    let meta: Value = serde_json::from_slice(&entry(&design, "out.fig", "meta.json").unwrap()).unwrap();
    assert_eq!(
        meta["client_meta"]["render_coordinates"],
        json!({"x": 5.0, "y": 0.0, "width": 800.0, "height": 400.0})
    );
    design.call("set_fill", json!({"id": "@r", "color": "blue"}));
    design.call("save_file", json!({}));
    assert_ne!(thumbnail(&design), first);
    design.call("undo", json!({}));
    design.call("save_file", json!({}));
    assert_eq!(thumbnail(&design), first);
}

#[test]
fn a_corrupt_image_is_a_named_placeholder_and_stays_in_the_file() {
    let mut design = Design::with("<Rect name='photo' />");
    let hash =
        design.call("set_image_fill", json!({"id": "@photo", "image_data": BASE64_STANDARD.encode(flag())}))
            ["imageHash"]
            .take();
    design.call("save_file", json!({"path": "good.fig"}));
    let name = format!("images/{}", hash.as_str().unwrap());
    for bad in [&flag()[..60], b"not an image"] {
        let mut zip = zip::ZipWriter::new(fs::File::create(design.path("bad.fig")).unwrap());
        for (name, bytes) in
            [("canvas.fig", &entry(&design, "good.fig", "canvas.fig").unwrap()[..]), (&name, bad)]
        {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            std::io::Write::write_all(&mut zip, bytes).unwrap();
        }
        zip.finish().unwrap();
        design.call("open_file", json!({"path": "bad.fig"}));
        assert_eq!(design.picture("@photo").get_pixel(50, 50)[3], 255);
        for tool in ["export_image", "export_svg", "export_pdf"] {
            assert_eq!(design.call(tool, json!({}))["problems"][0]["layers"][0]["name"], "photo", "{tool}");
        }
        // One that starts as an image does is exported as it is stored.
        let assets = design.call("export_assets", json!({"id": "@photo", "path": "assets"}));
        assert_eq!(assets["problems"][0]["layers"][0]["name"] == "photo", bad == b"not an image");
        design.call("node_move", json!({"id": "@photo", "x": 1, "y": 1}));
        design.call("save_file", json!({}));
        assert_eq!(entry(&design, "bad.fig", &name).unwrap(), bad);
        design.fails(
            "set_image_fill",
            json!({"id": "@photo", "image_data": BASE64_STANDARD.encode(bad)}),
            "not a sound",
        );
    }
}

#[test]
fn an_added_image_is_recovered_and_saved_only_while_it_is_used() {
    let mut design = Design::with("<Rect name='r' />");
    let kept = |design: &Design, name: &str| {
        design
            .path("../state/design/recovery")
            .read_dir()
            .ok()?
            .flatten()
            .flat_map(|shelf| shelf.path().read_dir().unwrap())
            .flatten()
            .find(|folder| folder.path().join(name).exists())
    };
    eventually(|| kept(&design, "about.json"));
    fs::write(design.path("flag.png"), flag()).unwrap();
    let hash = design.call("set_image_fill", json!({"id": "@r", "path": "flag.png"}))["imageHash"].take();
    let id = design.call("close_document", json!({}))["closed"].take();
    let mut next = design.another();
    next.call("recover_document", json!({"document_id": id}));
    assert_probes("recovered", &next.picture("@r"), &[(10, 50, RED), (90, 50, BLUE)]);

    let mut design = Design::with("<Rect name='r' />");
    design.call("set_image_fill", json!({"id": "@r", "image_data": format!("data:image/png;base64,{}", BASE64_STANDARD.encode(flag()))}));
    design.call("undo", json!({}));
    design.call("save_file", json!({"path": "a.fig"}));
    assert_eq!(entry(&design, "a.fig", &format!("images/{}", hash.as_str().unwrap())), None);
}

#[test]
fn svg_is_imported_as_it_looks_and_loads_nothing() {
    let mut design = Design::start(&[]);
    fs::write(design.path("secret.png"), flag()).unwrap();
    let svg = format!(
        r##"<svg viewBox="0 0 10 10" width="100" height="100"><linearGradient id="g" x2="0" y2="1"><stop stop-color="red"/><stop offset="1" stop-color="blue"/></linearGradient>
        <clipPath id="c"><rect width="2" height="10"/></clipPath><rect id="sky" width="5" height="10" fill="url(#g)" clip-path="url(#c)"/>
        <path id="p" d="M3 0h2v2" fill="currentColor"/><use href="#p" transform="translate(0 5)"/><path d="M6 9h4" stroke="blue"/>
        <image x="6" width="4" height="2" href="data:image/png;base64,{}"/><image x="6" y="4" width="4" height="2" href="{}"/>
        <text x="2.4" y="9.9" font-size="3" font-weight="900" fill="red">I</text></svg>"##,
        BASE64_STANDARD.encode(flag()),
        design.path("secret.png").display(),
    );
    let frame = design.call("import_svg", json!({"svg": svg, "color": "lime", "name": "logo", "x": 7}));
    assert_eq!(
        (&frame["name"], &frame["leftOut"]),
        (&json!("logo"), &json!(["images that are linked rather than embedded"]))
    );
    let probes = [
        (10, 0, RED),
        (10, 99, BLUE),
        (25, 50, CLEAR),
        (48, 5, GREEN),
        (48, 55, GREEN),
        (80, 90, BLUE),
        (65, 10, RED),
        (65, 50, CLEAR),
        (28, 90, RED),
    ];
    assert_probes("import", &design.picture(frame["id"].clone()), &probes);
    let ring = "<svg width='100' height='100'><circle cx='50' cy='50' r='40' fill='none' stroke='red' stroke-width='9' stroke-dasharray='251' stroke-dashoffset='125'/></svg>";
    let ring = design.call("import_svg", json!({"svg": ring}))["id"].take();
    assert_probes("ring", &design.picture(ring), &[(50, 90, RED), (50, 10, CLEAR)]);
    design.fails("import_svg", json!({"svg": "<svg><g></svg>"}), "not valid SVG");
    let levels: String = (1..9)
        .map(|at| format!("<g id='l{at}'>{}</g>", format!("<use href='#l{}'/>", at - 1).repeat(9)))
        .collect();
    design.fails(
        "import_svg",
        json!({"svg": format!("<svg><rect id='l0' width='1' height='1'/>{levels}</svg>")}),
        "SVG",
    );
}

#[test]
fn the_deepest_nesting_is_exported_in_every_way() {
    let mut design = Design::start(&[]);
    let top = design.eval(
        "let parent = figma.currentPage;
         for (let level = 0; level < 250; level++) {
           const frame = figma.createFrame();
           parent.appendChild(frame);
           Object.assign(parent = frame, {opacity: 0.999, fills: level < 249 ? [] : ['red']});
         }
         const top = figma.currentPage.children[0];
         top.effects = [{type: 'DROP_SHADOW', radius: 2}];
         return top.id",
    );
    assert!(design.picture(top.clone()).get_pixel(50, 50)[0] > 200);
    for (tool, path) in
        [("export_svg", "a.svg"), ("export_pdf", "a.pdf"), ("get_html", "a.html"), ("get_jsx", "a.jsx")]
    {
        let key = if tool.starts_with("get") { "id" } else { "ids" };
        design.call(tool, json!({key: if key == "id" { top.clone() } else { json!([top]) }, "path": path}));
    }
}
