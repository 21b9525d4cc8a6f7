//! The crate, through its public interface.
#![allow(clippy::unwrap_used)]

mod history;
mod outlines;

use toolyard_fig::Document;

fn bytes_of(document: &Document) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    document.snapshot().write(&mut file).unwrap();
    file.into_inner()
}
