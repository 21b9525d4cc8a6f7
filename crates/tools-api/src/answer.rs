//! An API's response as a tool's answer. It is read only as far as it is shown, and never checked
//! against the document.

use std::{io, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use encoding_rs::{Encoding, UTF_8};
use http::{StatusCode, header};
use mime::Mime;
use reqwest::Response;
use secrecy::SecretString;
use tokio::time::{Instant, timeout_at};
use toolyard_client::{read_past, redirect_target};
use toolyard_mcp::{
    Answer, Failure, Selection,
    model::{ContentBlock, ResourceContents},
};
use toolyard_openapi::{MediaKind, redacted};

use crate::{conceal, files, graphql};

const TEXT_BYTES: usize = 256 << 10;
const PICTURE_BYTES: usize = 3 << 20;
const ERROR_BYTES: usize = 8192;
/// Past the cut, a body of unknown length is counted for this long and this far, and not kept.
const COUNTING: (Duration, u64) = (Duration::from_millis(200), 4 << 20);

pub(crate) fn request_failed(cause: impl std::fmt::Display) -> Failure {
    Failure::new(format!("the request failed: {cause}"))
}

/// What one call wants done with its answer.
#[derive(Default)]
pub(crate) struct Wishes {
    pub(crate) selection: Option<Selection>,
    pub(crate) destination: Option<files::Destination>,
    /// Look for `errors` in it.
    pub(crate) is_graphql: bool,
    /// It is not for a model, so do not cut it.
    pub(crate) is_whole: bool,
}

/// How to read a response.
pub(crate) struct Reading {
    pub(crate) max_bytes: Option<usize>,
    pub(crate) deadline: Instant,
    pub(crate) wishes: Wishes,
    /// Those that were sent. They are taken out of text before it is selected from, cut or saved.
    pub(crate) secrets: Vec<SecretString>,
    /// What its headers say of paging and waiting.
    pub(crate) guidance: Option<String>,
}

pub(crate) async fn read(mut response: Response, reading: Reading) -> Result<Answer, Failure> {
    let Reading { max_bytes, deadline, wishes, secrets, guidance } = reading;
    let Wishes { selection, destination, is_graphql, is_whole } = wishes;
    let (status, declared_size) = (response.status(), response.content_length());
    let media_type =
        response.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()?.parse().ok());
    let media_type: Mime = media_type.unwrap_or(mime::APPLICATION_OCTET_STREAM);
    let limit = match max_bytes {
        _ if !status.is_success() => ERROR_BYTES,
        _ if is_whole || destination.is_some() => files::MAX_BYTES,
        None if is_picture(&media_type) => PICTURE_BYTES,
        bytes => bytes.unwrap_or(TEXT_BYTES),
    };
    let selection = selection.filter(|_| status.is_success());
    let wanted = if selection.is_some() || is_graphql && status.is_success() {
        limit.max(Selection::MAX_INPUT_BYTES)
    } else {
        limit
    };
    let (wanted, mut bytes) = (wanted.saturating_add(conceal::margin(&secrets)), Vec::new());
    let arrival = timeout_at(deadline, read_past(&mut response, &mut bytes, wanted)).await;
    let arrival = arrival.unwrap_or_else(|_| Err(io::Error::other("it had not ended when the time ran out")));
    let seen = bytes.len() as u64;
    let mut body = Body { is_whole: arrival.is_ok() && seen <= wanted as u64, bytes, media_type };
    let (mut size, mut note) = (declared_size.or(body.is_whole.then_some(seen)), None);
    // An error is shown as text, whatever it is.
    if !secrets.is_empty() && (body.is_text() || !status.is_success()) {
        body.conceal(&secrets);
        // What was read may end inside a secret.
        let unsure = if body.is_whole { 0 } else { conceal::margin(&secrets) };
        body.bytes.truncate(body.bytes.len().saturating_sub(unsure));
    }
    let errors = (is_graphql && body.is_whole).then(|| graphql::errors(&body.bytes)).flatten();
    if let Some(selection) = selection.filter(|_| arrival.is_ok() && seen > 0 && body.is_text()) {
        let (is_whole, text) = (body.is_whole, body.into_text());
        let part;
        (part, note) = selection.apply(text).await?;
        let media_type = if note.is_none() { mime::APPLICATION_JSON } else { mime::TEXT_PLAIN_UTF_8 };
        size = if is_whole { Some(part.len() as u64) } else { size };
        body = Body { bytes: part.into_bytes(), media_type, is_whole };
    }
    body.is_whole &= body.bytes.len() <= limit;
    body.bytes.truncate(limit);

    if !status.is_success() {
        return Err(refusal(&response, guidance, body));
    }
    if let Err(cause) = arrival {
        let received = if body.is_text() { body.into_text() } else { String::new() };
        let said = format!(
            "the API answered {}, but its body broke off after {seen} bytes: {cause}",
            status_line(status)
        );
        return Err(request_failed(format!("{said}\n{received}").trim_end()));
    }
    let mut answer = match (destination, size) {
        (Some(destination), _) => body.save(destination, status).await?,
        _ if body.is_whole => body.into_answer(status),
        (_, Some(size)) => Answer::text(body.into_cut_text(Size::Exactly(size))),
        (_, None) => Answer::text(body.into_cut_text(count_rest(&mut response, seen).await)),
    };
    answer.is_error = errors.is_some();
    answer.content.extend([errors, note, guidance].into_iter().flatten().map(ContentBlock::text));
    Ok(answer)
}

fn status_line(status: StatusCode) -> String {
    format!("HTTP {} {}", status.as_u16(), status.canonical_reason().unwrap_or_default()).trim_end().into()
}

