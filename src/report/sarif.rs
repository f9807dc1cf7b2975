//! The review as SARIF 2.1.0.

use std::collections::BTreeSet;

use reqwest::Url;
use serde_json::{Value, json};

use super::qualifiers;
use crate::finding::{Anchor, FileStatus, Finding, Review, Severity};

pub fn sarif(review: &Review) -> String {
    let categories: BTreeSet<_> = review.findings.iter().map(|finding| finding.category).collect();
    let rules = categories
        .iter()
        .map(|id| json!({"id": id, "shortDescription": {"text": format!("Proofmark: {id}")}}));
    let failures = review.files_with(FileStatus::Failed).map(|file| {
        let location = json!({"physicalLocation": {"artifactLocation": {"uri": uri(&file.path)}}});
        json!({"level": "error", "message": text(&format!("Not reviewed: {}", file.reason.as_deref().unwrap_or_default())), "locations": [location]})
    });
    let run = json!({
        "tool": {"driver": {"name": "Proofmark", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>()}},
        "invocations": [{"executionSuccessful": review.is_complete(), "toolExecutionNotifications": failures.collect::<Value>()}],
        "results": review.findings.iter().map(result).collect::<Value>(),
    });
    format!(
        "{:#}\n",
        json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
    )
}

fn result(finding: &Finding) -> Value {
    let level = match finding.severity {
        Severity::Blocker if finding.fails_at(Severity::Blocker) => "error",
        Severity::Blocker | Severity::Warning => "warning",
        Severity::Nit => "note",
    };
    let related = finding.also_at.iter().chain(&finding.evidence).enumerate();
    let related = related.map(|(id, anchor)| json!({"id": id, "physicalLocation": location(anchor)}));
    json!({
        "ruleId": finding.category,
        "level": level,
        "message": text(&format!("{}\n\n{}", finding.title, finding.body)),
        "locations": [{"physicalLocation": location(&finding.anchor)}],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": {"primaryLocationLineHash": finding.id},
        "properties": {"tags": qualifiers(finding)},
    })
}

/// In a message, brackets make links and braces placeholders.
fn text(text: &str) -> Value {
    json!({"text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")})
}

fn location(anchor: &Anchor) -> Value {
    json!({"artifactLocation": {"uri": uri(&anchor.path)}, "region": {"startLine": anchor.lines.start + 1, "endLine": anchor.lines.end.max(1)}})
}

fn uri(path: &str) -> String {
    let mut url = Url::parse("file:///").expect("it is valid");
    url.path_segments_mut().expect("it can be a base").extend(path.split('/'));
    [(':', "%3A"), ('[', "%5B"), (']', "%5D"), ('|', "%7C"), ('^', "%5E")]
        .iter()
        .fold(url.path()[1..].to_owned(), |uri, (c, escape)| uri.replace(*c, escape))
}
