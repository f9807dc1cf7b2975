//! Findings, and files that failed to be reviewed, as diagnostics.

use std::collections::HashMap;

use serde_json::json;
use tower_lsp_server::ls_types::notification::PublishDiagnostics;
use tower_lsp_server::ls_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString,
    PublishDiagnosticsParams, Range,
};

use super::outbox::Outbox;
use super::project::Project;
use crate::finding::{Anchor, FileOutcome, FileStatus, Finding, Severity};
use crate::report::qualifiers;
use crate::text::{one_line, printable};

const SOURCE: &str = "proofmark";

/// What the client was last sent, by path.
pub(super) type Published = HashMap<String, PublishDiagnosticsParams>;

/// Follows the findings to today's text, and sends the diagnostics of the files where they changed.
pub(super) fn refresh(project: &mut Project, outbox: &Outbox) {
    project.follow();
    let mut by_path = HashMap::<&str, Vec<Diagnostic>>::new();
    for finding in &project.findings {
        by_path.entry(finding.path()).or_default().push(diagnostic(project, finding));
    }
    let failed = project.review.iter().flat_map(|review| review.files_with(FileStatus::Failed));
    for file in failed.filter(|file| file.reason.as_deref() != Some(FileOutcome::CANCELLED)) {
        by_path.entry(&file.path).or_default().push(not_reviewed(file));
    }
    let params = |(path, diagnostics): (&str, Vec<Diagnostic>)| {
        let version = project.document(path).and_then(|document| document.version);
        Some((path.to_owned(), PublishDiagnosticsParams { uri: project.uri(path)?, diagnostics, version }))
    };
    let now: Published = by_path.into_iter().filter_map(params).collect();
    withdraw(&project.published, &now, outbox);
    for (path, params) in &now {
        // A new version is sent even if nothing moved, since the client may have moved it itself.
        if project.published.get(path) != Some(params) {
            outbox.notify::<PublishDiagnostics>(params.clone());
        }
    }
    project.published = now;
}

/// Clears what was sent `before` and has no successor under the same URI.
pub(super) fn withdraw(before: &Published, now: &Published, outbox: &Outbox) {
    for (path, sent) in before {
        if now.get(path).is_none_or(|params| params.uri != sent.uri) {
            outbox.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(
                sent.uri.clone(),
                Vec::new(),
                None,
            ));
        }
    }
}

pub(super) fn diagnostic(project: &Project, finding: &Finding) -> Diagnostic {
    let range = |anchor: &Anchor| {
        project.document(&anchor.path).map(|document| document.range(&anchor.lines)).unwrap_or_default()
    };
    let related = [("The same problem", &finding.also_at), ("Evidence", &finding.evidence)]
        .into_iter()
        .flat_map(|(message, anchors)| {
            anchors.iter().filter(|anchor| !finding.anchor.contains(anchor)).filter_map(move |anchor| {
                Some(DiagnosticRelatedInformation {
                    location: Location::new(project.uri(&anchor.path)?, range(anchor)),
                    message: message.into(),
                })
            })
        });
    let qualifiers = qualifiers(finding);
    let qualifiers =
        if qualifiers.is_empty() { String::new() } else { format!(" ({})", qualifiers.join(", ")) };
    Diagnostic {
        range: range(&finding.anchor),
        severity: Some(match finding.severity {
            _ if finding.stale => DiagnosticSeverity::HINT,
            Severity::Blocker => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Nit => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(finding.category.to_string())),
        source: Some(SOURCE.into()),
        // Self-contained, because some clients show nothing but the message.
        message: format!("{}{qualifiers}\n{}", one_line(&finding.title), printable(&finding.body)),
        related_information: Some(related.collect()),
        data: Some(json!({"id": finding.id, "stale": finding.stale, "fixable": finding.fix.is_some()})),
        ..Diagnostic::default()
    }
}

fn not_reviewed(file: &FileOutcome) -> Diagnostic {
    Diagnostic {
        range: Range::default(),
        severity: Some(DiagnosticSeverity::WARNING),
        code: Some(NumberOrString::String("not-reviewed".into())),
        source: Some(SOURCE.into()),
        message: format!(
            "This file was not reviewed: {}",
            one_line(file.reason.as_deref().unwrap_or_default())
        ),
        data: Some(json!({"id": null, "stale": false, "fixable": false})),
        ..Diagnostic::default()
    }
}
