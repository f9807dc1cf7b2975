//! One attempt: a request goes out, and its streamed answer is read to the end.

use std::io;
use std::time::Duration;

use futures::future::{BoxFuture, FutureExt, Shared};
use futures::{StreamExt, TryStreamExt};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Response, Url};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use super::catalog::Model;
use super::conversation::Call;
use super::failure::{Failure, Fault};
use super::wire::{Draft, Format};
use crate::{net, text};

/// Four times what the longest answer that any model can write takes on the wire.
const MAX_ANSWER_BYTES: usize = 128 << 20;
const MAX_EVENT_BYTES: usize = 8 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;
/// A server that only ever sends keep-alives is given this many time-outs.
const PATIENCE: u32 = 12;
/// How long the counts may follow the closing event.
const AFTERWORD: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(super) struct Transport {
    client: Shared<BoxFuture<'static, Result<Client, String>>>,
    timeout: Duration,
}

impl Transport {
    /// Loads the system's certificates in the background, while the caller prepares its requests.
    pub(super) fn new(url: &Url, timeout: Duration) -> Self {
        let url = url.clone();
        let building = tokio::task::spawn_blocking(move || net::client(&url, timeout));
        let client = building.map(|built| built.expect("building a client does not panic"));
        Self { client: client.boxed().shared(), timeout }
    }

    /// Fills `draft`, telling `on_call` of each tool call as soon as it is whole.
    pub(super) async fn exchange(
        &self,
        model: &Model,
        body: Vec<u8>,
        draft: &mut Draft,
        on_call: &(dyn Fn(&Call) + Sync),
    ) -> Result<(), Failure> {
        let exchange = async {
            let response = self.send(model, body).await?;
            read(response, model.provider.format, draft, on_call).await
        };
        let endless = |_| Failure::new(Fault::Silence, "the answer never ended");
        tokio::time::timeout(self.timeout.saturating_mul(PATIENCE), exchange).await.map_err(endless)??;
        draft.end.unwrap_or(Err(Fault::BrokenStream)).map_err(|fault| Failure::new(fault, ""))
    }

    async fn send(&self, model: &Model, body: Vec<u8>) -> Result<Response, Failure> {
        let client = self.client.clone().await.map_err(|cause| Failure::new(Fault::NotFound, cause))?;
        let mut request = client.post(model.url.clone()).header(CONTENT_TYPE, "application/json").body(body);
        let is_messages = model.provider.format == Format::Messages;
        if is_messages {
            request = request.header("anthropic-version", "2023-06-01");
        }
        if let Some(key) = &model.key {
            request = if is_messages {
                request.header("x-api-key", key.expose())
            } else {
                request.bearer_auth(key.expose())
            };
        }
        let response = request.send().await.map_err(|error| network(error, Fault::Unreachable))?;
        let kind =
            response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        // OpenRouter reports some errors with status 200, as plain JSON.
        if response.status().is_success()
            && !kind.starts_with("application/json")
            && !kind.starts_with("text/html")
        {
            Ok(response)
        } else {
            Err(refusal(response).await)
        }
    }
}

async fn read(
    response: Response,
    format: Format,
    draft: &mut Draft,
    on_call: &(dyn Fn(&Call) + Sync),
) -> Result<(), Failure> {
    let mut broken = None;
    let bytes = response.bytes_stream().map_err(|error| {
        broken = Some(network(error, Fault::BrokenStream));
        io::Error::from(io::ErrorKind::ConnectionAborted)
    });
    let mut lines =
        FramedRead::new(StreamReader::new(bytes), LinesCodec::new_with_max_length(MAX_EVENT_BYTES));
    let (mut events, mut received, mut announced) = (Events::default(), 0, 0);
    let mut deadline = None;
    while let Some(Ok(line)) = match deadline {
        Some(deadline) => timeout_at(deadline, lines.next()).await.ok().flatten(),
        None => lines.next().await,
    } {
        received += line.len() + 1;
        if received > MAX_ANSWER_BYTES {
            return Err(Failure::new(Fault::Rejected, "the answer is longer than any model's"));
        }
        let Some(event) = events.push(&line)? else { continue };
        format.absorb(draft, &event)?;
        deadline = deadline.or_else(|| draft.end.map(|_| Instant::now() + AFTERWORD));
        let is_whole = |call: &&Call| call.arguments.ends_with('}') && call.object().is_some();
        while let Some(call) = draft.reply.calls.get(announced).filter(is_whole) {
            on_call(call);
            announced += 1;
        }
    }
    drop(lines);
    // Once the closing event is in, the way the connection ends doesn't matter.
    broken.filter(|_| draft.end.is_none()).map_or(Ok(()), Err)
}

