//! What is around a canvas: a zip with a thumbnail and images, or nothing.

use std::{
    fs::File,
    io::{self, BufReader, Cursor, Read, Seek, Write},
    sync::Arc,
    time::SystemTime,
};

use bytes::Bytes;
use parking_lot::Mutex;
use zip::{CompressionMethod, ZipArchive, ZipWriter, result::ZipError, write::SimpleFileOptions};

use crate::{Error, Result, canvas::read_exactly, error::damaged, limits};

const CANVAS: &str = "canvas.fig";
/// A larger file's images stay on disk. A smaller one is kept whole, out of other programs' reach.
const IN_MEMORY_BYTES: u64 = 8 << 20;
/// One transparent pixel, and the metadata for it. Figma is reported to refuse a file without them.
const BLANK_THUMBNAIL: &[u8] = b"\x89PNG\x0d\x0a\x1a\x0a\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89\0\0\0\x0bIDATx\x9cc\x60\0\x02\0\0\x05\0\x01z\x5e\xab\x3f\0\0\0\0IEND\xaeB\x60\x82";
const BLANK_META: &str = r#"{"client_meta":{"background_color":{"r":0.96,"g":0.96,"b":0.96,"a":1},"thumbnail_size":{"width":1,"height":1},"render_coordinates":{"x":0,"y":0,"width":1,"height":1}},"file_name":"Untitled"}"#;

trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

/// Clones share the zip.
#[derive(Clone)]
pub(crate) enum Container {
    Bare,
    Zip(Arc<Mutex<Zip>>),
}

pub(crate) struct Zip {
    archive: ZipArchive<Box<dyn Source>>,
    /// The file that it is still read from, with the time at which that was written.
    disk: Option<(File, SystemTime)>,
    memory: usize,
}

impl Container {
    pub(crate) fn blank() -> Result<Self> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in
            [(CANVAS, &[][..]), ("thumbnail.png", BLANK_THUMBNAIL), ("meta.json", BLANK_META.as_bytes())]
        {
            store(&mut zip, name, bytes)?;
        }
        Ok(Self::from_bytes(zip.finish().map_err(io::Error::from)?.into_inner().into())?.0)
    }

    /// The container of a file, and its canvas.
    pub(crate) fn open(mut file: File) -> Result<(Self, Bytes)> {
        let (metadata, is_zip) = (file.metadata()?, is_zip(&start(&mut file)?)?);
        if !is_zip || metadata.len() <= IN_MEMORY_BYTES {
            return Self::from_bytes(read_exactly(
                file,
                metadata.len().try_into().unwrap_or(usize::MAX),
                "canvas",
            )?);
        }
        Self::unzip(Box::new(BufReader::new(file.try_clone()?)), Some((file, metadata.modified()?)), 0)
    }

    pub(crate) fn from_bytes(bytes: Bytes) -> Result<(Self, Bytes)> {
        let size = bytes.len();
        if is_zip(&bytes)? {
            Self::unzip(Box::new(Cursor::new(bytes)), None, size)
        } else {
            Ok((Self::Bare, bytes))
        }
    }

    fn unzip(
        source: Box<dyn Source>,
        disk: Option<(File, SystemTime)>,
        memory: usize,
    ) -> Result<(Self, Bytes)> {
        let mut archive = ZipArchive::new(source).map_err(unreadable)?;
        let entry = archive.by_name(CANVAS).map_err(unreadable)?;
        let size = entry.size().try_into().unwrap_or(usize::MAX);
        let canvas = read_exactly(entry, size, "canvas")?;
        Ok((Self::Zip(Arc::new(Mutex::new(Zip { archive, disk, memory }))), canvas))
    }

    pub(crate) fn memory(&self) -> usize {
        if let Self::Zip(zip) = self { zip.lock().memory } else { 0 }
    }

    /// An entry of the zip, if it is there.
    pub(crate) fn read(&self, name: &str) -> Result<Option<Bytes>> {
        let Self::Zip(zip) = self else { return Ok(None) };
        let mut zip = zip.lock();
        zip.check_disk()?;
        let entry = match zip.archive.by_name(name) {
            Err(ZipError::FileNotFound) => return Ok(None),
            entry => entry.map_err(unreadable)?,
        };
        match usize::try_from(entry.size()) {
            Ok(size @ ..=limits::IMAGE_BYTES) => read_exactly(entry, size, name).map(Some),
            _ => Err(Error::TooLarge(format!("an image may have {} MiB", limits::IMAGE_BYTES >> 20))),
        }
    }

    /// Writes the container with `canvas` and the `new` entries in it. Everything else is copied as it is.
    pub(crate) fn write(
        &self,
        canvas: &[u8],
        new: &[(String, Bytes)],
        mut out: impl Write + Seek,
    ) -> Result<()> {
        let Self::Zip(zip) = self else { return Ok(out.write_all(canvas)?) };
        let (mut zip, mut writer) = (zip.lock(), ZipWriter::new(io::BufWriter::with_capacity(1 << 18, out)));
        zip.check_disk()?;
        store(&mut writer, CANVAS, canvas)?;
        new.iter().try_for_each(|(name, bytes)| store(&mut writer, name, bytes))?;
        let written: foldhash::HashSet<_> =
            new.iter().map(|(name, _)| name.as_bytes()).chain([CANVAS.as_bytes()]).collect();
        for index in 0..zip.archive.len() {
            let entry = zip.archive.by_index_raw(index).map_err(unreadable)?;
            if !written.contains(entry.name_raw()) {
                writer.raw_copy_file(entry).map_err(io::Error::from)?;
            }
        }
        Ok(writer.finish().map_err(io::Error::from)?.flush()?)
    }
}

