//! The one queue of messages to the client.

use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::notification::{LogMessage, Notification, ShowMessage};
use tower_lsp_server::ls_types::{LogMessageParams, MessageType, ShowMessageParams};

use futures::future::{BoxFuture, FutureExt};

use crate::text::printable;

#[derive(Clone)]
pub(super) struct Outbox {
    pub client: Client,
    queue: mpsc::UnboundedSender<BoxFuture<'static, ()>>,
}

/// `proofmark/status`, for clients that ask for it.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Status {
    pub state: RunState,
    pub message: String,
    pub steps: u64,
    pub tokens: u64,
}

/// Ordered from the best outcome.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum RunState {
    Running,
    Complete,
    Incomplete,
    Failed,
    Cancelled,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "proofmark/status";
}

impl Outbox {
    pub(super) fn new(client: Client) -> Self {
        let (queue, mut queued) = mpsc::unbounded_channel::<BoxFuture<()>>();
        tokio::spawn(async move {
            while let Some(sending) = queued.recv().await {
                sending.await;
            }
        });
        Self { client, queue }
    }

    pub(super) fn notify<N: Notification + 'static>(&self, params: N::Params) {
        let client = self.client.clone();
        // It fails only when the server is ending.
        self.queue.send(async move { client.send_notification::<N>(params).await }.boxed()).ok();
    }

    pub(super) fn show(&self, typ: MessageType, message: &str) {
        self.notify::<ShowMessage>(ShowMessageParams { typ, message: as_message(message) });
    }

    pub(super) fn error(&self, error: &anyhow::Error) {
        self.show(MessageType::ERROR, &format!("{error:#}"));
    }

    pub(super) fn log(&self, message: String) {
        self.notify::<LogMessage>(LogMessageParams { typ: MessageType::LOG, message });
    }
}

pub(super) fn as_message(text: &str) -> String {
    format!("Proofmark: {}", without_links(text))
}

/// VS Code makes a link of `[text](target)` in a message, and a target may be a command.
pub(super) fn without_links(text: &str) -> String {
    printable(text).replace("](", "] (")
}
