//! One walk over the syntax tree, which fills a [`Script`].

use std::{cell::RefCell, collections::HashMap};

use tree_sitter::{Node, Parser};

use crate::{Diagnostic, Function, Name, Script, lexical};

/// More than this many diagnostics say nothing new.
const MAX_DIAGNOSTICS: usize = 50;

pub(crate) struct Reader<'s> {
    source: &'s str,
    pub(crate) script: Script,
    /// The inner class that is being read.
    pub(crate) owner: Option<Name>,
    /// The local variables of the function that is being read, with their types.
    pub(crate) locals: HashMap<&'s str, Option<Name>>,
    /// That function's measures.
    pub(crate) measures: Function,
    pub(crate) depth: u32,
}

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_gdscript::LANGUAGE.into()).expect("the grammar suits the library");
        parser
    });
}

impl Script {
    /// Reads as much of `source` as makes sense.
    pub fn parse(source: &str) -> Self {
        let tree = PARSER.with_borrow_mut(|parser| parser.parse(within_grammar(source), None));
        let (lines, diagnostics) = lexical::check(source);
        let script = Self { lines, diagnostics, ..Self::default() };
        let mut reader = Reader {
            source,
            script,
            owner: None,
            locals: HashMap::new(),
            measures: Function::default(),
            depth: 0,
        };
        if let Some(tree) = tree {
            reader.members(tree.root_node());
            reader.doubts(tree.root_node());
        }
        let mut script = reader.script;
        script.diagnostics.sort_by_key(|found| (found.line, !found.is_certain));
        script.diagnostics.dedup_by_key(|found| found.line);
        script.diagnostics.truncate(MAX_DIAGNOSTICS);
        script.uses.shrink_to_fit();
        script
    }
}

/// `source`, with stand-ins for what Godot allows and the grammar does not. Every byte keeps its place.
fn within_grammar(source: &str) -> Vec<u8> {
    let mut bytes: Vec<u8> = source.bytes().map(|byte| if byte.is_ascii() { byte } else { b'_' }).collect();
    if source.starts_with('\u{feff}') {
        bytes[..3].copy_from_slice(b"#\n\n");
    }
    let unique_names = source.match_indices('%').filter(|(at, _)| source[..*at].ends_with(['$', '/']));
    let calls = source.match_indices("export(").filter(|(at, _)| !source[..*at].ends_with('@'));
    unique_names.chain(calls).for_each(|(at, _)| bytes[at] = b'_');
    bytes
}

/// A node's named children.
pub(crate) fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let (mut cursor, mut is_first) = (node.walk(), true);
    let all = std::iter::from_fn(move || {
        let has_moved = if std::mem::take(&mut is_first) {
            cursor.goto_first_child()
        } else {
            cursor.goto_next_sibling()
        };
        has_moved.then(|| cursor.node())
    });
    all.filter(|child| child.is_named() && (!child.is_extra() || child.is_error()))
}

/// Runs `work` with enough stack, however deep the tree.
pub(crate) fn deeper(work: impl FnOnce()) {
    stacker::maybe_grow(64 << 10, 1 << 20, work);
}

impl<'s> Reader<'s> {
    pub(crate) fn text(&self, node: Node<'_>) -> &'s str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub(crate) fn field(&self, node: Node<'_>, name: &str) -> Option<&'s str> {
        node.child_by_field_name(name).map(|child| self.text(child))
    }

    pub(crate) fn line(&self, node: Node<'_>) -> u32 {
        let stand_in = if self.source.starts_with('\u{feff}') { 2 } else { 0 };
        (node.start_position().row as u32).saturating_sub(stand_in) + 1
    }

    /// The content of a string, a `&"name"` or a `^"path"`.
    pub(crate) fn literal(&self, node: Node<'_>) -> Option<Name> {
        matches!(node.kind(), "string" | "string_name" | "node_path").then(|| unquoted(self.text(node)))
    }

    pub(crate) fn complain(&mut self, node: Node<'_>, code: &'static str, message: String, is_certain: bool) {
        let (line, column) = (self.line(node), node.start_position().column as u32 + 1);
        self.script.diagnostics.push(Diagnostic { code, message, line, column, is_certain });
    }

    /// Reports what the grammar could not read.
    fn doubts(&mut self, node: Node<'_>) {
        if node.is_missing() {
            self.complain(node, "missing_token", format!("expected `{}`", node.kind()), false);
        } else if node.is_error() {
            let found = self.text(node).lines().next().unwrap_or_default();
            self.complain(node, "syntax_error", format!("cannot read \"{found:.40}\""), false);
        } else if node.has_error() {
            deeper(|| node.children(&mut node.walk()).for_each(|child| self.doubts(child)));
        }
    }
}

/// The text between the quotes, with the escapes that a path can hold.
pub(crate) fn unquoted(text: &str) -> Name {
    let text = text.trim_start_matches(['&', '^', 'r']);
    let quotes =
        if text.len() >= 6 && (text.starts_with("\"\"\"") || text.starts_with("'''")) { 3 } else { 1 };
    let mut characters = text.get(quotes..text.len().saturating_sub(quotes)).unwrap_or_default().chars();
    std::iter::from_fn(|| {
        characters.next().and_then(|next| if next == '\\' { characters.next() } else { Some(next) })
    })
    .collect()
}
