//! What each design tool does, as a saved and reopened file shows it.

use serde_json::{Value, json};

use crate::support::Design;

const FIXTURE: &str = r##"<Frame name="page" w={400} h={400}>
    <Rect name="a" x={10} y={10} w={40} h={40} bg="#f00" /> <Rect name="b" x={30} y={30} w={40} h={40} bg="#00f" />
    <Text name="t" y={100}>Hello world</Text> <Vector name="v" x={200} d="M0 0 L20 0 L0 10 Z" bg="#000" />
    <Frame name="row" y={150} flex="row" w={200}><Rect name="item" w={20} h={20} /></Frame>
    <Group name="g"><Ellipse name="e" x={300} y={300} w={10} h={10} /></Group>
    <Component name="c" y={200} w={30} h={30}><Star name="s" w={30} h={30} /></Component>
</Frame>"##;

fn fixture() -> Design {
    let mut design = Design::with(FIXTURE);
    design.call("create_collection", json!({"name": "theme"}));
    design.call(
        "create_variable",
        json!({"name": "ink", "type": "COLOR", "collection_id": "@theme", "value": "#0f0"}),
    );
    design.call("bind_variable", json!({"node_id": "@e", "field": "fills", "variable_id": "@ink"}));
    design
}

/// Whether `found` has all that `expected` has. Null stands for a key that must be absent.
fn holds(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (_, Value::Object(fields)) => fields.iter().all(|(key, value)| holds(&found[key], value)),
        (Value::Array(found), Value::Array(items)) => {
            found.len() == items.len() && found.iter().zip(items).all(|(a, b)| holds(a, b))
        }
        (Value::Number(a), Value::Number(b)) => (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 0.01,
        _ => found == expected,
    }
}

