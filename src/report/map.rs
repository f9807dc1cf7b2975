//! The walkthrough of a change, and the map of its callers, as Markdown.

use std::collections::BTreeSet;

use super::markup::{code, prose};
use crate::finding::Review;
use crate::text::{clip, one_line};

/// Past so many, a picture says less than none.
const MAX_CALLS: usize = 40;

/// One line for each of the first `most` files that the finder described.
pub fn walkthrough(review: &Review, most: usize) -> String {
    let lines = review.files.iter().filter_map(|file| {
        Some(format!("- {}: {}", code(&one_line(&clip(&file.path, 200))), prose(file.summary.as_ref()?)))
    });
    lines.take(most).collect::<Vec<_>>().join("\n")
}

/// A Mermaid chart in which the changed definitions have thick borders. Empty if there are no calls.
pub fn map(review: &Review) -> String {
    let calls = &review.calls[..review.calls.len().min(MAX_CALLS)];
    let names: Vec<&String> = calls
        .iter()
        .flat_map(|call| [&call.caller, &call.changed])
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let id = |name: &String| format!("n{}", names.binary_search(&name).unwrap_or_default());
    let node = |name: &&String| {
        // Mermaid has much markup of its own, so only plain characters get through.
        let label = clip(name, 80).replace(|c: char| !c.is_alphanumeric() && !" ._/-".contains(c), "_");
        format!(
            "  {}[\"{label}\"]{}\n",
            id(name),
            if calls.iter().any(|call| call.changed == **name) { ":::changed" } else { "" }
        )
    };
    let edges = calls.iter().map(|call| format!("  {} --> {}\n", id(&call.caller), id(&call.changed)));
    let chart: String = names.iter().map(node).chain(edges).collect();
    if chart.is_empty() {
        chart
    } else {
        format!("```mermaid\nflowchart LR\n{chart}  classDef changed stroke-width:3px\n```")
    }
}
