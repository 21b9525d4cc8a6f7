//! Uploading assets, and their import state.

use std::time::{Duration, Instant};

use base64::{Engine, prelude::BASE64_STANDARD};
use foldhash::HashMap;
use md5::Md5;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use toolyard_godot::{Import, MAX_FILE_BYTES, digest};
use toolyard_mcp::Principal;

use super::prelude::*;

/// How long an upload may pause.
const PATIENCE: Duration = Duration::from_secs(15 * 60);
/// The most uploads at once, and the most that they may announce together.
const ROOM: (usize, u64) = (64, 2 * MAX_FILE_BYTES);

/// The uploads that are under way, by id.
#[derive(Default)]
pub(crate) struct Uploads(Mutex<HashMap<String, Partial>>);

struct Partial {
    /// Whose it is, its path, its hash and its length.
    of: (Principal, Name, String, u64),
    bytes: Vec<u8>,
    heard: Instant,
}

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Nothing>("asset.status", BEYOND_CORE, status),
        Declared::change("asset.put", Effect::Replace, put),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Upload {
    id: String,
    offset: usize,
}

/// Write a binary file. For a large one, give totalBytes and sha256, and send chunks in order: each after the
/// first with `upload`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Put {
    path: String,
    content_base64: Option<String>,
    /// An artifact's URI, in its place
    artifact: Option<String>,
    /// Of the whole file
    sha256: Option<String>,
    total_bytes: Option<u64>,
    upload: Option<Upload>,
    /// Of the file that it replaces
    expected_sha256: Option<String>,
}

fn put(
    cx: &mut Context,
    Put { path, content_base64, artifact, sha256, total_bytes, upload, expected_sha256 }: Put,
) -> Result<Json> {
    let path = cx.view.path(&path)?;
    let mut bytes = match (content_base64, artifact) {
        (Some(encoded), None) => BASE64_STANDARD
            .decode(encoded.split_ascii_whitespace().collect::<String>())
            .map_err(|error| error!(InvalidInput, "`contentBase64`: {error}"))?,
        (None, Some(uri)) => cx.bytes(&uri)?,
        _ => return Err(error!(InvalidInput, "give either `contentBase64` or `artifact`")),
    };
    let (total, is_replaced) = (total_bytes.unwrap_or(bytes.len() as u64), cx.view.exists(&path));
    require!(total <= MAX_FILE_BYTES, Unsupported, "a file may have at most {} MiB", MAX_FILE_BYTES >> 20);
    if upload.is_some() || bytes.len() as u64 != total {
        require!(!cx.is_dry, InvalidInput, "a chunk cannot be a dry run");
        let hash = sha256
            .clone()
            .zip(total_bytes)
            .ok_or_else(|| {
                error!(InvalidInput, "each chunk needs the `sha256` and `totalBytes` of the whole file")
            })?
            .0;
        let (of, mut uploads) =
            ((cx.principal.clone(), path.clone(), hash, total), cx.shared.uploads.0.lock());
        uploads.retain(|_, partial| {
            partial.heard.elapsed() < PATIENCE && (upload.is_some() || partial.of != of)
        });
        if upload.is_none() {
            let announced: u64 = uploads.values().map(|partial| partial.of.3).sum();
            require!(
                uploads.len() < ROOM.0 && announced + total <= ROOM.1,
                Unavailable,
                "too many uploads are under way; finish one first"
            );
        }
        let Upload { id, offset } = upload.unwrap_or_else(|| {
            let id = uuid::Uuid::new_v4().simple().to_string();
            uploads.insert(id.clone(), Partial { of: of.clone(), bytes: Vec::new(), heard: Instant::now() });
            Upload { id, offset: 0 }
        });
        let partial = uploads
            .get_mut(&id)
            .filter(|partial| partial.of == of)
            .ok_or_else(|| error!(NotFound, "there is no such upload of this file; start again"))?;
        require!(
            offset <= partial.bytes.len(),
            InvalidInput,
            "the next chunk starts at {}",
            partial.bytes.len()
        );
        require!((offset + bytes.len()) as u64 <= total, InvalidInput, "this chunk goes past totalBytes");
        // A chunk may come twice.
        partial.bytes.splice(offset..partial.bytes.len().min(offset + bytes.len()), bytes);
        partial.heard = Instant::now();
        if (partial.bytes.len() as u64) < total {
            return Ok(
                json!({"path": path, "complete": false, "upload_id": id, "received_bytes": partial.bytes.len()}),
            );
        }
        bytes = uploads.remove(&id).map(|partial| partial.bytes).unwrap_or_default();
    }
    let actual = toolyard_godot::sha256(&bytes);
    require!(
        sha256.is_none_or(|hash| hash.eq_ignore_ascii_case(&actual)),
        InvalidInput,
        "the content's SHA-256 is {actual}, not `sha256`"
    );
    if is_replaced || expected_sha256.is_some() {
        cx.view.expect(&path, expected_sha256.as_deref())?;
        cx.view.write(&path, bytes)?;
    } else {
        cx.view.create(&path, bytes)?;
    }
    cx.subject = Some(path);
    Ok(json!({"complete": true, "replaced": is_replaced}))
}

fn import_state(view: &View, path: &str, import: &Import) -> Json {
    let (project, name) = (&view.project, toolyard_godot::node_path::name(path));
    let open = |product: &str| project.open_product(product).or_else(|| project.open_file(product).ok()?);
    let artifact = |product: &Name| {
        digest::<Sha256>(open(product)?).ok().map(
            |(hash, length)| json!({"kind": product.rsplit('.').next(), "sha256": hash, "bytes": length}),
        )
    };
    let artifacts: Vec<_> = import.products.iter().take(50).filter_map(artifact).collect();
    // Godot notes the source's MD5 in a file that is named for the MD5 of its path.
    let noted = project
        .open_product(&format!(
            ".godot/imported/{name}-{}.md5",
            hex::encode(Md5::digest(format!("res://{path}")))
        ))
        .and_then(|file| std::io::read_to_string(file).ok());
    let is_current = noted
        .zip(project.open_file(path).ok().flatten().and_then(|source| digest::<Md5>(source).ok()))
        .map(|(noted, (hash, _))| noted.contains(&format!("source_md5=\"{hash}\"")));
    let state = match is_current {
        _ if artifacts.len() < import.products.len().min(50)
            || (import.products.is_empty() && is_current.is_none()) =>
        {
            "not_imported"
        }
        Some(true) => "imported",
        _ => "stale",
    };
    json!({"state": state, "importer": import.importer, "resource_type": import.class, "uid": view.uid(path).map(|uid| uid.to_string()), "source_matches_import": is_current, "artifacts": artifacts})
}

/// Get an asset's hash, and whether Godot has imported it as it is now.
#[derive(Deserialize, JsonSchema)]
struct Status {
    path: String,
}

fn status(cx: &mut Context, Status { path }: Status) -> Result<Json> {
    status_of(cx, &path)
}

pub(super) fn status_of(cx: &Context, path: &str) -> Result<Json> {
    let (file, view) = (cx.file(path)?, &cx.view);
    let import = match view.find(&format!("{}.import", file.path))?.as_ref().map(|sidecar| &sidecar.content) {
        Some(Content::Import(import)) => import_state(view, &file.path, import),
        _ => json!({"state": "not_imported"}),
    };
    Ok(
        json!({"path": file.path, "sha256": view.project.sha256(&file)?, "bytes": file.size, "import": import}),
    )
}
