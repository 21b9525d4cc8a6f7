//! A client of Godot's language server.

use std::path::{Path, PathBuf};

use lsp_types::{
    DiagnosticSeverity, DocumentSymbol, PublishDiagnosticsParams, notification, notification::Notification,
    request, request::Request,
};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use toolyard_engine::{Deadline, Fault, Framed};

use crate::tools::prelude::*;

pub(super) struct Language {
    framed: Framed,
    folder: PathBuf,
    /// The last request's id. One exchange at a time has it.
    last_id: Mutex<u64>,
}

pub(super) fn typed<T: DeserializeOwned>(value: Json) -> Result<T, Fault> {
    serde_json::from_value(value)
        .map_err(|cause| Fault::Refused(error!(Internal, "the editor's answer cannot be read: {cause}")))
}

/// Each symbol, and after it those inside it.
fn flatten(symbols: Vec<DocumentSymbol>, container: Option<&str>, all: &mut Vec<Json>) {
    for DocumentSymbol { name, detail, kind, range, selection_range, children, .. } in symbols {
        let kind = format!("{kind:?}").to_lowercase();
        all.push(json!({"name": name, "kind": kind, "detail": detail, "line": selection_range.start.line + 1, "end_line": range.end.line + 1, "container": container}));
        flatten(children.unwrap_or_default(), Some(&name), all);
    }
}

impl Language {
    pub(super) fn connect(port: u16, folder: &Path) -> std::io::Result<Self> {
        let is_wanted = |message: &Json| {
            message["method"].is_null() || message["method"] == notification::PublishDiagnostics::METHOD
        };
        Ok(Self { framed: Framed::connect(port, is_wanted)?, folder: folder.into(), last_id: 0.into() })
    }

    fn uri(&self, path: &str) -> Option<String> {
        url::Url::from_file_path(self.folder.join(path)).ok().map(Into::into)
    }

    fn tell<N: Notification>(&self, params: &Json) -> Result<(), Fault> {
        self.framed.send(&json!({"jsonrpc": "2.0", "method": N::METHOD, "params": params}))
    }

    fn ask<R: Request>(&self, last_id: &mut u64, params: &Json, deadline: &Deadline) -> Result<Json, Fault> {
        *last_id += 1;
        self.framed.send(&json!({"jsonrpc": "2.0", "id": last_id, "method": R::METHOD, "params": params}))?;
        let mut reply = self.framed.take(deadline, |message| message["id"] == *last_id)?;
        match reply["error"]["message"].as_str() {
            Some(message) => Err(Fault::Refused(error!(InvalidInput, "the language server says: {message}"))),
            None => Ok(reply["result"].take()),
        }
    }

    pub(super) fn initialize(&self, deadline: &Deadline) -> Result<(), Fault> {
        self.ask::<request::Initialize>(
            &mut self.last_id.lock(),
            &json!({"rootUri": self.uri(""), "rootPath": self.folder, "capabilities": {}}),
            deadline,
        )?;
        self.tell::<notification::Initialized>(&json!({}))
    }

    /// Opens a script, and gives its symbols and the last diagnostics that came ahead of those.
    fn analyse(&self, path: &str, text: &str, deadline: &Deadline) -> Result<(Json, Option<Json>), Fault> {
        let (mut last_id, document) = (self.last_id.lock(), json!({"textDocument": {"uri": self.uri(path)}}));
        self.tell::<notification::DidOpenTextDocument>(&json!({"textDocument": {"uri": self.uri(path), "languageId": "gdscript", "version": 1, "text": text}}))?;
        let symbols = self.ask::<request::DocumentSymbolRequest>(&mut last_id, &document, deadline)?;
        let now = Deadline::after(std::time::Duration::ZERO);
        let published =
            std::iter::from_fn(|| self.framed.take(&now, |message| message["method"].is_string()).ok());
        let is_own = |message: &Json| {
            url::Url::parse(message["params"]["uri"].as_str().unwrap_or_default())
                .is_ok_and(|uri| uri.to_file_path() == Ok(self.folder.join(path)))
        };
        let diagnostics = published.filter(is_own).last();
        self.tell::<notification::DidCloseTextDocument>(&document).map(|()| (symbols, diagnostics))
    }

    pub(super) fn diagnostics(
        &self,
        path: &str,
        text: &str,
        deadline: &Deadline,
    ) -> Result<Vec<Json>, Fault> {
        let published = self.analyse(path, text, deadline)?.1;
        let mut published = published.ok_or_else(|| {
            Fault::Refused(error!(Unavailable, "the language server said nothing of {path}"))
        })?;
        let all = typed::<PublishDiagnosticsParams>(published["params"].take())?.diagnostics.into_iter();
        let severity = |given| if given == Some(DiagnosticSeverity::ERROR) { "error" } else { "warning" };
        Ok(all.map(|one| json!({"severity": severity(one.severity), "message": one.message, "path": path, "line": one.range.start.line + 1, "column": one.range.start.character + 1})).collect())
    }

    pub(super) fn symbols(&self, path: &str, text: &str, deadline: &Deadline) -> Result<Vec<Json>, Fault> {
        let mut all = Vec::new();
        flatten(
            typed::<Option<_>>(self.analyse(path, text, deadline)?.0)?.unwrap_or_default(),
            None,
            &mut all,
        );
        Ok(all)
    }
}
