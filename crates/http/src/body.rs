//! Reading a request's body within its size and time.

use std::time::Duration;

use axum::body::Body;
use bytes::Bytes;
use http::{HeaderMap, StatusCode, header};
use http_body::Body as _;
use http_body_util::{BodyExt, LengthLimitError, Limited};

use crate::{Settings, refusal::Refusal};

pub(crate) async fn read(mut body: Body, headers: &HeaderMap, settings: &Settings) -> Result<Bytes, Refusal> {
    let limit = settings.max_body_bytes;
    if body.size_hint().lower() <= limit as u64 {
        match tokio::time::timeout(settings.body_deadline, Limited::new(&mut body, limit).collect()).await {
            Ok(Ok(collected)) => return Ok(collected.to_bytes()),
            Ok(Err(error)) if error.is::<LengthLimitError>() => {}
            Ok(Err(_)) => return Err(Refusal::new(StatusCode::BAD_REQUEST, "the body broke off")),
            Err(_) => {
                return Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time"));
            }
        }
    }
    // Most clients read no answer until they have sent everything, and would see only a reset.
    if !headers.contains_key(header::EXPECT) {
        tokio::spawn(tokio::time::timeout(Duration::from_secs(2), async move {
            while let Some(Ok(_)) = body.frame().await {}
        }));
    }
    let reason = format!("the body is over the limit of {limit} bytes, which --max-body-bytes sets");
    Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, reason))
}
