//! What is to be published, and what was, in words for the user.

use super::place;
use crate::finding::Finding;
use crate::github::{Draft, Hold, Receipt};
use crate::text::{count, one_line};

/// What goes where, in one sentence.
pub fn plan(draft: &Draft) -> String {
    let (all, inline) =
        (draft.findings().count(), draft.findings().filter(|(_, is_inline)| *is_inline).count());
    let pull = format!("{} on {}", draft.pull.name(), draft.pull.api.host.name);
    match all {
        _ if !draft.has_news() => format!("There is nothing new to post to {pull}."),
        0 => format!("A review with no new findings goes to {pull}."),
        _ => format!(
            "{} to {pull}: {inline} inline and {} in the review's body.",
            if all == 1 { "1 finding goes".into() } else { format!("{all} findings go") },
            all - inline
        ),
    }
}

/// The plan, and each finding's part in it.
pub fn preview(draft: &Draft) -> Vec<String> {
    let posted = draft
        .findings()
        .map(|(finding, is_inline)| line(if is_inline { "Inline" } else { "In the body" }, finding));
    let summary = draft.keeps_summary.then(|| NOT_THE_HEAD.to_owned());
    std::iter::once(plan(draft)).chain(posted).chain(held(&draft.held)).chain(summary).collect()
}

pub fn receipt(receipt: &Receipt) -> Vec<String> {
    let posted = match &receipt.url {
        Some(url) => {
            format!("Posted {}: {}", count(receipt.inline + receipt.in_body, "finding"), one_line(url))
        }
        None => "There was nothing new to post.".into(),
    };
    let summary = receipt.keeps_summary.then(|| NOT_THE_HEAD.to_owned());
    std::iter::once(posted)
        .chain(held(&receipt.held))
        .chain(summary)
        .chain(receipt.notes.iter().map(|note| one_line(note)))
        .collect()
}

const NOT_THE_HEAD: &str =
    "The summary was not posted, since it describes other code than what has been pushed.";

fn held(held: &[(Finding, Hold)]) -> impl Iterator<Item = String> {
    held.iter().map(|(finding, hold)| format!("{} ({hold})", line("Held back", finding)))
}

fn line(label: &str, finding: &Finding) -> String {
    format!("{label}: {}: {}", place(&finding.anchor), one_line(&finding.title).replace("##[", "## ["))
}
