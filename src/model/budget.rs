//! The token budget. Each request reserves its worst case first, so requests in parallel can't overrun it.

use std::collections::BTreeSet;

use tokio::sync::watch;

use super::catalog::Model;

/// The least room in which an answer is worth asking for.
pub(super) const MIN_OUTPUT: u64 = 1_000;

/// On the high side for code, which runs to between three and four bytes a token.
pub fn estimate_tokens(bytes: usize) -> u64 {
    bytes.div_ceil(3) as u64
}

/// What one request used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Tokens {
    /// Those read from and written to the cache included.
    pub input: u64,
    pub cache_read: u64,
    pub cache_written: u64,
    pub output: u64,
}

/// What all requests so far have used.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Usage {
    pub requests: u64,
    pub input: u64,
    pub cached: u64,
    pub output: u64,
    pub dollars: f64,
    /// Some tokens went to a model whose price is not known.
    pub unpriced: bool,
    /// The models that have answered.
    pub models: BTreeSet<String>,
}

#[derive(Debug)]
pub(super) struct Budget {
    pub total: u64,
    state: watch::Sender<State>,
}

#[derive(Debug, Default)]
struct State {
    usage: Usage,
    reserved: u64,
}

/// Tokens set aside for a request, and given back when this is dropped.
pub(super) struct Reservation<'a> {
    budget: &'a Budget,
    input: u64,
    pub output: u64,
}

impl Budget {
    pub(super) fn new(total: u64) -> Self {
        Self { total, state: watch::Sender::default() }
    }

    pub(super) fn usage(&self) -> Usage {
        self.state.borrow().usage.clone()
    }

    /// Waits for room, leaving `keep` tokens untouched. When nothing else is under way it
    /// settles for a smaller `output`. `None` means that the budget has run out.
    pub(super) async fn reserve(&self, input: u64, output: u64, keep: u64) -> Option<Reservation<'_>> {
        let mut changes = self.state.subscribe();
        loop {
            let mut outcome = None;
            self.state.send_if_modified(|state| {
                let left = self.total.saturating_sub(state.usage.input + state.usage.output + keep + input);
                if left < MIN_OUTPUT.min(output) {
                    outcome = Some(None);
                } else if state.reserved == 0 || state.reserved + output <= left {
                    state.reserved += input + output.min(left);
                    outcome = Some(Some(output.min(left)));
                }
                // Taking room is no news to those who wait for it.
                false
            });
            match outcome {
                Some(granted) => return granted.map(|output| Reservation { budget: self, input, output }),
                None => changes.changed().await.ok()?,
            }
        }
    }
}

impl Reservation<'_> {
    pub(super) fn spend(self, tokens: Tokens, model: &Model, answered: bool) {
        self.budget.state.send_modify(|State { usage, .. }| {
            usage.requests += 1;
            usage.input += tokens.input;
            usage.cached += tokens.cache_read;
            usage.output += tokens.output;
            match &model.price {
                Some(price) => usage.dollars += price.of(tokens),
                None => usage.unpriced |= tokens != Tokens::default(),
            }
            if answered {
                usage.models.insert(model.id.clone());
            }
        });
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.budget.state.send_modify(|state| state.reserved -= self.input + self.output);
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_request_waits_while_others_hold_the_room_it_needs() {
        let budget = Budget::new(20_000);
        let first = budget.reserve(5_000, 8_000, 0).await.unwrap();
        let mut second = Box::pin(budget.reserve(5_000, 8_000, 0));
        assert!((&mut second).now_or_never().is_none());
        drop(first);
        assert_eq!(second.await.unwrap().output, 8_000);
    }

    #[tokio::test]
    async fn the_last_request_gets_what_is_left_above_the_reserve() {
        let budget = Budget::new(20_000);
        assert_eq!(budget.reserve(12_000, 8_000, 4_000).await.unwrap().output, 4_000);
        assert!(budget.reserve(15_500, 8_000, 4_000).await.is_none());
    }
}
