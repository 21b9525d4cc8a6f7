//! The way to an API: its credentials go on a request, and its response becomes an answer.

use std::{sync::Arc, time::Duration};

use http::{HeaderMap, HeaderValue, StatusCode, header};
use reqwest::Response;
use secrecy::SecretString;
use tokio::time::{Instant, timeout_at};
use toolyard_mcp::{Answer, Call, Caller, Failure};
use toolyard_openapi::Request;
use url::Url;

use crate::{
    Options,
    answer::{self, Wishes, request_failed},
    auth::Proof,
    conceal,
    credentials::{self, Credentials},
    guidance, redirect,
    upstream::Upstream,
};

pub(crate) struct Route {
    pub(crate) base: Url,
    pub(crate) credentials: Arc<Credentials>,
    pub(crate) proofs: Vec<Proof>,
    upstream: Arc<Upstream>,
    max_bytes: Option<usize>,
    timeout: Duration,
}

impl Route {
    pub(crate) fn new(
        base: Url,
        credentials: &Arc<Credentials>,
        upstream: &Arc<Upstream>,
        options: &Options,
    ) -> Self {
        let (credentials, upstream) = (Arc::clone(credentials), Arc::clone(upstream));
        Self {
            base,
            credentials,
            upstream,
            proofs: Vec::new(),
            max_bytes: options.max_bytes,
            timeout: options.timeout,
        }
    }

    /// Makes a call. `reads` says that it changes nothing, whatever its method.
    pub(crate) async fn call(
        &self,
        request: Request,
        reads: bool,
        wishes: Wishes,
        call: &Call,
    ) -> Result<Answer, Failure> {
        tokio::select! {
            biased;
            answer = self.exchange(request, reads, wishes, call.caller()) => answer,
            never = report_waiting(call) => match never {},
        }
    }

    pub(crate) async fn exchange(
        &self,
        mut request: Request,
        reads: bool,
        wishes: Wishes,
        caller: &Caller,
    ) -> Result<Answer, Failure> {
        let (deadline, mut secrets) = (Instant::now() + self.timeout, self.credentials.secrets.clone());
        secrets.extend(credentials::keys_in(&self.base).map(|(_, key)| SecretString::from(&*key)));
        self.add_headers(&mut request.headers, caller)?;
        let response = timeout_at(deadline, self.send(request, reads, &mut secrets)).await;
        let response =
            response.map_err(|_| unsure(&format!("timed out after {:?}", self.timeout), reads))??;
        let guidance =
            guidance::of(response.headers(), &self.base).map(|text| conceal::in_text(text, &secrets));
        answer::read(
            response,
            answer::Reading { max_bytes: self.max_bytes, deadline, guidance, wishes, secrets },
        )
        .await
    }

    /// Headers, from weakest to strongest: ours, the inputs, the operator's, the caller's bearer.
    fn add_headers(&self, headers: &mut HeaderMap, caller: &Caller) -> Result<(), Failure> {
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
        Ok(())
    }

    /// An API that refuses a token has not acted, so the request is sent once more with a new one.
    async fn send(
        &self,
        request: Request,
        reads: bool,
        secrets: &mut Vec<SecretString>,
    ) -> Result<Response, Failure> {
        let again = self.proofs.iter().any(|proof| matches!(proof, Proof::Token(_))).then(|| request.clone());
        let response = self.prove_and_send(request, reads, secrets).await?;
        // After a redirect, it may have.
        match again
            .filter(|_| response.status() == StatusCode::UNAUTHORIZED && !redirect::was_followed(&response))
        {
            Some(request) => self.prove_and_send(request, reads, secrets).await,
            None => Ok(response),
        }
    }

    async fn prove_and_send(
        &self,
        mut request: Request,
        reads: bool,
        secrets: &mut Vec<SecretString>,
    ) -> Result<Response, Failure> {
        for proof in &self.proofs {
            let sent = Box::pin(proof.add(&mut request, &self.upstream, secrets)).await?;
            secrets.push(sent);
        }
        let may_repeat = reads || request.method.is_idempotent();
        redirect::send(&self.upstream, request, may_repeat).await.map_err(|error| match error.kind() {
            std::io::ErrorKind::NotConnected => request_failed(format!(
                "{error}. Check that the API at {} is up",
                self.base.origin().ascii_serialization()
            )),
            _ => unsure(&error.to_string(), reads),
        })
    }
}

fn unsure(cause: &str, reads: bool) -> Failure {
    let advice = match reads {
        true => "Try again, or ask for less",
        false => "The API may have acted on it, so check before you repeat it",
    };
    request_failed(format!("{cause}. {advice}"))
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
