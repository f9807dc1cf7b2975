//! One conversation type for every wire format. Its history is only ever appended to.

use std::sync::Arc;

use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Conversation {
    pub(super) system: Arc<str>,
    pub(super) tools: Arc<[Tool]>,
    pub(super) turns: Vec<Turn>,
    /// How far down the chain of models it has moved. It never moves back.
    pub(super) link: usize,
    /// If it proves too long, its owner will ask for less. Otherwise the next model is tried.
    pub can_shrink: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Turn {
    /// One result for each call of the turn before, in order, and then any text.
    User {
        results: Vec<ToolResult>,
        text: String,
    },
    Assistant(Reply),
}

#[derive(Debug, Clone)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON schema.
    pub parameters: Value,
    pub usable: Usable,
}

/// A tool's part in the answer of a model that can't call tools.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Usable {
    /// It is only worth its result, so such a model goes without.
    ForItsResult,
    AnyNumberOfTimes,
    OnceAtTheEnd,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// JSON as the model wrote it, so perhaps not valid.
    pub arguments: String,
}

#[derive(Debug, Clone)]
pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<Call>,
    /// The model that wrote it.
    pub author: String,
    /// The turn in its author's wire format, which only its author is sent.
    pub(super) raw: Value,
}

impl Conversation {
    pub fn new(system: Arc<str>, tools: Arc<[Tool]>, opening: String) -> Self {
        let turns = vec![Turn::User { results: Vec::new(), text: opening }];
        Self { system, tools, turns, link: 0, can_shrink: false }
    }

    /// Answers the last reply: a result for each of its calls, then `text` unless it is empty.
    pub fn respond(&mut self, results: Vec<ToolResult>, text: &str) {
        self.turns.push(Turn::User { results, text: text.to_owned() });
    }

    /// The history as `model` is to see it. Another model's turns lose all that is their vendor's.
    pub(super) fn seen_by<'a>(&'a self, model: &str) -> Vec<Seen<'a>> {
        let mut ids: Vec<String> = Vec::new();
        let view = |(at, turn): (usize, &'a Turn)| match turn {
            Turn::User { results, text } => {
                Seen::User { results: ids.drain(..).zip(results).collect(), text }
            }
            Turn::Assistant(reply) if reply.author == model && !reply.is_empty() => {
                ids = reply.calls.iter().map(|call| call.id.clone()).collect();
                Seen::Own(&reply.raw)
            }
            Turn::Assistant(reply) => {
                // Nine letters and digits, which the strictest vendors demand and all accept.
                ids = (0..reply.calls.len()).map(|call| format!("c{at:04}{call:04}")).collect();
                let calls =
                    reply.calls.iter().zip(&ids).map(|(call, id)| (id.clone(), call.portable())).collect();
                Seen::Foreign {
                    text: if reply.is_empty() { "(no answer)" } else { reply.text.trim() },
                    calls,
                }
            }
        };
        self.turns.iter().enumerate().map(view).collect()
    }
}

pub(super) enum Seen<'a> {
    User { results: Vec<(String, &'a ToolResult)>, text: &'a str },
    Own(&'a Value),
    Foreign { text: &'a str, calls: Vec<(String, Call)> },
}

impl Reply {
    fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.text.trim().is_empty()
    }
}

impl Call {
    /// The arguments, if they are a whole JSON object.
    pub(super) fn object(&self) -> Option<Value> {
        serde_json::from_str(&self.arguments).ok().filter(Value::is_object)
    }

    /// Under a name that every vendor accepts, whatever its model made up.
    fn portable(&self) -> Self {
        let name = self.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        Self { name: format!("{name:_<1.64}"), ..self.clone() }
    }

    /// The arguments in a form that every server accepts in a history.
    pub(super) fn object_or_empty(&self) -> Value {
        self.object().unwrap_or_else(|| Value::Object(serde_json::Map::new()))
    }
}

impl From<Result<String, String>> for ToolResult {
    fn from(result: Result<String, String>) -> Self {
        Self { is_error: result.is_err(), text: result.unwrap_or_else(|error| format!("Error: {error}")) }
    }
}
