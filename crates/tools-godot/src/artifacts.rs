//! Pictures, reports and builds, which are kept in the state folder for whoever asked for them.
//!
//! A file's name is a digest of its owner, its id and its name, so it is found again by any later server.

use std::{
    fs::{self, File},
    io::{self, Read, Seek},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use digest_io::HashReader;
use serde_json::json;
use sha2::Sha256;
use toolyard_godot::{Error, Project, Result, error, require, sha256};
use toolyard_mcp::{
    Principal,
    model::{Resource, ResourceContents},
};

use crate::Json;

pub(crate) const ROOT: &str = "godot-mcp://artifacts/";
const LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// The most files and bytes in all. Past either, the oldest go.
const ROOM: (usize, u64) = (1000, 4 << 30);
/// Of one read.
const READ_BYTES: u64 = 16 << 20;

/// Those of one principal.
pub(crate) struct Artifacts<'a>(pub(crate) &'a Project, pub(crate) &'a Principal);

struct Kept {
    path: PathBuf,
    owner: String,
    id: String,
    name: String,
    size: u64,
    made: SystemTime,
}

impl Kept {
    fn media_type(&self) -> &'static str {
        mime_guess::from_path(&self.name).first_raw().unwrap_or("application/octet-stream")
    }
}

impl Artifacts<'_> {
    fn owner(&self) -> String {
        sha256(self.1.as_str().as_bytes())[..32].into()
    }

    /// Everyone's, the newest first. Those that have expired are removed.
    fn all(&self) -> Vec<Kept> {
        let read = |entry: fs::DirEntry| {
            let (facts, name) =
                (entry.metadata().ok().filter(fs::Metadata::is_file)?, entry.file_name().into_string().ok()?);
            let [owner, id, name] =
                name.splitn(3, '-').map(String::from).collect::<Vec<_>>().try_into().ok()?;
            Some(Kept {
                path: entry.path(),
                owner,
                id,
                name,
                size: facts.len(),
                made: facts.modified().ok()?,
            })
        };
        let folder = Some(self.0.state().join("artifacts"))
            .filter(|folder| !folder.is_symlink() && !self.0.state().is_symlink());
        let mut all: Vec<_> = folder
            .and_then(|folder| folder.read_dir().ok())
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(read)
            .collect();
        all.sort_by_key(|kept| std::cmp::Reverse(kept.made));
        let mut used = (0, 0);
        all.retain(|kept| {
            // One that could never fit costs the others nothing.
            let could_fit = kept.size <= ROOM.1;
            used = if could_fit { (used.0 + 1, used.1 + kept.size) } else { used };
            let stays = could_fit
                && used.0 <= ROOM.0
                && used.1 <= ROOM.1
                && kept.made.elapsed().unwrap_or_default() < LIFETIME;
            if !stays {
                _ = fs::remove_file(&kept.path);
            }
            stays
        });
        all
    }

    fn own(&self) -> impl Iterator<Item = Kept> {
        let owner = self.owner();
        self.all().into_iter().filter(move |kept| kept.owner == owner)
    }

    /// Keeps what `content` gives, and describes it.
    pub(crate) fn keep(&self, name: &str, content: impl Read) -> Result<Json> {
        let (id, mut hashed) =
            (uuid::Uuid::new_v4().simple().to_string(), HashReader::<Sha256, _>::new(content));
        let (folder, plain) = (self.0.make_state()?.join("artifacts"), name.replace(['/', '\\'], "_"));
        require!(!folder.is_symlink(), PermissionDenied, "the artifacts' folder is a link; remove it");
        let mut write = || {
            toolyard_files::private::create_folder(&folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            io::copy(&mut io::BufReader::with_capacity(1 << 16, &mut hashed), &mut file)?;
            file.persist(folder.join(format!(
                "{}-{id}-{}",
                self.owner(),
                &plain[plain.ceil_char_boundary(plain.len().saturating_sub(120))..]
            )))?;
            Ok(())
        };
        write().map_err(|cause| Error::io(name, &cause))?;
        let uri = format!("{ROOT}{id}");
        let kept = self.find(&uri).map_err(|_| {
            error!(Unsupported, "{name} is larger than the {} GiB that artifacts may take", ROOM.1 >> 30)
        })?;
        let expires = jiff::Timestamp::try_from(kept.made + LIFETIME).map(|end| end.as_millisecond()).ok();
        Ok(
            json!({"uri": uri, "name": name, "media_type": kept.media_type(), "byte_length": kept.size, "sha256": hex::encode(hashed.finalize()), "expires_at_unix_ms": expires}),
        )
    }

    fn find(&self, uri: &str) -> Result<Kept> {
        let found = self.own().find(|kept| Some(kept.id.as_str()) == uri.strip_prefix(ROOT));
        found.ok_or_else(|| error!(NotFound, "there is no artifact {uri:.80}; it may have expired"))
    }

    /// Where one is, for the engine to read. This is never shown.
    pub(crate) fn path(&self, uri: &str) -> Result<PathBuf> {
        self.find(uri).map(|kept| kept.path)
    }

    pub(crate) fn list(&self) -> Vec<Resource> {
        self.own()
            .map(|kept| {
                Resource::new(format!("{ROOT}{}", kept.id), &kept.name).with_mime_type(kept.media_type())
            })
            .collect()
    }

    /// All of one, or with `?offset=…&length=…` a part.
    pub(crate) fn read(&self, uri: &str) -> Result<ResourceContents> {
        let (address, query) = uri.split_once('?').unwrap_or((uri, ""));
        let (kept, mut offset, mut length) = (self.find(address)?, 0, None);
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=').and_then(|(key, number)| Some((key, number.parse::<u64>().ok()?))) {
                Some(("offset", number)) if number <= kept.size => offset = number,
                Some(("length", number)) => length = Some(number),
                _ => {
                    return Err(error!(
                        InvalidInput,
                        "`{pair:.40}` is no offset or length within its {} bytes", kept.size
                    ));
                }
            }
        }
        let (length, mut bytes) = (length.unwrap_or(u64::MAX).min(kept.size - offset), Vec::new());
        require!(
            length <= READ_BYTES,
            InvalidInput,
            "it has {} bytes; read it in parts, with ?offset=0&length={READ_BYTES}",
            kept.size
        );
        let read = File::open(&kept.path).and_then(|mut file| {
            file.seek(io::SeekFrom::Start(offset)).and_then(|_| file.take(length).read_to_end(&mut bytes))
        });
        read.map_err(|cause| Error::io(&kept.name, &cause))?;
        Ok(ResourceContents::blob(BASE64_STANDARD.encode(bytes), uri).with_mime_type(kept.media_type()))
    }
}

#[cfg(test)]
#[allow(clippy::unwrap_used)]
mod tests {
    use super::*;

    #[test]
    fn an_artifact_is_its_owners_alone_and_the_oldest_go() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("project.godot"), "").unwrap();
        let (project, [first, second]) =
            (Project::open(folder.path(), None).unwrap(), ["first", "second"].map(Principal::new));
        let (own, other) = (Artifacts(&project, &first), Artifacts(&project, &second));
        let kept = own.keep("../a.png", &b"pixels"[..]).unwrap();
        let uri = kept["uri"].as_str().unwrap();
        assert!(own.read(uri).is_ok() && other.read(uri).is_err() && other.list().is_empty());
        let path = own.path(uri).unwrap();
        File::open(&path).unwrap().set_modified(SystemTime::now() - LIFETIME / 2).unwrap();
        (0..ROOM.0).for_each(|at| fs::write(path.with_file_name(format!("a-{at}-b")), "").unwrap());
        assert!(own.read(uri).is_err() && !path.exists());
    }
}
