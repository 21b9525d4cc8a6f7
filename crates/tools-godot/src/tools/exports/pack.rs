//! The list of files in a pack.

use std::{
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

const MAX_PATH_BYTES: u64 = 4096;

fn number<const N: usize>(file: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    file.read_exact(&mut bytes[..N]).map(|()| u64::from_le_bytes(bytes))
}

/// An error if it is encrypted, or in a format after Godot 4.7's.
pub(super) fn paths(pack: &Path) -> io::Result<Vec<String>> {
    let mut file = BufReader::new(File::open(pack)?);
    if pack.extension().is_some_and(|extension| extension == "zip") {
        let mut archive = zip::ZipArchive::new(file)?;
        return (0..archive.len())
            .map(|at| Ok(String::from_utf8_lossy(archive.by_index_raw(at)?.name_raw()).into()))
            .collect();
    }
    let (magic, version) = (number::<4>(&mut file)?, number::<4>(&mut file)?);
    // The engine's version, and after the flags where the contents start.
    file.seek_relative(12)?;
    let (flags, _, listed_at) = (number::<4>(&mut file)?, number::<8>(&mut file)?, number::<8>(&mut file)?);
    if magic.to_le_bytes()[..4] != *b"GDPC" || !(2..=4).contains(&version) || flags & 1 != 0 {
        return Err(io::ErrorKind::Unsupported.into());
    }
    file.seek(SeekFrom::Start(if version == 2 { 96 } else { listed_at }))?;
    let count = number::<4>(&mut file)?;
    let entry = |_| {
        let mut path = vec![0; number::<4>(&mut file)?.min(MAX_PATH_BYTES) as usize];
        file.read_exact(&mut path)?;
        // Its offset, size, MD5 and flags.
        file.seek_relative(8 + 8 + 16 + 4)?;
        Ok(String::from_utf8_lossy(&path).trim_end_matches('\0').trim_start_matches("res://").into())
    };
    (0..count).map(entry).collect()
}
