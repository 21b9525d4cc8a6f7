//! Opening, saving and closing documents, and their history.

use std::{path::PathBuf, sync::Arc};

use toolyard_fig::Document;
use toolyard_mcp::{Answer, Call, Effect, Tool};

use super::prelude::*;
use crate::store::{Held, Source, Store};

pub(crate) fn tools(store: &Arc<Store>) -> Vec<Tool> {
    vec![
        Tool::new("open_file", Effect::Read, store, open_file),
        Tool::new("new_document", Effect::Add, store, new_document),
        Tool::new("save_file", Effect::Replace, store, save_file),
        Tool::new("list_documents", Effect::Read, store, list_documents),
        Tool::new("recover_document", Effect::Add, store, recover_document),
        Tool::new("close_document", Effect::Replace, store, close_document),
        Tool::new("undo", Effect::Change, store, async |store, Undo { steps, document_id }, call| {
            travel(store, document_id, steps, call, Document::undo).await
        }),
        Tool::new("redo", Effect::Change, store, async |store, Redo { steps, document_id }, call| {
            travel(store, document_id, steps, call, Document::redo).await
        }),
    ]
}

/// Opens a .fig file, and makes it the document that tools use by default.
#[derive(Deserialize, JsonSchema)]
struct OpenFile {
    path: PathBuf,
}

async fn open_file(store: Arc<Store>, OpenFile { path }: OpenFile, call: Call) -> Outcome<Answer> {
    open(store, Source::File(path), call).await
}

/// Starts a document with one empty page, and makes it the one that tools use by default.
#[derive(Deserialize, JsonSchema)]
struct NewDocument {}

async fn new_document(store: Arc<Store>, _: NewDocument, call: Call) -> Outcome<Answer> {
    open(store, Source::Blank, call).await
}

/// Goes back to a document that is open, or to unsaved edits that were listed as `recoverable`.
#[derive(Deserialize, JsonSchema)]
struct RecoverDocument {
    document_id: String,
}

async fn recover_document(
    store: Arc<Store>,
    RecoverDocument { document_id }: RecoverDocument,
    call: Call,
) -> Outcome<Answer> {
    open(store, Source::Kept(document_id), call).await
}

async fn open(store: Arc<Store>, source: Source, call: Call) -> Outcome<Answer> {
    let is_blank = matches!(source, Source::Blank);
    let open = store.open(source, &call).await?;
    let (id, recoverable) = (open.id.clone(), store.recoverable(&call).await?);
    let describe = move |editor: &mut Editor<'_>| {
        let mut answer = json!({"document_id": id});
        if !recoverable.is_empty() {
            answer["recoverable"] = recoverable.into_iter().take(5).collect();
            answer["note"] = "those have unsaved edits; recover_document opens one, and close_document with discard drops it".into();
        }
        let page = editor.page().ok().map(|page| editor.brief(page)).unwrap_or_default();
        if is_blank {
            (answer["page"], answer["id"]) = (page["name"].clone(), page["id"].clone());
            return Ok(answer);
        }
        answer["currentPage"] = page["name"].clone();
        editor.with_pages(answer, None)
    };
    store.work(open, |store, held| Editor::transact(store, held, describe)).await
}

/// Saves a document as a .fig file. The first save over a file that came from elsewhere keeps a backup.
#[derive(Deserialize, JsonSchema)]
struct SaveFile {
    /// Default: where it was opened or last saved
    path: Option<PathBuf>,
    /// Save even if the file has changed since it was opened
    #[serde(default)]
    overwrite: bool,
    /// Leave out the images, for when they can no longer be read
    #[serde(default)]
    without_images: bool,
    document_id: Option<String>,
}

async fn save_file(
    store: Arc<Store>,
    SaveFile { path, overwrite, without_images, document_id }: SaveFile,
    call: Call,
) -> Outcome<Answer> {
    let open = store.find(document_id.as_deref(), &call)?;
    store
        .work(open, move |store, held| store.save(held, path, overwrite, without_images))
        .await
        .map(|saved| Answer::text(saved.to_string()))
}

/// The documents that this session has open, and those with unsaved edits that can be recovered.
#[derive(Deserialize, JsonSchema)]
struct ListDocuments {}

async fn list_documents(store: Arc<Store>, _: ListDocuments, call: Call) -> Outcome<Answer> {
    let (documents, mut recoverable) = (store.listed(&call), store.recoverable(&call).await?);
    recoverable.retain(|kept| documents.iter().all(|open| open["document_id"] != kept["document_id"]));
    recoverable.truncate(50);
    Ok(Answer::text(json!({"documents": documents, "recoverable": recoverable}).to_string()))
}

/// Closes a document. Unsaved edits stay recoverable, unless `discard` is set.
#[derive(Deserialize, JsonSchema)]
struct CloseDocument {
    document_id: Option<String>,
    /// Drop its unsaved edits for good
    #[serde(default)]
    discard: bool,
}

async fn close_document(
    store: Arc<Store>,
    CloseDocument { document_id, discard }: CloseDocument,
    call: Call,
) -> Outcome<Answer> {
    store.close(document_id, discard, &call).await.map(|closed| Answer::text(closed.to_string()))
}

/// Takes back the last call that changed the document.
#[derive(Deserialize, JsonSchema)]
struct Undo {
    /// Default: 1
    steps: Option<usize>,
    document_id: Option<String>,
}

/// Makes again what undo took back.
#[derive(Deserialize, JsonSchema)]
struct Redo {
    /// Default: 1
    steps: Option<usize>,
    document_id: Option<String>,
}

async fn travel(
    store: Arc<Store>,
    id: Option<String>,
    steps: Option<usize>,
    call: Call,
    step: fn(&mut Document) -> bool,
) -> Outcome<Answer> {
    let work = move |_: &Store, held: &mut Held| {
        let taken = (0..steps.unwrap_or(1)).take_while(|_| step(&mut held.document)).count();
        let (undo, redo) = held.document.steps();
        crate::require!(
            taken > 0 || steps == Some(0),
            "there is no such step; {undo} can be undone and {redo} redone"
        );
        Ok(Answer::text(json!({"steps": taken, "canUndo": undo, "canRedo": redo}).to_string()))
    };
    store.work(store.find(id.as_deref(), &call)?, work).await
}
