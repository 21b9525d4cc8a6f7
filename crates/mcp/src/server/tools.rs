//! `tools/call`.

use std::{sync::Arc, time::Instant};

use rmcp::model::ErrorData;

use super::{Server, contained};
use crate::{
    Answer, Call, CallRecord, Effect, Failure, Observer, Outcome, Reply, Request, answer::Kind,
    catalog::Listed,
};

impl Server {
    pub(super) async fn call_tool(self, request: Request, call: Call) -> Reply {
        let (catalog, name) = (self.catalog(), request.target().unwrap_or_default());
        let listed = catalog.tool(name);
        let mut record = Recording::start(&self.0.options.observers, &call, listed);
        let result = match (listed, request.required_target()) {
            (Some(listed), _) => contained(self.run(listed, &request, &call)).await,
            (None, Err(error)) => Err(Failure::protocol(error)),
            (None, Ok(_)) => {
                let problem =
                    if catalog.knows(name) { "is switched off on this server" } else { "is not a tool here" };
                let name = &name[..name.floor_char_boundary(200)];
                Err(Failure::protocol(ErrorData::invalid_params(
                    format!("{name} {problem}; see tools/list"),
                    None,
                )))
            }
        };
        record.outcome = outcome(&result);
        let revision = call.0.revision;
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

    async fn run(&self, listed: &Listed, request: &Request, call: &Call) -> Result<Answer, Failure> {
        let ticket = self.0.queue.join(&call.caller().account)?;
        let tool = &listed.tool;
        let arguments = tool.schema.check(request.arguments.as_deref(), &*tool.handler)?;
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
    fn start(observers: &'a [Arc<dyn Observer>], call: &'a Call, listed: Option<&'a Listed>) -> Self {
        let tool = listed.map(|listed| listed.name.as_str());
        Self { observers, call, tool, started: Instant::now(), outcome: Outcome::Cancelled }
    }
}

impl Drop for Recording<'_> {
    fn drop(&mut self) {
        let Self { call, tool, outcome, .. } = *self;
        let record = CallRecord { caller: call.caller(), tool, outcome, duration: self.started.elapsed() };
        self.observers.iter().for_each(|observer| observer.observe(&record));
    }
}
