//! Telling a check that found faults from one that did not. Either is a successful call.

use crate::Json;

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
