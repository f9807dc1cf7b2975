//! The loop that finder and verifier share: ask, run the tools, answer, until the closing call.

use std::sync::Arc;

use futures::future::join_all;

use super::engine::Engine;
use super::memory::Read;
use super::{Event, Tests, blocking, tools};
use crate::model::{Call, Chain, Conversation, Failure, Fault, Listener, Reserve, Verdict};
use crate::text::{clip, one_line};

const MAX_TURNS: usize = 30;
/// Turns in a row in which the role's own tools were used wrongly.
const MAX_BLUNDERS: usize = 4;
/// Reads in one turn. Each may be long, and all of them stay in the context.
const MAX_READS: usize = 16;

/// What makes a conversation a finder's or a verifier's.
pub(super) trait Role: Send + Sync {
    type Outcome: Send;
    const CLOSING_TOOL: &'static str;
    const MAY_RUN_TESTS: bool = false;

    fn reserve(turn: usize) -> Reserve;

    /// What it has overheard so far will not be acted on.
    fn disregard(&self) {}

    /// Hears of a call while the model is still talking.
    fn overhear(&self, _call: &Call) {}

    /// Runs a call to a tool of its own, other than the closing one. `None` if it is no such call.
    fn act(&mut self, _call: &Call, _turn: usize) -> Option<Result<String, String>> {
        None
    }

    fn close(&mut self, arguments: &str) -> Result<Self::Outcome, String>;
}

pub(super) struct Closed<T> {
    pub outcome: T,
    pub reads: Vec<Read>,
    pub model: String,
}

/// Why a conversation ended without its closing call.
#[derive(Debug, Clone)]
pub(super) struct Halt {
    pub cause: String,
    pub fault: Option<Fault>,
}

pub(super) async fn converse<R: Role>(
    engine: &Engine,
    chain: &Chain,
    mut conversation: Conversation,
    role: &mut R,
) -> Result<Closed<R::Outcome>, Halt> {
    let closing = R::CLOSING_TOOL;
    let (mut reads, mut reminded, mut blunders) = (Vec::new(), false, 0);
    for turn in 1.. {
        let reply = chain.ask(&mut conversation, R::reserve(turn), &Ears { engine, role }).await?;
        engine.tell(Event::Turn(engine.spend()));
        let halt = |what: &str| Halt { cause: format!("{} {what}", reply.author), fault: None };
        if reply.calls.is_empty() && reminded {
            return Err(halt(
                "twice gave no usable answer; try another model, or `tools = false` if it can't call tools",
            ));
        }
        reminded = reply.calls.is_empty();

        let mut results = read(engine, &reply.calls, &mut reads).await;
        for (call, result) in reply.calls.iter().zip(&mut results) {
            if let Some(Tests::Run(run)) =
                engine.options.tests.as_ref().filter(|_| R::MAY_RUN_TESTS && call.name == tools::RUN_TESTS)
            {
                let masked = |output: String| engine.source.masker.mask("", &output).into_owned();
                *result = Some(run.clone().await.map(masked).map_err(masked));
                reads.push(Read::Tests);
            }
        }
        let has_read = results.iter().any(Option::is_some);
        let mut blunder = None;
        for (call, result) in reply
            .calls
            .iter()
            .zip(&mut results)
            .filter(|(call, result)| call.name != closing && result.is_none())
        {
            let unknown = || {
                Err(format!(
                    "there is no tool named `{}`; use those that you were given",
                    clip(&call.name, 80)
                ))
            };
            blunder = result.insert(role.act(call, turn).unwrap_or_else(unknown)).clone().err().or(blunder);
        }
        let mut outcome = None;
        for (call, result) in reply.calls.iter().zip(&mut results).filter(|(_, result)| result.is_none()) {
            // What it is about to learn from the other calls may change its mind.
            *result = Some(if has_read || blunder.is_some() {
                Err(format!(
                    "not closed, because of the other calls in this turn; see their results, then call `{closing}` again"
                ))
            } else {
                let closed = role.close(&call.arguments).inspect_err(|error| blunder = Some(error.clone()));
                closed.map(|closed| outcome = Some(closed)).map(|()| "Closed.".to_owned())
            });
        }
        let results: Vec<_> = results.into_iter().flatten().collect();
        reply.calls.iter().zip(&results).for_each(|(call, result)| engine.tell(describe(call, result)));
        if let Some(outcome) = outcome {
            return Ok(Closed { outcome, reads, model: reply.author });
        }

        blunders = if blunder.is_some() { blunders + 1 } else { 0 };
        if let Some(blunder) = blunder.filter(|_| blunders == MAX_BLUNDERS) {
            return Err(halt(&format!(
                "kept making bad calls ({}); try another model",
                one_line(&clip(&blunder, 200))
            )));
        }
        let note = match turn {
            MAX_TURNS => {
                return Err(halt(&format!(
                    "did not finish in {MAX_TURNS} turns; review fewer files at once, or try another model"
                )));
            }
            _ if turn + 1 == MAX_TURNS => {
                format!("Your next turn is your last. Read nothing more, and end with `{closing}`.")
            }
            _ if reminded => format!(
                "Only tool calls are read, so nothing in that answer was recorded. Say it with the tools, and end with `{closing}`."
            ),
            _ => String::new(),
        };
        conversation.respond(results.into_iter().map(Into::into).collect(), &note);
    }
    unreachable!("the last turn returns")
}

/// The results of the calls that only read, run side by side. The others get `None`.
async fn read(engine: &Engine, calls: &[Call], reads: &mut Vec<Read>) -> Vec<Option<Result<String, String>>> {
    let mut allowance = 0..MAX_READS;
    let start = |call: &Call| {
        let is_allowed = tools::is_reader(&call.name).then(|| allowance.next().is_some());
        let (source, call) = (Arc::clone(&engine.source), call.clone());
        async move {
            Some(if is_allowed? {
                Ok(blocking(move || tools::run(&source, &call.name, &call.arguments)).await)
            } else {
                Err(format!("not run: at most {MAX_READS} reads fit in one turn"))
            })
        }
    };
    let mut keep = |(result, read)| {
        reads.push(read);
        result
    };
    join_all(calls.iter().map(start)).await.into_iter().map(|ran| Some(ran?.and_then(&mut keep))).collect()
}

fn describe(call: &Call, result: &Result<String, String>) -> Event {
    let arguments: serde_json::Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    let subject =
        ["title", "verdict", "pattern", "name", "path"].iter().find_map(|&key| arguments[key].as_str());
    let brief = |text: &str| one_line(&clip(text, 160));
    let outcome = match result {
        Ok(text) if tools::is_reader(&call.name) => Ok(crate::text::count(text.lines().count(), "line")),
        other => other.as_deref().map(brief).map_err(|error| brief(error)),
    };
    Event::Tool { call: brief(format!("{} {}", call.name, subject.unwrap_or_default()).trim()), outcome }
}

struct Ears<'a, R> {
    engine: &'a Engine,
    role: &'a R,
}

impl<R: Role> Listener for Ears<'_, R> {
    fn attempt(&self) {
        self.role.disregard();
    }

    fn call(&self, call: &Call) {
        self.role.overhear(call);
    }

    fn setback(&self, failure: &Failure) {
        self.engine.tell(Event::Setback(failure.to_string()));
    }
}

impl Halt {
    /// Whether asking for less may help.
    pub(super) fn is_too_much(&self) -> bool {
        self.fault.is_some_and(|fault| fault.verdict() == Verdict::Split)
    }
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self { fault: Some(failure.fault), cause: failure.detail }
    }
}
