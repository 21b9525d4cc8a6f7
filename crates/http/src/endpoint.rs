//! The MCP endpoint: its routes, and the methods other than POST.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    response::{IntoResponse, Response},
    routing::{MethodRouter, any},
};
use futures_util::FutureExt;
use http::{HeaderValue, Method, StatusCode, header, request::Parts};
use tokio_util::task::TaskTracker;
use toolyard_mcp::{Caller, Handling, Server};

use crate::{
    Credential, Settings, cors,
    guard::Guards,
    listener::{Occupied, Purpose},
    mirror, oidc,
    refusal::Refusal,
    response,
    session::{self, Session, Sessions},
    work::Work,
};

/// A server on HTTP. Clones share everything.
#[derive(Clone)]
pub struct Endpoint(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) server: Server,
    pub(crate) settings: Settings,
    pub(crate) guards: Guards,
    pub(crate) sessions: Option<Arc<Sessions>>,
    /// Calls that go on after their client has hung up.
    pub(crate) orphans: TaskTracker,
    pub(crate) is_closing: AtomicBool,
}

impl Endpoint {
    /// Puts `server` behind the guards that `settings` describe.
    pub fn new(server: Server, settings: Settings) -> Self {
        let (guards, sessions) = (Guards::new(&settings), settings.sessions.map(Sessions::new));
        Self(Arc::new(Shared {
            server,
            settings,
            guards,
            sessions,
            orphans: TaskTracker::new(),
            is_closing: false.into(),
        }))
    }

    /// A route for each of [`Settings::paths`], and with [`Credential::Oidc`] the metadata that tells
    /// clients where to get a token.
    pub fn router(&self) -> Router {
        match self.0.guards.access.credential {
            Credential::Oidc(_) => self
                .mcp_router()
                .route(oidc::METADATA_PATH, self.metadata_route())
                .route(&format!("{}/{{*resource}}", oidc::METADATA_PATH), self.metadata_route()),
            _ => self.mcp_router(),
        }
    }

    /// [`Settings::paths`] alone, for one of several endpoints in an app.
    pub fn mcp_router(&self) -> Router {
        let paths = self.0.settings.paths.iter().map(|path| path.as_str().trim_end_matches('/'));
        let paths: std::collections::BTreeSet<String> =
            paths.flat_map(|path| [path.into(), format!("{path}/")]).collect();
        let mount = |router: Router<Self>, path: &String| router.route(path, any(answer));
        paths.iter().filter(|path| !path.is_empty()).fold(Router::new(), mount).with_state(self.clone())
    }

    /// The metadata alone, to be put at [`OidcSettings::metadata_path`](crate::OidcSettings::metadata_path).
    pub fn metadata_route(&self) -> MethodRouter {
        any(describe).with_state(self.clone())
    }

    /// What every route does around its own work: preflights, CORS headers and counting.
    pub(crate) async fn wrap(
        &self,
        request: &Parts,
        work: impl Future<Output = Result<Response, Refusal>>,
    ) -> Response {
        let Shared { guards, settings, .. } = &*self.0;
        let answered = match request.method {
            Method::OPTIONS => guards.check_address(request).map(|()| cors::preflight()),
            _ => work.await,
        };
        let refused = |refusal: Refusal| {
            refusal.speaking(mirror::revision(&request.headers).ok().flatten()).into_response()
        };
        let mut response = answered.unwrap_or_else(refused);
        cors::allow(&guards.access.origin, request, &mut response);
        if let Some(metrics) = &settings.metrics {
            metrics.count_response(response.status());
        }
        response
    }

    /// Ends the open streams of changes, which would hold up a shutdown, and fails health checks. Calls go on.
    pub fn close(&self) {
        self.0.is_closing.store(true, Ordering::Relaxed);
        self.0.server.close();
    }

    /// Whether it has been closed.
    pub fn is_closing(&self) -> bool {
        self.0.is_closing.load(Ordering::Relaxed)
    }

    /// Waits for the calls whose clients have hung up.
    pub async fn finished(&self) {
        self.0.orphans.close();
        self.0.orphans.wait().await;
    }

    async fn respond(&self, request: &Parts, body: Body) -> Result<Response, Refusal> {
        let caller = self.0.guards.admit(request).await?;
        match request.method {
            Method::POST => self.post(request, body, caller).await,
            Method::GET => {
                let (_, session) = self.own_session(request, &caller)?;
                Ok(self.stream(request, &session, &caller))
            }
            Method::DELETE => {
                let (sessions, session) = self.own_session(request, &caller)?;
                sessions.close(&session);
                Ok(StatusCode::OK.into_response())
            }
            _ => Err(self.wrong_method()),
        }
    }

    fn own_session(&self, request: &Parts, caller: &Caller) -> Result<(&Sessions, Arc<Session>), Refusal> {
        let revision = mirror::revision(&request.headers)
            .map_err(|error| Refusal::of(StatusCode::BAD_REQUEST, error))?;
        let id = request
            .headers
            .get(session::HEADER)
            .filter(|_| !revision.is_some_and(|named| named.is_stateless()));
        let (sessions, id) = self.0.sessions.as_deref().zip(id).ok_or_else(|| self.wrong_method())?;
        Ok((sessions, sessions.find(id, &caller.principal, request.method == Method::GET)?))
    }

    /// The stream on which a session hears of changes. It does not keep the session alive.
    fn stream(&self, request: &Parts, session: &Session, caller: &Caller) -> Response {
        let (outbox, frames) = tokio::sync::mpsc::channel(16);
        let announcing = self.0.server.announce_changes(Arc::clone(&session.peer), outbox);
        let (replaced, expired) = (session.claim_stream(), caller.expired());
        let streaming = async {
            tokio::select! {
                () = announcing => None,
                _ = replaced => None,
                () = expired => None,
            }
        };
        let work = Work::new(
            Handling::Running(streaming.boxed()),
            Some(frames),
            Occupied::by(request, Purpose::Listening),
        );
        response::events(work.into_frames())
    }

    fn wrong_method(&self) -> Refusal {
        let (allowed, reason) = match self.0.sessions {
            Some(_) => {
                ("GET, POST, DELETE", "send MCP messages with POST; GET and DELETE need an Mcp-Session-Id")
            }
            None => ("POST", "this server is stateless; send MCP messages with POST"),
        };
        Refusal::new(StatusCode::METHOD_NOT_ALLOWED, reason)
            .with(header::ALLOW, HeaderValue::from_static(allowed))
    }
}

async fn answer(State(endpoint): State<Endpoint>, request: Request) -> Response {
    let (request, body) = request.into_parts();
    endpoint.wrap(&request, endpoint.respond(&request, body)).await
}

/// RFC 9728 metadata, which needs no credential.
async fn describe(State(endpoint): State<Endpoint>, request: Parts) -> Response {
    let guards = &endpoint.0.guards;
    let described = guards.check_address(&request).map(|()| match &guards.access.credential {
        Credential::Oidc(oidc) if request.method == Method::GET => {
            response::value(StatusCode::OK, &oidc.metadata())
        }
        _ => StatusCode::METHOD_NOT_ALLOWED.into_response(),
    });
    endpoint.wrap(&request, std::future::ready(described)).await
}
