//! The rate limit for each account.

use std::sync::atomic::{AtomicUsize, Ordering};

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
        (0..messages).try_for_each(|_| self.accounts.check_key(account)).map_err(|until| {
            let refusal =
                Refusal::new(StatusCode::TOO_MANY_REQUESTS, "too many requests; wait as Retry-After says");
            refusal.retry_after(until.wait_time_from(self.accounts.clock().now()))
        })
    }
}
