//! The dispatcher: a message in, a reply out.

mod approval;
mod handshake;
mod reading;
mod subscriptions;
mod tools;

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::{
    FutureExt,
    future::{Abortable, BoxFuture, join_all},
};
use parking_lot::RwLock;
use rmcp::model::{ErrorCode, ErrorData};
use secrecy::SecretString;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use self::handshake::Stamps;
use crate::{
    Call, Caller, Effect, Failure, Incoming, MAX_NAME_LENGTH, Message, Observer, Outbox, Peer, Reply,
    Request, Revision, Toolset, UnknownTool,
    answer::Kind,
    call::{Context, Sealer},
    catalog::Catalog,
    frame::SerializedList,
    queue::Queue,
};

/// How a toolset is served, on any transport.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The server's name, as clients are told it.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Offer only the tools that change nothing.
    pub read_only: bool,
    /// Offer only the tools with these names.
    pub tools: Option<Vec<String>>,
    /// List only the tools that find, describe and call the others.
    pub tool_search: bool,
    /// Longer tool names are listed shortened.
    pub max_name_length: usize,
    /// Have the person approve each call that is not read-only.
    pub confirm_writes: bool,
    /// Signs the state that clients carry between rounds. Replicas need the same one.
    pub state_key: Option<SecretString>,
    /// Calls that one account may have running.
    pub max_running: usize,
    /// Calls that it may have waiting besides.
    pub max_queue: usize,
    /// How long one may wait.
    pub queue_deadline: Duration,
    /// Who is told of each tool call.
    pub observers: Vec<Arc<dyn Observer>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            name: "toolyard".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            read_only: false,
            tools: None,
            tool_search: false,
            max_name_length: MAX_NAME_LENGTH,
            confirm_writes: false,
            state_key: None,
            max_running: 256,
            max_queue: 4096,
            queue_deadline: Duration::from_secs(30),
            observers: Vec::new(),
        }
    }
}

/// A toolset, ready for a transport. Clones share everything.
#[derive(Clone)]
pub struct Server(Arc<Shared>);

struct Shared {
    toolset: Arc<dyn Toolset>,
    options: Options,
    catalog: RwLock<Arc<Catalog>>,
    stamps: Stamps,
    queue: Queue,
    sealer: Sealer,
    closing: Arc<CancellationToken>,
}

/// What the transport knows about a message.
#[derive(Clone, Debug)]
pub struct Exchange {
    /// Who sent it.
    pub caller: Caller,
    /// The connection or session that it belongs to, if any.
    pub peer: Option<Arc<Peer>>,
    /// Where to send what precedes the reply, if the client can take that.
    pub outbox: Option<Outbox>,
    /// The revision that the transport was told, in a header.
    pub revision: Option<Revision>,
}

/// What has come of a message. There is no reply to a notification or to a cancelled request.
#[must_use]
pub enum Handling {
    /// It is dealt with.
    Done(Option<Reply>),
    /// There is work to do. Dropping the future stops it.
    Running(BoxFuture<'static, Option<Reply>>),
}

impl Handling {
    /// Does the work, if there is any.
    pub async fn reply(self) -> Option<Reply> {
        match self {
            Self::Done(reply) => reply,
            Self::Running(work) => work.await,
        }
    }
}

impl Server {
    /// Lists the toolset's tools. Fails if [`Options::tools`] names one that it lacks.
    pub fn new(toolset: impl Toolset, options: Options) -> Result<Self, UnknownTool> {
        let toolset: Arc<dyn Toolset> = Arc::new(toolset);
        let catalog = Catalog::new(&toolset, &options);
        if let Some(unknown) = options.tools.iter().flatten().find(|name| !catalog.offered.knows(name)) {
            return Err(UnknownTool(unknown.clone()));
        }
        Ok(Self(Arc::new(Shared {
            toolset,
            catalog: RwLock::new(Arc::new(catalog)),
            stamps: Stamps::new(&options),
            queue: Queue::new(options.max_running, options.max_queue, options.queue_deadline),
            sealer: Sealer::new(options.state_key.as_ref()),
            closing: Arc::default(),
            options,
        })))
    }

