//! What follows from an edit: layout, text, instances and variables.

use serde_json::json;

use crate::support::Design;

#[test]
fn hugging_and_filling_follow_an_edit() {
    let mut design = Design::with(
        r#"<Frame name="card" flex="col" w={200} p={10} gap={4}><Text name="t" w="fill" size={10} lineHeight={10}>a</Text>
        <Frame name="row" flex="row" w="fill" gap={10}><Rect name="a" grow h={5} maxW={50} /><Rect name="b" grow h={5} /><Rect name="pin" position="absolute" x={1} w={3} h={99} /></Frame></Frame>"#,
    );
    assert_eq!(
        [design.frame("@card"), design.frame("@b"), design.frame("@pin")],
        [[0., 0., 200., 39.], [60., 0., 120., 5.], [1., 0., 3., 99.]]
    );
    design.call("set_text", json!({"id": "@t", "text": "wide ".repeat(12)}));
    assert_eq!([design.frame("@t"), design.frame("@row")], [[10., 10., 180., 20.], [10., 34., 180., 5.]]);
}

#[test]
fn rows_wrap_and_grids_grow() {
    let cells = "{[0, 1, 2].map(n => <Rect name={`c${n}`} w={40} h={10} />)}";
    let mut design = Design::with(&format!(
        r#"<Frame name="f" flex="row" wrap w={{100}} gap={{5}} rowGap={{2}}>{cells}</Frame>"#
    ));
    assert_eq!([design.frame("@c2"), design.frame("@f")], [[0., 12., 40., 10.], [0., 0., 100., 22.]]);
    let mut design = Design::with(&format!(
        r#"<Frame name="f" columns="60 1fr" w={{200}} gap={{5}}>{cells}<Rect name="wide" colSpan={{2}} w="fill" h={{10}} /></Frame>"#
    ));
    design.save_and_reopen();
    assert_eq!(
        [design.frame("@c1"), design.frame("@wide"), design.frame("@f")],
        [[65., 0., 40., 10.], [0., 30., 200., 10.], [0., 0., 200., 40.]]
    );
}

#[test]
fn constraints_reach_through_groups() {
    let each = r#"{["MIN", "CENTER", "MAX", "STRETCH", "SCALE"].map(c => <Rect name={c} x={10} w={20} h={5} constraints={{horizontal: c}} />)}"#;
    let mut design = Design::with(&format!(
        r#"<Frame name="f" w={{100}} h={{100}}><Group name="g">{each}</Group></Frame>"#
    ));
    design.call("node_resize", json!({"id": "@f", "width": 200, "height": 100}));
    let spans = ["@MIN", "@CENTER", "@MAX", "@STRETCH", "@SCALE", "@g"]
        .map(|id| design.frame(id))
        .map(|[x, _, width, _]| (x, width));
    assert_eq!(spans, [(10., 20.), (60., 20.), (110., 20.), (10., 120.), (20., 40.), (10., 120.)]);
}

#[test]
fn the_deepest_nesting_is_laid_out_and_no_deeper_is_made() {
    let nest = |levels| {
        format!(
            "let at = figma.currentPage; for (let n = 0; n < {levels}; n++) {{ const f = figma.createFrame(); at.appendChild(f); f.layoutMode = 'VERTICAL'; f.layoutSizingVertical = 'HUG'; f.paddingTop = 1; at = f }}"
        )
    };
    let mut design = Design::start(&[]);
    assert_eq!(design.eval(&format!("{}; return figma.currentPage.children[0].height", nest(250))), 349);
    design.fails("eval", json!({"code": nest(300)}), "nested 256 deep");
}

#[test]
fn a_missing_font_is_reported() {
    let mut design = Design::with("<Text name='t'>a</Text>");
    let answer = design.call("set_font", json!({"id": "@t", "family": "No Such Sans"}));
    assert_eq!(answer["substitutedFonts"], json!({"missing": ["No Such Sans Regular"], "used": "Inter"}));
    assert_eq!(design.node("@t")["fontName"]["family"], "No Such Sans");
}

/// A button, a bar that holds an instance of it, and two instances of the bar.
fn bars() -> (Design, [String; 2]) {
    let mut design = Design::with(
        r#"<Component name="button" flex="row" p={5} bg="red"><Text name="label" lineHeight={10}>OK</Text></Component>"#,
    );
    design.call("render", json!({"jsx": "<Component name='bar' flex='row' />"}));
    design.call("create_instance", json!({"component_id": "@button", "parent_id": "@bar"}));
    let bars = [(); 2].map(|()| {
        design.call("create_instance", json!({"component_id": "@bar"}))["id"].as_str().unwrap().into()
    });
    (design, bars)
}

