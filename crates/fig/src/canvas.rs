//! A canvas: a header, then chunks. The first is the schema and the second the data.

use std::io::{self, Read, Write};

use bytes::Bytes;
use flate2::{Compression, bufread::DeflateDecoder, write::DeflateEncoder};

use crate::{Error, Result, error::damaged, limits};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// The version for new files. Figma is reported to refuse some later ones on import.
const NEW_VERSION: u32 = 101;
/// Past this, data of unknown size is counted before any memory is spent on it.
const UNCOUNTED_BYTES: usize = 64 << 20;

/// What a canvas holds besides its data, kept as it came.
#[derive(Clone)]
pub(crate) struct Envelope {
    /// `fig-kiwi` or a relative, then the version.
    header: Bytes,
    /// Packed.
    pub(crate) schema: Bytes,
    is_zstd: bool,
    further: Vec<Bytes>,
}

impl Envelope {
    pub(crate) fn new(schema: &[u8]) -> io::Result<Self> {
        let header = [&b"fig-kiwi"[..], &NEW_VERSION.to_le_bytes()].concat().into();
        Ok(Self { header, schema: deflate(schema)?.into(), is_zstd: true, further: Vec::new() })
    }

    /// The envelope, the schema and the data of a canvas, which may unpack to `limit` bytes.
    pub(crate) fn open(canvas: &[u8], limit: usize) -> Result<(Self, Bytes, Bytes)> {
        let cut_short = || damaged("it is truncated, in the middle of its canvas");
        if !canvas.starts_with(b"fig-") {
            return Err(Error::NotFigma("its canvas.fig is something else"));
        }
        let (header, mut rest) = canvas.split_at_checked(12).ok_or_else(cut_short)?;
        let mut chunks = Vec::new();
        while !rest.is_empty() && chunks.len() < 1024 {
            let (length, after) = rest.split_first_chunk().ok_or_else(cut_short)?;
            let chunk;
            (chunk, rest) =
                after.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or_else(cut_short)?;
            chunks.push(chunk);
        }
        let ([schema, data, further @ ..], []) = (&chunks[..], rest) else { return Err(cut_short()) };
        let envelope = Self {
            header: Bytes::copy_from_slice(header),
            schema: Bytes::copy_from_slice(schema),
            is_zstd: data.starts_with(&ZSTD_MAGIC),
            further: further.iter().map(|chunk| Bytes::copy_from_slice(chunk)).collect(),
        };
        Ok((
            envelope,
            unpack(schema, "schema", limits::SCHEMA_BYTES)?,
            unpack(data, "canvas", limit.min(limits::CANVAS_BYTES))?,
        ))
    }

    /// The canvas for `data`, packed as the file was.
    pub(crate) fn seal(&self, data: &[u8]) -> io::Result<Vec<u8>> {
        // The one-shot form puts the size in the frame, which Figma is reported to want.
        let packed = if self.is_zstd { zstd::bulk::compress(data, 1) } else { deflate(data) }?;
        let mut canvas = self.header.to_vec();
        for chunk in
            [&self.schema[..], &packed].into_iter().chain(self.further.iter().map(|chunk| &chunk[..]))
        {
            append(&mut canvas, chunk)?;
        }
        Ok(canvas)
    }

    /// Puts `png` in a canvas that [`Envelope::seal`] made, if that has a thumbnail as its third chunk.
    pub(crate) fn replace_thumbnail(&self, canvas: &mut Vec<u8>, png: &[u8]) -> io::Result<()> {
        let Some((_, later)) = self.further.split_first().filter(|(old, _)| old.starts_with(b"\x89PNG"))
        else {
            return Ok(());
        };
        canvas.truncate(canvas.len() - self.further.iter().map(|chunk| 4 + chunk.len()).sum::<usize>());
        append(canvas, png)?;
        later.iter().try_for_each(|chunk| append(canvas, chunk))
    }
}

fn append(canvas: &mut Vec<u8>, chunk: &[u8]) -> io::Result<()> {
    canvas.extend(u32::try_from(chunk.len()).map_err(io::Error::other)?.to_le_bytes());
    canvas.extend_from_slice(chunk);
    Ok(())
}

pub(crate) fn deflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(2));
    encoder.write_all(bytes).and_then(|()| encoder.finish())
}

fn unpack(chunk: &[u8], what: &str, limit: usize) -> Result<Bytes> {
    let stated =
        chunk.starts_with(&ZSTD_MAGIC).then(|| zstd::zstd_safe::get_frame_content_size(chunk).ok().flatten());
    let open = || -> io::Result<Box<dyn Read + '_>> {
        Ok(if stated.is_some() {
            Box::new(zstd::Decoder::with_buffer(chunk)?)
        } else {
            Box::new(DeflateDecoder::new(chunk))
        })
    };
    match stated.flatten() {
        Some(size) if size > limit as u64 => Err(too_large(what, limit)),
        Some(size) => {
            Ok(zstd::bulk::decompress(chunk, size as usize).map_err(|error| corrupt(what, &error))?.into())
        }
        None => {
            let first = read_up_to(open()?, what, UNCOUNTED_BYTES.min(limit), chunk.len().saturating_mul(4))?;
            first.map_or_else(|| read_exactly(open()?, count(open()?, what, limit)?, what), Ok)
        }
    }
}

/// `None` if there is more than `limit`.
fn read_up_to(source: impl Read, what: &str, limit: usize, guess: usize) -> Result<Option<Bytes>> {
    let mut bytes = Vec::with_capacity(guess.min(limit + 1));
    source.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(|error| corrupt(what, &error))?;
    Ok((bytes.len() <= limit).then(|| bytes.into()))
}

fn count(source: impl Read, what: &str, limit: usize) -> Result<usize> {
    let size = io::copy(&mut source.take(limit as u64 + 1), &mut io::sink())
        .map_err(|error| corrupt(what, &error))?;
    usize::try_from(size).ok().filter(|&size| size <= limit).ok_or_else(|| too_large(what, limit))
}

/// Reads what is said to be `size` bytes.
pub(crate) fn read_exactly(source: impl Read, size: usize, what: &str) -> Result<Bytes> {
    if size > limits::CANVAS_BYTES {
        return Err(too_large(what, limits::CANVAS_BYTES));
    }
    read_up_to(source, what, size, size + 1)?
        .ok_or_else(|| damaged(format!("its {what} is longer than it says")))
}

fn corrupt(what: &str, error: &io::Error) -> Error {
    damaged(format!("its {what} cannot be unpacked: {error}"))
}

fn too_large(what: &str, limit: usize) -> Error {
    Error::TooLarge(format!("its {what} unpacks to more than the limit of {} MiB", limit >> 20))
}
