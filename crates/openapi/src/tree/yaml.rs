//! YAML 1.2 to a tree, with merge keys. An alias shares its anchor's nodes, and is counted as if it
//! copied them.

use foldhash::{HashMap, HashSet};
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Tag};
use smol_str::SmolStr;

use super::{FileId, Node, parse_number};
use crate::{error::SyntaxError, limits};

pub(super) fn parse(text: &str, file: FileId) -> Result<Node, SyntaxError> {
    let at = |marker: &Marker, cause| SyntaxError { line: marker.line(), column: marker.col() + 1, cause };
    let mut builder = Builder { file, ..Builder::default() };
    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|error| at(error.marker(), format!("not valid YAML: {}", error.info())))?;
        builder.take(event).map_err(|cause| at(&span.start, cause))?;
    }
    Ok(builder.root)
}

/// A finished node, with its size and depth once aliases are written out.
#[derive(Clone)]
struct Measured {
    node: Node,
    size: usize,
    depth: usize,
}

/// A mapping or sequence that has not ended yet.
struct Open {
    anchor: usize,
    /// Where its children start in [`Builder::children`].
    first: usize,
    size: usize,
    depth: usize,
}

#[derive(Default)]
struct Builder {
    file: FileId,
    root: Node,
    open: Vec<Open>,
    children: Vec<Node>,
    anchors: HashMap<usize, Measured>,
    aliased: usize,
}

impl Builder {
    fn take(&mut self, event: Event<'_>) -> Result<(), String> {
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                // A long text weighs as much as many values.
                let size = 1 + text.len() / 32;
                self.finish(Measured { node: scalar(&text, style, tag.as_deref()), size, depth: 0 }, anchor)
            }
            Event::Alias(anchor) => {
                let target = self.anchors.get(&anchor).ok_or("a YAML alias stands inside its own anchor")?;
                self.aliased += target.size;
                if self.aliased > limits::ALIASED_VALUES {
                    return Err(format!(
                        "YAML aliases expand to more than {} values",
                        limits::ALIASED_VALUES
                    ));
                }
                self.finish(target.clone(), 0)
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                self.open.push(Open { anchor, first: self.children.len(), size: 1, depth: 1 });
                self.check_depth(0)
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Open { anchor, first, size, depth } = self.open.pop().ok_or("a collection ends twice")?;
                let children = self.children.drain(first..);
                let node = match event {
                    Event::SequenceEnd => Node::Array(children.collect()),
                    _ => mapping(children, self.file)?,
                };
                self.finish(Measured { node, size, depth }, anchor)
            }
            _ => Ok(()),
        }
    }

    fn check_depth(&self, below: usize) -> Result<(), String> {
        if self.open.len() + below > limits::NESTING {
            return Err(format!("nested more than {} levels deep", limits::NESTING));
        }
        Ok(())
    }

    fn finish(&mut self, value: Measured, anchor: usize) -> Result<(), String> {
        self.check_depth(value.depth)?;
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.size += value.size;
                parent.depth = parent.depth.max(value.depth + 1);
                self.children.push(value.node);
            }
            None if self.root.is_null() => self.root = value.node,
            None if value.node.is_null() => {}
            None => return Err("a second YAML document ends here; keep one in each file".into()),
        }
        Ok(())
    }
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Node {
    if style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str") {
        return Node::String(text.into());
    }
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Node::Null,
        "true" | "True" | "TRUE" => Node::Bool(true),
        "false" | "False" | "FALSE" => Node::Bool(false),
        _ if parse_number(text).is_some() => Node::Number(text.into()),
        _ => Node::String(text.into()),
    }
}

/// An object from alternating keys and values. Its own keys beat merged ones, and an earlier merge
/// beats a later.
fn mapping(mut children: impl ExactSizeIterator<Item = Node>, file: FileId) -> Result<Node, String> {
    let (mut members, mut merged) = (Vec::with_capacity(children.len() / 2), Vec::new());
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        let key = match key.text() {
            Some(text) => text.clone(),
            None if key.is_null() => SmolStr::new_static("null"),
            None => return Err("a mapping that ends here has a key that is not a scalar; quote it".into()),
        };
        match value {
            Node::Array(sources) if key == "<<" => merged.extend(sources.iter().cloned()),
            Node::Object(_) if key == "<<" => merged.push(value),
            _ => members.push((key, value)),
        }
    }
    if !merged.is_empty() {
        let mut taken: HashSet<SmolStr> = members.iter().map(|(key, _)| key.clone()).collect();
        let inherited = merged.iter().flat_map(Node::members).filter(|(key, _)| taken.insert(key.clone()));
        members.splice(0..0, inherited.cloned());
    }
    Ok(Node::object(members, file))
}
