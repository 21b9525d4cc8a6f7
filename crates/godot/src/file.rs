//! One file, as it was when it was read.

use std::{
    io::{self, BufReader, Read},
    sync::{Arc, OnceLock},
};

use digest_io::IoWrapper;
use sha2::{Digest, Sha256};
use toolyard_files::Stamp;
use toolyard_gdscript::Script;
use toolyard_tscn::{Dialect, Document, Uid};

use crate::{
    Error, MAX_FILE_BYTES, Name, Reference, Result, error, path::has_extension, reference, scene::Scene,
};

/// The longest text that stays in memory.
const MAX_KEPT: usize = 1 << 20;
/// The longest text that is read, but for scenes and resources.
const MAX_TEXT: u64 = 8 << 20;

/// What a file is, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Kind {
    Scene,
    Resource,
    Script,
    Shader,
    Asset,
    Sidecar,
    Settings,
    Other,
}

/// What was made of a file's bytes.
#[derive(Debug)]
pub enum Content {
    /// A text scene or resource, with its longest values cut.
    Scene(Arc<Scene>),
    /// GDScript.
    Script(Arc<Script>),
    /// The project's settings, or another file of that form.
    Config(Document),
    /// An asset's `.import` file.
    Import(Box<Import>),
    /// Other text.
    Text,
    /// Not text.
    Binary,
    /// Past the limit for its kind.
    TooLarge,
    /// It should be one of the first four, and is not.
    Broken(Error),
}

/// How an asset is imported.
#[derive(Debug)]
pub struct Import {
    /// The importer's name.
    pub importer: Option<Name>,
    /// The class of what it makes.
    pub class: Option<Name>,
    /// The files that it makes.
    pub products: Vec<Name>,
}

/// A file of the project.
#[derive(Debug)]
pub struct File {
    /// Its path.
    pub path: Name,
    /// What it is.
    pub kind: Kind,
    /// Its length in bytes.
    pub size: u64,
    /// What is in it.
    pub content: Content,
    /// What it names.
    pub references: Vec<Reference>,
    /// The UID in its header; for a sidecar, that of its owner.
    pub uid: Option<Uid>,
    /// Its text, unless that is long.
    pub text: Option<Box<str>>,
    /// `None` while a change could still leave the stamp as it is.
    pub(crate) stamp: Option<Stamp>,
    pub(crate) sha256: OnceLock<String>,
}

/// The hash that tools show and take.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The hash and the length of all that `content` gives, which is never in memory whole.
pub fn digest<D: Digest + sha2::digest::Update>(content: impl Read) -> io::Result<(String, u64)> {
    let mut hasher = IoWrapper(D::new());
    let length = io::copy(&mut BufReader::with_capacity(1 << 16, content), &mut hasher)?;
    Ok((hex::encode(hasher.0.finalize()), length))
}

/// Extensions of assets, with the class that Godot imports each as.
const ASSETS: [(&str, &[&str]); 6] = [
    ("CompressedTexture2D", &["png", "jpg", "jpeg", "webp", "svg", "bmp", "tga", "exr", "hdr", "dds", "ktx"]),
    ("AudioStream", &["wav", "ogg", "mp3"]),
    ("FontFile", &["ttf", "otf", "woff", "woff2", "fnt", "ttc", "otc"]),
    ("PackedScene", &["glb", "gltf", "blend", "fbx", "dae", "escn"]),
    ("ArrayMesh", &["obj"]),
    ("VideoStreamTheora", &["ogv"]),
];
const BINARY_RESOURCES: &[&str] =
    &["res", "material", "mesh", "anim", "theme", "shape", "meshlib", "translation", "lmbake", "occ"];

pub(crate) fn asset_class(path: &str) -> Option<&'static str> {
    ASSETS.iter().find(|(_, extensions)| has_extension(path, extensions)).map(|(class, _)| *class)
}

impl Kind {
    /// The kind of the file at `path`.
    pub fn of(path: &str) -> Self {
        let has = |extensions| has_extension(path, extensions);
        match () {
            () if has(&["gd", "cs"]) => Self::Script,
            () if has(&["uid", "import"]) => Self::Sidecar,
            () if has(&["tscn", "scn"]) => Self::Scene,
            () if has(&["tres"]) || has(BINARY_RESOURCES) => Self::Resource,
            () if has(&["gdshader", "gdshaderinc", "glsl"]) => Self::Shader,
            () if has(&["godot", "cfg", "gdextension"]) => Self::Settings,
            () if asset_class(path).is_some() => Self::Asset,
            () => Self::Other,
        }
    }
}

impl File {
    /// A file that is judged by its name and size, if it is one that we need not read.
    pub(crate) fn unread(path: &str, size: u64) -> Option<Self> {
        let (kind, is_text) = (Kind::of(path), has_extension(path, &["tscn", "tres"]));
        let content = match kind {
            // It names the files that its meshes and images are in.
            Kind::Asset if has_extension(path, &["gltf"]) && size <= MAX_TEXT => return None,
            Kind::Asset | Kind::Scene | Kind::Resource if !is_text => Content::Binary,
            _ if size > if is_text { MAX_FILE_BYTES } else { MAX_TEXT } => Content::TooLarge,
            _ => return None,
        };
        Some(Self::new(path, size, content))
    }

