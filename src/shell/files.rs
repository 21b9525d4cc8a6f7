//! What an answer holds, as files.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use base64::{Engine, prelude::BASE64_STANDARD};
use toolyard_files::Root;
use toolyard_mcp::model::{ContentBlock, ResourceContents};

pub(super) struct Content {
    /// Those that fit it, the usual one first. There are none if its kind is unknown.
    pub(super) extensions: Vec<String>,
    pub(super) bytes: Vec<u8>,
}

impl Content {
    pub(super) fn of_type(media_type: &str, bytes: Vec<u8>) -> Self {
        let extensions = match media_type.split(';').next().unwrap_or_default().trim() {
            "image/jpeg" => &["jpg", "jpeg"],
            "application/octet-stream" => &[][..],
            other => mime_guess::get_mime_extensions_str(other).unwrap_or_default(),
        };
        Self { extensions: extensions.iter().map(ToString::to_string).collect(), bytes }
    }

    /// `None` for a block that holds no bytes.
    pub(super) fn of_block(block: &ContentBlock) -> Option<Self> {
        let (media_type, data) = match block {
            ContentBlock::Image(image) => (&*image.mime_type, &image.data),
            ContentBlock::Audio(audio) => (&*audio.mime_type, &audio.data),
            ContentBlock::Resource(embedded)
                if let ResourceContents::BlobResourceContents { mime_type, blob, .. } =
                    &embedded.resource =>
            {
                (mime_type.as_deref().unwrap_or_default(), blob)
            }
            _ => return None,
        };
        Some(Self::of_type(media_type, BASE64_STANDARD.decode(data).ok()?))
    }

    /// Writes it to `out`. A file of another kind that is there stays, unless `force` is set, and this goes beside it.
    pub(super) fn put(&self, out: &Path, force: bool) -> anyhow::Result<()> {
        let fits = self
            .extensions
            .iter()
            .any(|fitting| out.extension().is_some_and(|given| given.eq_ignore_ascii_case(fitting)));
        if out.exists() && !fits && !force {
            let kept = self.add(&out.with_extension(""))?;
            bail!(
                "{} may be a file of another kind, so the answer is in {}; --force would replace it",
                out.display(),
                kept.display()
            );
        }
        let write = || {
            let out = std::path::absolute(out)?;
            let root = Root::open(out.ancestors().last().unwrap_or(&out), None)?;
            anyhow::Ok(root.place(&out)?.replace(|file| file.write_all(&self.bytes))?)
        };
        write().map(drop).with_context(|| format!("cannot write {}", out.display()))
    }

    /// Writes it to a new file whose name starts with `stem`.
    pub(super) fn add(&self, stem: &Path) -> anyhow::Result<PathBuf> {
        let (extension, mut number) = (self.extensions.first().map_or("bin", String::as_str), 1);
        loop {
            let mut path = stem.as_os_str().to_owned();
            path.push(if number == 1 { format!(".{extension}") } else { format!("-{number}.{extension}") });
            match File::create_new(&path).and_then(|mut file| file.write_all(&self.bytes)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                written => {
                    return written
                        .with_context(|| format!("cannot write {}", path.display()))
                        .map(|()| path.into());
                }
            }
        }
    }
}
