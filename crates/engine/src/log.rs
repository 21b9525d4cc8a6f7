//! What an engine prints, as errors with their places and as plain output. Both are bounded.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

/// Of errors and of warnings each, so that warnings cannot hide an error.
const MAX_DIAGNOSTICS: usize = 200;
const MAX_FRAMES: usize = 16;
const MESSAGE_BYTES: usize = 1000;
/// Of a transcript. The newest are kept.
const KEPT_BYTES: usize = 4 << 20;
const HEADS: [(&str, &str); 4] = [
    ("SCRIPT ERROR: ", "error"),
    ("SHADER ERROR: ", "error"),
    ("ERROR: ", "error"),
    ("WARNING: ", "warning"),
];
/// Healthy projects print these.
const NOISE: [&str; 7] = [
    "Could not set V-Sync mode",
    "Xlib: extension",
    "ObjectDB Snapshots directory",
    "leaked at exit",
    "still in use at exit",
    "were leaked",
    "Scan thread aborted",
];
/// These only repeat that something else went wrong.
const ECHOES: [&str; 3] =
    ["Failed to load script", "Shader compilation failed", "Failed to compile depended scripts"];

static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*[A-Za-z]").expect("it is a pattern"));
static PROGRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\[ +(?:([0-9]+)%|DONE) \] ([a-z_]+)").expect("it is a pattern"));
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s+(?:at:|\[[0-9]+\]) (.*?) ?\(((?:[a-z]+://.*|[^()]*)):(-?[0-9]+)\)$")
        .expect("it is a pattern")
});

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnostic {
    /// `error` or `warning`.
    pub severity: &'static str,
    /// What the engine said.
    pub message: String,
    /// The nearest file of the project that has to do with it.
    pub path: Option<String>,
    /// Its line there, from 1.
    pub line: Option<u32>,
    /// The calls that led to it, the last first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stack: Vec<Frame>,
    /// How often it came.
    pub count: usize,
}

/// A call in a script.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Frame {
    pub function: String,
    pub path: String,
    pub line: u32,
}

/// The end of a text that grows.
#[derive(Default)]
pub struct Transcript {
    text: String,
    /// The bytes ahead of those that are kept.
    pub dropped: usize,
}

impl Transcript {
    fn add(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
        if self.text.len() > 2 * KEPT_BYTES {
            self.dropped +=
                self.text.drain(..self.text.ceil_char_boundary(self.text.len() - KEPT_BYTES)).as_str().len();
        }
    }

    /// What is kept.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// All that was printed over some time.
#[derive(Default)]
pub struct Log {
    diagnostics: Vec<Diagnostic>,
    /// The last one, whose places may still follow.
    open: Option<Diagnostic>,
    /// The lines of errors and warnings.
    pub errors: Transcript,
    /// The other lines.
    pub output: Transcript,
    /// The editor's last task, and its percentage.
    pub progress: Option<(String, u8)>,
    /// Whether diagnostics were dropped.
    pub is_truncated: bool,
}

impl Log {
    /// Takes in one line.
    pub fn add(&mut self, line: &str) {
        let line = COLOUR.replace_all(line, "");
        if let Some(open) = &mut self.open
            && (line.trim_start().starts_with("GDScript backtrace") || open.add_place(&line))
        {
            return self.errors.add(&line);
        }
        self.is_truncated |= self.open.take().is_some_and(|new| !new.join(&mut self.diagnostics));
        let head = HEADS.iter().find_map(|(head, severity)| {
            Some((line.trim_start_matches("USER ").strip_prefix(head)?, *severity))
        });
        if let Some((message, severity)) = head {
            let message = message[..message.floor_char_boundary(MESSAGE_BYTES)].into();
            self.open =
                Some(Diagnostic { severity, message, path: None, line: None, stack: Vec::new(), count: 1 });
            self.errors.add(&line);
        } else if let Some(found) = PROGRESS.captures(&line) {
            self.progress = Some((
                found[2].into(),
                found.get(1).and_then(|part| part.as_str().parse().ok()).unwrap_or(100),
            ));
        } else {
            self.output.add(&line);
        }
    }

    /// How much has been printed, for [`Log::since`].
    pub fn length(&self) -> [usize; 2] {
        [&self.output, &self.errors].map(|kept| kept.dropped + kept.text.len())
    }

    /// What has been printed since it had this length.
    #[must_use]
    pub fn since(&self, length: [usize; 2]) -> Self {
        let (mut later, kept) = (Self::default(), [&self.output, &self.errors].into_iter().zip(length));
        kept.flat_map(|(kept, start)| {
            kept.text.get(start.saturating_sub(kept.dropped)..).unwrap_or_default().lines()
        })
        .for_each(|line| later.add(line));
        later
    }

    /// The errors and warnings, each once and without those that only echo another.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut all = self.diagnostics.clone();
        self.open.clone().map(|new| new.join(&mut all));
        let is_echo = |one: &Diagnostic| ECHOES.iter().any(|echo| one.message.contains(echo));
        let has_cause = all.iter().any(|one| one.is_error() && !is_echo(one));
        all.retain(|one| !(has_cause && is_echo(one)));
        all
    }
}

impl Diagnostic {
    /// Whether it is more than a warning.
    pub fn is_error(&self) -> bool {
        self.severity == "error"
    }

    /// Adds it to those before, unless it is noise. `false` if there is no room.
    fn join(self, all: &mut Vec<Self>) -> bool {
        let has_room = all.iter().filter(|old| old.is_error() == self.is_error()).count() < MAX_DIAGNOSTICS;
        // Godot words one fault in a line of code in several ways.
        let are_parse_errors =
            |old: &Self| [old, &self].iter().all(|one| one.message.starts_with("Parse Error"));
        let is_same = |old: &&mut Self| {
            (&old.path, old.line) == (&self.path, self.line)
                && (old.message == self.message || are_parse_errors(old))
        };
        match all.iter_mut().find(is_same) {
            _ if NOISE.iter().any(|noise| self.message.contains(noise)) => {}
            Some(old) => old.count += usize::from(old.message == self.message),
            None if has_room => all.push(self),
            None => return false,
        }
        true
    }

    /// `false` if the line is no place.
    fn add_place(&mut self, text: &str) -> bool {
        let Some((_, [function, path, line])) = PLACE.captures(text).map(|found| found.extract()) else {
            return false;
        };
        let (is_call, line) =
            (text.trim_start().starts_with('['), line.parse().ok().filter(|&line| line > 0));
        // A shader's error has a line and no file.
        if path.is_empty() && self.line.is_none() {
            self.line = line;
        }
        let Some(path) = path.strip_prefix("res://") else { return true };
        if self.path.is_none() {
            (self.path, self.line) = (Some(path.into()), line);
        }
        if is_call && self.stack.len() < MAX_FRAMES {
            self.stack.push(Frame { function: function.into(), path: path.into(), line: line.unwrap_or(0) });
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_kept_after_any_number_of_warnings() {
        let mut log = Log::default();
        (0..2 * MAX_DIAGNOSTICS).for_each(|count| log.add(&format!("WARNING: number {count}")));
        log.add("SCRIPT ERROR: late");
        assert!(log.is_truncated && log.diagnostics().iter().any(Diagnostic::is_error));
    }
}
