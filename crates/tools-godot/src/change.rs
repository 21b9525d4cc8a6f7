//! What every change has in common: its controls, its transaction and its answer.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use similar::TextDiff;
use toolyard_godot::{Change, Repeatable, Result, require, sha256};

use crate::{
    Json,
    asked::Asked,
    context::{Context, Page, cut},
    editor::Writing,
    toolset::Shared,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Controls {
    /// Only show the diff
    #[serde(default)]
    dry_run: bool,
    idempotency_id: Option<String>,
    expected_revision: Option<u64>,
}

/// Has `draft` draft a change, and makes it.
pub(crate) fn transact(
    shared: &Arc<Shared>,
    asked: &Arc<Asked>,
    arguments: &Json,
    controls: &Controls,
    draft: impl FnOnce(&mut Context) -> Result<Json>,
) -> Result<Json> {
    let (project, tool) = (shared.project()?, asked.tool);
    project.view().require_godot_4()?;
    // The lock comes before the first look, so that a draft never starts from what another server is replacing.
    let journal = (!controls.dry_run).then(|| project.journal()).transpose()?;
    let mut cx = Context::new(shared, asked, Page::default())?;
    cx.is_dry = controls.dry_run;
    let request = controls.idempotency_id.as_ref().map(|id| {
        let mut request = json!([tool, arguments]);
        request.sort_all_objects();
        Repeatable::new(id, &request.to_string())
    });
    if let Some(mut answer) = journal
        .as_ref()
        .zip(request.as_ref())
        .map(|(journal, request)| journal.recall(request))
        .transpose()?
        .flatten()
    {
        (answer["replayed"], answer["workspace"]) = (true.into(), cx.workspace());
        return Ok(answer);
    }
    if let Some(expected) = controls.expected_revision {
        cx.view.index();
        require!(
            project.revision() == expected,
            Conflict,
            "the project is at revision {}, not {expected}; read it again",
            project.revision()
        );
    }
    let (mut answer, changes) = (draft(&mut cx)?, cx.view.changes());
    describe(&cx, &changes, controls.dry_run, &mut answer);
    if let Some(journal) = journal {
        (answer["conclusion"], answer["change"]) =
            ("proven_post_state".into(), (!changes.is_empty()).then(|| journal.next_id()).into());
        let mut note = std::mem::take(&mut cx.note);
        (note.tool, note.repeatable) = (tool.into(), request.map(|request| (request, answer.clone())));
        let (writing, id) = (Writing::begin(&cx, &changes)?, journal.next_id());
        journal.commit(changes, &note)?;
        if let Some(taken_in) = writing.map(|writing| writing.end(id)).transpose()?.filter(Json::is_object) {
            answer["editor"] = taken_in;
        }
    }
    answer["workspace"] = cx.workspace();
    Ok(answer)
}

fn describe(cx: &Context, changes: &[Change], is_dry: bool, answer: &mut Json) {
    let hashes = |change: &Change| json!({"path": change.path, "before_sha256": change.before.as_deref().map(sha256), "after_sha256": change.after.as_deref().map(sha256)});
    if let Some(path) = &cx.subject {
        let unchanged = || {
            cx.view
                .bytes(path)
                .ok()
                .map(|bytes| sha256(&bytes))
                .map(|hash| json!({"path": path, "before_sha256": hash, "after_sha256": hash}))
        };
        let own = changes
            .iter()
            .find(|change| change.path == *path)
            .map(hashes)
            .or_else(unchanged)
            .unwrap_or_default();
        own.as_object().into_iter().flatten().for_each(|(key, value)| answer[key] = value.clone());
    }
    (answer["dry_run"], answer["changed"]) = (is_dry.into(), (!changes.is_empty()).into());
    if changes.iter().any(|change| Some(&change.path) != cx.subject.as_ref()) {
        (answer["changed_files"], answer["changed_count"]) =
            (cx.some(4, changes.iter().map(hashes)).into(), changes.len().into());
    }
    if !cx.view.remarks.is_empty() {
        (answer["remarks"], answer["remark_count"]) = (
            cx.some(3, cx.view.remarks.iter().map(|remark| json!(remark))).into(),
            cx.view.remarks.len().into(),
        );
    }
    // Escapes may double it. After the fact, a glance is enough.
    let (most, mut diff) = ((cx.room() / 2).min(if is_dry { usize::MAX } else { 4096 }), String::new());
    for change in changes {
        if diff.len() <= most {
            diff += &unified(change);
        }
    }
    (answer["diff"], answer["diff_truncated"]) = (cut(&diff, most).into(), (diff.len() > most).into());
}

fn unified(change: &Change) -> String {
    let name = |side: &str, bytes: &Option<Vec<u8>>| {
        bytes.as_ref().map_or_else(|| "/dev/null".into(), |_| format!("{side}/{}", change.path))
    };
    let (old, new) = (name("a", &change.before), name("b", &change.after));
    match [&change.before, &change.after].map(|bytes| {
        str::from_utf8(bytes.as_deref().unwrap_or_default()).ok().filter(|text| !text.contains('\0'))
    }) {
        [Some(before), Some(after)] => TextDiff::configure()
            .timeout(Duration::from_millis(200))
            .diff_lines(before, after)
            .unified_diff()
            .context_radius(2)
            .header(&old, &new)
            .to_string(),
        _ => format!("Binary files {old} and {new} differ\n"),
    }
}
