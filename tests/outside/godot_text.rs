//! Files that Godot wrote are the judge of how we read and write its text.

use std::path::PathBuf;

use toolyard_tscn::{Dialect, Document, Uid, Value};

fn corpus() -> impl Iterator<Item = (PathBuf, String, Dialect)> {
    crate::support::files_in(&crate::provided("GODOT_PROJECTS", "")).into_iter().filter_map(|path| {
        let dialect = match path.extension()?.to_str()? {
            "tscn" | "tres" => Dialect::Resource,
            "godot" | "import" | "cfg" => Dialect::Config,
            _ => return None,
        };
        Some((path.clone(), std::fs::read_to_string(path).unwrap(), dialect))
    })
}

#[test]
#[ignore = "needs projects that Godot wrote"]
fn every_file_prints_back_and_an_edit_taken_back_leaves_no_trace() {
    let mut count = 0;
    for (path, text, dialect) in corpus() {
        for text in [text.replace('\n', "\r\n"), text] {
            let mut document =
                Document::parse(&text, dialect).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
            assert!(document.to_string() == text, "{}", path.display());
            document.add("node").unwrap().set("added", &Value::Bool(true));
            document.sections_mut().iter_mut().for_each(|section| section.insert(0, "first", &Value::Null));
            let mut read = Document::parse(&document.to_string(), dialect).unwrap();
            assert!(read.sections_mut().iter_mut().all(|section| section.remove("first")));
            read.remove(read.sections().iter().position(|section| section.get("added").is_some()).unwrap());
            assert!(read.to_string() == text, "{}", path.display());
        }
        count += 1;
    }
    println!("{count} files");
    assert!(count > 0);
}

#[test]
#[ignore = "needs projects that Godot wrote"]
fn values_are_written_as_godot_4_wrote_them() {
    let (mut right, mut all) = (0, 0);
    for (path, text, dialect) in corpus().filter(|(_, text, _)| {
        !["format=2]", "config_version=4", "\"StreamTexture\"", "Pool"].iter().any(|sign| text.contains(sign))
    }) {
        let document = Document::parse(&text, dialect).unwrap();
        for entry in document
            .sections()
            .iter()
            .flat_map(|section| section.attributes().iter().chain(section.properties()))
        {
            let value = entry.value();
            if let Some(uid) = value.as_str().filter(|_| entry.key() == "uid") {
                assert_eq!(uid.parse::<Uid>().unwrap().to_string(), uid);
            }
            let (ours, theirs) = (value.to_string(), entry.text());
            if ours != theirs {
                let from = theirs.floor_char_boundary(
                    ours.bytes().zip(theirs.bytes()).take_while(|(a, b)| a == b).count().saturating_sub(20),
                );
                println!(
                    "  {}: {:.50}, not {:.50}",
                    path.file_name().unwrap().display(),
                    &ours[from..],
                    &theirs[from..]
                );
            }
            (right, all) = (right + usize::from(ours == theirs), all + 1);
        }
    }
    println!("{right} of {all} values");
    assert!(all > 0 && right == all);
}
