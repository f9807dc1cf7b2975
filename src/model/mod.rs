//! Talking to language models: conversations, wire formats, retries, failover and the budget.
//!
//! Nothing here knows what the conversations are about.

mod budget;
mod catalog;
mod chain;
mod conversation;
mod endpoint;
mod failure;
mod probe;
mod schema;
mod throttle;
mod toolless;
mod transport;
mod wire;

pub use budget::{Usage, estimate_tokens};
pub use catalog::{Catalog, Effort, Model, Provider, Traits};
pub use chain::{Chain, Gateway, Limits, Listener, Reserve};
pub use conversation::{Call, Conversation, Reply, Tool, ToolResult, Usable};
pub use failure::{Failure, Fault, Verdict};
pub use probe::probe;
pub use schema::parameters;
pub use toolless::instructions_without_tools;