#[test]
fn an_edit_inside_an_instance_is_an_override_that_outlasts_the_masters_edits() {
    let (mut design, [first, second]) = bars();
    let (width, inner) = (design.frame(&first)[2], design.node(&first)["children"][0].clone());
    design.call("set_text", json!({"id": inner["children"][0]["id"], "text": "A longer label"}));
    design.call("set_fill", json!({"id": inner["id"], "color": "blue"}));
    design.fails("delete_node", json!({"id": inner["id"]}), "inside an instance");
    let wider = design.frame(&first)[2];
    assert!(wider > width + 40.0 && design.frame(&second)[2] == width);

    design.call("set_layout", json!({"id": "@button", "direction": "HORIZONTAL", "padding": 15}));
    design.call("set_fill", json!({"id": "@button", "color": "lime"}));
    design.save_and_reopen();
    let shown = [&first, &second].map(|bar| design.node(bar)).map(|bar| {
        let button = &bar["children"][0];
        json!([
            bar["width"].as_f64(),
            bar["height"],
            button["fills"][0]["color"]["b"],
            button["children"][0]["x"],
            button["children"][0]["characters"]
        ])
    });
    assert_eq!(
        shown,
        [json!([wider + 20.0, 40, 1, 15, "A longer label"]), json!([width + 20.0, 40, 0, 15, "OK"])]
    );
}

#[test]
fn deleting_a_master_does_not_empty_its_instances() {
    let (mut design, [first, _]) = bars();
    let before = design.node(&first);
    design.call("delete_node", json!({"id": "@button"}));
    design.call("delete_node", json!({"id": "@bar"}));
    design.save_and_reopen();
    assert_eq!(design.node(&first), before);
    assert_eq!(design.call("find_nodes", json!({"type": "COMPONENT"}))["count"], 0);
}

#[test]
fn bound_properties_follow_modes_and_aliases_until_they_are_set() {
    let mut design =
        Design::with("<Frame name='f' flex='row'><Rect w={1} h={1} /><Rect w={1} h={1} /></Frame>");
    design.call("create_collection", json!({"name": "space"}));
    let base = design.call(
        "create_variable",
        json!({"name": "base", "type": "FLOAT", "collection_id": "@space", "value": "4"}),
    );
    design.call("create_variable", json!({"name": "gap", "type": "FLOAT", "collection_id": "@space", "value": json!({"aliasId": base["id"]}).to_string()}));
    design.call("bind_variable", json!({"node_id": "@f", "field": "itemSpacing", "variable_id": "@gap"}));
    design.call("create_mode", json!({"collection_id": "@space", "name": "Roomy"}));
    design.call("set_variable", json!({"id": "@base", "mode": "Roomy", "value": "20"}));
    assert_eq!(design.frame("@f")[2], 6.0);
    design.call("set_node_mode", json!({"id": "0:1", "collection_id": "@space", "mode": "Roomy"}));
    design.save_and_reopen();
    assert_eq!(design.frame("@f")[2], 22.0);
    design.call("set_variable", json!({"id": "@base", "mode": "Roomy", "value": "30"}));
    assert_eq!(design.frame("@f")[2], 32.0);
    design.call("set_layout", json!({"id": "@f", "direction": "HORIZONTAL", "spacing": 1}));
    assert_eq!(design.call("node_bindings", json!({"id": "@f"}))["bindings"], json!({}));
}

#[test]
fn jsx_comes_out_as_written() {
    let words = "word ".repeat(12);
    for (jsx, expected) in [
        ("<Frame w={200} h={50}><Rect name='n' w='fill' h='fill' /></Frame>", [0., 0., 200., 50.]),
        (
            "<Frame flex w={300}><Frame w='fill' h={9}><Rect name='n' w='fill' h={9} /></Frame></Frame>",
            [0., 0., 300., 9.],
        ),
        (
            "<Frame w={300}><Rect name='n' x={280} w={9} h={9} constraints={{horizontal: 'MAX'}} /></Frame>",
            [280., 0., 9., 9.],
        ),
        (
            "<Frame columns={2} w={200}><Rect h={20} /><Rect h={20} /><Rect name='n' /></Frame>",
            [0., 20., 100., 100.],
        ),
        (
            &format!("<Text name='n' w={{100}} size={{10}} lineHeight={{1.5}} maxLines={{2}}>{words}</Text>"),
            [0., 0., 100., 30.],
        ),
        (
            &format!("<Text name='n' maxW={{110}} size={{10}} lineHeight={{10}}>{words}</Text>"),
            [0., 0., 110., 30.],
        ),
    ] {
        assert_eq!(Design::with(jsx).frame("@n"), expected, "{jsx}");
    }
}

#[test]
fn what_takes_a_nodes_place_takes_its_part_in_the_layout() {
    let mut design = Design::with(
        "<Frame name='f' flex><Rect /><Ellipse name='n' position='absolute' x={90} y={-5} w={10} h={10} /></Frame>",
    );
    for (tool, arguments) in [
        ("create_component", json!({"id": "@n"})),
        ("flatten_nodes", json!({"ids": ["@n"]})),
        ("group_nodes", json!({"ids": ["@n"]})),
        ("node_replace_with", json!({"id": "@n", "jsx": "<Rect w={10} h={10} />"})),
    ] {
        let id = design.call(tool, arguments)["id"].clone();
        assert_eq!(
            (design.frame(id.as_str().unwrap()), design.frame("@f")[2]),
            ([90., -5., 10., 10.], 100.),
            "{tool}"
        );
        design.call("undo", json!({}));
    }
}

