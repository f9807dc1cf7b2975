//! OpenAI's Responses.

use serde_json::{Value, json};

use super::{Draft, Request, function, number, text};
use crate::model::conversation::Seen;
use crate::model::failure::Fault;

pub(super) fn body(request: &Request) -> Value {
    let Request { model, conversation, .. } = request;
    let tools = conversation.tools.iter().map(function).map(|mut tool| {
        tool["type"] = json!("function");
        // Strict is the default here, and would make every optional argument required.
        tool["strict"] = json!(false);
        tool
    });
    let mut body = json!({
        "max_output_tokens": request.cap,
        // The vendor would otherwise keep the code. Reasoning then has to travel with us.
        "store": false,
        "include": ["reasoning.encrypted_content"],
        "instructions": conversation.system,
        "tools": tools.collect::<Value>(),
        "input": conversation.seen_by(&model.id).into_iter().flat_map(items).collect::<Value>(),
    });
    if let Some(effort) = model.effort {
        body["reasoning"] = json!({"effort": effort});
    }
    if let Some(schema) = request.answer {
        body["text"] =
            json!({"format": {"type": "json_schema", "name": "answer", "schema": schema, "strict": false}});
    }
    body
}

fn items(turn: Seen) -> Vec<Value> {
    let prose = |role: &str, text: &str| {
        (!text.is_empty()).then(|| json!({"type": "message", "role": role, "content": text}))
    };
    match turn {
        Seen::Own(raw) => raw.as_array().cloned().unwrap_or_default(),
        Seen::Foreign { text, calls } => {
            let calls = calls.iter().map(|(id, call)| {
                json!({"type": "function_call", "call_id": id, "name": call.name, "arguments": call.object_or_empty().to_string()})
            });
            prose("assistant", text).into_iter().chain(calls).collect()
        }
        Seen::User { results, text } => {
            let results = results.iter().map(
                |(id, result)| json!({"type": "function_call_output", "call_id": id, "output": result.text}),
            );
            results.chain(prose("user", text)).collect()
        }
    }
}

pub(super) fn absorb(draft: &mut Draft, event: &Value) {
    let response = &event["response"];
    match text(&event["type"]) {
        // The deltas before it hold nothing that the finished item doesn't.
        "response.output_item.done" => item(draft, &event["item"]),
        kind @ ("response.completed" | "response.incomplete" | "response.failed") => {
            let usage = &response["usage"];
            draft.tokens.input = number(&usage["input_tokens"]);
            draft.tokens.cache_read = number(&usage["input_tokens_details"]["cached_tokens"]);
            draft.tokens.output = number(&usage["output_tokens"]);
            draft.end = draft.end.or(Some(match (kind, text(&response["incomplete_details"]["reason"])) {
                (_, "max_output_tokens") => Err(Fault::OutputCap),
                (_, "content_filter") => Err(Fault::Refusal),
                ("response.completed", _) => Ok(()),
                _ => Err(Fault::Server),
            }));
        }
        _ => {}
    }
}

fn item(draft: &mut Draft, item: &Value) {
    let mut kept = item.clone();
    match text(&item["type"]) {
        "function_call" => {
            let call = draft.open_call(None, &item["call_id"], &item["name"]);
            text(&item["arguments"]).clone_into(&mut call.arguments);
            kept["call_id"] = json!(call.id);
            if call.object().is_none() {
                kept["arguments"] = json!("{}");
            }
        }
        "message" => {
            for part in item["content"].as_array().into_iter().flatten() {
                draft.reply.text.push_str(text(&part["text"]));
                if part["type"] == "refusal" {
                    draft.end = Some(Err(Fault::Refusal));
                }
            }
        }
        _ => {}
    }
    draft.parts.push(kept);
}
