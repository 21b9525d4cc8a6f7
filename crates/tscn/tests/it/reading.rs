use toolyard_tscn::{Dialect, Document, Uid, Value};

#[test]
fn values_are_written_as_godot_writes_them() {
    for text in [
        "null",
        "-7",
        "1.0",
        "1e-07",
        "0.1",
        "1e+20",
        "1234567.0",
        "Vector3(10000000, 0, inf)",
        "inf",
        "inf_neg",
        "nan",
        "\"a \\\"b\\\"\n\\\\\"",
        "&\"it\\'s\"",
        "NodePath(\"a/b:c\")",
        "Vector2(3, -4.5)",
        "Color(1, 0.5, 0, 1)",
        "PackedByteArray(\"AAEC\")",
        "PackedStringArray()",
        "[1, [], {}]",
        "{\n1: \"a\",\nVector2i(0, 1): null\n}",
        "Array[int]([1])",
        "Array[ExtResource(\"2\")]([SubResource(\"a\")])",
        "Array[Resource]([])",
        "Dictionary[String, int]({\n\"a\": 1\n})",
        "Object(InputEventKey,\"device\":-1,\"script\":null)",
    ] {
        assert_eq!(text.parse::<Value>().unwrap().to_string(), text);
    }
}

#[test]
fn other_spellings_mean_the_same() {
    for (text, same) in [
        ("[ 1, ; one\n 2, ]", "[1, 2]"),
        ("#f00", "Color(1, 0, 0, 1)"),
        ("-inf", "inf_neg"),
        ("Vector2(-0, 1.0)", "Vector2(0, 1)"),
        ("ExtResource( 1 )", "ExtResource(1)"),
        (r#""\u00e9\ud83d\ude00\U01F600\t""#, "\"é😀😀\t\""),
    ] {
        assert_eq!(text.parse::<Value>().unwrap().to_string(), same);
    }
}

#[test]
fn a_line_in_a_string_is_not_a_header() {
    let scene = Document::parse(
        "[node name=\"A\" groups=[\"g]\"]]\ntext = \"\n[node name=\\\"B\\\"]\n; no\"\n\"a b\" = 1",
        Dialect::Resource,
    )
    .unwrap();
    let [node] = scene.sections() else { panic!("{scene:?}") };
    assert_eq!(
        (node.get("text"), node.get("a b")),
        (Some("\n[node name=\"B\"]\n; no".into()), Some(Value::Int(1)))
    );
}

#[test]
fn errors_have_a_cause_and_a_place() {
    for (body, expected) in [
        ("<<<<<<< HEAD\na = 1", "line 2, column 1: this is a merge-conflict marker"),
        ("a = {\n\"é\": 1,\n=======\n}", "line 4, column 1: this is a merge-conflict marker"),
        ("é = Color(1, 0, 0)", "line 2, column 5: Color takes 4 numbers"),
        ("a = Vector2.ZERO", "column 5: expected a value, but found \"Vector2.ZERO\""),
        ("# note\na = 1", "line 2, column 1: `#` does not start a comment"),
        ("a = \"open\nb = 1", "line 2, column 6: this string is never closed"),
        ("a = [1 2]", "expected `,` or `]`"),
        ("a = ", "but the file ends"),
        ("[node name=\"A\"\n[node]", "line 2, column 1: this header is never closed"),
        (&format!("a = {}", "[".repeat(100_000)), "nested more than 128 deep"),
    ] {
        let error =
            Document::parse(&format!("[gd_scene]\n{body}"), Dialect::Resource).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn uids_are_in_base_34() {
    for (bits, text) in [(0, "uid://a"), (34, "uid://ba"), (u64::MAX, "uid://d4n4ub6itg400")] {
        assert_eq!((Uid::from_bits(bits).to_string(), text.parse()), (text.into(), Ok(Uid::from_bits(bits))));
    }
    assert!(["uid://", "uid://<invalid>", "res://a"].iter().all(|text| text.parse::<Uid>().is_err()));
}
