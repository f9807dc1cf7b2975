//! Trying a model with the smallest request that shows whether it can be used.

use std::time::Duration;

use serde_json::json;
use tokio::sync::SetOnce;

use super::{Conversation, Failure, Fault, Gateway, Limits, Listener, Model, Reserve, Tool, Usable};

/// The error names the cause and the remedy.
pub async fn probe(model: &Model, limits: &Limits) -> Result<(), String> {
    let parameters = json!({"type": "object", "properties": {}});
    let tool = Tool {
        name: "ready",
        description: "Say that you are ready.",
        parameters,
        usable: Usable::OnceAtTheEnd,
    };
    let mut conversation =
        Conversation::new("This is a connection test.".into(), [tool].into(), "Call `ready`.".into());
    // Someone is waiting to hear what is wrong, not for it to pass.
    let limits = Limits {
        timeout: limits.timeout.min(Duration::from_mins(1)),
        backoff: Duration::ZERO,
        ..limits.clone()
    };
    let chain = Gateway::new(limits).chain(std::slice::from_ref(model));
    let limited = RateLimited::default();
    let reply = tokio::select! {
        reply = chain.ask(&mut conversation, Reserve { percent: 0 }, &limited) => reply.map_err(|failure| failure.detail)?,
        cause = limited.0.wait() => return Err(cause.clone()),
    };
    match (reply.calls.is_empty(), model.tools) {
        (false, _) => Ok(()),
        (true, true) => Err(format!(
            "{} answers, but called no tool; set `tools = false`, or try another model",
            model.id
        )),
        (true, false) => {
            Err(format!("{} answers, but not in the form asked for; try another model", model.id))
        }
    }
}

#[derive(Default)]
struct RateLimited(SetOnce<String>);

impl Listener for RateLimited {
    fn setback(&self, failure: &Failure) {
        if failure.fault == Fault::RateLimit {
            self.0.set(failure.detail.clone()).ok();
        }
    }
}
