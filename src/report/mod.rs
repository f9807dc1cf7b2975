//! A [`Review`] as people and programs read it.

mod annotations;
mod json;
mod map;
mod markdown;
pub mod markup;
mod publication;
mod sarif;
mod text;

pub use annotations::annotations;
pub use json::json;
pub use map::{map, walkthrough};
pub use markdown::{explanation, fix_as_diff, markdown};
pub use publication::{plan, preview, receipt};
pub use sarif::sarif;
pub use text::text;

use std::collections::BTreeMap;

use crate::finding::{Anchor, Dropped, DroppedBy, FileStatus, Finding, Review, Severity, Spend};
use crate::text::{count, one_line, thousands};

/// Whether a review was made just now, or is an earlier one moved onto today's files.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Age {
    Fresh(std::time::Duration),
    Stored,
}

/// The review in one sentence.
pub fn headline(review: &Review, age: Age) -> String {
    let found = tally(&review.findings.iter().map(|finding| finding.severity).collect::<Vec<_>>());
    let failed = count(review.files_with(FileStatus::Failed).count(), "file");
    let edited = review.findings.iter().filter(|finding| finding.stale).count();
    let state = if review.cancelled { "Cancelled" } else { "Incomplete" };
    match (review.is_complete(), found.is_empty()) {
        (false, true) => format!("{state}: {failed} not reviewed."),
        (false, false) => format!("{state}: {failed} not reviewed. So far: {found}."),
        (true, false) if edited > 0 => format!("Found {found}; {edited} edited since the review."),
        (true, false) => format!("Found {found}."),
        // The files may have changed since, and findings may have been fixed or dismissed.
        (true, true) if age == Age::Stored => "No findings are open from the last review.".into(),
        (true, true) if review.hides_findings() => "No findings are shown.".into(),
        (true, true) if review.is_clean() => {
            format!("No issues found in {}.", count(review.files_with(FileStatus::Reviewed).count(), "file"))
        }
        (true, true) if review.files.is_empty() => "There are no changes to review.".into(),
        (true, true) => "The checks found nothing, and no model read the change.".into(),
    }
}

/// "2 blockers, 1 nit".
pub fn tally(severities: &[Severity]) -> String {
    let of = |severity: Severity| {
        let number = severities.iter().filter(|it| **it == severity).count();
        (number > 0).then(|| count(number, &severity.to_string()))
    };
    [Severity::Blocker, Severity::Warning, Severity::Nit]
        .into_iter()
        .filter_map(of)
        .collect::<Vec<_>>()
        .join(", ")
}

/// Requests, tokens, and the cost where the price is known.
pub fn spend(spend: &Spend) -> String {
    let cached = if spend.cached_tokens > 0 {
        format!(" ({} cached)", thousands(spend.cached_tokens))
    } else {
        String::new()
    };
    let cost = match spend.cost.filter(|_| spend.requests > 0) {
        Some(dollars) if dollars > 0.0 && dollars < 0.005 => ", under $0.01".into(),
        Some(dollars) => format!(", ${dollars:.2}"),
        None => String::new(),
    };
    let requests = count(usize::try_from(spend.requests).unwrap_or(usize::MAX), "request");
    format!(
        "{requests}, {} tokens in{cached} and {} out{cost}",
        thousands(spend.input_tokens),
        thousands(spend.output_tokens)
    )
}

/// What sets a finding apart from an ordinary one.
pub fn qualifiers(finding: &Finding) -> Vec<&'static str> {
    let all = [
        (!finding.verified, "unverified"),
        (finding.pre_existing, "pre-existing"),
        (finding.removed.is_some(), "about removed code"),
        (finding.stale, "edited since the review"),
    ];
    all.into_iter().filter_map(|(holds, words)| holds.then_some(words)).collect()
}

/// What was dropped, less what is over a limit and only counted.
fn dropped(review: &Review) -> impl Iterator<Item = &Dropped> {
    review.dropped.iter().filter(|it| it.by != DroppedBy::Limit)
}

/// `path:line`.
fn place(anchor: &Anchor) -> String {
    format!("{}:{}", one_line(&anchor.path), anchor.lines.start + 1)
}

/// The files with a status, by their reason.
pub fn by_reason(review: &Review, status: FileStatus) -> BTreeMap<&str, Vec<&str>> {
    let mut groups = BTreeMap::<&str, Vec<&str>>::new();
    for file in review.files_with(status) {
        groups.entry(file.reason.as_deref().unwrap_or_default()).or_default().push(&file.path);
    }
    groups
}
