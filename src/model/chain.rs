//! Failover: a conversation moves down a list of models, and takes its history along.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::budget::{Budget, Usage};
use super::catalog::Model;
use super::conversation::{Call, Conversation, Reply, Turn};
use super::endpoint::{Endpoint, Errand};
use super::failure::{Failure, Verdict};

#[derive(Debug, Clone)]
pub struct Limits {
    pub token_budget: u64,
    /// How long a model may be silent.
    pub timeout: Duration,
    /// Requests at once to one model. `None` leaves it to the provider's kind.
    pub concurrency: Option<usize>,
    /// The first wait before a retry, where the server names none. It doubles each time.
    pub backoff: Duration,
}

/// What the chains of one run share: the budget, and what is known of each model.
pub struct Gateway {
    limits: Limits,
    budget: Arc<Budget>,
    endpoints: HashMap<String, Arc<Endpoint>>,
}

pub struct Chain {
    endpoints: Vec<Arc<Endpoint>>,
    budget: Arc<Budget>,
}

/// The part of the budget that a request leaves for more urgent ones.
#[derive(Debug, Clone, Copy)]
pub struct Reserve {
    pub percent: u64,
}

/// Hears of a turn while it is under way.
pub trait Listener: Sync {
    /// A request goes out. Whatever was heard of an earlier attempt at this turn is void.
    fn attempt(&self) {}

    /// A whole tool call. It is provisional: the answer may yet fail, and be asked for again.
    fn call(&self, _call: &Call) {}

    /// An attempt failed, and another follows.
    fn setback(&self, _failure: &Failure) {}
}

impl Gateway {
    pub fn new(limits: Limits) -> Self {
        Self { budget: Arc::new(Budget::new(limits.token_budget)), limits, endpoints: HashMap::new() }
    }

    /// `models` must not be empty.
    pub fn chain(&mut self, models: &[Model]) -> Chain {
        let mut endpoint = |model: &Model| {
            let entry = self.endpoints.entry(model.id.clone());
            Arc::clone(entry.or_insert_with(|| Arc::new(Endpoint::new(model.clone(), &self.limits))))
        };
        Chain { endpoints: models.iter().map(&mut endpoint).collect(), budget: Arc::clone(&self.budget) }
    }
}

impl Chain {
    /// What every chain of the gateway has used.
    pub fn usage(&self) -> Usage {
        self.budget.usage()
    }

    /// How many conversations are worth having at once.
    pub fn width(&self) -> usize {
        self.endpoints[0].throttle.most
    }

    /// Gets the next reply and appends it to the conversation.
    pub async fn ask(
        &self,
        conversation: &mut Conversation,
        reserve: Reserve,
        listener: &dyn Listener,
    ) -> Result<Reply, Failure> {
        let mut causes = Vec::new();
        loop {
            let has_spare = conversation.link + 1 < self.endpoints.len();
            let keep = self.budget.total / 100 * reserve.percent;
            let errand = Errand { conversation, budget: &self.budget, keep, has_spare, listener };
            let failure = match self.endpoints[conversation.link].ask(&errand).await {
                Ok(reply) => {
                    conversation.turns.push(Turn::Assistant(reply.clone()));
                    return Ok(reply);
                }
                Err(failure) => failure,
            };
            causes.push(failure.detail.clone());
            let verdict = failure.fault.verdict();
            if !has_spare || verdict == Verdict::Stop || verdict == Verdict::Split && conversation.can_shrink
            {
                return Err(Failure::new(failure.fault, causes.join(". Then ")));
            }
            listener.setback(&failure);
            conversation.link += 1;
        }
    }
}
