//! Faults that need no grammar, and that Godot is sure to refuse: open strings and brackets, bad indentation,
//! statements that stop short, and Godot 3's keywords.

use crate::{Diagnostic, Lines};

const BLOCKS: [&str; 7] = ["if", "elif", "else", "for", "while", "func", "class"];

/// What other languages and word processors have.
const FOREIGN: [&str; 7] = ["`", "?", "//", "“", "”", "‘", "’"];
/// What a line outside any function can start with, besides an annotation or a string.
const MEMBERS: [&str; 8] = ["class", "class_name", "const", "enum", "extends", "func", "signal", "var"];
/// The words that another word may follow.
const PREFIXES: &str = "and as assert await breakpoint class class_name const elif else enum extends for func if in is match not or \
    pass return signal static var when while";

#[derive(Default)]
struct Checker<'s> {
    found: Vec<Diagnostic>,
    /// The open brackets, with their lines.
    brackets: Vec<(u8, u32)>,
    /// The open string's quotes, with its line.
    string: Option<(&'static str, u32)>,
    /// The statement so far, without what is in its strings and brackets.
    statement: String,
    start: u32,
    /// The widths of the indentation of the open blocks.
    blocks: Vec<usize>,
    /// The first indented line's indentation.
    first_indent: Option<&'s str>,
    /// The line of a statement that ended in a colon, until its block starts.
    opener: Option<u32>,
    has_base: bool,
}

pub(crate) fn check(source: &str) -> (Lines, Vec<Diagnostic>) {
    let (mut checker, mut lines) = (Checker::default(), Lines::default());
    for (line, text) in (1..).zip(source.trim_start_matches('\u{feff}').lines()) {
        let code = text.trim_start_matches([' ', '\t']);
        match code.trim_end().bytes().next().filter(|_| checker.string.is_none()) {
            None if checker.string.is_none() => lines.blank += 1,
            Some(b'#') => lines.comment += 1,
            _ => {
                lines.code += 1;
                if checker.statement.is_empty() {
                    checker.indent(line, &text[..text.len() - code.len()]);
                }
                checker.scan(line, code);
            }
        }
    }
    match (checker.string, checker.brackets.last().copied(), checker.opener) {
        (Some((_, line)), ..) => checker.fault(line, "unclosed_string", "this string is never closed"),
        (_, Some((sign, line)), _) => {
            checker.fault(line, "unclosed_bracket", &format!("this `{}` is never closed", char::from(sign)))
        }
        (.., Some(line)) => checker.empty_block(line),
        _ => {}
    }
    (lines, checker.found)
}

impl<'s> Checker<'s> {
    fn fault(&mut self, line: u32, code: &'static str, message: &str) {
        self.found.push(Diagnostic { code, message: message.into(), line, column: 1, is_certain: true });
    }

    fn empty_block(&mut self, line: u32) {
        self.fault(line, "empty_block", "an indented block must follow; use `pass` for an empty one");
    }

    fn indent(&mut self, line: u32, indent: &'s str) {
        self.start = line;
        let usual = if indent.is_empty() { "" } else { &self.first_indent.get_or_insert(indent)[..1] };
        if !indent.trim_start_matches(usual).is_empty() {
            return self.fault(
                line,
                "mixed_indentation",
                "tabs and spaces are mixed; indent the whole file with one of them",
            );
        }
        let is_deeper = indent.len() > self.blocks.last().copied().unwrap_or(0);
        match self.opener.take() {
            Some(_) if is_deeper => return self.blocks.push(indent.len()),
            Some(opener) => self.empty_block(opener),
            None if is_deeper => {
                self.blocks.push(indent.len());
                return self.fault(
                    line,
                    "bad_indentation",
                    "this line is indented, but no block starts before it",
                );
            }
            None => {}
        }
        self.blocks.retain(|&width| width <= indent.len());
        if self.blocks.last().copied().unwrap_or(0) != indent.len() {
            self.blocks.push(indent.len());
            self.fault(line, "bad_indentation", "this indentation matches no outer block");
        }
    }

