//! Outgoing messages, as bytes.

use bytes::Bytes;
use rmcp::model::{ErrorCode, ErrorData};
use serde::Serialize;
use smallvec::{SmallVec, smallvec};
use tokio::sync::mpsc;

use crate::{Revision, message::RequestId};

/// Where the messages go that a request gives rise to before its reply.
pub type Outbox = mpsc::Sender<Frame>;

/// One JSON-RPC message on one line. It comes in parts, so that a long list is never copied.
#[derive(Clone, Debug)]
pub struct Frame(SmallVec<[Bytes; 2]>);

impl Frame {
    /// Its length in bytes.
    pub fn size(&self) -> usize {
        self.0.iter().map(Bytes::len).sum()
    }

    /// Its parts, in order.
    pub fn into_parts(self) -> impl ExactSizeIterator<Item = Bytes> + Send + Unpin {
        self.0.into_iter()
    }

    pub(crate) fn notification(method: &str, params: &impl Serialize) -> Self {
        Self::of(&serde_json::json!({"jsonrpc": "2.0", "method": method, "params": params}))
    }

    pub(crate) fn request(id: u64, method: &str, params: &impl Serialize) -> Self {
        Self::of(&serde_json::json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
    }

    fn of(message: &impl Serialize) -> Self {
        let mut bytes = Vec::new();
        write_json(&mut bytes, message);
        Self(smallvec![bytes.into()])
    }
}

/// The answer to a request.
#[derive(Clone, Debug)]
pub struct Reply {
    /// The message.
    pub frame: Frame,
    /// Its code, if it is an error.
    pub error: Option<ErrorCode>,
}

impl Reply {
    /// The code for a server that has no room for more work just now.
    pub const BUSY: ErrorCode = ErrorCode(-32000);

    /// An error that belongs to no request that could be read.
    pub fn refusal(error: &ErrorData, revision: Option<Revision>) -> Self {
        // JSON-RPC asks for a null id, and the later revisions' schemas forbid it.
        let id = revision.is_none_or(|revision| revision < Revision::V2025_11_25).then(RequestId::null);
        Self::error(id.as_ref(), error)
    }

    pub(crate) fn error(id: Option<&RequestId>, error: &ErrorData) -> Self {
        let mut bytes = opening(id, "error");
        write_json(&mut bytes, error);
        bytes.push(b'}');
        Self { frame: Frame(smallvec![bytes.into()]), error: Some(error.code) }
    }

    /// A result of the members in `stamp`, each followed by a comma, and then those of `result`.
    pub(crate) fn result(id: &RequestId, stamp: &str, result: &impl Serialize) -> Self {
        let mut bytes = stamped(id, stamp);
        let members = bytes.len();
        write_json(&mut bytes, result);
        if bytes.len() == members + 2 && !stamp.is_empty() {
            bytes.drain(members - 1..=members);
        } else {
            bytes.remove(members);
        }
        bytes.push(b'}');
        Self { frame: Frame(smallvec![bytes.into()]), error: None }
    }

    pub(crate) fn list(id: &RequestId, stamp: &str, list: &SerializedList) -> Self {
        Self { frame: Frame(smallvec![stamped(id, stamp).into(), list.0.clone()]), error: None }
    }

    pub(crate) fn batch(replies: Vec<Self>) -> Self {
        let mut parts = SmallVec::new();
        for reply in replies {
            parts.push(Bytes::from_static(if parts.is_empty() { b"[" } else { b"," }));
            parts.extend(reply.frame.0);
        }
        parts.push(Bytes::from_static(b"]"));
        Self { frame: Frame(parts), error: None }
    }
}

/// The end of a reply that lists things, written once and shared by all who ask.
pub(crate) struct SerializedList(Bytes);

impl SerializedList {
    pub(crate) fn new(key: &str, items: &impl Serialize, capacity: usize) -> Self {
        let mut bytes = Vec::with_capacity(capacity);
        write_json(&mut bytes, &key);
        bytes.push(b':');
        write_json(&mut bytes, items);
        bytes.extend(b"}}");
        Self(bytes.into())
    }
}

fn opening(id: Option<&RequestId>, key: &str) -> Vec<u8> {
    let mut text = String::with_capacity(512);
    text.push_str(r#"{"jsonrpc":"2.0","#);
    if let Some(id) = id {
        text.extend([r#""id":"#, id.as_json(), ","]);
    }
    text.extend(["\"", key, "\":"]);
    text.into_bytes()
}

fn stamped(id: &RequestId, stamp: &str) -> Vec<u8> {
    let mut bytes = opening(Some(id), "result");
    bytes.push(b'{');
    bytes.extend_from_slice(stamp.as_bytes());
    bytes
}

fn write_json(bytes: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(bytes, value).expect("protocol types have string keys and serialise into memory");
}
