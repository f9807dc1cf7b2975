//! The protocol's methods, which only delegate.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::Notify;
use tokio_util::sync::{CancellationToken, DropGuard};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types as lsp;
use tower_lsp_server::{Client, LanguageServer};

use super::document::Counting;
use super::outbox::Outbox;
use super::state::State;
use super::{actions, background, commands, hover, runner};
use crate::config::Environment;

/// How soon a review in a terminal, a checkout or an edit on disk shows. Looking costs a few
/// `stat` calls, and works in every client and on every file system.
const POLL: Duration = Duration::from_millis(400);

#[derive(Clone)]
pub(super) struct Backend {
    state: Arc<Mutex<State>>,
    ended: CancellationToken,
    /// Ends the wait for the next look around.
    pub wake: Arc<Notify>,
    pub publishing: Arc<tokio::sync::Mutex<()>>,
}

impl Backend {
    pub(super) fn new(client: Client, environment: Environment) -> Self {
        Self {
            state: Arc::new(Mutex::new(State::new(Outbox::new(client), environment))),
            ended: CancellationToken::new(),
            wake: Arc::default(),
            publishing: Arc::default(),
        }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a task that ends with the server at the latest.
    pub(super) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.ended.clone().run_until_cancelled_owned(task));
    }

    /// The same, for work that takes long.
    pub(super) fn spawn_in_background(&self, task: impl Future<Output = ()> + Send + 'static) {
        let task = async {
            task.await;
            // Its last tasks and threads let go of their part a moment later.
            tokio::time::sleep(POLL).await;
            background::release_memory();
        };
        background::RUNTIME.spawn(self.ended.clone().run_until_cancelled_owned(task));
    }

    pub(super) fn stop_guard(&self) -> DropGuard {
        self.ended.clone().drop_guard()
    }

    pub(super) fn cancel_progress(&self, _: lsp::WorkDoneProgressCancelParams) -> std::future::Ready<()> {
        runner::cancel(self);
        std::future::ready(())
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: lsp::InitializeParams) -> Result<lsp::InitializeResult> {
        let mut state = self.state();
        state.meet(params.capabilities, &params.client_info.map(|client| client.name).unwrap_or_default());
        state.configure(&params.initialization_options.unwrap_or_default());
        #[expect(deprecated, reason = "clients without workspace folders send only this")]
        let root = params.root_uri;
        let folders = params.workspace_folders.filter(|folders| !folders.is_empty());
        state.folders = folders.map_or_else(
            || root.into_iter().collect(),
            |folders| folders.into_iter().map(|folder| folder.uri).collect(),
        );
        let server_info = Some(lsp::ServerInfo {
            name: "proofmark".into(),
            version: Some(env!("CARGO_PKG_VERSION").into()),
        });
        Ok(lsp::InitializeResult {
            capabilities: capabilities(state.counting),
            server_info,
            ..Default::default()
        })
    }

    async fn initialized(&self, _: lsp::InitializedParams) {
        self.state().adopt_folders();
        let backend = self.clone();
        self.spawn(async move {
            loop {
                tokio::time::timeout(POLL, backend.wake.notified()).await.ok();
                backend.state().catch_up();
            }
        });
    }

    async fn shutdown(&self) -> Result<()> {
        runner::wind_up(self).await;
        self.ended.cancel();
        Ok(())
    }

    async fn did_change_workspace_folders(&self, params: lsp::DidChangeWorkspaceFoldersParams) {
        let mut state = self.state();
        state.folders.retain(|uri| params.event.removed.iter().all(|folder| folder.uri != *uri));
        state.folders.extend(params.event.added.into_iter().map(|folder| folder.uri));
        state.adopt_folders();
    }

    async fn did_change_configuration(&self, params: lsp::DidChangeConfigurationParams) {
        self.state().configure(&params.settings);
    }

    async fn did_open(&self, params: lsp::DidOpenTextDocumentParams) {
        self.state().did_open(params.text_document);
    }

    async fn did_change(&self, params: lsp::DidChangeTextDocumentParams) {
        self.state().did_change(&params);
    }

    async fn did_save(&self, params: lsp::DidSaveTextDocumentParams) {
        self.state().did_save(&params.text_document.uri);
        runner::after_save(self, &params.text_document.uri);
    }

    async fn did_close(&self, params: lsp::DidCloseTextDocumentParams) {
        self.state().did_close(&params.text_document.uri);
    }

    async fn hover(&self, params: lsp::HoverParams) -> Result<Option<lsp::Hover>> {
        Ok(hover::hover(&self.state(), &params.text_document_position_params))
    }

    async fn code_action(&self, params: lsp::CodeActionParams) -> Result<Option<lsp::CodeActionResponse>> {
        let mut state = self.state();
        state.attach(&params.text_document.uri);
        Ok(actions::actions(&state, &params))
    }

    async fn execute_command(&self, params: lsp::ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(self, &params)
    }
}

fn capabilities(counting: Counting) -> lsp::ServerCapabilities {
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::INCREMENTAL),
        save: Some(lsp::TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let folders = lsp::WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(lsp::OneOf::Left(true)),
    };
    let code_action_kinds = Some(vec![lsp::CodeActionKind::QUICKFIX, actions::GENERAL]);
    lsp::ServerCapabilities {
        position_encoding: Some(if counting.in_utf_8 {
            lsp::PositionEncodingKind::UTF8
        } else {
            lsp::PositionEncodingKind::UTF16
        }),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        code_action_provider: Some(lsp::CodeActionOptions { code_action_kinds, ..Default::default() }.into()),
        execute_command_provider: Some(lsp::ExecuteCommandOptions {
            commands: commands::ALL.map(String::from).into(),
            ..Default::default()
        }),
        workspace: Some(lsp::WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            ..Default::default()
        }),
        ..Default::default()
    }
}
