use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::{FileId, parse};

fn read(text: impl Into<Vec<u8>>) -> Result<Value, String> {
    let tree = parse(text.into(), FileId(0), false)
        .map_err(|error| format!("{}:{} {}", error.line, error.column, error.cause))?;
    Ok(tree.to_value(&mut 1_000_000).unwrap())
}

fn values() -> impl Strategy<Value = Value> {
    let key = prop_oneof!["paths|components|responses|definitions|x-a", "\\PC{0,6}"];
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-1e30..1e30).prop_map(|number: f64| json!(number)),
        "\\PC{0,30}".prop_map(Value::from),
    ];
    scalar.prop_recursive(6, 60, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((key.clone(), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn json_and_yaml_give_the_same_tree(value in values()) {
        let document = json!({"paths": value, "components": value});
        prop_assert_eq!(read(format!("{document:#}")), Ok(document.clone()));
        prop_assert_eq!(read(format!("paths: {value}\ncomponents: {value}")), Ok(document));
    }

    #[test]
    fn any_text_is_read_or_refused_with_a_place(text in "[-a:&*<>|\\[\\]{}\"',!?#\n 0-9]{0,60}") {
        if let Err(error) = parse(text.into(), FileId(0), false) {
            prop_assert!(error.line >= 1 && error.column >= 1 && !error.cause.is_empty());
        }
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for clean in ["a: é\nb: |\n  x\n  y\n", "{\n\"a\": \"é\",\n\"b\": \"x\\ny\\n\"}\n"] {
        let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in
            [format!("\u{feff}{clean}").into_bytes(), clean.replace('\n', "\r\n").into_bytes(), utf16]
        {
            assert_eq!(read(saved), Ok(json!({"a": "é", "b": "x\ny\n"})));
        }
    }
}

#[test]
fn another_encoding_is_refused_at_its_first_bad_byte() {
    assert_eq!(read(*b"a: 1\nb: caf\xe9").unwrap_err(), "2:7 not valid UTF-8; save the file as UTF-8");
}

#[test]
fn yaml_merges_keys_and_its_own_win() {
    let text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}";
    assert_eq!(read(text).unwrap()["c"], json!({"x": 3, "y": 1, "z": 2}));
}

#[test]
fn yaml_scalars_follow_the_core_schema() {
    let text = "200: [no, 0x1F, -9223372036854775809, 1e3, 2020-01-01, .inf, '1', !!str 2, ~]";
    assert_eq!(
        read(text),
        Ok(json!({"200": ["no", 31, -9.223372036854776e18, 1000.0, "2020-01-01", ".inf", "1", "2", null]}))
    );
}

#[test]
fn aliases_that_multiply_are_refused() {
    let level = |n: usize| format!("l{n}: &l{n} [{}]\n", format!("*l{}, ", n - 1).repeat(10));
    let text = "l0: &l0 x\n".to_owned() + &(1..30).map(level).collect::<String>();
    assert!(read(text).unwrap_err().contains("YAML aliases expand to more than"));
    assert!(read("a: &a [*a]").unwrap_err().contains("inside its own anchor"));
}

#[test]
fn deep_nesting_is_refused() {
    let through_aliases =
        (1..200).fold("l0: &l0 x\n".to_owned(), |text, n| format!("{text}l{n}: &l{n} [*l{}]\n", n - 1));
    for text in ["[".repeat(100_000), "- ".repeat(100_000), through_aliases] {
        let error = read(text).unwrap_err();
        assert!(error.contains("nested more than") || error.contains("recursion limit"), "{error}");
    }
}
