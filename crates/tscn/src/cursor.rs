//! A place in the text. A line inside a string can look like anything, so nothing is read by lines.

use crate::{Error, error::Result};

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Cursor<'t> {
    pub(crate) fn new(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    pub(crate) fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// The text from an earlier place to here.
    pub(crate) fn since(&self, earlier: Self) -> &'t str {
        &self.text[earlier.at..self.at]
    }

    pub(crate) fn advance(&mut self, bytes: usize) -> &'t str {
        self.at += bytes;
        &self.text[self.at - bytes..self.at]
    }

    pub(crate) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        self.advance(self.rest().find(|character| !wanted(character)).unwrap_or(self.rest().len()))
    }

    /// Passes `sign`, if that is next.
    pub(crate) fn eat(&mut self, sign: &str) -> bool {
        self.rest().starts_with(sign).then(|| self.advance(sign.len())).is_some()
    }

    /// Passes white space and comments.
    pub(crate) fn trivia(&mut self) -> &'t str {
        let start = *self;
        loop {
            self.take_while(|character| character <= ' ');
            if self.comment().is_empty() {
                return self.since(start);
            }
        }
    }

    /// Passes the spaces and any comment that end this line, but not the line break.
    pub(crate) fn line_end(&mut self) -> &'t str {
        let start = *self;
        self.take_while(|character| matches!(character, ' ' | '\t'));
        self.comment();
        self.since(start)
    }

    fn comment(&mut self) -> &'t str {
        let line =
            Some(self.rest()).filter(|rest| rest.starts_with(';')).and_then(|rest| rest.lines().next());
        self.advance(line.map_or(0, str::len))
    }

    /// Passes any trivia, and then `sign`.
    pub(crate) fn expect(&mut self, sign: &str) -> Result<()> {
        self.trivia();
        if self.eat(sign) { Ok(()) } else { Err(self.expected(format_args!("`{sign}`"))) }
    }

    pub(crate) fn expected(&self, what: impl std::fmt::Display) -> Error {
        match self.rest().lines().next() {
            Some(_) if let Some(conflict) = self.conflict() => conflict,
            Some(found) => self.error(format!("expected {what}, but found \"{found:.24}\"")),
            None => self.error(format!("expected {what}, but the file ends")),
        }
    }

    /// The error for a line that a version control system left here.
    pub(crate) fn conflict(&self) -> Option<Error> {
        let is_marker =
            ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|marker| self.rest().starts_with(marker));
        is_marker.then(|| self.error("this is a merge-conflict marker; resolve the conflict first"))
    }

    pub(crate) fn error(&self, cause: impl Into<String>) -> Error {
        let before = &self.text[..self.at];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        Error { line: before.matches('\n').count() + 1, column, cause: cause.into() }
    }
}
