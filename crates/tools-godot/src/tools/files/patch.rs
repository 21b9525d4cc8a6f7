//! The three ways to say what a text file is to become.

use schemars::JsonSchema;
use serde::Deserialize;
use toolyard_godot::{Result, error, require};

/// One of the three
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Patch {
    content: Option<String>,
    /// Each replaces whole lines of the present text, counted from 1. To insert, make endLine one less than startLine
    edits: Option<Vec<Edit>>,
    unified_diff: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Edit {
    start_line: usize,
    end_line: usize,
    text: String,
}

impl Patch {
    /// The new text. Edits and diffs keep the old one's line ends and byte order mark.
    pub(super) fn apply(self, old: impl FnOnce() -> Result<String>) -> Result<String> {
        let given = [self.content.is_some(), self.edits.is_some(), self.unified_diff.is_some()];
        require!(
            given.iter().filter(|is_given| **is_given).count() == 1,
            InvalidInput,
            "`change` takes one of content, edits and unifiedDiff"
        );
        if let Some(content) = self.content {
            return Ok(content);
        }
        let old = old()?;
        let (mark, old) = old.split_at(old.len() - old.trim_start_matches('\u{feff}').len());
        let is_crlf = old.contains('\n') && old.matches('\n').count() == old.matches("\r\n").count();
        let plain = |text: &str| if is_crlf { text.replace("\r\n", "\n") } else { text.into() };
        let new = match self.unified_diff {
            Some(diff) => {
                let diff = plain(&diff) + if diff.ends_with('\n') { "" } else { "\n" };
                let patch = diffy::Patch::from_str(&diff)
                    .map_err(|error| error!(InvalidInput, "`unifiedDiff`: {error}"))?;
                require!(
                    !patch.hunks().is_empty(),
                    InvalidInput,
                    "`unifiedDiff` has no hunk; each starts as `@@ -1,2 +1,3 @@` does"
                );
                require!(
                    is_read_whole(&diff, &patch),
                    InvalidInput,
                    "a hunk of `unifiedDiff` has more lines than its `@@` line counts"
                );
                diffy::apply(&plain(old), &patch).map_err(|error| {
                    error!(Conflict, "{error}: the file does not have its lines; read it again")
                })?
            }
            None => edited(
                &plain(old),
                self.edits
                    .into_iter()
                    .flatten()
                    .map(|edit| Edit { text: plain(&edit.text), ..edit })
                    .collect(),
            )?,
        };
        Ok(format!("{mark}{}", if is_crlf { new.replace('\n', "\r\n") } else { new }))
    }
}

/// The parser stops where a hunk's header says that it ends, and passes over what follows.
fn is_read_whole(diff: &str, patch: &diffy::Patch<'_, str>) -> bool {
    let written =
        diff.lines().skip_while(|line| !line.starts_with("@@ ")).filter(|line| line.starts_with(['+', '-']));
    let read = patch.hunks().iter().flat_map(diffy::Hunk::lines);
    written.count() == read.filter(|line| !matches!(line, diffy::Line::Context(_))).count()
}

fn edited(old: &str, mut edits: Vec<Edit>) -> Result<String> {
    let (lines, mut new, mut done): (Vec<_>, _, _) = (old.split_inclusive('\n').collect(), String::new(), 0);
    edits.sort_by_key(|edit| (edit.start_line, edit.end_line));
    for Edit { start_line, end_line, text } in edits {
        let is_inside = start_line >= 1 && end_line >= start_line - 1 && end_line <= lines.len();
        require!(
            is_inside,
            InvalidInput,
            "lines {start_line} to {end_line} are not in the file, which has {}",
            lines.len()
        );
        require!(start_line > done, InvalidInput, "two edits overlap at line {start_line}");
        new.extend(lines[done..start_line - 1].iter().copied());
        if !new.is_empty() && !new.ends_with('\n') && !text.is_empty() {
            new.push('\n');
        }
        new += &text;
        if !text.is_empty() && !text.ends_with('\n') && (end_line < lines.len() || old.ends_with('\n')) {
            new.push('\n');
        }
        done = end_line;
    }
    Ok(new + &lines[done..].concat())
}
