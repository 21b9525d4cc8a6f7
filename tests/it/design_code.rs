//! From a design to code: outlines, queries, HTML, tokens and analyses.

use std::fs;

use serde_json::{Value, json};

use crate::support::Design;

const CARD: &str = "<Frame name='Card' flex='col' gap={8} p={16} w={320} bg='#fff' rounded={12} shadow='0 4 12 #0002'>
    <Frame name='Head' flex='row' w='fill' justify='between' items='center'>
      <Text name='Title' size={18} weight='bold'>Plans</Text><Star name='Icon' w={16} h={16} bg='gold' />
    </Frame>
    <Text name='Body' w='fill' color='#555'>Pick one of them.</Text>
    <Frame name='Grid' w='fill' columns='1fr 80' gap={6}><Rect name='A' w='fill' h={20} /><Rect name='B' w={80} h={20} /></Frame>
    <Ellipse name='Dot' position='absolute' x={304} y={8} w={8} h={8} bg='red' constraints={{horizontal: 'MAX'}} />
  </Frame>";

fn themed() -> Design {
    let mut design = Design::with(CARD);
    design.call("create_collection", json!({"name": "Theme"}));
    design.call("create_mode", json!({"collection_id": "@Theme", "name": "Dark"}));
    for (name, kind, value) in [
        ("base/white", "COLOR", json!("#fff")),
        ("surface", "COLOR", json!("#fff")),
        ("space/m", "FLOAT", json!("8")),
    ] {
        design.call(
            "create_variable",
            json!({"name": name, "type": kind, "collection_id": "@Theme", "value": value}),
        );
    }
    let alias = json!({"aliasId": design.node("@base/white")["id"]}).to_string();
    design.call("set_variable", json!({"id": "@surface", "mode": "Mode 1", "value": alias}));
    design.call("set_variable", json!({"id": "@surface", "mode": "Dark", "value": "#111"}));
    for (field, variable) in [("fills", "@surface"), ("itemSpacing", "@space/m")] {
        design.call("bind_variable", json!({"node_id": "@Card", "field": field, "variable_id": variable}));
    }
    design
}

fn text(design: &mut Design, tool: &str, arguments: Value, key: &str) -> String {
    design.call(tool, arguments)[key].as_str().unwrap().into()
}

#[test]
fn a_card_as_code_is_as_reviewed() {
    let mut design = themed();
    let all = [
        ("describe", json!({"id": "@Card", "grid": 4}), "outline"),
        ("get_jsx", json!({"id": "@Card"}), "jsx"),
        ("get_html", json!({"id": "@Card"}), "html"),
        ("get_html", json!({"id": "@Card", "styles": "tailwind"}), "html"),
        ("design_to_tokens", json!({}), "output"),
        ("design_to_tokens", json!({"format": "tailwind"}), "output"),
        ("design_to_tokens", json!({"format": "json", "type": "COLOR"}), "output"),
    ];
    insta::assert_snapshot!(
        all.map(|(tool, arguments, key)| text(&mut design, tool, arguments, key)).join("\n")
    );
}

#[test]
fn a_page_and_its_assets_are_written_under_the_same_names() {
    let mut design = Design::with(CARD);
    design.call("get_html", json!({"id": "@Card", "path": "site/index.html"}));
    let (page, listed) = (
        fs::read_to_string(design.path("site/index.html")).unwrap(),
        design.call("export_assets", json!({"id": "@Card", "path": "loose"})),
    );
    assert_eq!(listed["count"], 2);
    for name in listed["files"].as_array().unwrap().iter().map(|file| file["name"].as_str().unwrap()) {
        assert!(page.contains(&format!("assets/{name}")));
        assert_eq!(
            fs::read(design.path("loose").join(name)).unwrap(),
            fs::read(design.path("site/assets").join(name)).unwrap()
        );
    }
}

#[test]
fn names_and_text_stay_text() {
    const ODD: &str = "../</style></title><script>alert(1)</script>\"'`{x}*/ &amp; \\\n\u{1}";
    let mut design = themed();
    for name in ["@Icon", "@surface", "@Theme", "@Head"] {
        design.call("rename_node", json!({"id": name, "name": ODD}));
    }
    design.call(
        "batch_update",
        json!({"operations": [{"id": "@Body", "props": {"characters": ODD, "fontFamily": ODD}}]}),
    );
    let card = design.node("@Card")["id"].take();
    design.call("rename_node", json!({"id": card, "name": ODD}));
    for (tool, arguments, key) in [
        ("get_html", json!({"id": card}), "html"),
        ("get_html", json!({"id": card, "styles": "tailwind"}), "html"),
        ("export_svg", json!({}), "svg"),
        ("design_to_tokens", json!({}), "output"),
    ] {
        let code = text(&mut design, tool, arguments, key);
        assert!(!code.contains("<script") && code.matches("</style>").count() <= 1, "{code}");
        if key == "svg" {
            design.call("import_svg", json!({"svg": code}));
        }
    }
    let names = design.call("export_assets", json!({"id": card, "path": "out"}))["files"].take();
    assert!(names[0]["name"].as_str().unwrap().starts_with("style-title-script-alert-1-script"), "{names}");
    let copy = design.copy_through_jsx(&card);
    let copy = design.call("get_node", json!({"id": copy}));
    assert_eq!((&copy["name"], &copy["children"][1]["characters"]), (&json!(ODD), &json!(ODD)));
}

