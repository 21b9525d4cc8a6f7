//! `tools/call`.

use std::{sync::Arc, time::Instant};

use rmcp::model::ErrorData;

use super::{Server, contained};
use crate::{
    Answer, Call, CallRecord, Effect, Failure, Observer, Outcome, Reply, Request,
    answer::Kind,
    catalog::{Catalog, Listed},
    search::{Relayed, lacking},
};

impl Server {
    pub(super) async fn call_tool(self, request: Request, call: Call) -> Reply {
        let (catalog, name) = (self.catalog(), request.target().unwrap_or_default());
        let mut record = Recording::start(&self.0.options.observers, &call);
        let result = contained(self.route(&catalog, &request, &call, &mut record.tool)).await;
        record.outcome = outcome(&result);
        let revision = call.0.revision;
        // The caller's own name for it, unless that was `call_tool`.
        let name = record.tool.filter(|_| catalog.search.is_some()).unwrap_or(name);
        let mut answer = match result {
            Ok(answer) => answer,
            Err(failure) => match failure.0 {
                Kind::Protocol(_) | Kind::InputRequired => return self.refuse(&request, &call, failure),
                Kind::Incapable(..) if revision.is_stateless() => {
                    return self.refuse(&request, &call, failure);
                }
                _ => Answer { is_error: true, ..Answer::text(self.0.toolset.explain(name, &failure)) },
            },
        };
        answer.adapt(revision);
        Reply::result(&request.id, self.0.stamps.complete(revision), &answer)
    }

    /// Finds the tool that is really meant, leaves its name in `found`, and runs it.
    async fn route<'c>(
        &self,
        catalog: &'c Catalog,
        request: &Request,
        call: &Call,
        found: &mut Option<&'c str>,
    ) -> Result<Answer, Failure> {
        let (name, raw) =
            (request.required_target().map_err(Failure::protocol)?, request.arguments.as_deref());
        let search = catalog.search.as_ref();
        let Some(relayed) = search.and_then(|_| Relayed::read(name, raw)).transpose()? else {
            let unknown = |problem| {
                Failure::protocol(ErrorData::invalid_params(format!("{problem}; see tools/list"), None))
            };
            let own = search.and_then(|search| search.tool(name));
            let listed = own.map_or_else(|| catalog.offered.tool(name).map_err(unknown), Ok)?;
            *found = Some(&listed.name);
            return self.run(listed, raw, call).await;
        };
        let listed = catalog.offered.tool(&relayed.name).map_err(lacking)?;
        *found = Some(&listed.name);
        if !relayed.may_write && listed.tool.effect != Effect::Read {
            return Err(Failure(Kind::Denied("it is not read-only, and was not run; use call_tool".into())));
        }
        *call.0.selection.lock() = relayed.selection;
        let answer = Box::pin(self.run(listed, relayed.arguments.as_deref(), call)).await?;
        match call.take_selection() {
            Some(selection) => selection.apply_to(answer).await,
            None => Ok(answer),
        }
    }

    async fn run(&self, listed: &Listed, raw: Option<&[u8]>, call: &Call) -> Result<Answer, Failure> {
        let ticket = self.0.queue.join(&call.caller().account)?;
        let tool = &listed.tool;
        let arguments = tool.schema.check(raw, &*tool.handler)?;
        if self.0.options.confirm_writes && tool.effect != Effect::Read {
            Box::pin(self.approve(&listed.name, &arguments, call)).await?;
        }
        let _turn = ticket.turn(&self.0.closing).await?;
        Arc::clone(&tool.handler).call(arguments, call.clone()).await
    }
}

fn outcome(result: &Result<Answer, Failure>) -> Outcome {
    result
        .as_ref()
        .map_or_else(Failure::outcome, |answer| if answer.is_error { Outcome::Error } else { Outcome::Ok })
}

/// Tells the observers on drop, so that a cancelled call is recorded too.
struct Recording<'a> {
    observers: &'a [Arc<dyn Observer>],
    call: &'a Call,
    tool: Option<&'a str>,
    started: Instant,
    outcome: Outcome,
}

impl<'a> Recording<'a> {
    fn start(observers: &'a [Arc<dyn Observer>], call: &'a Call) -> Self {
        Self { observers, call, tool: None, started: Instant::now(), outcome: Outcome::Cancelled }
    }
}

impl Drop for Recording<'_> {
    fn drop(&mut self) {
        let Self { call, tool, outcome, .. } = *self;
        let record = CallRecord { caller: call.caller(), tool, outcome, duration: self.started.elapsed() };
        self.observers.iter().for_each(|observer| observer.observe(&record));
    }
}
