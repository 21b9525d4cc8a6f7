//! Incoming JSON-RPC. The envelope is read in place; a method's own parameters are parsed when it runs.

use std::borrow::Cow;

use bytes::Bytes;
use rmcp::model::ErrorData;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};
use smol_str::SmolStr;

use crate::{LogLevel, Reply, Revision, peer::Capabilities};

const MAX_BATCH: usize = 100;

/// What a client sent.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "nearly every value is a single message")]
pub enum Incoming {
    /// One message.
    Single(Message),
    /// Several, as revision 2025-03-26 allows.
    Batch(Vec<Message>),
}

/// One JSON-RPC message.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "nearly every value is a request")]
pub enum Message {
    /// It needs a reply.
    Request(Request),
    /// `notifications/cancelled`.
    Cancellation(Cancellation),
    /// Any other notification. None calls for action.
    Notification,
    /// The client's answer to a request of ours.
    Response(Response),
    /// It cannot be understood, and this says why.
    Invalid(Invalid),
}

#[derive(Debug, Deserialize)]
pub struct Cancellation {
    #[serde(rename = "requestId")]
    pub(crate) id: RequestId,
}

#[derive(Debug)]
pub struct Response {
    pub(crate) id: Option<u64>,
    /// The result, or the error's message.
    pub(crate) outcome: Result<Value, String>,
}

#[derive(Debug)]
pub struct Invalid {
    id: Option<RequestId>,
    error: ErrorData,
}

impl Invalid {
    pub(crate) fn reply(&self, revision: Option<Revision>) -> Reply {
        match &self.id {
            Some(id) => Reply::error(Some(id), &self.error),
            None => Reply::refusal(&self.error, revision),
        }
    }
}

/// A request, with the parameters that routing needs.
#[derive(Debug)]
pub struct Request {
    pub(crate) id: RequestId,
    pub(crate) method: SmolStr,
    /// The `name` or `uri`.
    pub(crate) target: Option<SmolStr>,
    pub(crate) meta: Meta,
    pub(crate) arguments: Option<Bytes>,
    pub(crate) input_responses: Option<Bytes>,
    pub(crate) state: Option<String>,
    params: Option<Bytes>,
}

#[derive(Debug, Default, Deserialize)]
pub(crate) struct Meta {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    pub(crate) version: Option<SmolStr>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    pub(crate) capabilities: Option<Capabilities>,
    #[serde(rename = "io.modelcontextprotocol/logLevel")]
    pub(crate) log_level: Option<LogLevel>,
    #[serde(rename = "progressToken")]
    pub(crate) progress_token: Option<RequestId>,
    pub(crate) traceparent: Option<SmolStr>,
    pub(crate) tracestate: Option<SmolStr>,
}

impl Request {
    /// The method.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// The name of the tool or prompt, or the URI of the resource.
    pub fn target(&self) -> Option<&str> {
        self.target.as_deref()
    }

    /// The revision that its `_meta` names.
    pub fn declared_version(&self) -> Option<&str> {
        self.meta.version.as_deref()
    }

    /// The reply that refuses it.
    pub fn refuse(&self, error: &ErrorData) -> Reply {
        Reply::error(Some(&self.id), error)
    }

    pub(crate) fn params<T: DeserializeOwned>(&self) -> Result<T, ErrorData> {
        serde_json::from_slice(self.params.as_deref().unwrap_or(b"{}"))
            .map_err(|error| invalid_params(&error))
    }

    pub(crate) fn required_target(&self) -> Result<&SmolStr, ErrorData> {
        let key = if self.method.starts_with("resources/") { "uri" } else { "name" };
        self.target.as_ref().ok_or_else(|| ErrorData::invalid_params(format!("params lack `{key}`"), None))
    }
}

fn invalid_params(error: &serde_json::Error) -> ErrorData {
    ErrorData::invalid_params(format!("invalid params: {error}"), None)
}

/// A string or a number, kept as written so that it returns the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RequestId(SmolStr);

impl RequestId {
    pub(crate) fn null() -> Self {
        Self(SmolStr::new_static("null"))
    }

    fn of(raw: &RawValue) -> Option<Self> {
        raw.get()
            .starts_with(|c: char| c == '"' || c == '-' || c.is_ascii_digit())
            .then(|| Self(raw.get().into()))
    }

    pub(crate) fn as_json(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for RequestId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?;
        Self::of(raw).ok_or_else(|| serde::de::Error::custom("expected a string or a number"))
    }
}

