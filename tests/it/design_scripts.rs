//! Scripts and JSX: what they can do, and that they can do no harm.

use serde_json::json;

use crate::support::Design;

#[test]
fn a_script_has_the_plugin_api() {
    let mut design = Design::start(&[]);
    let answer = design.eval(
        "const frame = figma.createFrame(); frame.layoutMode = 'HORIZONTAL'; frame.primaryAxisSizingMode = 'AUTO'; frame.itemSpacing = 10;
        await figma.loadFontAsync({family: 'Inter', style: 'Bold'});
        const text = figma.createText(); text.characters = 'Hllo'; text.insertCharacters(1, 'e'); text.setRangeFontSize(0, 1, 30); text.resize(50, 20);
        const rect = figma.createRectangle(); rect.fills = [{type: 'SOLID', color: {r: 1, g: 0, b: 0}}];
        frame.appendChild(text); frame.insertChild(0, rect);
        const tokens = figma.variables.createVariableCollection('t'), size = figma.variables.createVariable('s', tokens, 'FLOAT');
        size.setValueForMode(tokens.modes[0].modeId, 7); rect.setBoundVariable('width', size);
        const instance = figma.createComponentFromNode(frame).createInstance(); figma.currentPage.selection = [instance];
        return [text.x, frame.width, instance.mainComponent === frame, instance.findAllWithCriteria({types: ['TEXT']})[0].characters, 'children' in rect, rect.nothing]",
    );
    assert_eq!(answer, json!([17, 67, true, "Hello", false, null]));
    assert_eq!(design.eval("return figma.currentPage.selection")[0]["type"], "INSTANCE");
}

#[test]
fn a_script_reaches_nothing_outside() {
    let mut design = Design::start(&[]);
    let names = "[typeof process, typeof require, typeof fetch, typeof std, typeof os, typeof Deno].join('')";
    assert_eq!(design.eval(&format!("return {names}")), "undefined".repeat(6));
    design.fails("eval", json!({"code": "await import('os')"}), "module");
    design.call("render", json!({"jsx": format!("<Text name='t'>{{{names} + typeof figma}}</Text>")}));
    assert_eq!(design.node("@t")["characters"], "undefined".repeat(7));
}

#[test]
fn a_bad_script_costs_that_call_alone() {
    let mut design = Design::start(&["--deadline", "3"]);
    for (code, cause) in [
        ("for (;;) {}", "ran for more than 3s"),
        ("const f = () => f() + 1; f()", "stack"),
        ("const all = []; for (;;) all.push(new ArrayBuffer(1 << 24))", "memory"),
        ("await new Promise(() => {})", "never comes"),
        ("throw new TypeError('no')", "TypeError: no"),
        ("figma.createFrame().opacity = NaN", "opacity: \"NaN\" is not a number"),
        ("return 'x'.repeat(1e5)", "ask for less"),
        ("}{", "SyntaxError"),
        ("figma.createSticky()", "`createSticky` is not available"),
    ] {
        design.fails("eval", json!({"code": format!("figma.createFrame(); {code}")}), cause);
    }
    design.fails("render", json!({"jsx": "<Frame>"}), "the JSX is not valid");
    design.fails("render", json!({"jsx": "(".repeat(1_000_000)}), "crashed its engine");
    assert_eq!(design.call("find_nodes", json!({}))["count"], 0);
}

#[test]
fn jsx_is_typescript_and_says_what_it_ignored() {
    let jsx = "(() => { const Tag = ({text}: {text: string}) => <Text name={text} weight='bold'>{text} &amp; co</Text>; return <view flex hover={1}><>{['a'].map(text => <Tag key={text} text={text} />)}</></view> })()";
    let mut design = Design::start(&[]);
    assert_eq!(design.call("render", json!({"jsx": jsx}))["ignoredProps"], json!(["hover"]));
    assert_eq!(design.node("@a")["characters"], "a & co");
}
