//! The route for models that can't call tools: the calls that make up an answer
//! become the fields of one schema-constrained JSON object.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::conversation::{Call, Conversation, Reply, Tool, Turn, Usable};

const HOW: &str = "\n\n# How to answer\n\nYou can't call tools or read more in this conversation. Judge what is shown, \
and answer with one JSON object and nothing else. Each field stands for the tool of that name and holds its \
arguments; a list holds one item for each call, and may be empty. The schema:\n\n";

/// The same conversation in plain text, and the schema of its next answer.
pub(super) fn without_tools(conversation: &Conversation) -> (Conversation, Value) {
    let schema = schema(&conversation.tools);
    let turns = conversation.turns.iter().map(|turn| match turn {
        Turn::User { results, text } => {
            let parts: Vec<&str> =
                results.iter().map(|result| result.text.as_str()).chain([text.as_str()]).collect();
            Turn::User { results: Vec::new(), text: parts.join("\n\n").trim().to_owned() }
        }
        // Calls that came through this route are already in the text, and have no ids.
        Turn::Assistant(reply) if reply.calls.iter().all(|call| call.id.is_empty()) => {
            Turn::Assistant(Reply { calls: Vec::new(), ..reply.clone() })
        }
        Turn::Assistant(reply) => {
            let calls = reply.calls.iter().map(|call| format!("\n{}({})", call.name, call.arguments));
            Turn::Assistant(Reply {
                text: std::iter::once(reply.text.clone()).chain(calls).collect(),
                ..Reply::default()
            })
        }
    });
    let system = instructions_without_tools(&conversation.system, &conversation.tools).into();
    (Conversation { system, tools: Arc::new([]), turns: turns.collect(), ..*conversation }, schema)
}

pub fn instructions_without_tools(instructions: &str, tools: &[Tool]) -> String {
    format!("{instructions}{HOW}{}", schema(tools))
}

/// The calls that an answer stands for. There are none unless it has all its fields,
/// for a missing list must not pass for an empty one.
pub(super) fn calls(tools: &[Tool], answer: &str) -> Vec<Call> {
    let answer =
        answer.split_once("</think>").filter(|_| !answer.starts_with('{')).map_or(answer, |(_, rest)| rest);
    let object = answer.find('{').zip(answer.rfind('}')).and_then(|(start, end)| answer.get(start..=end));
    let answer: Value = object.and_then(|object| serde_json::from_str(object).ok()).unwrap_or_default();
    let calls_of = |tool: &Tool| {
        let all = match (tool.usable, &answer[tool.name]) {
            (Usable::ForItsResult, _) => &[],
            (Usable::AnyNumberOfTimes, Value::Array(items)) => &items[..],
            (Usable::OnceAtTheEnd, one @ Value::Object(_)) => std::slice::from_ref(one),
            _ => return None,
        };
        let call = |arguments: &Value| Call {
            id: String::new(),
            name: tool.name.into(),
            arguments: arguments.to_string(),
        };
        Some(all.iter().map(call).collect::<Vec<_>>())
    };
    tools.iter().map(calls_of).collect::<Option<Vec<_>>>().unwrap_or_default().concat()
}

fn schema(tools: &[Tool]) -> Value {
    let field = |tool: &Tool| match tool.usable {
        Usable::ForItsResult => None,
        Usable::AnyNumberOfTimes => {
            Some((tool.name.to_owned(), json!({"type": "array", "items": tool.parameters})))
        }
        Usable::OnceAtTheEnd => Some((tool.name.to_owned(), tool.parameters.clone())),
    };
    let properties: Map<String, Value> = tools.iter().filter_map(field).collect();
    let mut schema = json!({"type": "object", "required": properties.keys().collect::<Vec<_>>(), "properties": properties});
    close(&mut schema);
    schema
}

/// Constrained decoding wants every object to forbid other fields.
fn close(schema: &mut Value) {
    if let Value::Object(object) = schema {
        object.values_mut().for_each(close);
        if object.get("type").is_some_and(|kind| kind == "object") {
            object.insert("additionalProperties".into(), json!(false));
        }
    }
}
