//! What an engine prints, as errors with their places and as plain output. Both are bounded.

use std::{collections::VecDeque, sync::LazyLock};

use regex::Regex;
use serde::Serialize;

const MAX_DIAGNOSTICS: usize = 200;
const MAX_FRAMES: usize = 16;
const MESSAGE_BYTES: usize = 1000;
/// The newest are kept.
const OUTPUT_BYTES: usize = 64 << 10;
const HEADS: [(&str, &str); 4] = [
    ("SCRIPT ERROR: ", "error"),
    ("SHADER ERROR: ", "error"),
    ("ERROR: ", "error"),
    ("WARNING: ", "warning"),
];
/// Healthy projects print these.
const NOISE: [&str; 5] = [
    "ObjectDB Snapshots directory",
    "leaked at exit",
    "still in use at exit",
    "were leaked",
    "Scan thread aborted",
];
/// These only repeat that something else went wrong.
const ECHOES: [&str; 3] =
    ["Failed to load script", "Shader compilation failed", "Failed to compile depended scripts"];

static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").expect("it is a pattern"));
static PROGRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\[ +([0-9]+%|DONE) \] [a-z_]+").expect("it is a pattern"));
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

/// All that was printed over some time.
#[derive(Default)]
pub struct Log {
    diagnostics: Vec<Diagnostic>,
    /// The last one, whose places may still follow.
    open: Option<Diagnostic>,
    output: VecDeque<String>,
    output_bytes: usize,
    /// Whether diagnostics or lines were dropped.
    pub is_truncated: bool,
}

impl Log {
    /// Takes in one line.
    pub fn add(&mut self, line: &str) {
        let line = COLOUR.replace_all(line, "");
        if let Some(open) = &mut self.open
            && (line.trim_start().starts_with("GDScript backtrace") || open.add_place(&line))
        {
            return;
        }
        self.close();
        let head = HEADS.iter().find_map(|(head, severity)| {
            Some((line.trim_start_matches("USER ").strip_prefix(head)?, *severity))
        });
        if let Some((message, severity)) = head {
            let message = message[..message.floor_char_boundary(MESSAGE_BYTES)].into();
            self.open =
                Some(Diagnostic { severity, message, path: None, line: None, stack: Vec::new(), count: 1 });
            return;
        }
        if PROGRESS.is_match(&line) {
            return;
        }
        let kept = &line[..line.floor_char_boundary(OUTPUT_BYTES - 1)];
        self.output_bytes += kept.len() + 1;
        self.output.push_back(kept.into());
        while self.output_bytes > OUTPUT_BYTES {
            self.output_bytes -= self.output.pop_front().map_or(0, |line| line.len() + 1);
            self.is_truncated = true;
        }
    }

    fn close(&mut self) {
        let Some(new) = self.open.take().filter(|new| !NOISE.iter().any(|noise| new.message.contains(noise)))
        else {
            return;
        };
        let has_room = self.diagnostics.len() < MAX_DIAGNOSTICS;
        // Godot words one fault in a line of code in several ways.
        let are_parse_errors =
            |old: &Diagnostic| [old, &new].iter().all(|one| one.message.starts_with("Parse Error"));
        let is_same = |old: &&mut Diagnostic| {
            (&old.path, old.line) == (&new.path, new.line)
                && (old.message == new.message || are_parse_errors(old))
        };
        match self.diagnostics.iter_mut().find(is_same) {
            Some(old) => old.count += usize::from(old.message == new.message),
            None if has_room => self.diagnostics.push(new),
            None => self.is_truncated = true,
        }
    }

    /// The errors and warnings, each once and without those that only echo another.
    pub fn diagnostics(&mut self) -> Vec<Diagnostic> {
        self.close();
        let is_echo = |one: &Diagnostic| ECHOES.iter().any(|echo| one.message.contains(echo));
        let has_cause = self.diagnostics.iter().any(|one| one.severity == "error" && !is_echo(one));
        self.diagnostics.iter().filter(|one| !(has_cause && is_echo(one))).cloned().collect()
    }

    /// The other lines.
    pub fn output(&self) -> String {
        self.output.iter().flat_map(|line| [line, "\n"]).collect()
    }
}

impl Diagnostic {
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
