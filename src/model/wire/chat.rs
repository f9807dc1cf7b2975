//! Chat Completions, as the many servers that imitate it speak it.

use serde_json::{Map, Value, json};

use super::{Draft, Request, append, nested_tools, number, text};
use crate::model::catalog::Provider;
use crate::model::conversation::{Call, Seen};
use crate::model::failure::Fault;

pub(super) fn body(request: &Request) -> Value {
    let Request { model, conversation, .. } = request;
    let system = json!({"role": "system", "content": conversation.system});
    let turns = conversation.seen_by(&model.id).into_iter().flat_map(|turn| messages(turn, &model.provider));
    let mut body = json!({
        if request.max_completion_tokens { "max_completion_tokens" } else { "max_tokens" }: request.cap,
        "stream_options": {"include_usage": true},
        "tools": nested_tools(&conversation.tools),
        "messages": std::iter::once(system).chain(turns).collect::<Value>(),
    });
    if let Some(effort) = model.effort {
        body["reasoning_effort"] = json!(effort);
    }
    if let Some(schema) = request.answer {
        body["response_format"] =
            json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}});
    }
    body
}

fn messages(turn: Seen, provider: &Provider) -> Vec<Value> {
    let assistant = match turn {
        Seen::Own(raw) => raw.clone(),
        Seen::Foreign { text, calls } => assistant(
            text,
            calls.iter().map(|(id, call)| with(tool_call(id, call), &provider.foreign_call_fields)).collect(),
        ),
        Seen::User { results, text } => {
            let results = results
                .iter()
                .map(|(id, result)| json!({"role": "tool", "tool_call_id": id, "content": result.text}));
            return results
                .chain((!text.is_empty()).then(|| json!({"role": "user", "content": text})))
                .collect();
        }
    };
    vec![with(assistant, &provider.assistant_fields)]
}

fn assistant(text: &str, calls: Vec<Value>) -> Value {
    let mut message = json!({"role": "assistant", "content": (!text.is_empty()).then_some(text)});
    if !calls.is_empty() {
        message["tool_calls"] = Value::Array(calls);
    }
    message
}

fn tool_call(id: &str, call: &Call) -> Value {
    // Servers that render the history through a template fail on arguments that aren't JSON.
    let arguments = if call.object().is_some() { &call.arguments } else { "{}" };
    json!({"id": id, "type": "function", "function": {"name": call.name, "arguments": arguments}})
}

/// `object` with those of `fields` that it lacks.
fn with<'a>(mut object: Value, fields: impl IntoIterator<Item = (&'a String, &'a Value)>) -> Value {
    for (name, value) in fields {
        if object[name].is_null() {
            object[name] = value.clone();
        }
    }
    object
}

/// `draft.parts` holds the vendor's own fields: first the message's, then each call's.
pub(super) fn absorb(draft: &mut Draft, event: &Value) {
    if draft.parts.is_empty() {
        draft.parts.push(json!({}));
    }
    if let Some(usage) =
        [&event["usage"], &event["x_groq"]["usage"]].into_iter().find(|usage| usage.is_object())
    {
        draft.tokens.input = number(&usage["prompt_tokens"]);
        draft.tokens.cache_read = number(&usage["prompt_tokens_details"]["cached_tokens"]);
        // Gemini counts thinking in the total alone.
        draft.tokens.output = number(&usage["completion_tokens"])
            .max(number(&usage["total_tokens"]).saturating_sub(draft.tokens.input));
    }
    let choice = &event["choices"][0];
    let delta = &choice["delta"];
    draft.reply.text.push_str(text(&delta["content"]));
    keep_reasoning(&mut draft.parts[0], delta);
    for piece in delta["tool_calls"].as_array().into_iter().flatten() {
        absorb_call(draft, piece);
    }
    let end = match text(&choice["finish_reason"]) {
        _ if !text(&delta["refusal"]).is_empty() => Err(Fault::Refusal),
        "" => return,
        "length" => Err(Fault::OutputCap),
        "content_filter" => Err(Fault::Refusal),
        "model_length" => Err(Fault::Overflow),
        "error" | "abort" | "insufficient_system_resource" => Err(Fault::Server),
        reason if reason.to_lowercase().contains("malformed") => Err(Fault::Garbled),
        _ => Ok(()),
    };
    draft.end = Some(draft.end.unwrap_or(Ok(())).and(end));
}

fn absorb_call(draft: &mut Draft, piece: &Value) {
    let (slot, id, function) = (piece["index"].as_u64(), text(&piece["id"]), &piece["function"]);
    // Some servers give no index, or the same one for every call, and some repeat the id.
    let is_new = draft.call_at(slot).is_none_or(|call| match id {
        "" => !text(&function["name"]).is_empty() && call.object().is_some(),
        id => id != call.id,
    });
    if is_new {
        draft.open_call(slot, &piece["id"], &function["name"]);
        draft.parts.push(json!({}));
    }
    let at = draft.slots.iter().rposition(|known| *known == slot).expect("opened above");
    let call = &mut draft.reply.calls[at];
    if call.name.is_empty() {
        text(&function["name"]).clone_into(&mut call.name);
    }
    match &function["arguments"] {
        whole @ Value::Object(_) => call.arguments = whole.to_string(),
        part => call.arguments.push_str(text(part)),
    }
    if let Some(signed) = piece.get("extra_content") {
        draft.parts[at + 1]["extra_content"] = signed.clone();
    }
}

fn keep_reasoning(fields: &mut Value, delta: &Value) {
    for name in ["reasoning_content", "reasoning"].into_iter().filter(|&name| delta[name].is_string()) {
        append(fields, name, text(&delta[name]));
    }
    if let Some(signed) = delta.get("extra_content") {
        fields["extra_content"] = signed.clone();
    }
    for piece in delta["reasoning_details"].as_array().into_iter().flatten().filter_map(Value::as_object) {
        if !fields["reasoning_details"].is_array() {
            fields["reasoning_details"] = json!([]);
        }
        let details = fields["reasoning_details"].as_array_mut().expect("set above");
        match details.last_mut().filter(|last| continues(last, piece)) {
            Some(last) => {
                for (name, value) in piece.iter().filter(|(_, value)| !value.is_null()) {
                    if name == "text" || name == "summary" {
                        append(last, name, text(value));
                    } else {
                        last[name] = value.clone();
                    }
                }
            }
            None => details.push(Value::Object(piece.clone())),
        }
    }
}

/// A signature covers a whole block of reasoning, which arrives in pieces.
fn continues(last: &Value, piece: &Map<String, Value>) -> bool {
    !piece.contains_key("data") && ["type", "index"].iter().all(|&name| last.get(name) == piece.get(name))
}

pub(super) fn raw(draft: &Draft) -> Value {
    let mut fields = draft.parts.iter().filter_map(Value::as_object);
    let own = fields.next();
    let calls =
        draft.reply.calls.iter().zip(fields).map(|(call, fields)| with(tool_call(&call.id, call), fields));
    with(assistant(&draft.reply.text, calls.collect()), own.into_iter().flatten())
}
