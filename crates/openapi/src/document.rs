//! A loaded document, and the reader that resolves its parts.

use std::sync::Arc;

use crate::{
    Error, Fault, Fetch, Location, Scheme, Source, error::Cause, files::Files, schema::Shapes, tree::Node,
};

/// A Swagger 2.0 or OpenAPI 3 document.
pub struct Document {
    pub(crate) files: Files,
    pub(crate) root: Node,
    pub(crate) paths: Node,
    pub(crate) is_swagger: bool,
    source: Source,
}

impl Document {
    /// Reads the document at `source`. Files that it refers to are read as they are needed.
    pub fn load(source: &Source, fetch: Arc<dyn Fetch>) -> Result<Self, Error> {
        Self::open(Files::new(Some(fetch)), source, None)
    }

    /// Reads a document from JSON or YAML text. References to files start from the current directory.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::open(Files::new(None), &Source::Path("document".into()), Some(text))
    }

    fn open(files: Files, source: &Source, text: Option<&str>) -> Result<Self, Error> {
        let entry = files.open_entry(source, text)?;
        let is_swagger = is_swagger(&entry.root).map_err(|cause| Error::new(source, cause))?;
        let (root, source) = (entry.root.clone(), entry.source.clone());
        let mut document = Self { files, root, paths: Node::Null, is_swagger, source };
        document.paths = match document.follow(document.root.get("paths")) {
            Ok(paths) if paths.is_null() || paths.as_object().is_some() => Ok(paths),
            Ok(_) => Err(Fault::Invalid("it is not an object".into())),
            Err(fault) => Err(fault),
        }
        .map_err(|fault| Error::new(&document.source, Cause::Paths(fault)))?;
        Ok(document)
    }

    /// Where the document came from, after redirects.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The API's title.
    pub fn title(&self) -> Option<&str> {
        self.root.get("info").get("title").text().map(|title| title.as_str())
    }

    /// The names of the headers that the document's security schemes put a key in.
    pub fn key_headers(&self) -> impl Iterator<Item = String> {
        self.schemes().filter_map(|(_, scheme)| match scheme {
            Scheme::Key(Location::Header, name) => Some(name.into()),
            _ => None,
        })
    }

    /// Where its files have been looked for so far.
    pub fn sources(&self) -> Vec<Source> {
        self.files.tried()
    }

    /// Fails if the references followed so far led past the [`limits`](crate::limits).
    pub fn check_limits(&self) -> Result<(), Error> {
        self.files.check_limits().map_err(|cause| Error::new(&self.source, cause))
    }

    /// A reader for this document's operations and schemas.
    pub fn reader(&self) -> Reader<'_> {
        Reader { document: self, shapes: Shapes::default() }
    }
}

/// Resolves operations and schemas, and remembers the work for as long as it lives. It may read
/// files, so it blocks.
pub struct Reader<'d> {
    pub(crate) document: &'d Document,
    pub(crate) shapes: Shapes,
}

fn is_swagger(root: &Node) -> Result<bool, Cause> {
    if root.as_object().is_none() {
        return Err(Cause::NotOpenApi(match root.text() {
            _ if root.is_null() => "the file is empty",
            Some(text) if text.starts_with('<') => {
                "it looks like HTML or XML; name the JSON or YAML file itself"
            }
            Some(text) if text.starts_with("version https://git-lfs") => {
                "it is a Git LFS pointer; run `git lfs pull`"
            }
            _ => "its top level is not an object",
        }));
    }
    for (key, major) in [("openapi", "3"), ("swagger", "2")] {
        if let Some(version) = root.get(key).text() {
            if version.trim().split('.').next() != Some(major) {
                return Err(Cause::Version { key, version: version.to_string() });
            }
            return Ok(key == "swagger");
        }
    }
    Err(Cause::NotOpenApi("its top level has no `openapi` or `swagger` key"))
}
