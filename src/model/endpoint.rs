//! One model, and what all requests of a run have learned about it.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::budget::{Budget, MIN_OUTPUT, Tokens, estimate_tokens};
use super::catalog::Model;
use super::chain::{Limits, Listener};
use super::conversation::{Conversation, Reply};
use super::failure::{Failure, Fault, Verdict};
use super::throttle::Throttle;
use super::toolless;
use super::transport::Transport;
use super::wire::{Draft, Request};

/// Room for reasoning and a handful of findings. Some vendors count the cap against a rate limit.
const FIRST_CAP: u64 = 16_000;
const ATTEMPTS: u32 = 4;
/// Waiting out a rate limit is expected to work, and costs no tokens.
const RATE_LIMITED_ATTEMPTS: u32 = 10;
const LONGEST_WAIT: Duration = Duration::from_mins(2);
/// How long a model that is down is left alone.
const REST: Duration = Duration::from_mins(1);

pub(super) struct Endpoint {
    pub model: Model,
    transport: Transport,
    pub throttle: Throttle,
    backoff: Duration,
    learned: Mutex<Learned>,
}

struct Learned {
    max_completion_tokens: bool,
    max_output: u64,
    /// Requests in a row that used up their attempts, with no answer to any other in between.
    given_up: u32,
    last_failure: Option<(Failure, Instant)>,
}

/// One turn to be got from a model.
pub(super) struct Errand<'a> {
    pub conversation: &'a Conversation,
    pub budget: &'a Budget,
    /// Tokens of the budget that it must leave.
    pub keep: u64,
    /// Another model could take over.
    pub has_spare: bool,
    pub listener: &'a dyn Listener,
}

impl Endpoint {
    pub(super) fn new(model: Model, limits: &Limits) -> Self {
        let learned = Learned {
            max_completion_tokens: model.provider.max_completion_tokens,
            max_output: model.max_output,
            given_up: 0,
            last_failure: None,
        };
        Self {
            transport: Transport::new(&model.url, limits.timeout),
            throttle: Throttle::new(
                limits.concurrency.unwrap_or(if model.provider.local { 1 } else { 16 }).max(1),
            ),
            backoff: limits.backoff,
            learned: Mutex::new(learned),
            model,
        }
    }

    /// Asks until there is an answer, or asking this model again would not help.
    pub(super) async fn ask(&self, errand: &Errand<'_>) -> Result<Reply, Failure> {
        let (mut cap, mut failures, mut rate_limits) = (Cap { wanted: FIRST_CAP, most: u64::MAX }, 0, 0);
        loop {
            let (asked, failure) = match self.attempt(errand, cap).await? {
                Ok(reply) => return Ok(reply),
                Err(failed) => failed,
            };
            if self.adapt(failure.fault, &asked, &mut cap) && failures < ATTEMPTS {
                failures += u32::from(failure.fault == Fault::CapName);
                continue;
            }
            let is_rate_limit = failure.fault == Fault::RateLimit;
            *(if is_rate_limit { &mut rate_limits } else { &mut failures }) += 1;
            let wait = failure.wait.unwrap_or_else(|| {
                self.backoff.mul_f64(
                    f64::from(1 << (failures + rate_limits - 1).min(5)) * (0.75 + fastrand::f64() / 2.0),
                )
            });
            let failure = self.explain(&failure);
            let may_retry =
                failures < ATTEMPTS && rate_limits < RATE_LIMITED_ATTEMPTS && wait <= LONGEST_WAIT;
            if failure.fault.verdict() != Verdict::Retry || !may_retry {
                self.give_up(&failure);
                return Err(failure);
            }
            errand.listener.setback(&failure);
            tokio::time::sleep(wait).await;
        }
    }

    /// The outer error means that nothing was sent.
    async fn attempt(
        &self,
        errand: &Errand<'_>,
        cap: Cap,
    ) -> Result<Result<Reply, (Asked, Failure)>, Failure> {
        let permit = self.throttle.acquire().await;
        let plain = (!self.model.tools).then(|| toolless::without_tools(errand.conversation));
        let (max_completion_tokens, max_output) = {
            let learned = self.learned.lock().unwrap();
            (learned.max_completion_tokens, learned.max_output.min(cap.most))
        };
        let write = |cap| {
            let conversation = plain.as_ref().map_or(errand.conversation, |(plain, _)| plain);
            let answer = plain.as_ref().map(|(_, schema)| schema);
            let request = Request { model: &self.model, conversation, answer, cap, max_completion_tokens };
            self.model.provider.format.body(&request).to_string().into_bytes()
        };
        let wanted = cap.wanted.min(max_output);
        let mut body = write(wanted);
        let input = estimate_tokens(body.len());
        let room = self.model.context_size.map_or(u64::MAX, |size| size.saturating_sub(input));
        if room < MIN_OUTPUT.min(wanted) {
            return Err(self.explain(&Failure::new(Fault::Overflow, format!("about {input} tokens"))));
        }
        let out_of_budget = || {
            Failure::new(
                Fault::Budget,
                format!("the budget of {} tokens ran out; raise --token-budget", errand.budget.total),
            )
        };
        let reservation =
            errand.budget.reserve(input, wanted.min(room), errand.keep).await.ok_or_else(out_of_budget)?;
        if let Some(failure) = self.known_failure(errand.has_spare) {
            return Err(failure);
        }
        let asked =
            Asked { cap: reservation.output, most: max_output.min(room), input, max_completion_tokens };
        if asked.cap != wanted {
            body = write(asked.cap);
        }

        errand.listener.attempt();
        let mut draft = Draft::default();
        let outcome =
            self.transport.exchange(&self.model, body, &mut draft, &|call| errand.listener.call(call)).await;
        let outcome = outcome.and_then(|()| reached_cap(&draft, asked.cap));
        reservation.spend(charge(&draft, &asked), &self.model, outcome.is_ok());
        match outcome {
            Ok(()) => {
                permit.answered();
                self.learned.lock().unwrap().given_up = 0;
                let mut reply = self.model.provider.format.seal(draft);
                reply.author.clone_from(&self.model.id);
                if plain.is_some() {
                    reply.calls = toolless::calls(&errand.conversation.tools, &reply.text);
                }
                Ok(Ok(reply))
            }
            Err(failure) if failure.fault == Fault::OutputCap && asked.cap < wanted.min(room) => {
                Err(out_of_budget())
            }
            Err(failure) => {
                if failure.fault == Fault::RateLimit {
                    permit
                        .rate_limited(failure.wait.filter(|wait| *wait <= LONGEST_WAIT).unwrap_or_default());
                } else if failure.fault.is_permanent() {
                    // Before the permit is free, so that those who wait for it don't ask.
                    self.give_up(&self.explain(&failure));
                }
                Ok(Err((asked, failure)))
            }
        }
    }

