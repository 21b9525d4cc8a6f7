//! Agreeing on a revision, and what the server says about itself.

use rmcp::model::ErrorData;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Exchange, Options, Server};
use crate::{LogLevel, Peer, Reply, Request, Revision};

/// The members that open a result since 2026-07-28, each followed by a comma.
pub(super) struct Stamps {
    complete: String,
    cacheable: String,
    pub(super) input_required: String,
}

impl Stamps {
    pub(super) fn new(options: &Options) -> Self {
        let meta = json!({"io.modelcontextprotocol/serverInfo": identity(options)});
        let stamp = |kind: &str| format!(r#""resultType":"{kind}","_meta":{meta},"#);
        // A restart may bring other tools, and what a caller may see can depend on its credential.
        let cacheable = stamp("complete") + r#""ttlMs":0,"cacheScope":"private","#;
        Self { complete: stamp("complete"), cacheable, input_required: stamp("input_required") }
    }

    pub(super) fn complete(&self, revision: Revision) -> &str {
        if revision.is_stateless() { &self.complete } else { "" }
    }

    pub(super) fn cacheable(&self, revision: Revision) -> &str {
        if revision.is_stateless() { &self.cacheable } else { "" }
    }
}

fn identity(options: &Options) -> Value {
    json!({"name": options.name, "version": options.version})
}

/// The revision in which to answer a request. A caller that names none, such as a shell script, is
/// answered in the last that needs none named.
pub(super) fn revision_of(request: &Request, exchange: &Exchange) -> Result<Revision, ErrorData> {
    let declared = request.declared_version().map(Revision::parse).transpose()?;
    let implied = (request.method == "server/discover").then_some(Revision::V2026_07_28);
    let revision =
        declared.or(implied).or_else(|| exchange.known_revision()).unwrap_or(Revision::LAST_WITH_HANDSHAKE);
    let missing = match (declared, request.meta.capabilities) {
        _ if !revision.is_stateless() => return Ok(revision),
        (Some(_), Some(_)) => return Ok(revision),
        (None, _) => "protocolVersion",
        (_, None) => "clientCapabilities",
    };
    Err(ErrorData::invalid_params(format!("`_meta` lacks io.modelcontextprotocol/{missing}"), None))
}

pub(super) fn set_log_level(request: &Request, peer: Option<&Peer>) -> Result<(), ErrorData> {
    #[derive(Deserialize)]
    struct Params {
        level: LogLevel,
    }
    let Params { level } = request.params()?;
    if let Some(peer) = peer {
        peer.state().log_level = Some(level);
    }
    Ok(())
}

impl Server {
    pub(super) fn initialize(&self, request: &Request, peer: Option<&Peer>) -> Result<Reply, ErrorData> {
        let params: Value = request.params()?;
        let wanted = params["protocolVersion"].as_str().and_then(|date| Revision::parse(date).ok());
        let revision =
            wanted.filter(|wanted| !wanted.is_stateless()).unwrap_or(Revision::LAST_WITH_HANDSHAKE);
        if let Some(peer) = peer {
            let mut state = peer.state();
            state.revision = Some(revision);
            state.capabilities = Deserialize::deserialize(&params["capabilities"]).unwrap_or_default();
        }
        let mut result = self.introduction(peer.is_some());
        result["protocolVersion"] = revision.as_str().into();
        result["serverInfo"] = identity(&self.0.options);
        Ok(Reply::result(&request.id, "", &result))
    }

    pub(super) fn discover(&self, request: &Request, revision: Revision) -> Reply {
        let mut result = self.introduction(true);
        result["supportedVersions"] = Revision::dates().into();
        Reply::result(&request.id, self.0.stamps.cacheable(revision), &result)
    }

    /// `reachable` says whether the client has a way to hear of changes.
    fn introduction(&self, reachable: bool) -> Value {
        let changes = reachable && self.0.toolset.changes().is_some();
        let mut result = json!({"capabilities": {
            "tools": {"listChanged": changes},
            "resources": {"listChanged": changes, "subscribe": changes},
            "prompts": {"listChanged": changes},
            "completions": {},
            "logging": {},
        }});
        if let Some(instructions) = self.0.toolset.instructions() {
            result["instructions"] = instructions.into();
        }
        result
    }
}
