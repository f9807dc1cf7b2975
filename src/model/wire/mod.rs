//! The wire formats. Each writes a request's body and reads the events of its answer.

mod chat;
mod messages;
mod ollama;
mod responses;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::budget::Tokens;
use super::catalog::Model;
use super::conversation::{Call, Conversation, Reply, Tool};
use super::failure::{Failure, Fault};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Messages,
    Responses,
    Chat,
    Ollama,
}

pub(super) struct Request<'a> {
    pub model: &'a Model,
    pub conversation: &'a Conversation,
    /// The schema that the answer's text must follow.
    pub answer: Option<&'a Value>,
    pub cap: u64,
    pub max_completion_tokens: bool,
}

/// An answer as far as it has arrived.
#[derive(Debug, Default)]
pub(super) struct Draft {
    pub reply: Reply,
    pub tokens: Tokens,
    /// Set by the closing event: whether the answer is whole, or why it is not.
    pub end: Option<Result<(), Fault>>,
    /// The bytes of text, reasoning and arguments so far.
    pub streamed: usize,
    /// For each call, the number under which the stream goes on with it.
    slots: Vec<Option<u64>>,
    /// Blocks or items, in the format's own shape.
    parts: Vec<Value>,
}

impl Format {
    pub(super) fn path(self) -> &'static str {
        match self {
            Self::Messages => "/v1/messages",
            Self::Responses => "/responses",
            Self::Chat => "/chat/completions",
            Self::Ollama => "/api/chat",
        }
    }

    pub(super) fn body(self, request: &Request) -> Value {
        let mut body = match self {
            Self::Messages => messages::body(request),
            Self::Responses => responses::body(request),
            Self::Chat => chat::body(request),
            Self::Ollama => ollama::body(request),
        };
        body["model"] = json!(request.model.name);
        body["stream"] = json!(true);
        if request.conversation.tools.is_empty() {
            body.as_object_mut().expect("a body is an object").remove("tools");
        }
        body
    }

    pub(super) fn absorb(self, draft: &mut Draft, event: &Value) -> Result<(), Failure> {
        let errors = [
            &event["error"],
            &event["x_groq"]["error"],
            &event["response"]["error"],
            &event["choices"][0]["error"],
        ];
        if let Some(error) = errors.into_iter().find(|error| !error.is_null()) {
            return Err(Failure::from_error(None, error));
        }
        if event["type"] == "error" {
            return Err(Failure::from_error(None, event));
        }
        let pieces = [&event["delta"], &event["choices"][0]["delta"], &event["message"]["thinking"]];
        draft.streamed += pieces.into_iter().map(words_in).sum::<usize>();
        match self {
            Self::Messages => messages::absorb(draft, event),
            Self::Responses => responses::absorb(draft, event),
            Self::Chat => chat::absorb(draft, event),
            Self::Ollama => ollama::absorb(draft, event),
        }
        Ok(())
    }

    /// The whole answer, with the form in which it is replayed.
    pub(super) fn seal(self, mut draft: Draft) -> Reply {
        draft.reply.raw = match self {
            Self::Messages => messages::raw(&draft),
            Self::Responses => Value::Array(draft.parts),
            Self::Chat => chat::raw(&draft),
            Self::Ollama => ollama::raw(&draft),
        };
        draft.reply
    }
}

impl Draft {
    fn open_call(&mut self, slot: Option<u64>, id: &Value, name: &Value) -> &mut Call {
        let id = id
            .as_str()
            .filter(|id| !id.is_empty())
            .map_or_else(|| format!("c{:08x}", fastrand::u32(..)), str::to_owned);
        self.slots.push(slot);
        self.reply.calls.push(Call { id, name: text(name).to_owned(), arguments: String::new() });
        self.reply.calls.last_mut().expect("just pushed")
    }

    fn call_at(&mut self, slot: Option<u64>) -> Option<&mut Call> {
        self.reply.calls.get_mut(self.slots.iter().rposition(|known| *known == slot)?)
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The bytes that a model wrote of a streamed piece, in whichever format.
fn words_in(piece: &Value) -> usize {
    let fields = ["text", "thinking", "partial_json", "content", "reasoning", "reasoning_content"];
    text(piece).len() + fields.iter().map(|&field| text(&piece[field]).len()).sum::<usize>()
}

/// A count from a server, kept small enough that sums of them can't overflow.
fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default().min(u32::MAX.into())
}

/// Adds a streamed piece to a string field.
fn append(object: &mut Value, field: &str, piece: &str) {
    let Some(object) = object.as_object_mut() else { return };
    match object.entry(field).or_insert(Value::Null) {
        Value::String(so_far) => so_far.push_str(piece),
        other => *other = json!(piece),
    }
}

fn function(tool: &Tool) -> Value {
    json!({"name": tool.name, "description": tool.description, "parameters": tool.parameters})
}

/// Tools as Chat Completions and Ollama take them.
fn nested_tools(tools: &[Tool]) -> Vec<Value> {
    tools.iter().map(|tool| json!({"type": "function", "function": function(tool)})).collect()
}
