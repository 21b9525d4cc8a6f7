//! Verdicts: giving one on what the engine said, and reading one. A check that finds faults is a successful call.

use serde_json::json;
use toolyard_engine::{End, Log};
use toolyard_godot::Error;

use crate::{Json, context::Context};

/// False for the answer of a check, test, run, export or comparison that did not pass. True for any other answer.
pub fn has_passed(answer: &Json) -> bool {
    // The analysis tools wrap theirs.
    let answer = answer.get("provenance").map_or(answer, |_| &answer["data"]);
    let is_certain = |diagnostic: &Json| diagnostic["certain"] == true;
    let is_good =
        |verdict| ["passed", "no_absent_targets", "valid_static", "static_errors"].contains(&verdict);
    answer["verdict"].as_str().is_none_or(is_good)
        && ["/valid", "/matches", "/held", "/smoke/passed"]
            .iter()
            .all(|part| answer.pointer(part) != Some(&false.into()))
        && (answer["export"].is_null() || answer["state"] == "succeeded")
        && !answer["diagnostics"].as_array().into_iter().flatten().any(is_certain)
}

impl Context {
    /// As many as fit in half of the answer, errors first.
    pub(crate) fn diagnostics(&self, log: &Log) -> Json {
        let mut all = log.diagnostics();
        all.sort_by_key(|one| !one.is_error());
        self.some(2, all.into_iter().map(|one| json!(one))).into()
    }

    /// An error with what the engine said.
    pub(crate) fn with_diagnostics(&self, error: Error, log: &Log) -> Error {
        error.with("diagnostics", self.diagnostics(log))
    }

    /// A verdict, the diagnostics, and the end of the output. An error fails whatever else happened.
    pub(crate) fn report(&self, log: &Log, otherwise: &str) -> Json {
        let all = log.diagnostics();
        let verdict = if all.iter().any(|one| one.is_error()) { "failed" } else { otherwise };
        let (diagnostics, output) = (self.diagnostics(log), log.output.text());
        let tail = &output[output.ceil_char_boundary(output.len().saturating_sub(self.room() / 8))..];
        let is_cut = log.is_truncated
            || tail.len() < output.len()
            || diagnostics.as_array().is_some_and(|shown| shown.len() < all.len());
        json!({"verdict": verdict, "diagnostics": diagnostics, "output": tail, "truncated": is_cut})
    }

    /// The same for an engine that has ended.
    pub(crate) fn report_end(&self, end: End, log: &Log) -> Json {
        let (verdict, status) = match end {
            End::Exited(status) => (if status == 0 { "passed" } else { "failed" }, Some(status)),
            End::Stopped => ("timed_out", None),
        };
        let mut answer = self.report(log, verdict);
        answer["exit_code"] = json!(status);
        answer
    }
}
