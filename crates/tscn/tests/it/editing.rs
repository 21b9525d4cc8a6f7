use toolyard_tscn::{Dialect, Document, Value};

#[test]
fn a_new_scene_is_laid_out_as_godots_are() {
    let mut scene = Document::new(Dialect::Resource);
    for (tag, key, value) in [
        ("node", "name", "A"),
        ("connection", "signal", "s"),
        ("ext_resource", "id", "1"),
        ("node", "name", "B"),
        ("ext_resource", "id", "2"),
    ] {
        scene.add(tag).unwrap().set_attribute(key, &value.into());
    }
    scene.add("gd_scene").unwrap().set_attribute("format", &Value::Int(3));
    scene.sections_mut()[3].set("a b", &Value::Float(2.0));
    scene.sections_mut()[5].set_attribute("binds", &Value::Array(vec![Value::Int(5)]));
    let expected = "[gd_scene format=3]\n\n[ext_resource id=\"1\"]\n[ext_resource id=\"2\"]\n\n[node name=\"A\"]\n\"a b\" = 2.0\n\n[node name=\"B\"]\n\n[connection signal=\"s\" binds= [5]]\n";
    assert_eq!(scene.to_string(), expected);
    assert!(scene.add("nodes").is_none());
}

#[test]
fn settings_keep_their_comments_spellings_and_line_ends() {
    let crlf = |text: &str| text.replace('\n', "\r\n");
    let text = crlf(
        "\u{feff}; top\nconfig_version=5\n\n[app]\n\n; about a\na=1\nb = Vector2( 1.0,2 ) ; why\nc=1 ; old\n",
    );
    let mut settings = Document::parse(&text, Dialect::Config).unwrap();
    let app = &mut settings.sections_mut()[1];
    assert!(app.remove("a") && !app.remove("a"));
    app.set("b", &Value::numbers("Vector2", [1.0, 2.0]));
    app.set("c", &"two\nlines".into());
    settings
        .add("input")
        .unwrap()
        .set("jump", &Value::Dictionary(vec![("deadzone".into(), Value::Float(0.5))]));
    let expected = "\u{feff}; top\nconfig_version=5\n\n[app]\n\n; about a\nb = Vector2( 1.0,2 ) ; why\nc=\"two\\nlines\" ; old\n\n[input]\n\njump={\n\"deadzone\": 0.5\n}\n";
    assert_eq!(settings.to_string(), crlf(expected));
    assert!(settings.add("a]\n[b").is_none());
}
