//! Telling a check that found faults from one that did not. Either is a successful call.

use crate::Json;

/// False for the answer of a check, test, run or comparison that did not pass. True for any other answer.
pub fn has_passed(answer: &Json) -> bool {
    // The analysis tools wrap theirs.
    let answer = answer.get("provenance").map_or(answer, |_| &answer["data"]);
    let is_good = |verdict| ["passed", "no_absent_targets", "valid_static"].contains(&verdict);
    answer["verdict"].as_str().is_none_or(is_good)
        && ["valid", "matches", "held"].iter().all(|key| answer[key] != false)
}