    pub(crate) fn new(path: &str, size: u64, content: Content) -> Self {
        let (references, uid, text, stamp, sha256) = Default::default();
        Self { path: path.into(), kind: Kind::of(path), size, content, references, uid, text, stamp, sha256 }
    }

    /// What a file with these bytes would be.
    pub fn parse(path: &str, bytes: &[u8]) -> Self {
        let size = bytes.len() as u64;
        let mut file = Self::unread(path, size).unwrap_or_else(|| match text(path, bytes) {
            Ok(text) => Self::read(path, text),
            Err(_) if Kind::of(path) == Kind::Other => Self::new(path, size, Content::Binary),
            Err(error) => Self::new(path, size, Content::Broken(error)),
        });
        if file.text.is_none() {
            file.sha256 = sha256(bytes).into();
        }
        file
    }

    fn read(path: &str, text: &str) -> Self {
        let content = content(path, text).unwrap_or_else(Content::Broken);
        let mut file = Self::new(path, text.len() as u64, content);
        file.uid = match &mut file.content {
            Content::Scene(scene) => scene.uid(),
            Content::Config(document) if file.kind == Kind::Sidecar => {
                let remap =
                    |key| setting(document, "remap", key).and_then(|value| value.as_str().map(Name::from));
                let products = setting(document, "deps", "dest_files");
                let products = products
                    .iter()
                    .flat_map(|list| list.items())
                    .filter_map(|item| crate::path::resolve("", item.as_str()?));
                let (uid, import) = (
                    remap("uid"),
                    Import {
                        importer: remap("importer"),
                        class: remap("type"),
                        products: products.collect(),
                    },
                );
                file.content = Content::Import(import.into());
                uid.and_then(|uid| uid.parse().ok())
            }
            _ => path
                .ends_with(".uid")
                .then(|| text.trim_start_matches('\u{feff}').trim().parse().ok())
                .flatten(),
        };
        if !path.ends_with(".uid") {
            file.references = reference::find(path, text, &file.content);
        }
        file.text = (text.len() <= MAX_KEPT).then(|| text.into());
        file
    }

    /// Its outline, if it is GDScript.
    pub fn script(&self) -> Option<&Arc<Script>> {
        if let Content::Script(script) = &self.content { Some(script) } else { None }
    }

    /// Its sections, if it is a text scene or resource.
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        if let Content::Scene(scene) = &self.content { Some(scene) } else { None }
    }

    /// Its sections, if it is a file of settings.
    pub fn config(&self) -> Option<&Document> {
        if let Content::Config(document) = &self.content { Some(document) } else { None }
    }

    /// Why it is not the `wanted` thing.
    pub fn refusal(&self, wanted: &str) -> Error {
        let path = &self.path;
        match &self.content {
            Content::Broken(error) => error.clone(),
            Content::TooLarge => {
                error!(Unsupported, "{path} has {} bytes, which is past the limit for its kind", self.size)
            }
            _ if asset_class(path) == Some("PackedScene") => {
                error!(
                    Unsupported,
                    "{path} is an imported scene; instance it in a .tscn scene and change that"
                )
            }
            Content::Binary if matches!(self.kind, Kind::Scene | Kind::Resource) => {
                error!(
                    Unsupported,
                    "{path} is in Godot's binary format; save it as .tscn or .tres in the editor first"
                )
            }
            _ => error!(InvalidInput, "{path} is not {wanted}"),
        }
    }
}

fn content(path: &str, text: &str) -> Result<Content> {
    // Godot would take it all for one line.
    if (has_extension(path, &["gd", "tscn", "tres"]) || is_godots(path))
        && text.contains('\r')
        && !text.contains('\n')
    {
        return Err(error!(
            InvalidInput,
            "{path} has carriage returns alone as line ends; save it with LF or CRLF"
        ));
    }
    Ok(match Kind::of(path) {
        Kind::Scene | Kind::Resource => Content::Scene(Scene::parse(path, text)?.abridged().into()),
        Kind::Script if has_extension(path, &["gd"]) => Content::Script(Script::parse(text).into()),
        Kind::Settings | Kind::Sidecar if is_godots(path) => {
            Content::Config(parse(path, text, Dialect::Config)?)
        }
        _ => Content::Text,
    })
}

/// Other programs have `.cfg` files too.
fn is_godots(path: &str) -> bool {
    has_extension(path, &["godot", "import", "gdextension"])
        || matches!(crate::node_path::name(path), "plugin.cfg" | "export_presets.cfg" | "override.cfg")
}

pub(crate) fn text<'b>(path: &str, bytes: &'b [u8]) -> Result<&'b str> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let is_utf_16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    let hint = if is_utf_16 { "; it is UTF-16, so save it again" } else { "" };
    text.ok_or_else(|| error!(Unsupported, "{path} is not UTF-8 text, the only kind that Godot reads{hint}"))
}

pub(crate) fn parse(path: &str, text: &str, dialect: Dialect) -> Result<Document> {
    Document::parse(text, dialect)
        .map_err(|error| error!(InvalidInput, "{path}, {error}").with("file", path).with("line", error.line))
}

pub(crate) fn setting(document: &Document, section: &str, key: &str) -> Option<toolyard_tscn::Value> {
    document
        .sections()
        .iter()
        .rev()
        .filter(|found| found.tag() == section)
        .find_map(|section| section.get(key))
}