    /// The name and effect of each tool on offer.
    pub fn tools(&self) -> Vec<(String, Effect)> {
        self.catalog().offered.tools.iter().map(|listed| (listed.name.clone(), listed.tool.effect)).collect()
    }

    /// The schema of the tool that answers to `name`, or why there is none.
    pub fn input_schema(&self, name: &str) -> Result<serde_json::Value, String> {
        Ok(json!(self.catalog().offered.tool(name)?.tool.schema.json()))
    }

    /// Whether they are found by search, and not listed.
    pub fn has_tool_search(&self) -> bool {
        self.0.options.tool_search
    }

    /// Ends what would hold up a shutdown: subscriptions, questions to clients and, soon after, waits in the queue. Running calls go on.
    pub fn close(&self) {
        self.0.closing.cancel();
    }

    /// Takes in what a client sent. A request can be cancelled from the moment that this returns.
    pub fn handle(&self, incoming: Incoming, exchange: Exchange) -> Handling {
        let messages = match incoming {
            Incoming::Single(message) => return self.message(message, exchange),
            Incoming::Batch(messages) => messages,
        };
        let is_stateless = |message: &Message| matches!(message, Message::Request(request) if request.meta.version.is_some());
        if exchange.known_revision().is_some_and(|revision| !revision.has_batches())
            || messages.iter().any(is_stateless)
        {
            let refusal =
                Message::invalid(None, "this protocol revision has no batches; send each message alone");
            return self.message(refusal, exchange);
        }
        let work: Vec<_> =
            messages.into_iter().map(|message| self.message(message, exchange.clone()).reply()).collect();
        Handling::Running(Box::pin(async {
            let replies: Vec<_> = join_all(work).await.into_iter().flatten().collect();
            (!replies.is_empty()).then(|| Reply::batch(replies))
        }))
    }

    fn message(&self, message: Message, exchange: Exchange) -> Handling {
        match (message, &exchange.peer) {
            (Message::Request(request), _) => {
                let id = request.id.clone();
                // A toolset's lists are made on this path.
                let handled = std::panic::catch_unwind(AssertUnwindSafe(|| self.request(request, exchange)));
                let panicked = |_| Err(ErrorData::internal_error(Failure(Kind::Panicked).message(), None));
                let refused = |error| Handling::Done(Some(Reply::error(Some(&id), &error)));
                return handled.unwrap_or_else(panicked).unwrap_or_else(refused);
            }
            (Message::Invalid(invalid), _) => {
                return Handling::Done(Some(invalid.reply(exchange.known_revision())));
            }
            (Message::Cancellation(cancellation), Some(peer)) => peer.cancel(&cancellation.id),
            (Message::Response(response), Some(peer)) => peer.deliver(response),
            _ => {}
        }
        Handling::Done(None)
    }