/// A tool, its arguments, and what is then found: in a node (`@name`), or in the answer of a tool with arguments.
const EDITS: &str = r##"[
["create_shape", {"type": "POLYGON", "x": 1, "y": 2, "width": 3, "height": 4, "name": "n", "parent_id": "@page"}, "@n", {"type": "POLYGON", "x": 1, "y": 2, "width": 3, "height": 4}],
["create_slice", {"x": 1, "y": 2, "width": 3, "height": 4, "name": "n"}, "@n", {"type": "SLICE", "width": 3}],
["create_vector", {"x": 5, "y": 5, "name": "n", "path": "M10 10 L30 20"}, "@n", {"x": 15, "width": 20, "height": 10, "strokes": [{}]}],
["create_page", {"name": "Two"}, ["list_pages", {}], {"current": "Page 1", "pages": [{}, {"name": "Two"}]}],
["create_instance", {"component_id": "@c", "x": 7, "parent_id": "@row"}, "@row", {"height": 30, "children": [{}, {"type": "INSTANCE", "x": 20, "children": [{"name": "s"}]}]}],
["render", {"jsx": "<Frame name='n' flex='col' gap={2} p={1}>{[1, 2].map(n => <Rect w={n * 10} h={5} />)}</Frame>", "x": 9}, "@n", {"x": 9, "width": 22, "height": 14}],
["node_replace_with", {"id": "@item", "jsx": "<Line name='n' w={8} />"}, "@row", {"children": [{"name": "n", "type": "LINE"}]}],
["clone_node", {"id": "@g"}, ["find_nodes", {"type": "ELLIPSE"}], {"count": 2}],
["delete_node", {"id": "@e"}, ["find_nodes", {"type": "GROUP"}], {"count": 0}],
["rename_node", {"id": "@a", "name": "n"}, "@n", {"x": 10}],
["reparent_node", {"id": "@a", "parent_id": "@c"}, "@c", {"children": [{}, {"name": "a", "y": -190}]}],
["group_nodes", {"ids": ["@b", "@a"]}, "@Group", {"x": 10, "width": 60, "children": [{"name": "a", "x": 10}, {"name": "b"}]}],
["ungroup_node", {"id": "@g"}, ["node_ancestors", {"id": "@e"}], {"ancestors": [{"name": "page"}, {"type": "PAGE"}]}],
["create_component", {"id": "@row"}, "@row", {"type": "COMPONENT", "layoutMode": "HORIZONTAL"}],
["update_node", {"id": "@t", "x": 3, "text": "Hi", "font_size": 20, "font_weight": 700, "opacity": 0.5}, "@t", {"x": 3, "characters": "Hi", "height": 24, "fontName": {"style": "Bold"}, "opacity": 0.5}],
["set_fill", {"id": "@e", "color": "#ff000080"}, "@e", {"fills": [{"color": {"r": 1, "g": 0}, "opacity": 0.5}], "boundVariables": null}],
["set_stroke", {"id": "@a", "color": "blue", "weight": 3}, "@a", {"strokes": [{"color": {"b": 1}}], "strokeWeight": 3, "strokeAlign": "INSIDE"}],
["set_stroke_align", {"id": "@a", "align": "OUTSIDE"}, ["eval", {"code": "return figma.currentPage.findOne(n => n.name == 'a').strokeAlign"}], "OUTSIDE"],
["set_effects", {"id": "@a", "type": "DROP_SHADOW"}, "@a", {"effects": [{"offset": {"x": 0, "y": 4}, "radius": 4, "color": {"a": 0.25}}]}],
["set_opacity", {"id": "@a", "value": 0.25}, "@a", {"opacity": 0.25}],
["set_radius", {"id": "@a", "radius": 4, "top_right": 9}, "@a", {"cornerRadius": null, "topLeftRadius": 4, "topRightRadius": 9}],
["set_blend", {"id": "@a", "mode": "MULTIPLY"}, "@a", {"blendMode": "MULTIPLY"}],
["set_visible", {"id": "@a", "value": false}, "@a", {"visible": false}],
["set_locked", {"id": "@a", "value": true}, "@a", {"locked": true}],
["node_move", {"id": "@e", "x": 1, "y": 2}, "@g", {"x": 1, "y": 2, "width": 10}],
["node_resize", {"id": "@g", "width": 30, "height": 20}, "@e", {"x": 300, "width": 30, "height": 20}],
["set_rotation", {"id": "@v", "angle": 90}, ["node_bounds", {"id": "@v"}], {"bounds": {"x": 205, "y": -5, "width": 10, "height": 20}}],
["set_layout", {"id": "@row", "direction": "VERTICAL", "padding": 5, "counter_align": "STRETCH"}, "@row", {"width": 200, "height": 30, "children": [{"x": 5, "width": 190}]}],
["set_layout_child", {"id": "@item", "sizing_horizontal": "FILL"}, "@item", {"width": 200, "layoutSizingHorizontal": "FILL"}],
["set_constraints", {"id": "@a", "horizontal": "MAX"}, "@a", {"constraints": {"horizontal": "MAX", "vertical": "MIN"}}],
["set_minmax", {"id": "@row", "max_width": 120, "min_height": 50}, "@row", {"width": 120, "height": 50, "maxWidth": 120, "minWidth": null}],
["set_text", {"id": "@t", "text": "one\ntwo"}, "@t", {"characters": "one\ntwo", "height": 34}],
["set_font", {"id": "@t", "style": "Semi Bold Italic", "size": 100}, "@t", {"fontWeight": 600, "height": 121}],
["set_font_range", {"id": "@t", "start": 6, "end": 11, "size": 100, "color": "red"}, "@t", {"fontSize": 14, "height": 121, "styleRuns": [{"start": 6, "end": 11, "fontSize": 100, "fills": [{}]}]}],
["set_text_resize", {"id": "@t", "mode": "TRUNCATE"}, "@t", {"textAutoResize": "NONE", "textTruncation": "ENDING"}],
["set_text_properties", {"id": "@t", "align_horizontal": "RIGHT", "text_decoration": "UNDERLINE"}, "@t", {"x": 0, "textAlignHorizontal": "RIGHT", "textDecoration": "UNDERLINE"}],
["path_set", {"id": "@v", "path": "{\"vertices\":[{\"x\":0,\"y\":0},{\"x\":7,\"y\":9}],\"segments\":[{\"start\":0,\"end\":1}]}"}, "@v", {"width": 7, "height": 9}],
["path_move", {"id": "@v", "dx": 5, "dy": 6}, "@v", {"x": 205, "y": 6, "width": 20}],
["path_scale", {"id": "@v", "factor": 2}, "@v", {"x": 190, "width": 40, "height": 20}],
["path_flip", {"id": "@v", "axis": "horizontal"}, ["path_get", {"id": "@v"}], {"vectorNetwork": {"vertices": [{"x": 20}, {"x": 0}, {"x": 20, "y": 10}], "regions": [{"loops": [[0, 1, 2]]}]}}],
["boolean_union", {"ids": ["@a", "@b"]}, "@Union", {"type": "BOOLEAN_OPERATION", "width": 60, "fills": [{"color": {"b": 1}}]}],
["boolean_subtract", {"ids": ["@b", "@a"]}, "@Subtract", {"x": 10, "width": 40, "fills": [{"color": {"r": 1}}]}],
["boolean_intersect", {"ids": ["@a", "@b"]}, "@Intersect", {"x": 30, "y": 30, "width": 20, "height": 20}],
["boolean_exclude", {"ids": ["@a", "@b"]}, "@Exclude", {"width": 60, "booleanOperation": "EXCLUDE"}],
["flatten_nodes", {"ids": ["@a", "@b"]}, ["path_get", {"id": "@b"}], {"vectorNetwork": {"vertices": [{}, {"x": 40}, {}, {}, {"x": 20}, {}, {}, {}], "regions": [{}, {}]}}],
["create_collection", {"name": "n"}, ["get_collection", {"id": "@n"}], {"modes": [{"name": "Mode 1"}], "variableIds": []}],
["create_mode", {"collection_id": "@theme", "name": "Dark"}, ["list_collections", {}], {"collections": [{"modes": [{}, {"name": "Dark"}]}]}],
["create_variable", {"name": "n", "type": "FLOAT", "collection_id": "@theme", "value": "8"}, ["find_variables", {"query": "N", "type": "FLOAT"}], {"variables": [{"name": "n", "collectionId": "@theme"}]}],
["set_variable", {"id": "@ink", "mode": "Mode 1", "value": "#00f"}, "@e", {"fills": [{"color": {"g": 0, "b": 1}}]}],
["bind_variable", {"node_id": "@a", "field": "strokes", "variable_id": "@ink"}, ["node_bindings", {"id": "@a"}], {"bindings": {"strokes/0/color": "@ink"}}],
["delete_variable", {"id": "@ink"}, "@e", {"fills": [{"color": {"g": 1}}], "boundVariables": null}],
["delete_collection", {"id": "@theme"}, ["list_variables", {}], {"count": 0}],
["batch_update", {"operations": [{"tool": "clone_node", "arguments": {"id": "@a"}}, {"id": "$0", "props": {"name": "n", "fills": ["#fff"]}}]}, "@n", {"fills": [{"color": {"g": 1}}]}],
["eval", {"code": "const n = figma.createEllipse(); n.name = 'n'; n.resize(5, 6)"}, "@n", {"type": "ELLIPSE", "height": 6}]
]"##;

