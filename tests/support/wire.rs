//! The server's side of each wire format.

use serde_json::{Value, json};

use super::model::{Ending, Reply};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    Messages,
    Responses,
    Chat,
    Ollama,
}

/// What a request says, in order.
pub enum Part {
    Prompt(String),
    Assistant,
    Result(String),
}

impl Wire {
    pub const ALL: [Self; 4] = [Self::Messages, Self::Responses, Self::Chat, Self::Ollama];

    /// The provider, and its variables for the address and the key.
    pub fn provider(self) -> [&'static str; 3] {
        match self {
            Self::Messages => ["anthropic", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"],
            Self::Responses => ["openai", "OPENAI_BASE_URL", "OPENAI_API_KEY"],
            Self::Chat => ["compatible", "PROOFMARK_BASE_URL", "PROOFMARK_API_KEY"],
            Self::Ollama => ["ollama", "OLLAMA_HOST", "OLLAMA_API_KEY"],
        }
    }

    pub fn read(body: &Value) -> Vec<Part> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let mut parts = vec![Part::Prompt(text(&body["system"][0]["text"]) + &text(&body["instructions"]))];
        for item in body.get("messages").unwrap_or(&body["input"]).as_array().unwrap() {
            match (item["role"].as_str(), &item["content"]) {
                (Some("tool"), content) => parts.push(Part::Result(text(content))),
                (Some("user"), Value::Array(blocks)) => parts.extend(blocks.iter().map(|block| {
                    block
                        .get("text")
                        .map_or(Part::Result(text(&block["content"])), |it| Part::Prompt(text(it)))
                })),
                (Some("user" | "system"), content) => parts.push(Part::Prompt(text(content))),
                _ if item["type"] == "function_call_output" => {
                    parts.push(Part::Result(text(&item["output"])));
                }
                _ if matches!(parts.last(), Some(Part::Assistant)) => {}
                _ => parts.push(Part::Assistant),
            }
        }
        parts
    }

    /// The events up to the last call, and those that close the answer.
    pub fn write(self, reply: &Reply, id: usize, tokens: usize) -> (Vec<String>, Vec<String>) {
        let is_capped = reply.ending == Ending::Capped;
        let call = |(at, (name, arguments)): (usize, &(&'static str, Value))| {
            let mut arguments = arguments.to_string();
            if is_capped && at + 1 == reply.calls.len() {
                arguments.truncate(arguments.floor_char_boundary(arguments.len() / 2));
            }
            (format!("call_{id}_{at}"), *name, arguments)
        };
        let calls: Vec<Call> = reply.calls.iter().enumerate().map(call).collect();
        let (events, closing) = match self {
            Self::Messages => messages(reply, &calls, tokens),
            Self::Responses => responses(reply, &calls, tokens),
            Self::Chat => chat(reply, &calls, tokens),
            Self::Ollama => ollama(reply, &calls, tokens),
        };
        let frame = |event: Value| {
            if self == Self::Ollama { format!("{event}\n") } else { format!("data: {event}\n\n") }
        };
        (events.into_iter().map(frame).collect(), closing.into_iter().map(frame).collect())
    }
}

type Call = (String, &'static str, String);
type Events = (Vec<Value>, Vec<Value>);

const OUTPUT_TOKENS: usize = 40;

fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}

fn messages(reply: &Reply, calls: &[Call], tokens: usize) -> Events {
    let thought = [
        json!({"type": "thinking_delta", "thinking": "Let me see."}),
        json!({"type": "signature_delta", "signature": "signed"}),
    ];
    let mut blocks = vec![
        (json!({"type": "thinking", "thinking": "", "signature": ""}), thought),
        (
            json!({"type": "text", "text": ""}),
            halves(&reply.text).map(|text| json!({"type": "text_delta", "text": text})),
        ),
    ];
    blocks.extend(calls.iter().map(|(id, name, arguments)| {
        let deltas =
            halves(arguments).map(|piece| json!({"type": "input_json_delta", "partial_json": piece}));
        (json!({"type": "tool_use", "id": id, "name": name, "input": {}}), deltas)
    }));
    let mut events = vec![json!({"type": "message_start", "message": {"usage": {"input_tokens": tokens}}})];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.extend(
            deltas.map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let reason = match reply.ending {
        Ending::Capped => "max_tokens",
        Ending::Refused => "refusal",
        _ => "tool_use",
    };
    let last = json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": OUTPUT_TOKENS}});
    (events, vec![last, json!({"type": "message_stop"})])
}

fn responses(reply: &Reply, calls: &[Call], tokens: usize) -> Events {
    let mut items =
        vec![json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "signed"})];
    if !reply.text.is_empty() {
        let content = json!([{"type": "output_text", "text": reply.text, "annotations": []}]);
        items.push(json!({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}));
    }
    let call = |(id, name, arguments): &Call| json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments});
    items.extend(calls.iter().map(call));
    let (kind, reason) = match reply.ending {
        Ending::Capped => ("response.incomplete", "max_output_tokens"),
        Ending::Refused => ("response.incomplete", "content_filter"),
        _ => ("response.completed", ""),
    };
    let usage = json!({"input_tokens": tokens, "output_tokens": OUTPUT_TOKENS});
    let last = json!({"type": kind, "response": {"usage": usage, "incomplete_details": {"reason": reason}}});
    (
        items.iter().map(|item| json!({"type": "response.output_item.done", "item": item})).collect(),
        vec![last],
    )
}

fn chat(reply: &Reply, calls: &[Call], tokens: usize) -> Events {
    let mut deltas = vec![json!({"role": "assistant", "reasoning_content": "signed"})];
    deltas.extend(halves(&reply.text).map(|text| json!({"content": text})));
    for (index, (id, name, arguments)) in calls.iter().enumerate() {
        deltas.push(
            json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": ""}}]}),
        );
        deltas.extend(
            halves(arguments)
                .map(|piece| json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})),
        );
    }
    let reason = match reply.ending {
        Ending::Capped => "length",
        Ending::Refused => "content_filter",
        _ => "tool_calls",
    };
    let usage =
        json!({"choices": [], "usage": {"prompt_tokens": tokens, "completion_tokens": OUTPUT_TOKENS}});
    let events = deltas.iter().map(|delta| json!({"choices": [{"delta": delta}]})).collect();
    (events, vec![json!({"choices": [{"delta": {}, "finish_reason": reason}]}), usage])
}

fn ollama(reply: &Reply, calls: &[Call], tokens: usize) -> Events {
    let mut messages = vec![json!({"thinking": "signed"}), json!({"content": reply.text})];
    // Ollama sends a call whole or not at all.
    messages.extend(calls.iter().filter_map(|(_, name, arguments)| {
        Some(json!({"tool_calls": [{"function": {"name": name, "arguments": arguments.parse::<Value>().ok()?}}]}))
    }));
    let last = match reply.ending {
        Ending::Refused => json!({"error": "the model declined"}),
        ending => json!({
            "done": true,
            "done_reason": if ending == Ending::Capped { "length" } else { "stop" },
            "prompt_eval_count": tokens,
            "eval_count": OUTPUT_TOKENS,
        }),
    };
    (messages.iter().map(|message| json!({"message": message, "done": false})).collect(), vec![last])
}
