//! The one classification of what goes wrong with a request, and what to do about each kind.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

use crate::text::{clip, one_line};

#[derive(Debug, Clone)]
pub struct Failure {
    pub fault: Fault,
    pub detail: String,
    /// How long the server asked us to wait.
    pub(super) wait: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    RateLimit,
    Overload,
    Server,
    Unreachable,
    Silence,
    BrokenStream,
    /// The server could not make sense of what its own model wrote.
    Garbled,
    /// The server wants the output cap under its other name.
    CapName,
    CapTooHigh,
    OutputCap,
    Overflow,
    /// The input and the output cap together are too much.
    Crowded,
    Refusal,
    BadKey,
    EmptyAccount,
    /// An unknown model, or a wrong address.
    NotFound,
    Rejected,
    Budget,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// Ask the same model again, and move on when its attempts are used up.
    Retry,
    NextModel,
    /// Ask for less at a time.
    Split,
    Stop,
}

impl Fault {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::RateLimit | Self::Overload | Self::Server | Self::Unreachable | Self::Silence => {
                Verdict::Retry
            }
            Self::BrokenStream | Self::Garbled | Self::CapName | Self::CapTooHigh => Verdict::Retry,
            Self::Refusal | Self::BadKey | Self::EmptyAccount | Self::NotFound | Self::Rejected => {
                Verdict::NextModel
            }
            Self::Overflow | Self::Crowded | Self::OutputCap => Verdict::Split,
            Self::Budget => Verdict::Stop,
        }
    }

    /// No other request to this model would fare better.
    pub(super) fn is_permanent(self) -> bool {
        matches!(self, Self::BadKey | Self::EmptyAccount | Self::NotFound)
    }

    /// A sign that the service is down, whatever it is asked.
    pub(super) fn is_outage(self) -> bool {
        matches!(self, Self::Overload | Self::Server | Self::Unreachable | Self::Silence | Self::BrokenStream)
    }

    pub(super) fn cause(self) -> &'static str {
        match self {
            Self::RateLimit => "is rate limited",
            Self::Overload => "is overloaded",
            Self::Server => "had a server error",
            Self::Unreachable => "could not be reached",
            Self::Silence => "fell silent",
            Self::BrokenStream => "broke off its answer",
            Self::Garbled => "wrote an answer that its server could not use",
            Self::CapName | Self::CapTooHigh => "refused the output cap",
            Self::OutputCap => "ran out of room for its answer",
            Self::Overflow | Self::Crowded => "has too small a context for the request",
            Self::Refusal => "declined to answer",
            Self::BadKey => "refused the key",
            Self::EmptyAccount => "has no credit left",
            Self::NotFound => "was not found",
            Self::Rejected => "rejected the request",
            Self::Budget => "was not asked",
        }
    }
}

impl Failure {
    pub(super) fn new(fault: Fault, detail: impl Into<String>) -> Self {
        Self { fault, detail: detail.into(), wait: None }
    }

    /// Classifies an error body, which came with `status` or inside a stream.
    pub(super) fn from_error(status: Option<u16>, body: &Value) -> Self {
        // Gemini wraps its errors in an array.
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").unwrap_or(body);
        let message = error
            .as_str()
            .or_else(|| error["message"].as_str())
            .map_or_else(|| error.to_string(), str::to_owned);
        let codes = [&error["type"], &error["code"], &error["status"], &error["details"]["error_code"]];
        let codes = codes.map(|code| code.as_str().unwrap_or_default()).join(" ").to_lowercase();
        let status = status.or_else(|| error["code"].as_u64().and_then(|code| code.try_into().ok()));
        let fault = classify(status, &codes, &message.to_lowercase());
        let detail = match status {
            Some(status) => format!("{status} {}", message.trim()),
            None => message,
        };
        Self::new(fault, detail.trim())
    }

    /// The detail as it may be shown: a server's words are not to be trusted either.
    pub(super) fn tidy(detail: &str) -> String {
        one_line(&clip(detail, 300))
    }
}

