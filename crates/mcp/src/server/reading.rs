//! Resources, prompts and completion.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Server, contained};
use crate::{Call, Completing, Failure, Reply, Request, answer::adapt_block};

/// The protocol's limit.
const COMPLETIONS: usize = 100;

impl Server {
    pub(super) async fn read_resource(self, request: Request, call: Call) -> Reply {
        let work = async {
            let uri = request.required_target().map_err(Failure::protocol)?;
            Ok(json!({"contents": self.0.toolset.read_resource(uri, &call).await?}))
        };
        self.answer(&request, &call, self.0.stamps.cacheable(call.0.revision), work).await
    }

    pub(super) async fn get_prompt(self, request: Request, call: Call) -> Reply {
        let work = async {
            let name = request.required_target().map_err(Failure::protocol)?;
            let catalog = self.catalog();
            let prompt = catalog
                .prompts
                .iter()
                .find(|prompt| prompt.name == name.as_str())
                .ok_or_else(Failure::not_found)?;
            let arguments: BTreeMap<String, String> =
                serde_json::from_slice(request.arguments.as_deref().unwrap_or(b"{}"))
                    .map_err(Failure::invalid)?;
            let mut required =
                prompt.arguments.iter().flatten().filter(|argument| argument.required == Some(true));
            if let Some(missing) = required.find(|argument| !arguments.contains_key(&argument.name)) {
                return Err(Failure::invalid(format!("`{}` is required", missing.name)));
            }
            let mut messages = self.0.toolset.prompt(name, &arguments, &call).await?;
            messages.iter_mut().for_each(|message| adapt_block(&mut message.content, call.0.revision));
            Ok(json!({"messages": messages}))
        };
        self.answer(&request, &call, self.0.stamps.complete(call.0.revision), work).await
    }

    pub(super) async fn complete(self, request: Request, call: Call) -> Reply {
        let work = async {
            let CompleteParams { of, argument, context } = request.params().map_err(Failure::protocol)?;
            let of = of.name.or(of.uri).ok_or_else(|| Failure::invalid("`ref` needs a `name` or a `uri`"))?;
            let completing =
                Completing { of, argument: argument.name, typed: argument.value, others: context.arguments };
            let mut values = self.0.toolset.complete(&completing, &call).await?;
            let total = values.len();
            values.truncate(COMPLETIONS);
            Ok(json!({"completion": {"values": values, "total": total, "hasMore": total > COMPLETIONS}}))
        };
        self.answer(&request, &call, self.0.stamps.complete(call.0.revision), work).await
    }

    async fn answer(
        &self,
        request: &Request,
        call: &Call,
        stamp: &str,
        work: impl Future<Output = Result<Value, Failure>>,
    ) -> Reply {
        let queued = async {
            let ticket = self.0.queue.join(&call.caller().account)?;
            let _turn = ticket.turn(&self.0.closing).await?;
            work.await
        };
        match contained(queued).await {
            Ok(result) => Reply::result(&request.id, stamp, &result),
            Err(failure) => self.refuse(request, call, failure),
        }
    }
}

#[derive(Deserialize)]
struct CompleteParams {
    #[serde(rename = "ref")]
    of: Reference,
    argument: Typed,
    #[serde(default)]
    context: Filled,
}

#[derive(Deserialize)]
struct Reference {
    name: Option<String>,
    uri: Option<String>,
}

#[derive(Deserialize)]
struct Typed {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
struct Filled {
    #[serde(default)]
    arguments: BTreeMap<String, String>,
}