#[test]
fn selectors_choose_as_xpath_does() {
    let mut design = Design::with(CARD);
    for (selector, names) in [
        ("//TEXT", "Title Body"),
        ("/FRAME/FRAME[@layoutMode = 'GRID']/*[last()]", "B"),
        ("//*[@width < 20 and not(@layoutPositioning = 'ABSOLUTE')]", "Icon"),
        ("//TEXT[contains(lower-case(@text), 'plan')]/..", "Head"),
        ("//FRAME[count(.//RECTANGLE) = 2][@width * 2 > 600]", "Card"),
        ("//ELLIPSE[@fill='#ff0000'] | (//text)[1]", "Title Dot"),
        ("//*[TEXT/@fontWeight >= 700]/following-sibling::*[1]", "Body"),
        ("//STAR/ancestor::FRAME", "Card Head"),
        ("//*[@locked]", ""),
        ("//FRAME[TEXT = 'Plans']", "Head"),
    ] {
        let found = design.call("query_nodes", json!({"selector": selector}))["nodes"].take();
        let found: Vec<_> =
            found.as_array().unwrap().iter().map(|node| node["name"].as_str().unwrap()).collect();
        assert_eq!(found.join(" "), names, "{selector}");
    }
    for (selector, cause) in [
        ("//BOX", "a type such as"),
        ("//*[@wdth > 1]", "@wdth"),
        ("//*[", "at its end"),
        ("//*/@name", "values"),
        (&"(".repeat(9999), "100 parts"),
    ] {
        design.fails("query_nodes", json!({"selector": selector}), cause);
    }
}

#[test]
fn any_selector_is_answered_or_refused() {
    let (mut design, mut random) = (Design::with(CARD), fastrand::Rng::with_seed(6));
    let parts = [
        "/", "//", "*", "TEXT", "[", "]", "(", ")", "@name", "@width", "=", "<", "'é'", "'", "1", ".", "..",
        "|", " or ", "count(", "not(", ",", "-", "parent::",
    ];
    let answered = (0..1000).filter(|_| {
        let selector: String = (0..random.usize(1..7)).map(|_| parts[random.usize(..parts.len())]).collect();
        let outcome = design.attempt("query_nodes", json!({"selector": format!("/{selector}")}));
        outcome
            .inspect_err(|error| {
                assert!(
                    ["selector", "function", "property"].iter().any(|word| error.contains(word)),
                    "{selector}: {error}"
                )
            })
            .is_ok()
    });
    assert!(answered.count() > 10);
}

#[test]
fn analyses_count_what_shows() {
    let mut design = themed();
    design.call("set_fill", json!({"id": "@B", "color": "#dadada"}));
    let colors = design.call("analyze_colors", json!({"show_similar": true}));
    assert_eq!(
        colors["colors"][0],
        json!({"hex": "#ffffff", "count": 1, "variableName": "surface", "boundCount": 1})
    );
    assert_eq!(colors["similarClusters"][0]["colors"], json!(["#d9d9d9", "#dadada"]));
    assert_eq!(
        design.call("analyze_typography", json!({"group_by": "family"}))["groups"],
        json!([{"family": "Inter", "count": 2}])
    );
    assert_eq!(design.call("analyze_spacing", json!({}))["offGridGaps"], json!([6]));
    assert_eq!(design.call("analyze_overlaps", json!({}))["count"], 0);

    let copy = design.call("clone_node", json!({"id": "@Card"}))["id"].take();
    assert_eq!(design.call("analyze_clusters", json!({}))["clusters"][0]["count"], 2);
    assert_eq!(design.call("analyze_overlaps", json!({}))["overlaps"][0]["severity"], "critical");
    design.call("arrange", json!({"mode": "row", "gap": 10}));
    assert_eq!(design.frame(copy.as_str().unwrap())[..2], [330.0, 0.0]);
    design.call("node_move", json!({"id": "@Dot", "x": 316, "y": 8}));
    let found =
        design.call("analyze_overlaps", json!({"include_absolute": true, "category": "parent-overflow"}));
    assert_eq!((&found["count"], &found["overlaps"][0]["ratio"]), (&json!(1), &json!(0.5)));

    design.call("set_font", json!({"id": "@Body", "family": "No Such Sans"}));
    let status = design.call("get_font_status", json!({}));
    assert_eq!(
        (&status["faithful"], &status["faces"][1]["available"]),
        (&json!(false), &json!(false)),
        "{status}"
    );
    assert!(
        design.call("list_available_fonts", json!({"family": "inte"}))["fonts"]
            .as_array()
            .unwrap()
            .contains(&json!("Inter"))
    );
}

