//! The pictures and other bytes in an answer, as files.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use toolyard_files::Root;
use toolyard_mcp::model::{ContentBlock, ResourceContents};

/// Writes the first to `out`, and the rest beside it. Only `out` itself may replace a file.
pub(super) fn write(content: &[ContentBlock], out: Option<&Path>, tool: &str) -> anyhow::Result<()> {
    let found: Vec<_> = content.iter().filter_map(encoded).collect();
    ensure!(
        out.is_none() || !found.is_empty(),
        "--out: the call succeeded, but its answer has no picture or file"
    );
    for (at, (media_type, data)) in found.into_iter().enumerate() {
        let (bytes, fitting) = (BASE64_STANDARD.decode(data)?, extensions(media_type));
        let path = match out {
            Some(out) if at == 0 => replace(out, &bytes, media_type, fitting).map(|()| out.into()),
            _ => {
                let stem = out.map_or_else(
                    || tool.replace(|c: char| !c.is_alphanumeric(), "_").into(),
                    |out| out.with_extension(""),
                );
                Ok(add(&stem, fitting.first().unwrap_or(&"bin"), &bytes)?)
            }
        };
        eprintln!("wrote {}", path.context("the call succeeded, but its file cannot be written")?.display());
    }
    Ok(())
}

/// The media type and the Base64 of a block that holds bytes.
fn encoded(block: &ContentBlock) -> Option<(&str, &str)> {
    match block {
        ContentBlock::Image(image) => Some((&image.mime_type, &image.data)),
        ContentBlock::Audio(audio) => Some((&audio.mime_type, &audio.data)),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::BlobResourceContents { mime_type, blob, .. } => {
                Some((mime_type.as_deref().unwrap_or_default(), blob))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The usual one first. There are none for bytes of no known kind.
fn extensions(media_type: &str) -> &'static [&'static str] {
    match media_type.split(';').next().unwrap_or_default().trim() {
        "image/jpeg" => &["jpg", "jpeg"],
        "application/octet-stream" => &[],
        other => mime_guess::get_mime_extensions_str(other).unwrap_or_default(),
    }
}

fn replace(out: &Path, bytes: &[u8], media_type: &str, fitting: &[&str]) -> anyhow::Result<()> {
    let fits = |extension| fitting.iter().any(|fitting| fitting.eq_ignore_ascii_case(extension));
    ensure!(
        fitting.is_empty()
            || !out.exists()
            || out.extension().and_then(|given| given.to_str()).is_some_and(fits),
        "{} is there already, and is not {media_type}",
        out.display()
    );
    let out = std::path::absolute(out)?;
    let root = Root::open(out.ancestors().last().unwrap_or(&out), None)?;
    Ok(root.place(&out)?.replace(|file| file.write_all(bytes)).map(drop)?)
}

fn add(stem: &Path, extension: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let mut number = 1;
    loop {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        let path = PathBuf::from(format!("{}{suffix}.{extension}", stem.display()));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            created => return created?.write_all(bytes).map(|()| path),
        }
    }
}
