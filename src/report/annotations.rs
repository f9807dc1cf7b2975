//! The review as GitHub Actions' workflow commands.

use super::{Age, by_reason, headline, qualifiers};
use crate::finding::{FileStatus, Finding, Review, Severity};
use crate::text::printable;

pub fn annotations(review: &Review, age: Age) -> String {
    let failed = by_reason(review, FileStatus::Failed).into_iter();
    let failed = failed.map(|(reason, paths)| {
        format!("::error title=Not reviewed::{}\n", message(&format!("{reason}\n{}", paths.join(", "))))
    });
    let notes = review.remarks().map(|note| format!("::notice title=Proofmark::{}\n", message(note)));
    // The runner shows only the first ten of a kind, and a failure must be among them.
    failed
        .chain(review.findings.iter().map(annotation))
        .chain(notes)
        .chain([headline(review, age) + "\n"])
        .collect()
}

fn annotation(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Blocker if finding.fails_at(Severity::Blocker) => "error",
        Severity::Blocker | Severity::Warning => "warning",
        Severity::Nit => "notice",
    };
    let title =
        [finding.title.as_str()].into_iter().chain(qualifiers(finding)).collect::<Vec<_>>().join("; ");
    let (first, last) = (finding.anchor.lines.start + 1, finding.anchor.lines.end.max(1));
    format!(
        "::{level} file={},line={first},endLine={last},title={}::{}\n",
        property(finding.path()),
        property(&title),
        message(&finding.body)
    )
}

fn message(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