fn refusal(response: &Response, guidance: Option<String>, body: Body) -> Failure {
    let mut lines = vec![status_line(response.status())];
    lines.extend(
        redirect_target(response)
            .map(|target| format!("The redirect to {} was not followed.", redacted(&target))),
    );
    lines.extend(guidance);
    let mark = if body.is_whole { "" } else { " […]" };
    lines.extend((!body.bytes.is_empty()).then(|| body.into_text() + mark));
    Failure::new(lines.join("\n"))
}

/// The kinds that models can look at.
fn is_picture(media_type: &Mime) -> bool {
    matches!(media_type.essence_str(), "image/png" | "image/jpeg" | "image/gif" | "image/webp")
}

#[derive(Clone, Copy)]
enum Size {
    Exactly(u64),
    AtLeast(u64),
}

async fn count_rest(response: &mut Response, mut seen: u64) -> Size {
    let (deadline, most) = (Instant::now() + COUNTING.0, seen + COUNTING.1);
    while seen < most && Instant::now() < deadline {
        match timeout_at(deadline, response.chunk()).await {
            Ok(Ok(Some(chunk))) => seen += chunk.len() as u64,
            Ok(Ok(None)) => return Size::Exactly(seen),
            _ => break,
        }
    }
    Size::AtLeast(seen)
}

#[derive(Clone)]
struct Body {
    bytes: Vec<u8>,
    media_type: Mime,
    is_whole: bool,
}

impl Body {
    fn conceal(&mut self, secrets: &[secrecy::SecretString]) {
        conceal::in_bytes(&mut self.bytes, secrets);
        // In UTF-16 a secret has other bytes, and each ASCII letter a zero beside it.
        if self.bytes.contains(&0) {
            let text = self.clone().into_text();
            let clean = conceal::in_text(text.clone(), secrets);
            if clean != text {
                (self.bytes, self.media_type) = (clean.into_bytes(), mime::TEXT_PLAIN_UTF_8);
            }
        }
    }

    /// Vendors' types and `application/octet-stream` hold text as often as not, so those are looked at.
    fn is_text(&self) -> bool {
        let is_opaque = matches!(self.media_type.type_().as_str(), "image" | "audio" | "video" | "font")
            || matches!(
                self.media_type.subtype().as_str(),
                "pdf" | "zip" | "gzip" | "protobuf" | "x-protobuf"
            );
        match MediaKind::of(self.media_type.essence_str()) {
            MediaKind::Json | MediaKind::Text | MediaKind::Form => true,
            _ if is_opaque
                || self.bytes.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) =>
            {
                false
            }
            _ => str::from_utf8(&self.bytes)
                .err()
                .is_none_or(|error| !self.is_whole && error.error_len().is_none()),
        }
    }

    /// A character that the cut has split is left out.
    fn into_text(self) -> String {
        let charset = self
            .media_type
            .get_param(mime::CHARSET)
            .and_then(|name| Encoding::for_label(name.as_str().as_bytes()));
        let mut decoder = charset.unwrap_or(UTF_8).new_decoder();
        let mut text =
            String::with_capacity(decoder.max_utf8_buffer_length(self.bytes.len()).unwrap_or_default());
        let _ = decoder.decode_to_string(&self.bytes, &mut text, self.is_whole);
        text
    }

    fn into_cut_text(self, size: Size) -> String {
        let (total, caveat) = match size {
            Size::Exactly(total) => (total, ""),
            Size::AtLeast(total) => (total, " the whole is longer still and was not read;"),
        };
        if !self.is_text() {
            let (media_type, limit) = (self.media_type.essence_str(), self.bytes.len());
            return format!(
                "[truncated: 0 of {total} bytes shown;{caveat} {media_type} is of no use in part, and the limit is \
                 {limit} bytes. Ask for something smaller, or have --max-bytes raised]"
            );
        }
        let kept = self.bytes.len();
        let text = self.into_text();
        let shown = text.len().min(kept);
        format!(
            "{text}\n[truncated: {shown} of {total} bytes shown;{caveat} ask for less, with a filter or a smaller page]"
        )
    }

    async fn save(self, destination: files::Destination, status: StatusCode) -> Result<Answer, Failure> {
        let (status, size) = (status_line(status), self.bytes.len());
        let saved = match self.is_whole {
            true => destination.save(self.bytes).await,
            false => Err(io::Error::other(format!("it is over {} MiB", files::MAX_BYTES >> 20))),
        };
        let path = saved.map_err(|error| {
            Failure::new(format!("the API answered {status}, but its body was not saved: {error}"))
        })?;
        Ok(Answer::text(format!(
            "{status}: saved {size} bytes of {} to {}",
            self.media_type.essence_str(),
            path.display()
        )))
    }

    fn into_answer(self, status: StatusCode) -> Answer {
        if self.bytes.is_empty() {
            return Answer::text(status_line(status));
        }
        if self.is_text() {
            return Answer::text(self.into_text());
        }
        let (data, media_type) = (BASE64_STANDARD.encode(&self.bytes), self.media_type.essence_str());
        if is_picture(&self.media_type) {
            return ContentBlock::image(data, media_type).into();
        }
        if self.media_type.type_() == mime::AUDIO {
            return ContentBlock::audio(data, media_type).into();
        }
        // Many clients show a model nothing of a blob.
        let caption = format!("{}: {} bytes of {media_type}", status_line(status), self.bytes.len());
        let blob = ResourceContents::blob(data, "api-answer://body").with_mime_type(media_type);
        Answer::from(ContentBlock::resource(blob)).and(ContentBlock::text(caption))
    }
}
