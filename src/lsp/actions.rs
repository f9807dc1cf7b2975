//! Code actions. Every action is one, so that any client has it.

use std::collections::HashMap;

use serde_json::{Value, json};
use tower_lsp_server::ls_types::{
    self as lsp, CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, Command, WorkspaceEdit,
};

use super::commands::{CANCEL, DISMISS, FIX, FIX_ALL, PUBLISH, RECHECK, REPORT, REVIEW};
use super::diagnostics::diagnostic;
use super::project::Project;
use super::state::State;
use crate::finding::{Finding, Fix, Source};
use crate::text::{clip, one_line, overlap};

/// Not `source.fixAll`, which editors run on save: nothing is written without being asked.
pub(super) const GENERAL: CodeActionKind = CodeActionKind::new("source.proofmark");

pub(super) fn actions(state: &State, params: &CodeActionParams) -> Option<CodeActionResponse> {
    let uri = &params.text_document.uri;
    let (project, path) = state.locate(uri)?;
    let lines = params.range.start.line as usize..params.range.end.line as usize + 1;
    let in_file: Vec<&Finding> = project.findings.iter().filter(|finding| finding.path() == path).collect();
    let mut here: Vec<&Finding> = in_file
        .iter()
        .copied()
        .filter(|it| overlap(&(it.anchor.lines.start..it.anchor.lines.end.max(1)), &lines))
        .collect();
    let is_asked_about = |finding: &Finding| {
        params
            .context
            .diagnostics
            .iter()
            .any(|it| it.data.as_ref().is_some_and(|data| data["id"] == *finding.id))
    };
    if here.iter().any(|finding| is_asked_about(finding)) {
        here.retain(|finding| is_asked_about(finding));
    }

    // A command makes its edit when it is chosen. One worked out now might meet other text by then.
    let can_edit_late =
        state.client.workspace.as_ref().and_then(|workspace| workspace.apply_edit) == Some(true);
    let editing = |action: CodeAction, fix: &Fix| {
        if can_edit_late {
            action
        } else {
            CodeAction { command: None, edit: workspace_edit(state, project, fix), ..action }
        }
    };
    let about = |finding: &Finding, verb: &str, command: &str| CodeAction {
        diagnostics: Some(vec![diagnostic(project, finding)]),
        ..action(
            CodeActionKind::QUICKFIX,
            &format!("{verb}: {}", one_line(&clip(&finding.title, 120))),
            command,
            json!({"id": finding.id, "uri": uri}),
        )
    };
    let mut actions = Vec::new();
    for finding in &here {
        actions.extend(
            finding.fix.iter().map(|fix| {
                editing(CodeAction { is_preferred: Some(true), ..about(finding, "Fix", FIX) }, fix)
            }),
        );
    }
    let (all, fixable) = Fix::combine(in_file);
    if fixable.len() > 1 {
        let kind = if here.is_empty() { GENERAL } else { CodeActionKind::QUICKFIX };
        let title = format!("Proofmark: apply all {} fixes in this file", fixable.len());
        actions.push(editing(action(kind, &title, FIX_ALL, json!({"uri": uri})), &all));
    }
    for finding in &here {
        actions.extend([about(finding, "Dismiss", DISMISS), about(finding, "Check again", RECHECK)]);
        let rule = json!({"id": finding.id, "uri": uri, "never": true});
        let title = format!("Never flag this: {}", one_line(&clip(&finding.title, 120)));
        actions.extend(
            (finding.source == Source::Model)
                .then(|| action(CodeActionKind::QUICKFIX, &title, DISMISS, rule)),
        );
    }

    let root = json!({"uri": lsp::Uri::from_file_path(&project.client_root)});
    if state.run.is_some() {
        actions.push(action(GENERAL, "Proofmark: cancel the review", CANCEL, json!({})));
    } else {
        actions.push(action(GENERAL, "Proofmark: review the branch", REVIEW, root.clone()));
        actions.push(action(GENERAL, "Proofmark: review this file", REVIEW, json!({"uri": uri})));
        actions.push(action(
            GENERAL,
            "Proofmark: review with tests, which runs the branch's code",
            REVIEW,
            json!({"uri": root["uri"], "tests": true}),
        ));
    }
    if project.review.is_some() {
        actions.push(action(GENERAL, "Proofmark: open the report", REPORT, root.clone()));
        let can_ask = state.client.window.as_ref().is_some_and(|window| window.show_message.is_some());
        let title = if can_ask {
            "Proofmark: publish to the pull request"
        } else {
            "Proofmark: publish without asking"
        };
        actions.push(action(GENERAL, title, PUBLISH, json!({"uri": root["uri"], "confirmed": !can_ask})));
    }

    let is_wanted = |action: &CodeAction| {
        let kind = action.kind.as_ref().map_or("", CodeActionKind::as_str);
        params.context.only.as_ref().is_none_or(|only| {
            only.iter().any(|wanted| format!("{kind}.").starts_with(&format!("{}.", wanted.as_str())))
        })
    };
    Some(actions.into_iter().filter(is_wanted).map(Into::into).collect())
}

/// One undoable edit, tied to the versions of the open documents that it was worked out for.
pub(super) fn workspace_edit(state: &State, project: &Project, fix: &Fix) -> Option<WorkspaceEdit> {
    let files = fix
        .by_file()
        .into_iter()
        .map(|(path, edits)| project.document(path).map(|document| (document, document.edits(&edits))));
    let files = files.collect::<Option<Vec<_>>>()?.into_iter();
    let edits = state.client.workspace.as_ref().and_then(|workspace| workspace.workspace_edit.as_ref());
    // Neovim takes versioned edits without saying so.
    if edits.is_none_or(|edits| edits.document_changes == Some(false)) {
        return Some(WorkspaceEdit::new(
            files.map(|(document, edits)| (document.uri.clone(), edits)).collect::<HashMap<_, _>>(),
        ));
    }
    let changes = files.map(|(document, edits)| lsp::TextDocumentEdit {
        text_document: lsp::OptionalVersionedTextDocumentIdentifier {
            uri: document.uri.clone(),
            version: document.version,
        },
        edits: edits.into_iter().map(lsp::OneOf::Left).collect(),
    });
    Some(WorkspaceEdit {
        document_changes: Some(lsp::DocumentChanges::Edits(changes.collect())),
        ..WorkspaceEdit::default()
    })
}

fn action(kind: CodeActionKind, title: &str, command: &str, argument: Value) -> CodeAction {
    let command = Command::new(title.into(), command.into(), Some(vec![argument]));
    CodeAction { title: title.into(), kind: Some(kind), command: Some(command), ..CodeAction::default() }
}