impl Zip {
    /// If another program has rewritten the file in place, the entries have moved. Images are named
    /// by their content, so any that are still there are still the same.
    fn check_disk(&mut self) -> Result<()> {
        let Some((file, written)) = &mut self.disk else { return Ok(()) };
        let modified = file.metadata()?.modified()?;
        if modified == *written {
            return Ok(());
        }
        let names: Vec<Vec<u8>> = self.archive.file_names_raw().map(Vec::from).collect();
        let has_all = |new: &ZipArchive<_>| {
            let present: foldhash::HashSet<&[u8]> = new.file_names_raw().collect();
            names.iter().all(|name| present.contains(&name[..]))
        };
        let new = ZipArchive::new(Box::new(BufReader::new(file.try_clone()?)) as Box<dyn Source>)
            .ok()
            .filter(has_all);
        (self.archive, *written) = (new.ok_or(Error::ImagesLost)?, modified);
        Ok(())
    }
}

fn store(zip: &mut ZipWriter<impl Write + Seek>, name: &str, bytes: &[u8]) -> io::Result<()> {
    zip.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
    zip.write_all(bytes)
}

fn unreadable(error: ZipError) -> Error {
    match error {
        ZipError::FileNotFound => Error::NotFigma("it is a zip with no canvas.fig"),
        other => damaged(format!("its zip is truncated or corrupt: {other}")),
    }
}

fn start(file: &mut File) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.rewind()
        .and_then(|()| Read::by_ref(file).take(64).read_to_end(&mut start))
        .and_then(|_| file.rewind())
        .map(|()| start)
}

/// Tells the two containers apart, and says what anything else is.
fn is_zip(start: &[u8]) -> Result<bool> {
    let others: [(&[u8], &str); 4] = [
        (b"MATLAB", "it is a MATLAB figure"),
        (b"\x89HDF", "it is a MATLAB figure"),
        (b"#FIG", "it is an Xfig drawing"),
        (b"version https://git-lfs", "it is a Git LFS pointer; run `git lfs pull`"),
    ];
    match start {
        [b'P', b'K', ..] => Ok(true),
        _ if [b"fig-kiwi", b"fig-jam.", b"fig-deck"].iter().any(|sign| start.starts_with(*sign)) => Ok(false),
        [] => Err(Error::NotFigma("it is empty")),
        _ => Err(Error::NotFigma(
            others
                .iter()
                .find(|(sign, _)| start.starts_with(sign))
                .map_or("it is neither a zip nor a Figma canvas", |(_, what)| what),
        )),
    }
}

/// Whether a file is a Figma file, going by its container alone.
pub fn is_figma_file(file: &mut File) -> io::Result<bool> {
    let found = match is_zip(&start(file)?) {
        Ok(true) => {
            ZipArchive::new(BufReader::new(&*file)).is_ok_and(|mut archive| archive.by_name(CANVAS).is_ok())
        }
        bare => bare.is_ok(),
    };
    file.rewind().map(|()| found)
}