/// Wording drifts, so codes and statuses come first, and words decide only where those can't.
fn classify(status: Option<u16>, codes: &str, message: &str) -> Fault {
    let code = |parts: &[&str]| parts.iter().any(|part| codes.contains(part));
    let says = |parts: &[&str]| parts.iter().any(|part| message.contains(part));
    let about_cap = says(&["max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens"]);
    let too_long = [
        "prompt is too long",
        "context length",
        "context window",
        "context size",
        "context limit",
        "too many tokens",
        "exceeds the maximum number of tokens",
        "reduce the length",
    ];
    let counts_cap = about_cap || says(&["in the completion", "in the output", "tokens per min"]);
    let overflow =
        if counts_cap && !says(&["prompt is too long"]) { Fault::Crowded } else { Fault::Overflow };
    match status {
        _ if code(&["insufficient_quota", "spend_limit", "credit_balance", "billing"]) => Fault::EmptyAccount,
        Some(402) if says(&["fewer max_tokens"]) => Fault::CapTooHigh,
        Some(402) => Fault::EmptyAccount,
        Some(400) if says(&["credit balance"]) => Fault::EmptyAccount,
        Some(403) if says(&["flagged", "moderation"]) => Fault::Refusal,
        Some(401 | 403) => Fault::BadKey,
        Some(400) if says(&["api key not valid", "valid api key"]) => Fault::BadKey,
        Some(413) => overflow,
        Some(429) if message.starts_with("request too large") => overflow,
        Some(429) => Fault::RateLimit,
        _ if code(&["authentication", "permission", "invalid_api_key"]) => Fault::BadKey,
        _ if code(&["rate_limit", "resource_exhausted"]) => Fault::RateLimit,
        _ if code(&["context_length", "context_size", "request_too_large"]) => overflow,
        _ if code(&["tool_use_failed"]) => Fault::Garbled,
        _ if code(&["content_filter", "content_policy", "invalid_prompt"]) => Fault::Refusal,
        _ if about_cap
            && says(&[
                "unsupported",
                "not supported",
                "unrecognized",
                "unknown",
                "not permitted",
                "not allowed",
            ]) =>
        {
            Fault::CapName
        }
        _ if says(&too_long) => overflow,
        Some(400 | 422) if about_cap => Fault::CapTooHigh,
        // Cerebras says nothing at all.
        Some(400) if message.is_empty() => Fault::Overflow,
        Some(503 | 529) => Fault::Overload,
        _ if code(&["overloaded"]) => Fault::Overload,
        Some(300..400 | 404 | 405) => Fault::NotFound,
        Some(408 | 409 | 500..) => Fault::Server,
        Some(400..) => Fault::Rejected,
        _ if code(&["invalid_request"]) => Fault::Rejected,
        _ => Fault::Server,
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_vendors_errors_fall_into_the_right_kind() {
        let error = |kind: &str, message: &str| json!({"error": {"type": kind, "message": message}});
        let spend_cap = json!({"error": {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}});
        let cases = [
            (Some(429), error("rate_limit_error", "Slow down"), Fault::RateLimit),
            (Some(429), spend_cap, Fault::EmptyAccount),
            (None, json!({"error": {"code": "insufficient_quota"}}), Fault::EmptyAccount),
            (None, error("overloaded_error", "Overloaded"), Fault::Overload),
            (None, json!({"error": {"code": 502, "message": "Upstream"}}), Fault::Server),
            (Some(400), json!([{"error": {"code": 400, "message": "API key not valid."}}]), Fault::BadKey),
            (Some(400), error("invalid_request_error", "prompt is too long: 9 > 8"), Fault::Overflow),
            (Some(400), error("exceed_context_size_error", "Too big"), Fault::Overflow),
            (Some(400), json!(""), Fault::Overflow),
            (Some(413), error("rate_limit_exceeded", "Request too large"), Fault::Overflow),
            (Some(413), error("", "Request too large on tokens per minute (TPM)"), Fault::Crowded),
            (Some(400), error("", "input length and `max_tokens` exceed context limit"), Fault::Crowded),
            (Some(403), error("", "Your input was flagged"), Fault::Refusal),
            (Some(400), json!({"error": {"code": "tool_use_failed"}}), Fault::Garbled),
            (Some(400), error("", "Unsupported parameter: 'max_tokens'"), Fault::CapName),
            (Some(400), error("", "max_tokens: 16000 > 8192, the most allowed"), Fault::CapTooHigh),
            (Some(404), json!({"error": "model 'x' not found"}), Fault::NotFound),
            (Some(400), error("invalid_request_error", "Bad tools"), Fault::Rejected),
        ];
        for (status, body, fault) in cases {
            assert_eq!(Failure::from_error(status, &body).fault, fault, "{body}");
        }
    }
}
