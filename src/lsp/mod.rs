//! The language server. Findings are diagnostics, and every action is a code action.
//!
//! Handlers hold the lock on the state only to look and to change it. All that they send goes
//! through one queue, so that the client hears of things in the order in which they happened.

mod actions;
mod background;
mod commands;
mod diagnostics;
mod document;
mod hover;
mod outbox;
mod progress;
mod project;
mod publish;
mod runner;
mod server;
mod state;

use tokio::io::{AsyncRead, AsyncWrite};
use tower_lsp_server::{LspService, Server};

use crate::config::Environment;
use server::Backend;

/// Serves until the client exits or its stream ends.
pub async fn serve(input: impl AsyncRead + Unpin, output: impl AsyncWrite, environment: Environment) {
    let service = LspService::build(|client| Backend::new(client, environment));
    let (service, socket) =
        service.custom_method("window/workDoneProgress/cancel", Backend::cancel_progress).finish();
    let _stop_the_rest = service.inner().stop_guard();
    Server::new(input, output, socket).serve(service).await;
}
