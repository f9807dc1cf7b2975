//! `workspace/executeCommand`. Each command returns at once, and what goes wrong is shown as a message.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc;
use tower_lsp_server::ls_types::{ExecuteCommandParams, MessageType, ShowDocumentParams, Uri};

use super::actions::workspace_edit;
use super::diagnostics;
use super::project::Project;
use super::runner::{self, Request, Task};
use super::server::Backend;
use super::state::State;
use crate::finding::{Fix, Review};
use crate::report::{self, Age};

pub(super) const REVIEW: &str = "proofmark.review";
pub(super) const CANCEL: &str = "proofmark.cancel";
pub(super) const FIX: &str = "proofmark.fix";
pub(super) const FIX_ALL: &str = "proofmark.fixAll";
pub(super) const DISMISS: &str = "proofmark.dismiss";
pub(super) const RECHECK: &str = "proofmark.recheck";
pub(super) const REPORT: &str = "proofmark.report";
pub(super) const PUBLISH: &str = "proofmark.publish";
pub(super) const ALL: [&str; 8] = [PUBLISH, REVIEW, CANCEL, FIX, FIX_ALL, DISMISS, RECHECK, REPORT];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Argument {
    /// A file or folder. With an id, it says which repository is meant.
    uri: Option<Uri>,
    id: String,
    reason: Option<String>,
    /// With a dismissal, also make it a rule.
    never: bool,
    /// With a review, let the model run the tests.
    tests: bool,
    confirmed: bool,
    token: Option<String>,
}

pub(super) fn execute(backend: &Backend, params: &ExecuteCommandParams) -> jsonrpc::Result<Option<Value>> {
    let argument = params
        .arguments
        .first()
        .filter(|argument| argument.is_object())
        .map(Argument::deserialize)
        .transpose();
    let argument =
        argument.map_err(|error| jsonrpc::Error::invalid_params(error.to_string()))?.unwrap_or_default();
    let done = match params.command.as_str() {
        REVIEW => review(backend, &argument),
        CANCEL => {
            runner::cancel(backend);
            Ok(Value::Null)
        }
        FIX | FIX_ALL => fix(backend, &argument, params.command == FIX_ALL),
        DISMISS => dismiss(&mut backend.state(), argument),
        RECHECK => recheck(backend, argument),
        PUBLISH => publish(backend, argument),
        REPORT => open_report(backend, &argument),
        other => return Err(jsonrpc::Error::invalid_params(format!("there is no command {other}"))),
    };
    Ok(done.inspect_err(|error| backend.state().outbox.error(error)).ok())
}

const NO_REPOSITORY: &str = "there is no git repository here; open a folder that is in one";

/// The repositories that a command is about, each with the path that it names there.
fn targets(state: &mut State, argument: &Argument) -> Result<Vec<(PathBuf, String)>> {
    if let Some(uri) = &argument.uri {
        return Ok(vec![state.discover(uri).context(NO_REPOSITORY)?]);
    }
    // A folder may have become a repository since it was opened.
    state.adopt_folders();
    let has_folders = state.projects.values().any(|project| project.is_folder);
    let projects = state.projects.iter().filter(|(_, project)| project.is_folder || !has_folders);
    let targets: Vec<_> = projects.map(|(root, _)| (root.clone(), String::new())).collect();
    ensure!(!targets.is_empty(), NO_REPOSITORY);
    Ok(targets)
}

/// The root of the project that has the finding.
fn owner(state: &mut State, argument: &Argument) -> Result<PathBuf> {
    state.catch_up();
    let meant = argument.uri.as_ref().and_then(|uri| state.discover(uri)).map(|(root, _)| root);
    let mut projects =
        state.projects.iter().filter(|(root, _)| meant.as_ref().is_none_or(|meant| meant == *root));
    let found =
        projects.find(|(_, project)| project.findings.iter().any(|finding| finding.id == argument.id));
    found.map(|(root, _)| root.clone()).context("that finding is no longer open")
}

