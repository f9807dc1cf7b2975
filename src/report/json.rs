//! The JSON that scripts rely on. Lines count from 1, and ranges include their last line.

use serde_json::{Value, json};

use crate::finding::{Anchor, Edit, Finding, Review};

pub fn json(review: &Review) -> String {
    let files = review
        .files
        .iter()
        .map(|file| json!({"path": file.path, "status": file.status, "reason": file.reason, "summary": file.summary}));
    let value = json!({
        "version": 1,
        "status": if review.is_complete() { "complete" } else { "incomplete" },
        "base": review.base,
        "head": review.head,
        "summary": review.summary,
        "models": review.models,
        "findings": review.findings.iter().map(finding).collect::<Value>(),
        "dropped": review.dropped,
        "files": files.collect::<Value>(),
        "notes": review.remarks().collect::<Vec<_>>(),
        "units": {"total": review.units, "reused": review.reused},
        "usage": review.usage,
    });
    format!("{value:#}\n")
}

fn finding(finding: &Finding) -> Value {
    let place = |anchor: &Anchor| json!({"path": anchor.path, "line": anchor.lines.start + 1});
    let edit = |Edit { anchor, replacement, .. }: &Edit| json!({"path": anchor.path, "line": anchor.lines.start + 1, "end_line": anchor.lines.end, "replacement": replacement});
    json!({
        "id": finding.id,
        "path": finding.path(),
        "line": finding.lines().start + 1,
        "end_line": finding.lines().end.max(finding.lines().start + 1),
        "side": if finding.removed.is_some() { "old" } else { "new" },
        "severity": finding.severity,
        "category": finding.category,
        "title": finding.title,
        "body": finding.body,
        "snippet": finding.snippet,
        "source": finding.source,
        "verified": finding.verified,
        "pre_existing": finding.pre_existing,
        "stale": finding.stale,
        "evidence": finding.evidence.iter().map(place).collect::<Value>(),
        "also_at": finding.also_at.iter().map(place).collect::<Value>(),
        "fix": finding.fix.as_ref().map(|fix| json!({"edits": fix.edits.iter().map(edit).collect::<Value>()})),
    })
}