    fn request(&self, request: Request, exchange: Exchange) -> Result<Handling, ErrorData> {
        let revision = handshake::revision_of(&request, &exchange)?;
        let (toolset, peer) = (&self.0.toolset, exchange.peer.as_deref());
        let list = |list: &SerializedList| Reply::list(&request.id, self.0.stamps.cacheable(revision), list);
        let empty = |()| Reply::result(&request.id, "", &json!({}));
        let reply = match (request.method(), revision.is_stateless()) {
            ("tools/call", _) => return self.start(request, exchange, revision, Self::call_tool),
            ("resources/read", _) => return self.start(request, exchange, revision, Self::read_resource),
            ("prompts/get", _) => return self.start(request, exchange, revision, Self::get_prompt),
            ("completion/complete", _) => return self.start(request, exchange, revision, Self::complete),
            ("subscriptions/listen", true) => return self.start(request, exchange, revision, Self::listen),
            ("tools/list", _) => list(&self.catalog().tool_list),
            ("prompts/list", _) => list(&SerializedList::new("prompts", &self.catalog().prompts, 0)),
            ("resources/list", _) if let own @ [_, ..] = &toolset.own_resources(&exchange.caller)[..] => {
                list(&SerializedList::new("resources", &[&toolset.resources(), own].concat(), 0))
            }
            ("resources/list", _) => list(
                self.catalog()
                    .resource_list
                    .get_or_init(|| SerializedList::new("resources", &toolset.resources(), 0)),
            ),
            ("resources/templates/list", _) => {
                list(&SerializedList::new("resourceTemplates", &toolset.resource_templates(), 0))
            }
            ("server/discover", true) => self.discover(&request, revision),
            ("initialize", false) => self.initialize(&request, peer)?,
            ("ping", false) => empty(()),
            ("logging/setLevel", false) => handshake::set_log_level(&request, peer).map(empty)?,
            ("resources/subscribe", false) => subscriptions::subscribe(&request, peer, true).map(empty)?,
            ("resources/unsubscribe", false) => subscriptions::subscribe(&request, peer, false).map(empty)?,
            (method, _) => {
                let reason = format!("there is no method {method} in revision {}", revision.as_str());
                return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, reason, None));
            }
        };
        Ok(Handling::Done(Some(reply)))
    }

    /// Begins a request that runs a toolset's code, so that it can be cancelled and cannot take
    /// others down with it.
    fn start<F>(
        &self,
        mut request: Request,
        exchange: Exchange,
        revision: Revision,
        run: impl FnOnce(Self, Request, Call) -> F,
    ) -> Result<Handling, ErrorData>
    where
        F: Future<Output = Reply> + Send + 'static,
    {
        let Exchange { mut caller, peer, outbox, .. } = exchange;
        let meta = std::mem::take(&mut request.meta);
        if meta.traceparent.is_some() {
            (caller.traceparent, caller.tracestate) = (meta.traceparent, meta.tracestate);
        }
        let (capabilities, log_level, rounds) = match peer.as_deref().map(Peer::state) {
            _ if revision.is_stateless() => (
                meta.capabilities.unwrap_or_default(),
                meta.log_level,
                self.0.sealer.open(&request, &caller)?,
            ),
            Some(state) => {
                (state.capabilities, state.log_level.or(Some(crate::LogLevel::Info)), Default::default())
            }
            None => Default::default(),
        };
        let running = peer.as_ref().map(|peer| peer.start(&request.id));
        let (progress_token, rounds, closing) =
            (meta.progress_token, rounds.into(), Arc::clone(&self.0.closing));
        let context = Context {
            caller,
            revision,
            capabilities,
            log_level,
            progress_token,
            peer,
            outbox,
            rounds,
            closing,
            selection: None.into(),
        };
        let work = run(self.clone(), request, Call(Arc::new(context)));
        Ok(Handling::Running(match running {
            Some((entry, registration)) => Box::pin(Abortable::new(work, registration).map(move |reply| {
                drop(entry);
                reply.ok()
            })),
            None => Box::pin(work.map(Some)),
        }))
    }

    /// The reply for a failure that is not a tool's result.
    fn refuse(&self, request: &Request, call: &Call, failure: Failure) -> Reply {
        let error = match failure.0 {
            Kind::InputRequired => {
                let rounds = std::mem::take(&mut *call.0.rounds.lock());
                match self.0.sealer.input_required(rounds, request, call.caller()) {
                    Ok(result) => return Reply::result(&request.id, &self.0.stamps.input_required, &result),
                    Err(error) => error,
                }
            }
            _ => failure.into_error(
                request.target().unwrap_or_default(),
                request.method == "resources/read",
                call.0.revision,
            ),
        };
        request.refuse(&error)
    }

    fn catalog(&self) -> Arc<Catalog> {
        let Shared { toolset, options, catalog, .. } = &*self.0;
        let is_current = |catalog: &Catalog| {
            toolset.changes().is_none_or(|changes| changes.generation() == catalog.generation)
        };
        if let Some(current) = Some(catalog.read()).filter(|catalog| is_current(catalog)) {
            return Arc::clone(&current);
        }
        let mut catalog = catalog.write();
        if !is_current(&catalog) {
            *catalog = Arc::new(Catalog::new(toolset, options));
        }
        Arc::clone(&catalog)
    }
}

impl Exchange {
    fn known_revision(&self) -> Option<Revision> {
        self.peer.as_ref().and_then(|peer| peer.revision()).or(self.revision)
    }
}

/// Runs a toolset's code, and turns a panic into a failure.
async fn contained<T>(work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or(Err(Failure(Kind::Panicked)))
}