#[test]
fn each_edit_is_in_the_saved_file() {
    let mut design = fixture();
    design.call("save_file", json!({"path": "fixture.fig"}));
    for (tool, arguments, look, mut expected) in
        serde_json::from_str::<Vec<(String, Value, Value, Value)>>(EDITS).unwrap()
    {
        design.call("open_file", json!({"path": "fixture.fig"}));
        design.call(&tool, arguments);
        design.save_and_reopen();
        let found = look
            .as_str()
            .map(|id| design.node(id))
            .unwrap_or_else(|| design.call(look[0].as_str().unwrap(), look[1].clone()));
        design.resolve(&mut expected);
        assert!(holds(&found, &expected), "{tool}: {found}");
    }
}

#[test]
fn every_tool_is_called_by_a_test() {
    let tests = [
        include_str!("design_tools.rs"),
        include_str!("design_files.rs"),
        include_str!("design_layout.rs"),
        include_str!("design_code.rs"),
        include_str!("design_pictures.rs"),
    ]
    .concat();
    let untested: Vec<_> = Design::start(&[])
        .server
        .names()
        .into_iter()
        .filter(|name| !tests.contains(&format!("\"{name}\"")))
        .collect();
    assert_eq!(untested, [""; 0]);
}

#[test]
fn the_tool_list_is_under_60_kb() {
    let size = json!(Design::start(&[]).server.tools()).to_string().len();
    assert!(size < 60_000, "{size}");
}

