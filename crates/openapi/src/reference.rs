//! Following `$ref`.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use smol_str::{SmolStr, format_smolstr};

use crate::{
    Document, Fault,
    files::File,
    limits,
    tree::{FileId, Node},
};

impl Document {
    /// What `node` stands for: itself, or the end of its chain of references.
    pub(crate) fn follow(&self, node: &Node) -> Result<Node, Fault> {
        let mut current = node.clone();
        for _ in 0..limits::REFERENCE_CHAIN {
            match self.target(&current)? {
                Some(next) => current = next,
                None => return Ok(current),
            }
        }
        Err(Fault::Loop(node.get("$ref").text().map(SmolStr::to_string).unwrap_or_default()))
    }

    /// What the `$ref` in `node` points at, if it has one.
    pub(crate) fn target(&self, node: &Node) -> Result<Option<Node>, Fault> {
        match (node.as_object(), node.get("$ref")) {
            (Some(object), Node::String(reference)) => self.look_up(reference, object.file).map(Some),
            _ => Ok(None),
        }
    }

    pub(crate) fn look_up(&self, reference: &str, from: FileId) -> Result<Node, Fault> {
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let own = self.files.get(from);
        let found = if address.is_empty() || own.root.get("$self").text().is_some_and(|uri| uri == address) {
            within(&own, &own.root, fragment)
        } else if let Some(identified) = own.named().get(address) {
            within(&own, identified, fragment)
        } else {
            let unusable = |cause| Fault::File { reference: reference.into(), cause };
            let source =
                own.source.join(address).ok_or_else(|| unusable("not a path or an HTTP URL".into()))?;
            let other = self.files.open(&source, &own.source).map_err(unusable)?;
            within(&other, &other.root, fragment)
        };
        found.filter(|node| !node.is_null()).ok_or_else(|| Fault::Dangling(reference.into()))
    }
}

/// The node that a fragment names: a JSON Pointer from `root`, or an anchor.
fn within(file: &File, root: &Node, fragment: &str) -> Option<Node> {
    let Some(pointer) = fragment.strip_prefix('/') else {
        return if fragment.is_empty() { Some(root) } else { file.named().get(&*format!("#{fragment}")) }
            .cloned();
    };
    let descend = |root| pointer.split('/').try_fold(root, child);
    // Inside a schema with an `$id`, pointers start from that schema.
    descend(root).or_else(|| only(file.named().values().filter_map(descend))).cloned()
}

fn child<'n>(parent: &'n Node, token: &str) -> Option<&'n Node> {
    if let Node::Array(items) = parent {
        return items.get(token.parse::<usize>().ok()?);
    }
    let object = parent.as_object()?;
    if !token.contains(['~', '%']) {
        return object.get(token);
    }
    let decoded = percent_decode_str(token).decode_utf8_lossy();
    object.get(&decoded.replace("~1", "/").replace("~0", "~")).or_else(|| object.get(token))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

impl File {
    fn named(&self) -> &HashMap<SmolStr, Node> {
        self.named.get_or_init(|| {
            let (mut named, mut pending) = (HashMap::default(), vec![&self.root]);
            while let Some(node) = pending.pop() {
                for (key, value) in node.members() {
                    match (key.as_str(), value) {
                        ("$id", Node::String(id)) => drop(named.insert(id.clone(), node.clone())),
                        ("$anchor", Node::String(name)) => {
                            drop(named.insert(format_smolstr!("#{name}"), node.clone()))
                        }
                        _ => pending.push(value),
                    }
                }
                pending.extend(node.items());
            }
            named
        })
    }
}