fn review(backend: &Backend, argument: &Argument) -> Result<Value> {
    let targets = targets(&mut backend.state(), argument);
    let targets = targets.inspect_err(|error| backend.state().refuse(error))?;
    runner::request(
        backend,
        targets
            .into_iter()
            .map(|(root, path)| Request {
                root,
                task: Task::Review { path, with_tests: argument.tests },
                is_quiet: false,
            })
            .collect(),
    );
    Ok(Value::Null)
}

fn recheck(backend: &Backend, argument: Argument) -> Result<Value> {
    let root = owner(&mut backend.state(), &argument)?;
    runner::request(backend, vec![Request { root, task: Task::Recheck(argument.id), is_quiet: false }]);
    Ok(Value::Null)
}

fn fix(backend: &Backend, argument: &Argument, whole_file: bool) -> Result<Value> {
    let mut state = backend.state();
    let (root, path) = if whole_file {
        targets(&mut state, argument)?.remove(0)
    } else {
        (owner(&mut state, argument)?, String::new())
    };
    state.catch_up();
    let project = &state.projects[&root];
    let (fix, fixed) = Fix::combine(
        project
            .findings
            .iter()
            .filter(|it| if whole_file { it.path() == path } else { it.id == argument.id }),
    );
    let edit = workspace_edit(&state, project, &fix).filter(|_| !fixed.is_empty());
    let edit = edit.context("there is no fix for the code as it is now; review again")?;
    let outbox = state.outbox.clone();
    backend.spawn(async move {
        if !outbox.client.apply_edit(edit).await.is_ok_and(|response| response.applied) {
            outbox.show(
                MessageType::WARNING,
                "the editor did not apply the fix, perhaps because the file had just changed; try again",
            );
        }
    });
    Ok(Value::Null)
}

fn dismiss(state: &mut State, argument: Argument) -> Result<Value> {
    let root = owner(state, &argument)?;
    let project = state.projects.get_mut(&root).expect("just found");
    let finding = project.reviewed().find(|finding| finding.id == argument.id).expect("just found").clone();
    if argument.never {
        project.workspace.never_flag(finding, argument.reason)?;
        state.outbox.show(MessageType::INFO, "a rule was added to REVIEW.md, for you to edit and commit");
    } else {
        project.workspace.dismiss(finding, argument.reason)?;
    }
    project.catch_up()?;
    diagnostics::refresh(project, &state.outbox);
    Ok(Value::Null)
}

fn publish(backend: &Backend, argument: Argument) -> Result<Value> {
    let workspace = reviewed(&mut backend.state(), &argument)?.0.workspace.clone();
    super::publish::publish(backend, workspace, argument.confirmed, argument.token)
}

/// The first of the repositories meant that has a review.
fn reviewed<'a>(state: &'a mut State, argument: &Argument) -> Result<(&'a Project, Review)> {
    let targets = targets(state, argument)?;
    state.catch_up();
    let mut projects = targets.iter().map(|(root, _)| &state.projects[root]);
    projects
        .find_map(|project| Some((project, project.review.clone()?)))
        .context("this branch has no review yet; review it first")
}

/// Gives `{uri}` of the report, for a client that would rather open it itself.
fn open_report(backend: &Backend, argument: &Argument) -> Result<Value> {
    let mut state = backend.state();
    let (project, review) = reviewed(&mut state, argument)?;
    let path = project.workspace.write_report(&report::markdown(
        &Review { findings: project.findings.clone(), ..review },
        Age::Stored,
    ))?;
    let uri = Uri::from_file_path(&path).context("the report has no address")?;

    let can_show = state
        .client
        .window
        .as_ref()
        .and_then(|window| window.show_document.as_ref())
        .is_some_and(|show| show.support);
    let (outbox, params) = (
        state.outbox.clone(),
        ShowDocumentParams { uri: uri.clone(), external: None, take_focus: Some(true), selection: None },
    );
    backend.spawn(async move {
        if !can_show || !outbox.client.show_document(params).await.unwrap_or(false) {
            outbox.show(MessageType::INFO, &format!("the report is in {}", path.display()));
        }
    });
    Ok(json!({"uri": uri}))
}
