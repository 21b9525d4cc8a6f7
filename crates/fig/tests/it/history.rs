//! Any edits, undone, leave the records as they were.

use proptest::prelude::*;
use toolyard_fig::{Axis, Document, Fonts, Kind, Record, Result, Scene, Sizing, Track, VariableValue, solid};

use crate::bytes_of;

/// What to do, to which node, with which other node, and a number.
type Edit = (u8, usize, usize, u8);

fn edit(scene: &mut Scene<'_>, (what, first, second, number): Edit) -> Result<()> {
    let nodes = scene.descendants(scene.root(), |_| true)?;
    let (node, other, amount) = (nodes[first % nodes.len()], nodes[second % nodes.len()], f64::from(number));
    let of_kind = |kind, at: usize| {
        nodes
            .iter()
            .copied()
            .cycle()
            .skip(at % nodes.len())
            .take(nodes.len())
            .find(|&node| scene.kind(node) == kind)
            .unwrap_or(node)
    };
    let (frame, text, component) =
        (of_kind(Kind::Frame, second), of_kind(Kind::Text, first), of_kind(Kind::Component, first));
    let (axis, pick) = (Axis::BOTH[usize::from(number % 2)], usize::from(number / 2));
    let kinds =
        [Kind::Frame, Kind::Text, Kind::Rectangle, Kind::Frame, Kind::Ellipse, Kind::Star, Kind::Line];
    match what {
        0..4 => scene.create(kinds[pick % kinds.len()], frame, Some(pick % 3)).map(drop),
        4 => scene.remove(node),
        5 => scene.duplicate(node).map(drop),
        6 => scene.reparent(node, frame, None),
        7 => scene.wrap(Kind::Group, &[node, other]).map(drop),
        8 => scene.ungroup(node).map(drop),
        9 => scene.make_component(node).map(drop),
        10 | 11 => scene.instantiate(component, frame).map(drop),
        12 => scene.resize(node, Some(amount), Some(amount / 2.0)),
        13 => scene.set_rotation(node, amount),
        14 => scene.set_layout_mode(frame, ["HORIZONTAL", "VERTICAL", "GRID", "NONE"][pick % 4]),
        15 => scene.set_sizing(node, axis, [Sizing::Fill, Sizing::Hug, Sizing::Fixed][pick % 3]),
        16 => scene.set_characters(text, &"é word\nשלום ".repeat(pick % 4)),
        17 => scene.restyle_range(text, 0..2, "fontSize", |_| (amount + 1.0).into()),
        18 => scene.combine(["UNION", "SUBTRACT", "INTERSECT", "XOR"][pick % 4], &[node, other]).map(drop),
        19 => scene.flatten(&[node]).map(drop),
        20 => scene
            .set(node, "strokePaints", vec![solid([0.0, 0.0, 1.0, 1.0])])
            .and_then(|()| scene.set_radii(node, [amount; 4])),
        21 => scene.set_tracks(frame, axis, &[Track::Hug, Track::Flex(1.0), Track::Fixed(amount)]),
        _ => {
            let collection = scene.create_collection("c")?;
            let variable = scene.create_variable(collection, "v", &VariableValue::Number(amount))?;
            scene.bind(node, "width", Some(variable))?;
            scene.set_variable(variable, scene.modes(collection)?[0].0, &VariableValue::Number(9.0))
        }
    }
}

fn records(document: &Document) -> Vec<Record> {
    document.records().collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn edits_can_be_saved_undone_and_redone(edits in prop::collection::vec((0..23u8, 0..64usize, 0..64usize, any::<u8>()), 1..60)) {
        let (mut document, fonts) = (Document::blank(), Fonts::default());
        let mut scene = document.scene(&fonts);
        scene.create(Kind::Frame, scene.pages().unwrap()[0], None).unwrap();
        scene.commit().unwrap();
        let original = bytes_of(&document);
        let mut document = Document::from_bytes(original.clone()).unwrap();
        for step in edits {
            let before = records(&document);
            let mut scene = document.scene(&fonts);
            if edit(&mut scene, step).and_then(|()| scene.commit()).is_err() {
                prop_assert_eq!(records(&document), before);
            }
        }
        let edited = records(&document);
        prop_assert_eq!(&records(&Document::from_bytes(bytes_of(&document)).unwrap()), &edited);
        while document.undo() {}
        prop_assert!(bytes_of(&document) == original);
        while document.redo() {}
        prop_assert_eq!(records(&document), edited);
    }

    #[test]
    fn a_damaged_file_is_refused_or_read_without_a_panic(at: usize, byte: u8, is_cut: bool) {
        let mut bytes = Document::blank().snapshot().canvas().unwrap();
        let at = at % bytes.len();
        if is_cut {
            prop_assert!(Document::from_bytes(bytes[..at].into()).is_err());
        }
        bytes[at] = byte;
        if let Ok(document) = Document::from_bytes(bytes) {
            prop_assert_eq!(document.records().count() >= document.node_count(), true);
        }
    }
}
