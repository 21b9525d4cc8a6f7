//! The container and Kiwi: what opens can be walked, drawn and edited, and is written back with the same records.
#![no_main]

use std::{io::Write, sync::LazyLock};

use flate2::{Compression, write::DeflateEncoder};
use toolyard_fig::{Document, Fonts, Result};
use toolyard_fig_render::{Drawing, Images, View};

static FONTS: LazyLock<Fonts> = LazyLock::new(Fonts::default);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(mut document) = Document::from_bytes(packed(input).unwrap_or_else(|| input.into())) else {
        return;
    };
    let before: Vec<_> = document.records().collect();
    let _ = look_and_edit(&mut document).map(|()| document.undo());
    let canvas = document.snapshot().canvas().expect("what was read can be written");
    let again = Document::from_bytes(canvas).expect("what was written can be read");
    assert_eq!(again.records().count(), before.len());
});

/// Mutating compressed bytes gets nowhere, so an input may be `K`, the schema's length, the schema and the data.
fn packed(input: &[u8]) -> Option<Vec<u8>> {
    let (length, rest) = input.strip_prefix(b"K")?.split_first_chunk()?;
    let (schema, data) = rest.split_at_checked(u16::from_le_bytes(*length).into())?;
    let mut canvas = b"fig-kiwi\x65\0\0\0".to_vec();
    for part in [schema, data] {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::none());
        let chunk = encoder.write_all(part).and_then(|()| encoder.finish()).ok()?;
        canvas.extend(u32::try_from(chunk.len()).ok()?.to_le_bytes());
        canvas.extend(chunk);
    }
    Some(canvas)
}

fn look_and_edit(document: &mut Document) -> Result<()> {
    let mut scene = document.scene(&FONTS);
    for page in scene.pages()? {
        let (layers, images) = (scene.children(page)?, Images::default());
        let _ = Drawing::new(&scene, &layers, &images, View::default()).map(|drawing| drawing.svg());
        for node in scene.descendants(page, |_| true)?.into_iter().take(4) {
            scene.set(node, "name", "Renamed")?;
            scene.resize(node, Some(120.0), Some(80.0))?;
        }
    }
    scene.commit().map(drop)
}
