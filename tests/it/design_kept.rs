//! What an edit, or a round through a file or through JSX, must not lose.

use serde_json::{Value, json};

use crate::support::Design;

#[test]
fn modes_and_tracks_from_several_sittings_stay_apart() {
    let mut design = Design::with(r#"<Frame name="grid" columns={1} w={300} h={100} />"#);
    design.call("create_collection", json!({"name": "theme"}));
    design.call(
        "create_variable",
        json!({"name": "n", "type": "FLOAT", "collection_id": "@theme", "value": "1"}),
    );
    for (mode, value) in [("Dark", "99"), ("Contrast", "7")] {
        design.save_and_reopen();
        design.call("create_mode", json!({"collection_id": "@theme", "name": mode}));
        design.call("set_variable", json!({"id": "@n", "mode": mode, "value": value}));
    }
    let values = design.call("get_variable", json!({"id": "@n"}))["valuesByMode"].take();
    assert_eq!(values.as_object().unwrap().values().collect::<Vec<_>>(), [1, 99, 7]);

    for count in [2, 3] {
        design.save_and_reopen();
        design.call(
            "batch_update",
            json!({"operations": [{"id": "@grid", "props": {"gridColumnCount": count}}]}),
        );
    }
    for name in ["a", "b", "c"] {
        design.call(
            "render",
            json!({"jsx": format!("<Rect name='{name}' w={{9}} h={{9}} />"), "parent_id": "@grid"}),
        );
    }
    assert_eq!(["@a", "@b", "@c"].map(|id| design.frame(id)[0]), [0.0, 100.0, 200.0]);
}

#[test]
fn variables_that_one_script_makes_are_followed_and_keep_distinct_names() {
    let answer = Design::start(&[]).eval(
        "const sizes = figma.createVariableCollection('sizes'), make = name => figma.createVariable(name, 'FLOAT', sizes.id, 1);
        const fails = name => { try { make(name); return false } catch { return true } };
        const a = make('a'), b = make('b'), box = figma.createRectangle();
        b.setValueForMode('Mode 1', {aliasId: a.id});
        box.setBoundVariable('width', b);
        a.setValueForMode('Mode 1', 70);
        b.name = 'c';
        return [box.width, ...['a', 'b', 'c'].map(fails)]",
    );
    assert_eq!(answer, json!([70, true, false, true]));
}

#[test]
fn the_hidden_page_stays() {
    let mut design = Design::with(r#"<Component name="c" />"#);
    let id = design.node("@c")["id"].take();
    design.call("create_instance", json!({"component_id": id}));
    design.call("delete_node", json!({"id": id}));
    let page = design.call("node_ancestors", json!({"id": id}))["ancestors"][0]["id"].take();
    design.fails("delete_node", json!({"id": page}), "hidden page");
}

#[test]
fn flattening_keeps_the_lines_beside_an_area() {
    let mut design =
        Design::with(r##"<Vector name="v" d="M0 0 L10 0 L10 10 Z M20 0 L40 40" stroke="#000" />"##);
    design.call("flatten_nodes", json!({"ids": ["@v"]}));
    assert_eq!(design.frame("@v")[2..], [40.0, 40.0]);
}

#[test]
fn paragraphs_keep_their_bullets_wherever_the_text_changes() {
    let table = [
        ("Intro\nTitle\na\nb", vec![2, 3]),
        ("Title\nb", vec![1]),
        ("Title\na\nb\nc", vec![1, 2, 3]),
        ("Other\nx\ny", vec![1, 2]),
        ("Other", vec![]),
        ("a\nb", vec![0, 1]),
    ];
    let mut design =
        Design::with(r#"<Text name="t" listItems={[{paragraph: 1}, {paragraph: 2}]}>{"Title\na\nb"}</Text>"#);
    let bullets = |design: &mut Design| {
        let items = design.node("@t")["listItems"].take();
        items
            .as_array()
            .into_iter()
            .flatten()
            .map(|item| item["paragraph"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    for (text, expected) in table {
        design.call("set_text", json!({"id": "@t", "text": text}));
        assert_eq!(bullets(&mut design), expected, "{text}");
        design.call("undo", json!({}));
    }
    design.call("create_collection", json!({"name": "words"}));
    let variable = json!({"name": "w", "type": "STRING", "collection_id": "@words", "value": "Title\na\nc"});
    design.call("create_variable", variable);
    design.call("bind_variable", json!({"node_id": "@t", "field": "characters", "variable_id": "@w"}));
    assert_eq!(bullets(&mut design), [1, 2]);
}

#[test]
fn children_that_leave_a_frame_leave_its_mode() {
    let mut design = Design::with(r#"<Frame name="f"><Rect name="r" /></Frame>"#);
    design.call("create_collection", json!({"name": "sizes"}));
    design.call(
        "create_variable",
        json!({"name": "w", "type": "FLOAT", "collection_id": "@sizes", "value": "10"}),
    );
    design.call("create_mode", json!({"collection_id": "@sizes", "name": "Big"}));
    design.call("set_variable", json!({"id": "@w", "mode": "Big", "value": "80"}));
    design.call("bind_variable", json!({"node_id": "@r", "field": "width", "variable_id": "@w"}));
    design.call("set_node_mode", json!({"id": "@f", "collection_id": "@sizes", "mode": "Big"}));
    assert_eq!(design.frame("@r")[2], 80.0);
    design.call("ungroup_node", json!({"id": "@f"}));
    assert_eq!(design.frame("@r")[2], 10.0);
}

#[test]
fn jsx_gives_the_same_text_in_another_document() {
    let runs = r#"styleRuns={[{start: 0, end: 2, fontName: {family: "Inter", style: "Black"}}]}"#;
    for jsx in ["<Text name='t'>Hi there</Text>", &format!("<Text name='t' {runs}>Hi there</Text>")] {
        let mut first = Design::with(jsx);
        let written = first.call("get_jsx", json!({"id": "@t"}))["jsx"].take();
        assert_eq!(Design::with(written.as_str().unwrap()).node("@t"), first.node("@t"));
    }
}

#[test]
fn a_batch_compares_what_it_made_and_an_arc_is_a_difference() {
    let draw = |jsx: &str| json!({"tool": "render", "arguments": {"jsx": jsx}});
    let compare = json!({"tool": "diff_create", "arguments": {"from": "$0", "to": "$1"}});
    let steps = [draw("<Ellipse />"), draw("<Ellipse arcData={{innerRadius: 0.5}} />"), compare];
    let answer = Design::start(&[]).call("batch_update", json!({"operations": steps}));
    assert!(answer["results"][2].to_string().contains("arcData"), "{answer}");
}

#[test]
fn small_inputs_that_would_multiply_do_not() {
    let mut design = Design::start(&[]);
    for path in ["M0 0 A1e60 1e60 0 1 1 1e60 0", "M1e60 0 A1 1 0 1 1 0 0"] {
        design.fails("create_vector", json!({"x": 0, "y": 0, "path": path}), "is past ±");
    }
    let blur = r##"bg="#fff8" effects={[{type: "BACKGROUND_BLUR", radius: 4}]}"##;
    let layers = format!("<Rect isMask {blur} /><Rect bg='red' />").repeat(40);
    design.call("render", json!({"jsx": format!("<Frame w={{20}} h={{20}}>{layers}</Frame>")}));
    design.call("export_svg", json!({"path": "masks.svg"}));
    assert!(std::fs::metadata(design.path("masks.svg")).unwrap().len() < 100_000);
    let pictures: Vec<Value> = vec![json!({"tool": "export_image"}); 17];
    design.fails("batch_update", json!({"operations": pictures}), "16 pictures");
}

#[test]
fn a_save_does_not_wait_for_another_programs_lock() {
    let mut design = Design::start(&[]);
    design.call("save_file", json!({"path": "a.fig"}));
    let held = std::fs::File::open(design.path("a.fig")).unwrap();
    held.lock().unwrap();
    design.fails("save_file", json!({}), "has the file locked");
}
