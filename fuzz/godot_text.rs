//! Godot's text: what parses prints as it came, each value survives being written, and no script stops the reader.
#![no_main]

use toolyard_gdscript::Script;
use toolyard_tscn::{Dialect, Document, Value};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if text.starts_with("extends") {
        return drop(Script::parse(text));
    }
    for dialect in [Dialect::Resource, Dialect::Config] {
        let Ok(mut document) = Document::parse(text, dialect) else { continue };
        assert_eq!(document.to_string(), text);
        for section in document.sections() {
            for entry in section.attributes().iter().chain(section.properties()) {
                let written = entry.value().to_string();
                assert_eq!(written.parse::<Value>().expect("what we write can be read").to_string(), written);
            }
        }
        let (count, mark) = (document.sections().len(), Value::numbers("Vector2", [3.5, 4.5]));
        let Some(last) = document.sections_mut().last_mut() else { continue };
        last.set("fuzzed", &mark);
        let edited = Document::parse(&document.to_string(), dialect).expect("an edit leaves it whole");
        assert_eq!(
            (edited.sections().len(), edited.sections()[count - 1].get("fuzzed")),
            (count, Some(mark))
        );
    }
});
