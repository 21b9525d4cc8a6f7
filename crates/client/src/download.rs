//! Getting a file of bounded size, with no credential.

use std::{io, time::Duration};

use reqwest::{
    Client, Url,
    header::{ACCEPT, CONTENT_TYPE, HeaderValue},
};

use crate::{explain, read_past, redirect_target};

const REDIRECTS: usize = 5;

/// What to ask for, and how much to take.
#[derive(Clone, Copy)]
pub struct Download {
    /// The `Accept` header.
    pub accept: &'static str,
    /// Reading stops once there are more bytes than this. The caller says what that means.
    pub limit: usize,
    /// For each request, with its body.
    pub timeout: Duration,
}

/// How a [`Download`] ended.
pub enum Downloaded {
    /// The body, and its `Content-Type`.
    File(Vec<u8>, Option<HeaderValue>),
    /// A redirect that was not to be followed.
    Elsewhere(Url),
}

impl Download {
    /// Gets `url`, by way of the redirects that `may_follow` allows. Any other status but a success is an error.
    pub async fn get(
        self,
        client: &Client,
        mut url: Url,
        may_follow: impl Fn(&Url) -> bool,
    ) -> io::Result<Downloaded> {
        for _ in 0..=REDIRECTS {
            let request = client.get(url).header(ACCEPT, self.accept).timeout(self.timeout);
            let mut response = request.send().await.map_err(explain)?;
            match redirect_target(&response) {
                Some(next) if may_follow(&next) => url = next,
                Some(next) => return Ok(Downloaded::Elsewhere(next)),
                None if !response.status().is_success() => {
                    return Err(io::Error::other(format!("the server answered HTTP {}", response.status())));
                }
                None => {
                    let mut bytes = Vec::new();
                    read_past(&mut response, &mut bytes, self.limit).await?;
                    return Ok(Downloaded::File(bytes, response.headers_mut().remove(CONTENT_TYPE)));
                }
            }
        }
        Err(io::Error::other("too many redirects"))
    }
}
