//! Properties, on generated files.

use proptest::prelude::*;
use toolyard_tscn::{Dialect, Document, Value};

fn text() -> impl Strategy<Value = String> {
    r#"[a-c \n\r\t"\\;=\[\]#'<é😀]{0,8}"#
}

fn value() -> impl Strategy<Value = Value> {
    let plain = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(Value::Int),
        prop::num::f64::NORMAL.prop_map(Value::Float),
        text().prop_map(Value::String),
        text().prop_map(Value::Name),
        text().prop_map(|path| Value::Call("NodePath".into(), vec![Value::String(path)])),
        any::<[i16; 2]>()
            .prop_map(|sides| Value::numbers("Vector2", sides.map(|side| f64::from(side) + 0.5))),
    ];
    plain.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::Array),
            prop::collection::vec(inner.clone(), 0..3).prop_map(|items| Value::Typed(
                vec![Value::Class("Variant".into())],
                Value::Array(items).into()
            )),
            prop::collection::vec((inner.clone(), inner.clone()), 0..3).prop_map(Value::Dictionary),
            prop::collection::vec((text(), inner), 0..3)
                .prop_map(|properties| Value::Object("Node".into(), properties)),
        ]
    })
}

/// A file as a person might leave it.
fn file() -> impl Strategy<Value = (String, Dialect)> {
    let gap = || prop::sample::select(vec!["\n", "\n\n", " \n\t", " ; note\n", "\n\n; [node] \"\n"]);
    let property = (gap(), prop::sample::select(vec!["a=", "b/c = ", "\"d e\"\t= "]), value())
        .prop_map(|(gap, key, value)| format!("{gap}{key}{value}"));
    let section = (prop::collection::vec(property, 0..3), gap())
        .prop_map(|(properties, gap)| format!("[node]{}{gap}", properties.concat()));
    (prop::collection::vec(section, 1..4), any::<[bool; 3]>()).prop_map(
        |(sections, [has_bom, is_crlf, is_config])| {
            let text = format!("{}{}", if has_bom { "\u{feff}" } else { "" }, sections.concat());
            (
                if is_crlf { text.replace('\n', "\r\n") } else { text },
                if is_config { Dialect::Config } else { Dialect::Resource },
            )
        },
    )
}

fn content(document: &Document) -> Vec<Vec<(String, Value)>> {
    document
        .sections()
        .iter()
        .map(|section| section.properties().iter().map(|entry| (entry.key().into(), entry.value())).collect())
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_is_read_prints_as_it_was((text, dialect) in file(), cut: prop::sample::Index, noise in text()) {
        prop_assert_eq!(&Document::parse(&text, dialect).unwrap().to_string(), &text);
        let (head, tail) = text.split_at(text.floor_char_boundary(cut.index(text.len())));
        let damaged = format!("{head}{noise}{tail}");
        prop_assert!(Document::parse(&damaged, dialect).map_or(true, |read| read.to_string() == damaged));
    }

    #[test]
    fn a_new_property_reads_back_and_its_removal_restores_the_file((text, dialect) in file(), key in text(), value in value(), at in 0..4usize) {
        let (mut document, key) = (Document::parse(&text, dialect).unwrap(), format!("{key}new"));
        document.sections_mut()[0].insert(at, &key, &value);
        let mut read = Document::parse(&document.to_string(), dialect).unwrap();
        prop_assert_eq!(read.sections()[0].get(&key), Some(value));
        prop_assert_eq!(content(&read), content(&document));
        read.sections_mut()[0].remove(&key);
        prop_assert_eq!(content(&read), content(&Document::parse(&text, dialect).unwrap()));
        prop_assert_eq!(read.to_string().replace([' ', '\t'], ""), text.replace([' ', '\t'], ""));
    }

    #[test]
    fn after_any_edits_the_text_says_what_the_document_does((text, dialect) in file(), edits in prop::collection::vec((0..4u8, 0..4usize, value()), 0..8)) {
        let mut document = Document::parse(&text, dialect).unwrap();
        for (what, at, value) in edits {
            match (what, document.sections_mut().get_mut(at)) {
                (0, Some(section)) => section.set("a", &value),
                (1, Some(section)) => prop_assert_eq!(section.get("b/c").is_some(), section.remove("b/c")),
                (2, _) => drop(document.remove(at)),
                _ => document.insert(at, "node").unwrap().set("a", &value),
            }
        }
        prop_assert_eq!(content(&Document::parse(&document.to_string(), dialect).unwrap()), content(&document));
    }
}
