//! The review as Markdown.

use super::markup::{code, fenced, prose};
use super::{Age, by_reason, dropped, headline, map, place, qualifiers, spend, walkthrough};
use crate::finding::{Anchor, Edit, FileStatus, Finding, Review};
use crate::text::one_line;

pub fn markdown(review: &Review, age: Age) -> String {
    let mut blocks = vec![
        "# Proofmark review".to_owned(),
        format!("**{}**", headline(review, age)),
        prose(&review.summary),
    ];
    blocks.extend(review.remarks().map(|note| format!("> {}", prose(&one_line(note)))));
    for finding in &review.findings {
        let cited = finding.cited();
        blocks.push(format!("## {}", prose(&one_line(&finding.title))));
        blocks.push(format!("{}, {}", code(&place(cited)), labels(finding)));
        blocks.extend(finding.fix.is_none().then(|| fenced("", &finding.snippet)));
        blocks.push(details(finding));
    }
    blocks.push(list("Walkthrough", [walkthrough(review, usize::MAX)].into_iter()));
    blocks.push(list("Changed definitions and their callers", [map(review)].into_iter()));
    for (title, status) in [("Not reviewed", FileStatus::Failed), ("Skipped", FileStatus::Skipped)] {
        let item = |(reason, paths): (&str, Vec<&str>)| {
            format!(
                "- {}: {}",
                paths.iter().map(|path| code(&one_line(path))).collect::<Vec<_>>().join(", "),
                prose(&one_line(reason))
            )
        };
        blocks.push(list(title, by_reason(review, status).into_iter().map(item)));
    }
    blocks.push(list(
        "Dropped",
        dropped(review).map(|it| format!("- {}", prose(&one_line(&format!("{}: {}", it.title, it.reason))))),
    ));
    let models = review.models.iter().map(|model| code(&one_line(model)) + "; ").collect::<String>();
    blocks.push(format!("---\n\n{models}{}.", spend(&review.usage)));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// One finding, for a place that already shows its code.
pub fn explanation(finding: &Finding) -> String {
    let removed =
        finding.removed.as_ref().map(|_| fenced("diff", &marked('-', finding.snippet.lines())) + "\n\n");
    format!(
        "**{}**\n\n{}\n\n{}{}",
        prose(&one_line(&finding.title)),
        labels(finding),
        removed.unwrap_or_default(),
        details(finding)
    )
}

fn labels(finding: &Finding) -> String {
    let kinds = [finding.severity.to_string(), finding.category.to_string()].into_iter();
    kinds
        .chain(qualifiers(finding).into_iter().map(String::from))
        .chain([code(&finding.id)])
        .collect::<Vec<_>>()
        .join(", ")
}

fn details(finding: &Finding) -> String {
    let places = |label: &str, anchors: &[Anchor]| {
        let places: Vec<String> = anchors
            .iter()
            .filter(|anchor| !finding.anchor.contains(anchor))
            .map(|anchor| code(&place(anchor)))
            .collect();
        (!places.is_empty()).then(|| format!("{label}: {}", places.join(", ")))
    };
    let mut blocks = vec![prose(&finding.body)];
    blocks.extend(places("Also at", &finding.also_at));
    blocks.extend(places("Evidence", &finding.evidence));
    blocks.extend(finding.fix.as_ref().map(|_| fix_as_diff(finding)));
    blocks.join("\n\n")
}

/// Empty if there is no fix.
pub fn fix_as_diff(finding: &Finding) -> String {
    let block = |edit: &Edit| {
        let diff = marked('-', edit.original.iter().map(String::as_str))
            + &marked('+', edit.replacement.iter().map(String::as_str));
        format!("Fix at {}:\n\n{}", code(&place(&edit.anchor)), fenced("diff", &diff))
    };
    finding.fix.iter().flat_map(|fix| &fix.edits).map(block).collect::<Vec<_>>().join("\n\n")
}

fn marked<'a>(mark: char, lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(|line| [mark.to_string(), line.to_owned(), "\n".to_owned()]).collect()
}

fn list(title: &str, items: impl Iterator<Item = String>) -> String {
    let items = items.collect::<Vec<_>>().join("\n");
    if items.is_empty() { items } else { format!("## {title}\n\n{items}") }
}
