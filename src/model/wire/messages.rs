//! Anthropic's Messages.

use serde_json::{Value, json};

use super::{Draft, Request, append, number, text};
use crate::model::conversation::Seen;
use crate::model::failure::Fault;

pub(super) fn body(request: &Request) -> Value {
    let Request { model, conversation, .. } = request;
    let cached = json!({"type": "ephemeral"});
    let mut messages: Vec<Value> = conversation.seen_by(&model.id).into_iter().map(message).collect();
    // One breakpoint lets conversations share their instructions, the other lets this one go on.
    if let Some(last) = messages.last_mut().and_then(|message| message["content"].as_array_mut()?.last_mut())
    {
        last["cache_control"] = cached.clone();
    }
    let tools = conversation.tools.iter();
    let tools = tools.map(
        |tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters}),
    );
    let mut body = json!({
        "max_tokens": request.cap,
        "system": [{"type": "text", "text": conversation.system, "cache_control": cached}],
        "tools": tools.collect::<Value>(),
        "messages": messages,
    });
    if let Some(effort) = model.effort {
        body["output_config"]["effort"] = json!(effort);
    }
    if let Some(schema) = request.answer {
        body["output_config"]["format"] = json!({"type": "json_schema", "schema": schema});
    }
    body
}

fn message(turn: Seen) -> Value {
    let prose = |text: &str| (!text.is_empty()).then(|| json!({"type": "text", "text": text}));
    let (role, content) = match turn {
        Seen::Own(raw) => ("assistant", raw.clone()),
        Seen::Foreign { text, calls } => {
            let calls = calls.iter().map(|(id, call)| json!({"type": "tool_use", "id": id, "name": call.name, "input": call.object_or_empty()}));
            ("assistant", prose(text).into_iter().chain(calls).collect())
        }
        Seen::User { results, text } => {
            let results = results.iter().map(|(id, result)| {
                json!({"type": "tool_result", "tool_use_id": id, "content": result.text, "is_error": result.is_error})
            });
            ("user", results.chain(prose(text)).collect())
        }
    };
    json!({"role": role, "content": content})
}

pub(super) fn absorb(draft: &mut Draft, event: &Value) {
    let (slot, delta) = (event["index"].as_u64(), &event["delta"]);
    match text(&event["type"]) {
        "message_start" => count(draft, &event["message"]["usage"]),
        "content_block_start" if event["content_block"].is_object() => {
            let block = &event["content_block"];
            if block["type"] == "tool_use" {
                let call = draft.open_call(slot, &block["id"], &block["name"]);
                if block["input"].as_object().is_some_and(|input| !input.is_empty()) {
                    call.arguments = block["input"].to_string();
                }
            }
            draft.reply.text.push_str(text(&block["text"]));
            draft.parts.push(block.clone());
        }
        "content_block_delta" => {
            if let Some(call) = draft.call_at(slot) {
                call.arguments.push_str(text(&delta["partial_json"]));
            }
            draft.reply.text.push_str(text(&delta["text"]));
            if let Some(block) = slot.and_then(|slot| draft.parts.get_mut(usize::try_from(slot).ok()?)) {
                for field in
                    ["text", "thinking", "signature"].into_iter().filter(|&field| delta[field].is_string())
                {
                    append(block, field, text(&delta[field]));
                }
            }
        }
        "message_delta" => {
            count(draft, &event["usage"]);
            draft.end = match text(&delta["stop_reason"]) {
                "max_tokens" => Some(Err(Fault::OutputCap)),
                "model_context_window_exceeded" => Some(Err(Fault::Overflow)),
                "refusal" => Some(Err(Fault::Refusal)),
                "schema_enforcement_failed" => Some(Err(Fault::Garbled)),
                _ => draft.end,
            };
        }
        "message_stop" => draft.end = draft.end.or(Some(Ok(()))),
        _ => {}
    }
}

/// The counts are running totals, and a later event may leave some out.
fn count(draft: &mut Draft, usage: &Value) {
    let tokens = &mut draft.tokens;
    let plain = (tokens.input - tokens.cache_read - tokens.cache_written).max(number(&usage["input_tokens"]));
    tokens.cache_read = tokens.cache_read.max(number(&usage["cache_read_input_tokens"]));
    tokens.cache_written = tokens.cache_written.max(number(&usage["cache_creation_input_tokens"]));
    tokens.input = plain + tokens.cache_read + tokens.cache_written;
    tokens.output = tokens.output.max(number(&usage["output_tokens"]));
}

pub(super) fn raw(draft: &Draft) -> Value {
    let mut calls = draft.reply.calls.iter();
    // The service writes blank text blocks but refuses to be sent them.
    let blocks =
        draft.parts.iter().filter(|block| block["type"] != "text" || !text(&block["text"]).trim().is_empty());
    let complete = |mut block: Value| {
        if let Some(call) = (block["type"] == "tool_use").then(|| calls.next()).flatten() {
            block["id"] = json!(call.id);
            block["input"] = call.object_or_empty();
        }
        block
    };
    blocks.cloned().map(complete).collect()
}
