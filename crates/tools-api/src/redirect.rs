//! Following an API's redirects, without carrying anything of ours to another origin.

use std::io;

use http::{HeaderMap, Method, StatusCode, header};
use reqwest::Response;
use toolyard_client::redirect_target;
use toolyard_openapi::Request;
use url::Url;

use crate::upstream::Upstream;

const MOST: usize = 10;

#[derive(Clone)]
struct Followed;

/// Whether [`send`] came to this response by a redirect.
pub(crate) fn was_followed(response: &Response) -> bool {
    response.extensions().get::<Followed>().is_some()
}

/// The last response of the chain: the answer, or a redirect that is not safe to follow. With `may_repeat`, a request
/// is sent once more if the connection breaks before there is a response.
pub(crate) async fn send(
    upstream: &Upstream,
    mut request: Request,
    mut may_repeat: bool,
) -> io::Result<Response> {
    for hop in 0..=MOST {
        let mut response = match upstream.send(request.clone()).await {
            Err(error) if may_repeat && error.kind() == io::ErrorKind::Other => {
                may_repeat = false;
                upstream.send(request.clone()).await?
            }
            response => response?,
        };
        if hop > 0 {
            response.extensions_mut().insert(Followed);
        }
        match redirect_target(&response).and_then(|target| next(request, response.status(), target)) {
            Some(next) => request = next,
            None => return Ok(response),
        }
    }
    Err(io::Error::other(format!("the API redirected more than {MOST} times")))
}

fn next(mut request: Request, status: StatusCode, target: Url) -> Option<Request> {
    match (status, &request.method) {
        (_, &Method::HEAD) => {}
        (StatusCode::SEE_OTHER, _) | (StatusCode::FOUND, &Method::POST) => {
            (request.method, request.body) = (Method::GET, None);
            request.headers.remove(header::CONTENT_TYPE);
        }
        // Browsers would make a GET of it, which looks like success though nothing was written.
        (StatusCode::MOVED_PERMANENTLY, &Method::POST) => return None,
        _ => {}
    }
    if target.origin() != request.url.origin() {
        // Downloads move to storage hosts, which speak HTTPS. Plain HTTP on another host is how
        // an open redirect would reach into the server's own network.
        let is_safe = target.scheme() == "https"
            || (request.url.scheme() == "http" && target.host() == request.url.host());
        if !is_safe || request.body.is_some() || ![Method::GET, Method::HEAD].contains(&request.method) {
            return None;
        }
        request.headers = HeaderMap::new();
    }
    Some(Request { url: target, ..request })
}