    /// Changes the output cap in answer to a failure. False if that can't help.
    fn adapt(&self, fault: Fault, asked: &Asked, cap: &mut Cap) -> bool {
        let mut learned = self.learned.lock().unwrap();
        match fault {
            Fault::CapName => learned.max_completion_tokens = !asked.max_completion_tokens,
            Fault::CapTooHigh if asked.cap / 2 >= MIN_OUTPUT => {
                learned.max_output = learned.max_output.min(asked.cap / 2);
            }
            // Past that, it is the input that has to shrink.
            Fault::Crowded if asked.cap / 2 >= 2 * MIN_OUTPUT => cap.most = asked.cap / 2,
            Fault::OutputCap if asked.cap < asked.most => cap.wanted = asked.cap * 2,
            _ => return false,
        }
        true
    }

    fn give_up(&self, failure: &Failure) {
        let mut learned = self.learned.lock().unwrap();
        let is_final = learned.last_failure.as_ref().is_some_and(|(last, _)| last.fault.is_permanent());
        if !is_final
            && (failure.fault.is_permanent()
                || failure.fault.is_outage()
                || failure.fault == Fault::RateLimit)
        {
            learned.given_up += 1;
            learned.last_failure = Some((failure.clone(), Instant::now()));
        }
    }

    /// Why the model is not worth asking now. One request that always fails says little about
    /// the service, so the last model of a chain is given up only after several.
    fn known_failure(&self, has_spare: bool) -> Option<Failure> {
        let learned = self.learned.lock().unwrap();
        let (failure, when) = learned.last_failure.as_ref()?;
        let is_down = learned.given_up >= if has_spare { 1 } else { 4 } && when.elapsed() < REST;
        (is_down || failure.fault.is_permanent()).then(|| failure.clone())
    }

    /// The failure in words for the user: the model, the cause and the remedy.
    fn explain(&self, failure: &Failure) -> Failure {
        let Model { id, provider, key, .. } = &self.model;
        let remedy = match failure.fault {
            Fault::BadKey => {
                format!("check {}", provider.key_variable.as_deref().unwrap_or("the provider's key_variable"))
            }
            Fault::EmptyAccount => "add credit or raise the spending limit".into(),
            Fault::NotFound => format!("check the model's name and {}", provider.address_setting()),
            Fault::Unreachable => format!("check the network, any proxy and {}", provider.address_setting()),
            Fault::Silence => "try again, or raise `timeout`".into(),
            Fault::Overflow | Fault::Crowded => {
                "check `context_size`, or use a model with a larger context".into()
            }
            Fault::OutputCap | Fault::CapTooHigh => {
                "lower `effort`, or check the model's `max_output`".into()
            }
            Fault::Rejected if failure.detail.contains("effort") => {
                "unset `effort`, or choose another".into()
            }
            Fault::Rejected | Fault::Garbled if self.model.tools => {
                "if it can't call tools set `tools = false`, or try another model".into()
            }
            Fault::Refusal => "add another --model to fall back on".into(),
            _ => "try again later, or add another --model to fall back on".into(),
        };
        let said = Failure::tidy(
            &key.as_ref().map_or_else(|| failure.detail.clone(), |key| key.scrub(&failure.detail)),
        );
        let said = if said.is_empty() { said } else { format!(" ({said})") };
        Failure::new(failure.fault, format!("{id} {}{said}; {remedy}", failure.fault.cause()))
    }
}

/// The output cap of one turn, as its attempts move it.
#[derive(Clone, Copy)]
struct Cap {
    wanted: u64,
    most: u64,
}

/// The output cap of an attempt.
struct Asked {
    cap: u64,
    /// The most that it could be raised to.
    most: u64,
    input: u64,
    max_completion_tokens: bool,
}

/// Some servers close a capped answer as if it were whole.
fn reached_cap(draft: &Draft, cap: u64) -> Result<(), Failure> {
    if draft.tokens.output == cap { Err(Failure::new(Fault::OutputCap, "")) } else { Ok(()) }
}

/// What an attempt used: the server's count, or our estimate if the answer ended without one.
fn charge(draft: &Draft, asked: &Asked) -> Tokens {
    let Draft { reply, tokens, end, streamed, .. } = draft;
    let written = reply.text.len() + reply.calls.iter().map(|call| call.arguments.len()).sum::<usize>();
    let written = written.max(*streamed);
    let is_counted = if end.is_some() { tokens.input > 0 } else { written == 0 };
    if is_counted {
        return *tokens;
    }
    let input = if tokens.input > 0 { tokens.input } else { asked.input };
    Tokens { input, output: tokens.output.max(estimate_tokens(written).min(asked.cap)), ..*tokens }
}
