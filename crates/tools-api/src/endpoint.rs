//! One operation, as something to call.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use http::{HeaderMap, HeaderValue, header};
use tokio::{
    sync::OnceCell,
    time::{Instant, timeout_at},
};
use toolyard_mcp::{
    Answer, Arguments, Call, Caller, Failure, Handler, Selection,
    model::{ContentBlock, Resource},
};
use toolyard_openapi::{Document, Operation, Request};
use url::Url;

use crate::{
    answer::{self, request_failed},
    credentials::{self, Credentials},
    guidance,
    inputs::Inputs,
    redirect,
    upstream::Upstream,
};

/// Of an operation's description, tool search reads this much.
const SEARCHED_BYTES: usize = 400;

/// What the operations of one document share.
pub(crate) struct Api {
    pub(crate) document: Document,
    pub(crate) upstream: Arc<Upstream>,
    pub(crate) max_bytes: Option<usize>,
    pub(crate) timeout: Duration,
}

pub(crate) struct Endpoint {
    pub(crate) api: Arc<Api>,
    pub(crate) operation: Operation,
    pub(crate) base: Url,
    pub(crate) credentials: Arc<Credentials>,
    pub(crate) inputs: Inputs,
    /// The reference page, if there are pages.
    pub(crate) link: Option<Resource>,
    /// These two need the responses, which start-up does not parse.
    pub(crate) accept: OnceCell<HeaderValue>,
    pub(crate) page: OnceCell<String>,
}

impl Handler for Endpoint {
    fn adjust(&self, arguments: &mut Arguments) {
        self.inputs.adjust(arguments, &self.operation);
    }

    fn details(&self) -> String {
        let Operation { description, parameters, .. } = &self.operation;
        let description = description.as_deref().unwrap_or_default();
        let opening = &description[..description.floor_char_boundary(SEARCHED_BYTES)];
        let names = parameters.iter().map(|parameter| parameter.name.as_str());
        self.operation.tags().chain(names).chain([opening]).collect::<Vec<_>>().join(" ")
    }

    fn call(
        self: Arc<Self>,
        mut arguments: Arguments,
        call: Call,
    ) -> BoxFuture<'static, Result<Answer, Failure>> {
        Box::pin(async move {
            let selection = self.inputs.selection(&mut arguments)?.or_else(|| call.take_selection());
            let request = self.request(arguments, call.caller()).await?;
            let mut answer = tokio::select! {
                biased;
                answer = self.exchange(request, selection) => answer?,
                never = report_waiting(&call) => match never {},
            };
            answer.content.extend(self.link.clone().map(ContentBlock::resource_link));
            Ok(answer)
        })
    }
}

impl Endpoint {
    /// Headers, from weakest to strongest: ours, the inputs, the operator's, the caller's bearer.
    async fn request(self: &Arc<Self>, arguments: Arguments, caller: &Caller) -> Result<Request, Failure> {
        let values = self.inputs.values(arguments, &self.operation)?;
        let mut request = self.operation.request(&self.base, &values).map_err(Failure::invalid)?;
        let accept = self.once(&self.accept, |document, operation| {
            HeaderValue::try_from(document.accept(operation)).unwrap_or(HeaderValue::from_static("*/*"))
        });
        let headers = &mut request.headers;
        headers.entry(header::ACCEPT).or_insert(accept.await?.clone());
        add_trace(headers, caller);
        for (name, value) in &self.credentials.headers {
            // The operator's cookies join the call's own.
            let joined = headers.get(name).filter(|_| name == header::COOKIE).and_then(|own| {
                HeaderValue::from_bytes(&[value.as_bytes(), own.as_bytes()].join(&b"; "[..])).ok()
            });
            let has_boundary =
                || headers.get(name).is_some_and(|own| own.as_bytes().starts_with(b"multipart/"));
            if name != header::CONTENT_TYPE || !has_boundary() {
                headers.insert(name, joined.unwrap_or_else(|| value.clone()));
            }
        }
        if let Some(bearer) = caller.bearer.as_deref().filter(|_| self.credentials.takes_callers_bearer) {
            let bearer = credentials::bearer(bearer)
                .ok_or_else(|| request_failed("the bearer is not valid in a header"))?;
            headers.insert(header::AUTHORIZATION, bearer);
        }
        Ok(request)
    }

    async fn exchange(&self, request: Request, selection: Option<Selection>) -> Result<Answer, Failure> {
        let Api { upstream, max_bytes, timeout, .. } = &*self.api;
        let deadline = Instant::now() + *timeout;
        let cause = match timeout_at(deadline, redirect::send(upstream, request)).await {
            Ok(Ok(response)) => {
                let guidance = guidance::of(response.headers(), &self.base);
                let reading = answer::Reading { max_bytes: *max_bytes, deadline, selection, guidance };
                return answer::read(response, reading).await;
            }
            Ok(Err(error)) if error.kind() == std::io::ErrorKind::NotConnected => {
                let origin = self.base.origin().ascii_serialization();
                return Err(request_failed(format!("{error}. Check that the API at {origin} is up")));
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("timed out after {timeout:?}"),
        };
        let advice = match self.operation.method.is_safe() {
            true => "Try again, or ask for less",
            false => "The API may have acted on it, so check before you repeat it",
        };
        Err(request_failed(format!("{cause}. {advice}")))
    }

    pub(crate) async fn page(self: &Arc<Self>) -> Result<&String, Failure> {
        self.once(&self.page, |document, operation| document.reader().page(operation)).await
    }

    /// Fills `cell` from the document, off the async threads, since that may parse or fetch.
    async fn once<'e, T: Send + 'static>(
        self: &Arc<Self>,
        cell: &'e OnceCell<T>,
        make: fn(&Document, &Operation) -> T,
    ) -> Result<&'e T, Failure> {
        let made = || {
            let endpoint = Arc::clone(self);
            tokio::task::spawn_blocking(move || make(&endpoint.api.document, &endpoint.operation))
        };
        Ok(cell.get_or_try_init(made).await?)
    }
}

/// Passes on the caller's W3C trace context, if it is well-formed.
fn add_trace(headers: &mut HeaderMap, caller: &Caller) {
    let is_well_formed = |parent: &&str| {
        parent.split('-').map(str::len).eq([2, 32, 16, 2])
            && parent.bytes().all(|byte| b"0123456789abcdef-".contains(&byte))
    };
    let Some(parent) = caller.traceparent.as_deref().filter(is_well_formed) else { return };
    let state = caller.tracestate.as_deref().filter(|state| state.len() <= 512);
    for (name, text) in [("traceparent", Some(parent)), ("tracestate", state)] {
        if let Some(value) = text.and_then(|text| HeaderValue::from_str(text).ok()) {
            headers.entry(name).or_insert(value);
        }
    }
}

/// Tells a client that asked for progress, each second, that a slow call is still alive.
async fn report_waiting(call: &Call) -> std::convert::Infallible {
    let mut seconds = 0.0;
    while call.wants_progress() {
        tokio::time::sleep(Duration::from_secs(1)).await;
        seconds += 1.0;
        call.progress(seconds, None, "waiting for the API");
    }
    std::future::pending().await
}
