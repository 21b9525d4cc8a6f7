//! The rate limit for each account.

use std::{
    num::NonZeroU32,
    sync::atomic::{AtomicUsize, Ordering},
};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};
use http::StatusCode;
use toolyard_mcp::Principal;

use crate::{Rate, refusal::Refusal};

/// Requests between sweeps of the accounts that have gone quiet.
const SWEEP_EVERY: usize = 8192;

pub(super) struct Limiter {
    accounts: DefaultKeyedRateLimiter<Principal>,
    requests: AtomicUsize,
}

impl Limiter {
    pub(super) fn new(rate: Rate) -> Self {
        let quota = Quota::per_minute(rate.per_minute).allow_burst(rate.burst);
        Self { accounts: RateLimiter::keyed(quota), requests: AtomicUsize::new(1) }
    }

    pub(super) fn charge(&self, account: &Principal, messages: usize) -> Result<(), Refusal> {
        if self.requests.fetch_add(1, Ordering::Relaxed).is_multiple_of(SWEEP_EVERY) {
            self.accounts.retain_recent();
        }
        let Some(messages) = u32::try_from(messages).ok().and_then(NonZeroU32::new) else { return Ok(()) };
        let never = |_| {
            Refusal::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "the batch has more messages than --rate-burst allows at once",
            )
        };
        self.accounts.check_key_n(account, messages).map_err(never)?.map_err(|until| {
            let refusal =
                Refusal::new(StatusCode::TOO_MANY_REQUESTS, "too many requests; wait as Retry-After says");
            refusal.retry_after(until.wait_time_from(self.accounts.clock().now()))
        })
    }
}