#[test]
fn reads_have_openpencils_shapes() {
    let mut design = fixture();
    design.save_and_reopen();
    for (tool, arguments, expected) in [
        (
            "get_page_tree",
            json!({"depth": 1}),
            json!({"page": "Page 1", "children": [{"name": "page", "width": 400, "childCount": 7, "children": null}]}),
        ),
        (
            "get_node",
            json!({"id": "@e"}),
            json!({"boundVariables": {"fills/0/color": {"name": "ink"}}, "rotation": null}),
        ),
        ("node_tree", json!({"id": "@g"}), json!({"type": "GROUP", "x": null, "children": [{"name": "e"}]})),
        (
            "node_children",
            json!({"id": "@row"}),
            json!({"children": [{"name": "item", "type": "RECTANGLE"}]}),
        ),
        ("page_bounds", json!({}), json!({"x": 0, "y": 0, "width": 400, "height": 400})),
        ("list_fonts", json!({}), json!({"count": 1, "fonts": [{"family": "Inter", "weights": [400]}]})),
        (
            "get_variable",
            json!({"id": "@ink"}),
            json!({"type": "COLOR", "description": "", "hiddenFromPublishing": false}),
        ),
    ] {
        let found = design.call(tool, arguments);
        assert!(holds(&found, &expected), "{tool}: {found}");
    }
    let id = design.node("@a")["id"].as_str().unwrap().replace(':', "-");
    assert_eq!(design.node(&format!("https://www.figma.com/design/abc/Name?node-id={id}&t=x"))["name"], "a");
}

#[test]
fn the_page_the_selection_and_the_viewport_are_remembered() {
    let mut design = fixture();
    design.call("select_nodes", json!({"ids": ["@b"]}));
    assert_eq!(design.call("get_selection", json!({}))["selection"][0]["x"], 30);
    design.call("viewport_set", json!({"x": 1, "y": 2, "zoom": 3}));
    assert_eq!(design.call("viewport_get", json!({})), json!({"center": {"x": 1, "y": 2}, "zoom": 3}));
    design.call("viewport_zoom_to_fit", json!({"ids": ["@a", "@b"]}));
    assert_eq!(design.call("viewport_get", json!({}))["center"], json!({"x": 40, "y": 40}));
    design.call("create_page", json!({"name": "Two"}));
    design.call("switch_page", json!({"page": "Two"}));
    assert_eq!(design.call("find_nodes", json!({}))["count"], 0);
}

