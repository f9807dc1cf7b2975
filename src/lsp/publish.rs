//! `proofmark.publish`: say what goes where, ask, and post.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Value, json};
use tower_lsp_server::ls_types::{MessageActionItem, MessageType};

use super::outbox::as_message;
use super::project::Project;
use super::server::Backend;
use crate::config::Environment;
use crate::github::{Draft, Host, NoLogin, Remote};
use crate::report;
use crate::text::count;
use crate::workspace::Workspace;

const PUBLISH: &str = "Publish";

/// `token` is the editor's own login for github.com, which serves if the user has no other.
pub(super) fn publish(
    backend: &Backend,
    workspace: Workspace,
    is_confirmed: bool,
    token: Option<String>,
) -> Result<Value> {
    let mut environment = backend.state().environment.clone();
    let has_no_login = || Host::new("github.com", &environment).is_err_and(|error| error.is::<NoLogin>());
    if Remote::all(&workspace.repository)?.first().is_some_and(|remote| remote.host == "github.com")
        && has_no_login()
    {
        match token {
            Some(token) => environment.0.insert(Host::LENT_TOKEN.into(), token),
            None if backend.state().can_log_in() => return Ok(json!({"needsLogin": true})),
            None => None,
        };
    }
    let poster = backend.clone();
    backend.spawn_in_background(async move {
        if let Err(error) = ask_and_post(&poster, &workspace, &environment, is_confirmed).await {
            poster.state().outbox.error(&error);
        }
    });
    Ok(Value::Null)
}

async fn ask_and_post(
    backend: &Backend,
    workspace: &Workspace,
    environment: &Environment,
    is_confirmed: bool,
) -> Result<()> {
    let outbox = backend.state().outbox.clone();
    let unsaved = || {
        backend.state().projects.get(workspace.repository.root()).map(Project::unsaved).unwrap_or_default()
    };
    let mut agreed = None;
    if !is_confirmed {
        let draft = workspace.draft(None, false, &unsaved(), environment).await?;
        outbox.log(report::preview(&draft).join("\n"));
        if !draft.has_news() {
            outbox.show(MessageType::INFO, &report::preview(&draft).join("\n"));
            return Ok(());
        }
        let held = if draft.held.is_empty() {
            String::new()
        } else {
            format!(" {} held back.", count(draft.held.len(), "other"))
        };
        let question = format!("{}{held}", report::plan(&draft));
        let buttons = [PUBLISH, "Cancel"]
            .map(|title| MessageActionItem { title: title.into(), properties: HashMap::new() });
        match outbox
            .client
            .show_message_request(MessageType::INFO, as_message(&question), Some(buttons.into()))
            .await
        {
            Ok(Some(button)) if button.title == PUBLISH => agreed = Some(draft),
            Ok(_) => return Ok(()),
            Err(_) => anyhow::bail!(
                "{question} This editor can't ask you, so choose \"publish without asking\", or run `proofmark publish`"
            ),
        }
    }
    // Drafted anew and one at a time, since the question may have stood open for long, or twice.
    let _turn = backend.publishing.lock().await;
    let draft = workspace.draft(None, false, &unsaved(), environment).await?;
    let covers = |agreed: Draft| {
        agreed.pull.name() == draft.pull.name()
            && draft.findings().all(|(finding, _)| agreed.findings().any(|(it, _)| it.id == finding.id))
    };
    anyhow::ensure!(
        agreed.is_none_or(covers),
        "the branch or its review has changed since you were asked; publish again"
    );
    let receipt = draft.post().await?;
    outbox.show(MessageType::INFO, &report::receipt(&receipt).join("\n"));
    Ok(())
}