#[test]
fn an_instance_follows_its_master_on_each_side_and_its_own_mode() {
    let mut design = Design::with(
        "<Component name='c' flex='col' w={200}><Text name='t' w='fill' lineHeight={10}>a</Text></Component>",
    );
    design.call("render", json!({"jsx": "<Frame name='german' />"}));
    design.call("create_collection", json!({"name": "language"}));
    design.call(
        "create_variable",
        json!({"name": "hello", "type": "STRING", "collection_id": "@language", "value": "Hi"}),
    );
    design.call("bind_variable", json!({"node_id": "@t", "field": "characters", "variable_id": "@hello"}));
    design.call("create_mode", json!({"collection_id": "@language", "name": "de"}));
    design.call("set_node_mode", json!({"id": "@german", "collection_id": "@language", "mode": "de"}));
    let id = design.call("create_instance", json!({"component_id": "@c", "parent_id": "@german"}))["id"]
        .as_str()
        .unwrap()
        .to_owned();
    design.call("set_variable", json!({"id": "@hello", "mode": "de", "value": "Guten\nTag"}));
    design.call("update_node", json!({"id": "@c", "width": 400}));
    design.save_and_reopen();
    assert_eq!(
        (design.frame(&id), design.node(&id)["children"][0]["characters"].take()),
        ([0., 0., 400., 20.], json!("Guten\nTag"))
    );
    design.call("reparent_node", json!({"id": id, "parent_id": "0:1"}));
    assert_eq!(design.frame(&id), [0., 0., 400., 10.]);
}

#[test]
fn a_batch_that_puts_off_layout_gives_what_single_calls_give() {
    let jsx = "<Frame name='top' flex='col' p={4} gap={2}><Frame name='row' flex='row' w={90} wrap><Text name='a'>Hi</Text>\
        <Text name='b' w='fill'>Hi</Text></Frame><Group name='group'><Text name='c'>Hi</Text><Rect name='d' x={9} /></Group>\
        <Component name='master' flex='row'><Text name='e'>Hi</Text></Component></Frame>";
    for seed in 0..12 {
        let (mut random, mut designs) =
            (fastrand::Rng::with_seed(seed), [Design::with(jsx), Design::with(jsx)]);
        let step = |_| {
            let (text, stack) =
                (random.choice(["@a", "@b", "@c", "@e"]), random.choice(["@top", "@row", "@master"]));
            let (tool, arguments) = match random.u8(..6) {
                0 => ("set_text", json!({"id": text, "text": "word ".repeat(random.usize(1..9))})),
                1 => ("set_font", json!({"id": text, "size": random.u8(6..40)})),
                2 => ("set_stroke", json!({"id": stack, "color": "#000", "weight": random.u8(1..5)})),
                3 => (
                    "create_shape",
                    json!({"type": "ELLIPSE", "x": 0, "y": 0, "width": random.u8(1..), "height": 7, "parent_id": stack}),
                ),
                4 => ("create_instance", json!({"component_id": "@master", "parent_id": "@row"})),
                _ => ("node_move", json!({"id": "@d", "x": random.i8(..), "y": 3})),
            };
            json!({"tool": tool, "arguments": arguments})
        };
        let mut steps: Vec<_> = (0..12).map(step).collect();
        steps.iter_mut().for_each(|step| designs[0].resolve(step));
        designs[0].call("batch_update", json!({"operations": steps}));
        steps.iter().for_each(|step| {
            drop(designs[1].call(step["tool"].as_str().unwrap(), step["arguments"].clone()))
        });
        let [batched, single] = designs.map(|mut design| design.node("@top"));
        assert_eq!(batched, single, "seed {seed}");
    }
}

#[test]
fn thousands_of_siblings_can_be_gridded_queried_and_converted() {
    let mut design = Design::with(
        "<Frame name='all' columns={4}>{Array.from({length: 3000}, () => <Frame w={5} h={5} />)}</Frame>",
    );
    let ids = design.eval("return figma.currentPage.children[0].children.map(child => child.id)");
    assert_eq!(design.frame(ids[2999].as_str().unwrap()), [15.0, 3745.0, 5.0, 5.0]);
    let next = design
        .call("query_nodes", json!({"selector": "/*/*/following-sibling::*[2]/preceding-sibling::FRAME[1]"}));
    assert_eq!((&next["count"], &next["nodes"][0]["id"]), (&json!(2998), &ids[1]));
    assert!(
        design.call("node_to_component", json!({"ids": ids}))["truncated"]
            .as_str()
            .unwrap()
            .contains("all 3000")
    );
}
