//! How many requests one model is sent at once: halved under a rate limit, and one more for each answer.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

#[derive(Debug)]
pub(super) struct Throttle {
    pub most: usize,
    state: watch::Sender<State>,
}

#[derive(Debug)]
struct State {
    limit: usize,
    active: usize,
    /// Counts the halvings, so that one burst of refusals halves only once.
    round: u32,
    paused_until: Instant,
}

pub(super) struct Permit<'a> {
    throttle: &'a Throttle,
    round: u32,
}

impl Throttle {
    pub(super) fn new(most: usize) -> Self {
        Self {
            most,
            state: watch::Sender::new(State {
                limit: most,
                active: 0,
                round: 0,
                paused_until: Instant::now(),
            }),
        }
    }

    pub(super) async fn acquire(&self) -> Permit<'_> {
        let mut changes = self.state.subscribe();
        loop {
            let paused_until = self.state.borrow().paused_until;
            if paused_until > Instant::now() {
                tokio::time::sleep_until(paused_until).await;
                continue;
            }
            let mut round = None;
            self.state.send_if_modified(|state| {
                round = (state.active < state.limit).then_some(state.round);
                state.active += usize::from(round.is_some());
                false
            });
            match round {
                Some(round) => return Permit { throttle: self, round },
                None => changes.changed().await.expect("the throttle outlives its waiters"),
            }
        }
    }
}

impl Permit<'_> {
    pub(super) fn answered(self) {
        self.throttle.state.send_modify(|state| state.limit = (state.limit + 1).min(self.throttle.most));
    }

    /// The server's wait holds for every request, not only the one that was told.
    pub(super) fn rate_limited(self, wait: Duration) {
        self.throttle.state.send_modify(|state| {
            state.paused_until = state.paused_until.max(Instant::now() + wait);
            if state.round == self.round {
                state.round += 1;
                state.limit = state.limit.div_ceil(2);
            }
        });
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.throttle.state.send_modify(|state| state.active -= 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_burst_of_refusals_halves_the_limit_once_and_answers_grow_it_back() {
        let throttle = Throttle::new(16);
        let limit = || throttle.state.borrow().limit;
        let burst = futures::future::join_all((0..16).map(|_| throttle.acquire())).await;
        for permit in burst {
            permit.rate_limited(Duration::ZERO);
        }
        assert_eq!(limit(), 8);
        throttle.acquire().await.rate_limited(Duration::ZERO);
        assert_eq!(limit(), 4);
        for _ in 0..20 {
            throttle.acquire().await.answered();
        }
        assert_eq!(limit(), 16);
    }
}
