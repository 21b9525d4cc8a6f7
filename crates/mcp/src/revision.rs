//! The protocol's revisions, and what sets them apart.

use rmcp::model::{ErrorCode, ErrorData};
use serde_json::json;

/// A revision of the protocol, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Revision {
    V2024_11_05,
    V2025_03_26,
    V2025_06_18,
    V2025_11_25,
    V2026_07_28,
}

impl Revision {
    /// Every revision that the kernel speaks.
    pub const ALL: [Self; 5] =
        [Self::V2024_11_05, Self::V2025_03_26, Self::V2025_06_18, Self::V2025_11_25, Self::V2026_07_28];
    /// The last that opens with `initialize`.
    pub(crate) const LAST_WITH_HANDSHAKE: Self = Self::V2025_11_25;

    /// Its date.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::V2024_11_05 => "2024-11-05",
            Self::V2025_03_26 => "2025-03-26",
            Self::V2025_06_18 => "2025-06-18",
            Self::V2025_11_25 => "2025-11-25",
            Self::V2026_07_28 => "2026-07-28",
        }
    }

    /// The revision of that date, or the error that tells a client which there are.
    pub fn parse(date: &str) -> Result<Self, ErrorData> {
        Self::ALL.into_iter().find(|revision| revision.as_str() == date).ok_or_else(|| {
            let data = json!({"supported": Self::dates(), "requested": date});
            ErrorData::new(
                ErrorCode::UNSUPPORTED_PROTOCOL_VERSION,
                "unsupported protocol version",
                Some(data),
            )
        })
    }

    /// Newest first.
    pub(crate) fn dates() -> Vec<&'static str> {
        Self::ALL.into_iter().rev().map(Self::as_str).collect()
    }

    /// Whether each request stands alone: no handshake, no session, no requests from the server.
    pub fn is_stateless(self) -> bool {
        self > Self::LAST_WITH_HANDSHAKE
    }

    pub(crate) fn has_batches(self) -> bool {
        self < Self::V2025_06_18
    }
}
