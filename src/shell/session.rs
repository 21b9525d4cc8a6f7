//! A server in this process, with this command as its only client.

use std::sync::Arc;

use anyhow::{Context, anyhow};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use toolyard_mcp::{CallRecord, Caller, Exchange, Incoming, Observer, Outcome, Server, model::ContentBlock};

use crate::{
    launch::{self, Stop},
    log,
    settings::{Settings, ShellFlags, Transport},
    subject::Subject,
};

pub(crate) struct Session {
    pub(super) server: Server,
    exchange: Exchange,
    last: Arc<LastOutcome>,
}

/// A tool's result.
#[derive(Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Called {
    pub(super) content: Vec<ContentBlock>,
    #[serde(default)]
    is_error: bool,
    /// The kernel refused the arguments, and the tool did not run.
    #[serde(skip)]
    is_invalid: bool,
}

#[derive(Default)]
struct LastOutcome(Mutex<Option<Outcome>>);

impl Observer for LastOutcome {
    fn observe(&self, record: &CallRecord<'_>) {
        *self.0.lock() = Some(record.outcome);
    }
}

impl Session {
    /// Opens `subject`, and does `work` with it.
    pub(super) fn run(
        command: &'static str,
        subject: Subject,
        flags: ShellFlags,
        work: impl AsyncFnOnce(&Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut settings = Settings::for_shell(flags, &subject.defaults(Transport::Stdio))?;
        log::start(command, &settings.log)?;
        let last = Arc::<LastOutcome>::default();
        settings.server.observers.push(last.clone());
        launch::block_on(false, async {
            work(&Self { last, ..Self::new(subject.open(settings).await?.server) }).await
        })
    }

    pub(crate) fn new(server: Server) -> Self {
        let exchange =
            Exchange { caller: Caller::local(), peer: Some(Arc::default()), outbox: None, revision: None };
        Self { server, exchange, last: Arc::default() }
    }

    pub(super) async fn request(&self, method: &str, params: &str) -> anyhow::Result<Value> {
        let message = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}"#);
        let handling = self.server.handle(Incoming::parse(&message.into()), self.exchange.clone());
        let parts = handling.reply().await.context("there was no answer")?.frame.into_parts();
        let mut reply: Value = serde_json::from_slice(&parts.collect::<Vec<_>>().concat())?;
        match reply["error"]["message"].as_str() {
            Some(message) => Err(anyhow!("{message}")),
            None => Ok(reply["result"].take()),
        }
    }

    /// `arguments` is JSON text, so that the kernel sees each number as it was written.
    pub(crate) async fn call(&self, tool: &str, arguments: impl std::fmt::Display) -> anyhow::Result<Called> {
        let params = format!(r#"{{"name":{},"arguments":{arguments}}}"#, json!(tool));
        let result = launch::with_progress(|| tool.into(), self.request("tools/call", &params)).await?;
        Ok(Called {
            is_invalid: *self.last.0.lock() == Some(Outcome::Invalid),
            ..serde_json::from_value(result)?
        })
    }
}

impl Called {
    /// Its first text, if that is JSON.
    pub(super) fn json(&self) -> Value {
        self.texts().next().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.content.iter().filter_map(|block| Some(&*block.as_text()?.text))
    }

    /// Why it failed, in the words of whichever toolset gave it.
    pub(crate) fn failure(&self) -> Option<anyhow::Error> {
        let said = self.is_error.then(|| self.json())?;
        Some(match (said["error"].as_str(), said["code"].as_str().zip(said["message"].as_str())) {
            (Some(message), _) => anyhow!("{message}"),
            (_, Some((code, message))) => anyhow!("{code}: {message}"),
            _ => anyhow!("{}", self.texts().collect::<Vec<_>>().join("\n")),
        })
    }

    pub(super) fn succeeded(&self) -> Result<&Self, Stop> {
        self.failure().map_or(Ok(self), |reason| {
            Err(if self.is_invalid { Stop::Refused(reason) } else { Stop::Declined(reason) })
        })
    }
}
