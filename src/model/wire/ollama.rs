//! Ollama's own API. Its Chat Completions endpoint can't set the context size,
//! and silently drops the part of a prompt that doesn't fit.

use serde_json::{Value, json};

use super::{Draft, Request, append, nested_tools, number, text};
use crate::model::catalog::Effort;
use crate::model::conversation::{Call, Seen};
use crate::model::failure::Fault;

pub(super) fn body(request: &Request) -> Value {
    let Request { model, conversation, .. } = request;
    let system = json!({"role": "system", "content": conversation.system});
    let turns = conversation.seen_by(&model.id).into_iter().flat_map(messages);
    let mut body = json!({
        "options": {"num_predict": request.cap},
        "truncate": false,
        "shift": false,
        "tools": nested_tools(&conversation.tools),
        "messages": std::iter::once(system).chain(turns).collect::<Value>(),
    });
    if let Some(size) = model.context_size {
        body["options"]["num_ctx"] = json!(size);
    }
    if let Some(effort) = model.effort {
        body["think"] =
            json!(if matches!(effort, Effort::Xhigh | Effort::Max) { Effort::High } else { effort });
    }
    if let Some(schema) = request.answer {
        body["format"] = schema.clone();
    }
    body
}

fn messages(turn: Seen) -> Vec<Value> {
    match turn {
        Seen::Own(raw) => vec![raw.clone()],
        Seen::Foreign { text, calls } => {
            vec![assistant(text, calls.iter().map(|(id, call)| (id.as_str(), call)))]
        }
        Seen::User { results, text } => {
            let results = results
                .iter()
                .map(|(id, result)| json!({"role": "tool", "tool_call_id": id, "content": result.text}));
            results.chain((!text.is_empty()).then(|| json!({"role": "user", "content": text}))).collect()
        }
    }
}

fn assistant<'a>(text: &str, calls: impl Iterator<Item = (&'a str, &'a Call)>) -> Value {
    let calls = calls.map(
        |(id, call)| json!({"id": id, "function": {"name": call.name, "arguments": call.object_or_empty()}}),
    );
    json!({"role": "assistant", "content": text, "tool_calls": calls.collect::<Value>()})
}

pub(super) fn absorb(draft: &mut Draft, event: &Value) {
    let message = &event["message"];
    draft.reply.text.push_str(text(&message["content"]));
    if let Some(thinking) = message["thinking"].as_str() {
        draft.parts.resize(1, json!({}));
        append(&mut draft.parts[0], "thinking", thinking);
    }
    for call in message["tool_calls"].as_array().into_iter().flatten() {
        let function = &call["function"];
        draft.open_call(None, &call["id"], &function["name"]).arguments = function["arguments"].to_string();
    }
    if event["done"] == true {
        draft.tokens.input = number(&event["prompt_eval_count"]);
        draft.tokens.output = number(&event["eval_count"]);
        draft.end = Some(if event["done_reason"] == "length" { Err(Fault::OutputCap) } else { Ok(()) });
    }
}

pub(super) fn raw(draft: &Draft) -> Value {
    let mut message =
        assistant(&draft.reply.text, draft.reply.calls.iter().map(|call| (call.id.as_str(), call)));
    if let Some(fields) = draft.parts.first() {
        message["thinking"] = fields["thinking"].clone();
    }
    message
}