#[test]
fn differences_are_shown_and_change_nothing() {
    let mut design = Design::with(CARD);
    let (card, copy) = (design.node("@Card"), design.call("clone_node", json!({"id": "@Card"}))["id"].take());
    let preview =
        text(&mut design, "diff_show", json!({"id": "@Card", "props": r#"{"width": 400}"#}), "diff");
    assert!(preview.contains("+width: 400") && preview.contains("+Head > width: 368"), "{preview}");
    assert_eq!(design.node("@Card"), card);
    for tool in ["diff_create", "diff_jsx"] {
        assert_eq!(design.call(tool, json!({"from": card["id"], "to": copy}))["diff"], Value::Null);
    }
    design.call("set_opacity", json!({"id": "@B", "value": 0.5}));
    assert!(
        text(&mut design, "diff_create", json!({"from": card["id"], "to": copy}), "diff")
            .contains("-Grid > B > opacity: 0.5")
    );
    assert!(
        text(&mut design, "diff_jsx", json!({"from": copy, "to": card["id"]}), "diff")
            .contains("opacity={0.5}")
    );
}

#[test]
fn components_become_variants_with_properties() {
    let mut design = Design::with(
        "<Frame><Frame name='Button/Primary/Large' /><Frame name='Button/Quiet/Large' x={120} /></Frame>",
    );
    let ids = json!(["@Button/Primary/Large", "@Button/Quiet/Large"]);
    design.fails("combine_as_variants", json!({"ids": ids}), "not a component");
    design.call("node_to_component", json!({"ids": ids}));
    assert_eq!(design.call("combine_as_variants", json!({"ids": ids}))["type"], "COMPONENT_SET");
    design.save_and_reopen();
    let listed = design.call("get_components", json!({"name": "butt"}));
    assert_eq!(
        (&listed["count"], &listed["components"][0]["properties"]["Variant"]["options"]),
        (&json!(1), &json!(["Primary", "Quiet"]))
    );
    assert_eq!(
        listed["components"][0]["variants"][1]["values"],
        json!({"Variant": "Quiet", "Property 2": "Large"})
    );
    assert_eq!(design.call("get_current_page", json!({}))["name"], "Page 1");
}

#[test]
fn unbinding_keeps_the_value_and_a_gradient_runs_the_way_it_is_named() {
    let mut design = themed();
    design.call("unbind_variable", json!({"node_id": "@Card", "field": "fills/0/color"}));
    design.fails("unbind_variable", json!({"node_id": "@Card", "field": "fills"}), "itemSpacing");
    assert_eq!(design.node("@Card")["fills"][0]["color"], json!({"r": 1, "g": 1, "b": 1, "a": 1}));
    for (way, (x, y), angle) in [
        ("top-bottom", (40, 0), 180),
        ("bottom-top", (40, 19), 0),
        ("left-right", (0, 9), 90),
        ("right-left", (79, 9), 270),
    ] {
        design.call("set_fill", json!({"id": "@B", "color": "red", "color_end": "blue", "gradient": way}));
        assert!(design.picture("@B").get_pixel(x, y)[0] > 240, "{way}");
        assert!(
            text(&mut design, "get_html", json!({"id": "@B"}), "html")
                .contains(&format!("linear-gradient({angle}deg, #ff0000 0%, #0000ff 100%)")),
            "{way}"
        );
    }
}

#[test]
fn tokens_stay_apart_in_a_theme_and_aliases_follow_modes() {
    let mut design = themed();
    design.call("create_collection", json!({"name": "Parts"}));
    let alias = json!({"aliasId": design.node("@surface")["id"]}).to_string();
    for (name, kind, value) in [("color/surface", "COLOR", &*alias), ("weight/bold", "FLOAT", "700")] {
        design.call(
            "create_variable",
            json!({"name": name, "type": kind, "collection_id": "@Parts", "value": value}),
        );
    }
    let theme = text(&mut design, "design_to_tokens", json!({"format": "tailwind"}), "output");
    assert_eq!(theme.matches("--color-parts-color-surface: var(--color-surface);").count(), 2, "{theme}");
    assert!(theme.contains("--font-weight-weight-bold: 700;"), "{theme}");
}

#[test]
fn runs_keep_their_places_in_text_with_crlf() {
    let mut design =
        Design::with(r#"<Text name='t' styleRuns={[{start: 3, end: 4, fontSize: 20}]}>{"a\r\nb"}</Text>"#);
    let copy = design.copy_through_jsx(&json!("@t"));
    assert_eq!(
        design.node(copy.as_str().unwrap())["styleRuns"],
        json!([{"start": 3, "end": 4, "fontSize": 20}])
    );
}
