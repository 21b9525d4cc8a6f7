//! What is known of a script. Lines and columns count from 1.

use std::ops::Range;

/// A short piece of source text.
pub type Name = compact_str::CompactString;

/// One file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Script {
    /// The name that it registers.
    pub class_name: Option<Name>,
    /// What it extends. With none, that is `RefCounted`.
    pub extends: Option<Base>,
    /// Whether it has `@tool`.
    pub is_tool: bool,
    /// Whether it has `@abstract`.
    pub is_abstract: bool,
    /// Its members and those of its inner classes, in their order.
    pub symbols: Vec<Symbol>,
    /// Every use of a name that is not a local variable.
    pub uses: Vec<Use>,
    /// The files that it loads.
    pub loads: Vec<Load>,
    /// The nodes that it asks for.
    pub node_literals: Vec<NodeLiteral>,
    /// What is wrong with it, in order.
    pub diagnostics: Vec<Diagnostic>,
    /// Its lines, by kind.
    pub lines: Lines,
}

impl Script {
    /// The members of the file's own class.
    pub fn members(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.iter().filter(|symbol| symbol.owner.is_none())
    }

    /// One of those.
    pub fn member(&self, name: &str) -> Option<&Symbol> {
        self.members().find(|symbol| symbol.name == name)
    }
}

/// What follows `extends`.
#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    /// A class, which may be an inner one, as in `Outer.Inner`.
    Class(Name),
    /// A file, as its path is written.
    File(Name),
}

/// A declaration.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Its name; empty for an enum that has none.
    pub name: Name,
    /// The inner class that it is in.
    pub owner: Option<Name>,
    /// Where it starts.
    pub line: u32,
    /// What it is.
    pub kind: Kind,
}

/// What a declaration is.
#[derive(Clone, Debug)]
pub enum Kind {
    /// `func`.
    Function(Function),
    /// `signal`, with its parameters.
    Signal(Vec<Name>),
    /// `var`.
    Variable(Variable),
    /// `const`.
    Constant(Variable),
    /// `enum`, with its members' values where they are plain numbers.
    Enum(Vec<(Name, Option<i64>)>),
    /// `class`, with what it extends.
    Class(Option<Name>),
}

/// A function and its measures.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// From its name to its return type.
    pub signature: Name,
    /// What it says that it returns.
    pub return_type: Option<Name>,
    /// Whether it is `static`.
    pub is_static: bool,
    /// How many lines it spans.
    pub lines: u32,
    /// 1, and 1 for each branch, loop, match arm, guard, `and` and `or`.
    pub cyclomatic: u32,
    /// The depth of its deepest block.
    pub nesting: u32,
    /// Whether it holds a syntax error, so that its measures may be too low.
    pub is_damaged: bool,
}

/// A variable or a constant.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// The type that is written.
    pub type_hint: Option<Name>,
    /// The type that its first value or its annotation shows. For `Enum.MEMBER` that is `Enum`.
    pub inferred: Option<Name>,
    /// Its first value, as source text.
    pub value: Option<Name>,
    /// Its `@export` annotation, with any arguments.
    pub export: Option<Name>,
    /// The file that it preloads.
    pub preload: Option<Name>,
}

impl Variable {
    /// Its type, where the declaration shows one.
    pub fn type_name(&self) -> Option<&str> {
        self.type_hint.as_deref().or(self.inferred.as_deref())
    }
}

/// A name in an expression or a type.
#[derive(Clone, Debug)]
pub struct Use {
    /// The name; empty for a signal whose name is computed.
    pub name: Name,
    /// What it is a member of.
    pub receiver: Receiver,
    /// What is done with it.
    pub role: Role,
    /// Where.
    pub line: u32,
}

/// What stands before a name's dot.
#[derive(Clone, Debug, PartialEq)]
pub enum Receiver {
    /// Nothing, or `self`.
    Own,
    /// A member, class, constant, autoload or `super`; or the type of a local variable.
    Named(Name),
    /// The node at a path.
    Node(Name),
    /// Anything else.
    Unknown,
}

/// What is done with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is read, set or named as a type.
    Mention,
    /// It is called.
    Call,
    /// It is connected or awaited.
    Connect,
    /// It is emitted.
    Emit,
}

/// A file that a script loads.
#[derive(Clone, Debug)]
pub struct Load {
    /// How.
    pub how: Loading,
    /// The path, or as much of its start as is written out.
    pub path: Name,
    /// Where.
    pub line: u32,
}

/// How a file is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// By `extends`.
    Extends,
    /// By `preload` or `@icon`. Like `extends`, these take a path from the script's folder.
    Preload,
    /// At run time, by a path that is written out.
    Load,
    /// At run time, by a path that is computed.
    Computed,
}

/// `$Path`, `%Name`, or the literal in a call such as `get_node`.
#[derive(Clone, Debug)]
pub struct NodeLiteral {
    /// The path.
    pub path: Name,
    /// Whether it starts at the script's own node.
    pub is_own: bool,
    /// Its bytes in the source, with any `$` and quotes.
    pub span: Range<usize>,
    /// Where.
    pub line: u32,
}

impl NodeLiteral {
    /// The text that takes its place in `source` if the node's path becomes `path`.
    pub fn respelled(&self, source: &str, path: &str) -> String {
        let old = source.get(self.span.clone()).unwrap_or_default();
        let is_word = |name: &str| {
            !matches!(name, "true" | "false" | "null")
                && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
                && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
        };
        let quoted = |text: &str| {
            let quote = if old.ends_with('\'') { "'" } else { "\"" };
            format!("{quote}{}{quote}", text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
        };
        let (sign, rest) = match (old.chars().next(), path.strip_prefix('%')) {
            (Some('%'), Some(rest)) => ("%", rest),
            (Some('%' | '$'), _) => ("$", path),
            (Some('^'), _) => return format!("^{}", quoted(path)),
            _ => return quoted(path),
        };
        let is_bare = !old.ends_with(['"', '\'']) && rest.split('/').all(is_word);
        format!("{sign}{}", if is_bare { rest.into() } else { quoted(rest) })
    }
}

/// Something that is wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// Its kind, such as `syntax_error`.
    pub code: &'static str,
    /// What it is.
    pub message: String,
    /// Where.
    pub line: u32,
    /// In bytes.
    pub column: u32,
    /// Whether Godot is sure to refuse it. The grammar alone is not enough for that, since it lags the language.
    pub is_certain: bool,
}

/// Counts of lines.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lines {
    /// With code.
    pub code: u32,
    /// With only a comment.
    pub comment: u32,
    /// With nothing.
    pub blank: u32,
}