#[test]
fn a_failed_call_names_the_cause_and_changes_nothing() {
    let mut design = fixture();
    let before = design.call("get_page_tree", json!({}));
    for (tool, arguments, cause) in [
        ("set_fill", json!({"id": "@a", "color": "blurple"}), "\"blurple\" is not a CSS colour"),
        ("set_fill", json!({"id": "9:999", "color": "red"}), "Node \"9:999\" not found"),
        ("set_opacity", json!({"id": "@a", "value": 2}), "value"),
        ("update_node", json!({"id": "@a", "x": 99, "text": "no"}), "is not a text"),
        ("node_move", json!({"id": "@a", "x": 1e30, "y": 0}), "is not a number within"),
        ("node_move", json!({"id": "@item", "x": 1, "y": 0}), "auto-layout places this node"),
        ("reparent_node", json!({"id": "@page", "parent_id": "@row"}), "cannot go inside itself"),
        ("create_instance", json!({"component_id": "@c", "parent_id": "@c"}), "an instance of itself"),
        ("delete_node", json!({"id": "0:1"}), "one page at least"),
        ("render", json!({"jsx": "<Frame><Rect /><Rect bg='nope' /></Frame>"}), "<Rect>: fills"),
        (
            "path_set",
            json!({"id": "@v", "path": "{\"vertices\":[],\"segments\":[{\"start\":0,\"end\":1}]}"}),
            "names a vertex",
        ),
        ("bind_variable", json!({"node_id": "@a", "field": "width", "variable_id": "@ink"}), "takes a FLOAT"),
        (
            "batch_update",
            json!({"operations": [{"tool": "delete_node", "arguments": {"id": "@a"}}, {"id": "@b", "props": {"colour": 1}}]}),
            "step 1: colour",
        ),
    ] {
        design.fails(tool, arguments, cause);
    }
    assert_eq!(design.call("get_page_tree", json!({})), before);
}

#[test]
fn undo_and_redo_go_by_calls() {
    let mut design = fixture();
    design.call("node_move", json!({"id": "@a", "x": 1, "y": 1}));
    design.call("delete_node", json!({"id": "@a"}));
    design.call("undo", json!({"steps": 2}));
    assert_eq!(design.frame("@a")[0], 10.0);
    assert_eq!(design.call("redo", json!({}))["canRedo"], 1);
    design.save_and_reopen();
    assert_eq!(design.frame("@a")[0], 1.0);
    design.fails("undo", json!({}), "0 can be undone");
}

#[test]
fn long_answers_come_in_parts() {
    let mut design = Design::start(&["--max-bytes", "4096"]);
    let id = design.call(
        "render",
        json!({"jsx": "<Frame>{Array.from({length: 200}, (_, n) => <Rect name={`r${n}`} />)}</Frame>"}),
    )["id"]
        .clone();
    for tool in ["get_node", "node_tree", "node_children"] {
        let mut names = Vec::new();
        while names.len() < 200 {
            let part = design.call(tool, json!({"id": id, "offset": names.len()}));
            names.extend(part["children"].as_array().unwrap().iter().map(|child| child["name"].clone()));
            assert_eq!(
                part["truncated"].as_str().map(|notice| notice.ends_with(&format!("offset {}", names.len()))),
                (names.len() < 200).then_some(true)
            );
        }
        assert_eq!(names, (0..200).map(|n| format!("r{n}")).collect::<Vec<_>>());
    }
}

#[test]
fn a_long_text_comes_in_parts_and_a_long_name_is_cut() {
    let mut design = Design::start(&["--max-bytes", "4096"]);
    let id =
        design
            .call("render", json!({"jsx": "<Text name={'n'.repeat(9000)}>{'é'.repeat(500) + 'end'}</Text>"}))
            ["id"]
            .clone();
    assert_eq!(
        design.call("get_node", json!({"id": id}))["truncated"],
        "for more characters, call get_node with offset 384"
    );
    assert_eq!(design.call("get_node", json!({"id": id, "offset": 500}))["characters"], "end");
}

#[test]
fn shapes_that_cross_without_end_are_refused_at_once() {
    let scribble = "<Vector name={n} bg='red' d={'M0 0' + Array.from({length: 4000}, (_, i) => `L${i * 617 % 997} ${i * 331 % 991}`).join('') + 'Z'} />";
    let mut design = Design::with(&format!("<Frame>{{['a', 'b'].map(n => {scribble})}}</Frame>"));
    design.fails("boolean_union", json!({"ids": ["@a", "@b"]}), "cross too often");
}
