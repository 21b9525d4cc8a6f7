//! Files that no edit could make.

use super::*;
use crate::{Error, Value, solid};

/// An old schema, which lacks most of ours, and has a field that ours lacks.
const OLD: &str = "enum NodeType { DOCUMENT = 1; CANVAS = 2; FRAME = 4; }
    struct GUID { uint sessionID; uint localID; } struct ParentIndex { GUID guid; string position; }
    message NodeChange { GUID guid = 1; ParentIndex parentIndex = 3; NodeType type = 4; string secret = 900; NodeChange[] parts = 901; }
    message Message { NodeChange[] nodeChanges = 4; }";

fn node(id: u32, kind: &str, parent: Option<u32>) -> Record {
    record! {"guid": Guid(0, id), "type": kind, "parentIndex": parent.map(|parent| record! {"guid": Guid(0, parent), "position": "!"})}
}

fn file(layers: impl IntoIterator<Item = Record>) -> Vec<u8> {
    let (mut schema, mut data) = (Schema::parse(OLD).unwrap(), Vec::new());
    let nodes: Value =
        [node(0, "DOCUMENT", None), node(1, "CANVAS", Some(0))].into_iter().chain(layers).collect();
    kiwi::encode(&mut data, &mut schema, 4, &record! {"nodeChanges": nodes}).unwrap();
    Envelope::new(&schema.encode()).unwrap().seal(&data).unwrap()
}

fn refusal(bytes: Vec<u8>) -> String {
    Document::from_bytes(bytes).err().as_ref().map(Error::to_string).unwrap_or_default()
}

#[test]
fn an_old_schema_gains_what_an_edit_needs_and_keeps_what_we_do_not_know() {
    let (mut document, fonts) = (
        Document::from_bytes(file([node(2, "FRAME", Some(1)).with("secret", "kept")])).unwrap(),
        Fonts::default(),
    );
    let mut scene = document.scene(&fonts);
    let frame = scene.find(&Guid(0, 2).into()).unwrap();
    scene.set(frame, "fillPaints", vec![solid([1.0; 4])]).unwrap();
    let text = scene.create(Kind::Text, frame, None).unwrap();
    scene.set_characters(text, "new").and_then(|()| scene.commit()).unwrap();

    let records: Vec<_> =
        Document::from_bytes(document.snapshot().canvas().unwrap()).unwrap().records().collect();
    assert_eq!((records[2]["secret"].text(), records[2]["fillPaints"].list().len()), ("kept", 1));
    assert_eq!((records[3].characters(), records[3]["textData"]["glyphs"].list().len()), ("new", 3));
}

#[test]
fn a_cycle_and_too_much_are_named() {
    assert!(
        refusal(file([node(2, "FRAME", Some(3)), node(3, "FRAME", Some(2))]))
            .contains("parent cycle, at or below node 0:2")
    );
    assert!(
        refusal(file((2..300).map(|id| node(id, "FRAME", Some(id - 1)))))
            .contains("nested more than 256 deep")
    );
    let parts = vec![Record::default(); crate::limits::NODE_PARTS + 1];
    assert!(refusal(file([node(2, "FRAME", Some(1)).with("parts", parts)])).contains("1000000 parts"));
}

#[test]
fn a_stated_size_past_the_limit_is_refused_unread() {
    let schema = crate::canvas::deflate(&Schema::own().encode()).unwrap();
    let frame = [&[0x28, 0xb5, 0x2f, 0xfd, 0xc0, 0][..], &(1u64 << 40).to_le_bytes()].concat();
    let chunks = [schema, frame].map(|chunk| [&(chunk.len() as u32).to_le_bytes()[..], &chunk].concat());
    assert!(refusal([&b"fig-kiwi\x65\0\0\0"[..], &chunks.concat()].concat()).contains("limit of 1024 MiB"));
}