impl Serialize for RequestId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(&self.0).map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "present")]
    id: Option<&'a RawValue>,
    method: Option<&'a RawValue>,
    params: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

/// Tells a null from an absent member.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Routing<'a> {
    name: Option<SmolStr>,
    uri: Option<SmolStr>,
    #[serde(rename = "_meta")]
    meta: Option<Meta>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    input_responses: Option<&'a RawValue>,
    request_state: Option<String>,
}

impl Incoming {
    /// Reads one line of stdio or one HTTP body.
    pub fn parse(bytes: &Bytes) -> Self {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
        if !text.starts_with(b"[") {
            return Self::Single(Message::parse(text, bytes));
        }
        Self::Single(match serde_json::from_slice::<Vec<&RawValue>>(text) {
            Ok(items) if (1..=MAX_BATCH).contains(&items.len()) => {
                return Self::Batch(
                    items.iter().map(|item| Message::parse(item.get().as_bytes(), bytes)).collect(),
                );
            }
            Ok(_) => Message::invalid(None, format!("a batch holds 1 to {MAX_BATCH} messages")),
            Err(error) => Message::not_json(&error),
        })
    }

    /// Its messages.
    pub fn messages(&self) -> &[Message] {
        match self {
            Self::Single(message) => std::slice::from_ref(message),
            Self::Batch(messages) => messages,
        }
    }
}

impl Message {
    /// `text` is a part of `owner`.
    fn parse(text: &[u8], owner: &Bytes) -> Self {
        let envelope = match serde_json::from_slice::<Envelope<'_>>(text) {
            Ok(envelope) if text.starts_with(b"{") => envelope,
            Err(error) if !error.is_data() => return Self::not_json(&error),
            _ => return Self::invalid(None, "a message must be a JSON-RPC object"),
        };
        let id = envelope.id.and_then(RequestId::of);
        if envelope.jsonrpc.is_none_or(|version| version.get() != r#""2.0""#) {
            return Self::invalid(id, r#"`jsonrpc` must be "2.0""#);
        }
        let Some(method) = envelope.method else {
            return Self::response(&envelope)
                .unwrap_or_else(|| Self::invalid(id, "a request needs a `method`"));
        };
        let Ok(method) = serde_json::from_str::<SmolStr>(method.get()) else {
            return Self::invalid(id, "`method` must be a string");
        };
        let params = envelope.params.map_or("{}", RawValue::get);
        let id = match (id, envelope.id) {
            (Some(id), _) => id,
            (None, Some(_)) => return Self::invalid(None, "`id` must be a string or a number"),
            (None, None) if method != "notifications/cancelled" => return Self::Notification,
            (None, None) => {
                return serde_json::from_str(params).map_or(Self::Notification, Self::Cancellation);
            }
        };
        let routing: Routing<'_> = match serde_json::from_str(params) {
            Ok(routing) if params.starts_with('{') => routing,
            failed => {
                let not_object = || ErrorData::invalid_params("params must be an object", None);
                let error = failed
                    .err()
                    .filter(|_| params.starts_with('{'))
                    .map_or_else(not_object, |e| invalid_params(&e));
                return Self::Invalid(Invalid { id: Some(id), error });
            }
        };
        let share = |raw: &RawValue| owner.slice_ref(raw.get().as_bytes());
        Self::Request(Request {
            id,
            target: if method.starts_with("resources/") { routing.uri } else { routing.name },
            method,
            meta: routing.meta.unwrap_or_default(),
            arguments: routing.arguments.map(share),
            input_responses: routing.input_responses.map(share),
            state: routing.request_state,
            params: envelope.params.map(share),
        })
    }

    fn response(envelope: &Envelope<'_>) -> Option<Self> {
        let value = |raw: &RawValue| serde_json::from_str::<Value>(raw.get()).unwrap_or_default();
        let outcome = match (envelope.result, envelope.error) {
            (_, Some(error)) => Err(value(error)["message"].as_str().unwrap_or("no reason given").to_owned()),
            (result, None) => Ok(value(result?)),
        };
        Some(Self::Response(Response { id: envelope.id.and_then(|id| id.get().parse().ok()), outcome }))
    }

    fn not_json(error: &serde_json::Error) -> Self {
        Self::Invalid(Invalid {
            id: None,
            error: ErrorData::parse_error(format!("not valid JSON: {error}"), None),
        })
    }

    pub(crate) fn invalid(id: Option<RequestId>, reason: impl Into<Cow<'static, str>>) -> Self {
        Self::Invalid(Invalid { id, error: ErrorData::invalid_request(reason, None) })
    }
}
