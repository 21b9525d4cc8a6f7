//! How an endpoint behaves.

use std::{fmt, num::NonZeroU32, str::FromStr, time::Duration};

use crate::{Credential, HostRule, Metrics, OriginRule};

/// How an endpoint behaves. The default suits a listener on loopback.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Where it is mounted.
    pub paths: Vec<MountPath>,
    /// Who may use it.
    pub access: Access,
    /// `None` makes it stateless.
    pub sessions: Option<SessionLimits>,
    /// How often each account may ask.
    pub rate: Option<Rate>,
    /// The largest request body.
    pub max_body_bytes: usize,
    /// How long a body may take to arrive.
    pub body_deadline: Duration,
    /// Whether to answer with a stream of events whenever the client takes one, rather than only when there is more than a reply.
    pub prefers_events: bool,
    /// Whether a call with no session gets one if the toolset begins to keep something for it.
    pub adopts_calls: bool,
    /// What `/health` says besides its usual fields.
    pub health: serde_json::Map<String, serde_json::Value>,
    /// Where to count requests and sessions.
    pub metrics: Option<Metrics>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            paths: vec![MountPath("/mcp".into())],
            access: Access::default(),
            sessions: Some(SessionLimits::default()),
            rate: None,
            max_body_bytes: 4 << 20,
            body_deadline: Duration::from_secs(30),
            prefers_events: false,
            adopts_calls: false,
            health: serde_json::Map::new(),
            metrics: None,
        }
    }
}

/// What a request must show to be let in.
#[derive(Clone, Debug)]
pub struct Access {
    /// The name of these rules, for logs.
    pub mode: &'static str,
    /// Whether to refuse `Forwarded`, `X-Forwarded-For` and their kin. They are never believed.
    pub refuse_forwarded: bool,
    /// The `Host` that it may name.
    pub host: HostRule,
    /// The web page that it may come from.
    pub origin: OriginRule,
    /// The credential that it must bring.
    pub credential: Credential,
}

impl Default for Access {
    fn default() -> Self {
        Self {
            mode: "default",
            refuse_forwarded: false,
            host: HostRule::Names(Vec::new()),
            origin: OriginRule { allowed: None, own_loopback: true },
            credential: Credential::None,
        }
    }
}

/// How many sessions there may be, and for how long. A running call is never cut short by these.
#[derive(Clone, Copy, Debug)]
pub struct SessionLimits {
    /// The most that are open at once.
    pub most: usize,
    /// How long one may go without a request.
    pub idle: Option<Duration>,
    /// How long one may last, however busy.
    pub lifetime: Option<Duration>,
}

impl Default for SessionLimits {
    fn default() -> Self {
        Self { most: 1000, idle: Some(Duration::from_secs(1800)), lifetime: None }
    }
}

/// A limit on requests.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    /// The steady rate.
    pub per_minute: NonZeroU32,
    /// How many may come at once.
    pub burst: NonZeroU32,
}

/// A URL path that needs no escaping.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MountPath(String);

impl MountPath {
    /// The path, which ends in a slash only if it is the root.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for MountPath {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let segments: Vec<&str> = text.trim().split('/').filter(|segment| !segment.is_empty()).collect();
        let is_plain =
            |segment: &&str| segment.chars().all(|c| c.is_ascii_alphanumeric() || "._~-".contains(c));
        if text.trim().is_empty() || !segments.iter().all(is_plain) {
            return Err("a path holds only /, letters, digits and . _ ~ -");
        }
        match segments[..] {
            _ if segments.contains(&".") || segments.contains(&"..") => Err("a path has no . or .. segment"),
            ["health" | "metrics"] | [".well-known", ..] => Err("the server itself answers at that path"),
            _ => Ok(Self(format!("/{}", segments.join("/")))),
        }
    }
}

impl fmt::Display for MountPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