    fn scan(&mut self, line: u32, text: &str) {
        let (bytes, mut at) = (text.as_bytes(), 0);
        while let Some(&byte) = bytes.get(at) {
            let quotes = |quotes: &&str| bytes[at..].starts_with(quotes.as_bytes());
            let is_outside = self.brackets.is_empty();
            match (self.string, byte) {
                (Some(_), b'\\') => at += 1,
                (Some((open, _)), _) if quotes(&open) => (self.string, at) = (None, at + open.len() - 1),
                (Some(_), _) => {}
                (None, b'#') => break,
                (None, b'"' | b'\'') => {
                    let open = ["\"\"\"", "'''", "\"", "'"].into_iter().find(quotes).unwrap_or("\"");
                    (self.string, at) = (Some((open, line)), at + open.len() - 1);
                    self.statement.push_str(if is_outside { "\"\"" } else { "" });
                }
                (None, b'(' | b'[' | b'{') => {
                    self.brackets.push((byte, line));
                    self.statement.push_str(if is_outside { "()" } else { "" });
                }
                (None, b')' | b']' | b'}') => {
                    if !matches!(
                        (self.brackets.pop(), byte),
                        (Some((b'(', _)), b')') | (Some((b'[', _)), b']') | (Some((b'{', _)), b'}')
                    ) {
                        self.fault(
                            line,
                            "unmatched_bracket",
                            &format!("this `{}` closes nothing", char::from(byte)),
                        );
                    }
                }
                (None, b'`' | b'?' | b'/' | 0xe2)
                    if let Some(sign) =
                        FOREIGN.iter().find(|sign| bytes[at..].starts_with(sign.as_bytes())) =>
                {
                    self.fault(line, "syntax_error", &format!("`{sign}` is not GDScript"));
                }
                (None, _) if is_outside => {
                    self.statement.push(if byte.is_ascii() { byte.into() } else { '_' })
                }
                (None, _) => {}
            }
            at += 1;
        }
        // An enum's brace may stand on the next line.
        let is_bare_enum =
            self.statement.split_whitespace().next() == Some("enum") && !self.statement.contains("()");
        let goes_on = is_bare_enum || self.statement.trim_end().ends_with('\\');
        if self.string.is_none() && self.brackets.is_empty() && !goes_on {
            let statement = std::mem::take(&mut self.statement);
            self.judge(statement.trim());
        }
    }

    fn judge(&mut self, statement: &str) {
        let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let bare = statement.strip_prefix("static ").unwrap_or(statement).trim_start();
        let (word, rest) = bare.split_at(bare.find(|character| !is_word(character)).unwrap_or(bare.len()));
        let (rest, line) = (rest.trim_start(), self.start);
        let is_named =
            rest.starts_with(|first: char| (is_word(first) && !first.is_ascii_digit()) || first == '\\');
        self.opener = statement.ends_with(':').then_some(line);
        if matches!(word, "export" | "onready")
            && rest.trim_start_matches("()").trim_start().starts_with("var ")
            || bare == "tool"
        {
            self.fault(line, "godot_3_syntax", &format!("Godot 4 writes `@{word}`"));
        } else if word == "var" && rest.contains(" setget ") {
            self.fault(line, "godot_3_syntax", "Godot 4 has `set` and `get` after a colon, not `setget`");
        } else if matches!(word, "var" | "const" | "signal" | "class" | "class_name") && !is_named {
            self.fault(line, "syntax_error", &format!("a name must follow `{word}`"));
        } else if self.blocks.is_empty()
            && !bare.starts_with(['@', '"'])
            && word != "pass"
            && !MEMBERS.contains(&word)
        {
            self.fault(line, "syntax_error", "only declarations can stand outside a function");
        } else if self.blocks.is_empty() && word == "extends" && std::mem::replace(&mut self.has_base, true) {
            self.fault(line, "syntax_error", "a script extends one class");
        } else if word == "const" && !rest.contains('=') {
            self.fault(line, "missing_token", "a constant needs a value");
        } else if word == "else" && !rest.starts_with([':', '\\']) {
            self.fault(line, "syntax_error", "a `:` must follow `else`; GDScript has `elif`");
        } else if matches!(word, "if" | "elif" | "while")
            && rest.split(':').next().is_some_and(|condition| condition.contains(" = "))
        {
            self.fault(line, "syntax_error", "a condition compares with `==`");
        } else if let Some(next) = rest
            .split(|character| !is_word(character))
            .next()
            .filter(|next| !word.is_empty() && !next.is_empty() && !rest.starts_with('"'))
            && [word, next].iter().all(|word| !PREFIXES.split(' ').any(|known| known == *word))
        {
            self.fault(line, "syntax_error", &format!("`{next}` cannot follow `{word}`"));
        // An abstract function has no block.
        } else if BLOCKS.contains(&word) && !rest.contains(':') && (word != "func" || !rest.contains("()")) {
            self.fault(line, "missing_token", &format!("this `{word}` needs a `:`"));
        } else if statement.ends_with(['=', '+', '*', '/', '<', '>', '&', '|', '-']) {
            self.fault(
                line,
                "syntax_error",
                "the line ends before its expression does; use brackets or `\\` to go on",
            );
        }
    }
}

/// Whether a word is none of the language's own.
pub fn is_free_name(word: &str) -> bool {
    !PREFIXES
        .split(' ')
        .chain(["break", "continue", "false", "null", "preload", "self", "super", "true", "void"])
        .any(|known| known == word)
}

/// Whether it has the form of a name: letters, digits and `_`, and no digit first.
pub fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && word.chars().all(|character| character.is_alphanumeric() || character == '_')
}