/// Turns the lines of server-sent events, or of one JSON object a line, into events.
#[derive(Default)]
struct Events {
    data: String,
}

impl Events {
    fn push(&mut self, line: &str) -> Result<Option<Value>, Failure> {
        let line = line.trim_start_matches('\u{feff}');
        match line.strip_prefix("data:").or_else(|| line.starts_with('{').then_some(line)) {
            Some(data) if data.trim() == "[DONE]" => return Ok(None),
            Some(data) => self.data.push_str(data),
            None if line.is_empty() && !self.data.trim().is_empty() => {}
            None => return Ok(None),
        }
        match serde_json::from_str(&self.data) {
            Ok(event) => {
                self.data.clear();
                Ok(Some(event))
            }
            // An event's data may go on over several lines.
            Err(error) if error.is_eof() && !line.is_empty() && self.data.len() < MAX_ERROR_BYTES => Ok(None),
            // Passing over it could lose a piece of the answer unnoticed.
            Err(_) => Err(Failure::new(Fault::BrokenStream, "an event was not JSON")),
        }
    }
}

async fn refusal(mut response: Response) -> Failure {
    let (status, headers) = (response.status(), std::mem::take(response.headers_mut()));
    if status.is_redirection() {
        return Failure::new(Fault::NotFound, format!("{status}, and redirects are not followed"));
    }
    let mut bytes = Vec::new();
    while let Ok(Some(chunk)) = response.chunk().await
        && bytes.len() < MAX_ERROR_BYTES
    {
        bytes.extend(chunk);
    }
    let body = serde_json::from_slice(&bytes).unwrap_or_else(|_| Value::from(text::decode(&bytes)));
    if status.is_success() && body.get("error").is_none() {
        return Failure::new(Fault::BrokenStream, "the answer was not a stream");
    }
    let mut failure = Failure::from_error(Some(status.as_u16()).filter(|_| !status.is_success()), &body);
    match headers.get("x-should-retry").map(reqwest::header::HeaderValue::as_bytes) {
        Some(b"false") if failure.fault.is_outage() => failure.fault = Fault::Rejected,
        Some(b"true") if failure.fault == Fault::Rejected => failure.fault = Fault::Server,
        _ => {}
    }
    Failure { wait: net::asked_wait(&headers), ..failure }
}

fn network(error: reqwest::Error, otherwise: Fault) -> Failure {
    if error.is_timeout() && !error.is_connect() {
        return Failure::new(Fault::Silence, "");
    }
    Failure::new(otherwise, net::cause(error))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz;

    #[test]
    fn no_stream_makes_a_format_panic() {
        let streams = [
            r#"data: {"type":"message_start","message":{"usage":{"input_tokens":5,"cache_read_input_tokens":2}}}
data: {"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"a","name":"b","input":{}}}
data: {"type":"content_block_delta","index":0,"delta":{"partial_json":"{}","text":"é","signature":"s"}}
data: {"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":3}}"#,
            r#"data: {"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"b","arguments":"{}"}}
data: {"type":"response.output_item.done","item":{"type":"message","content":[{"type":"refusal","text":"a"}]}}
data: {"type":"response.completed","response":{"usage":{"input_tokens":1},"error":null}}"#,
            r#"data: {"choices":[{"delta":{"content":"a","reasoning":"b","reasoning_details":[{"type":"t","text":"c"}],"extra_content":{}}}]}
data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"b","arguments":"{"},"extra_content":{}}]}}]}
data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]},"finish_reason":"stop"}],"usage":{"total_tokens":1}}"#,
            r#"{"message":{"thinking":"a","tool_calls":[{"function":{"name":"b","arguments":{}}}]},"done":true,"eval_count":1}"#,
        ];
        for (format, stream) in
            [Format::Messages, Format::Responses, Format::Chat, Format::Ollama].into_iter().zip(streams)
        {
            let understood = fuzz::mutations(stream).filter(|stream| {
                let (mut events, mut draft) = (Events::default(), Draft::default());
                let is_read = stream
                    .lines()
                    .try_for_each(|line| {
                        events.push(line)?.map_or(Ok(()), |event| format.absorb(&mut draft, &event))
                    })
                    .is_ok();
                is_read && !format.seal(draft).calls.is_empty()
            });
            assert!(understood.count() > 100, "{format:?}");
        }
    }
}
