//! The review as Markdown. Words from models and repositories stay words: they make no link,
//! image, mention, heading or HTML.

use super::{Age, by_reason, headline, place, qualifiers, spend};
use crate::finding::{Anchor, FileStatus, Finding, Review};
use crate::text::{one_line, printable};

pub fn markdown(review: &Review, age: Age) -> String {
    let mut blocks = vec![
        "# Proofmark review".to_owned(),
        format!("**{}**", headline(review, age)),
        prose(&review.summary),
    ];
    blocks.extend(review.notes.iter().map(|note| format!("> {}", prose(&one_line(note)))));
    for finding in &review.findings {
        let cited = finding.removed.as_ref().unwrap_or(&finding.anchor);
        blocks.push(format!("## {}", prose(&one_line(&finding.title))));
        blocks.push(format!("{}, {}", code(&place(cited)), labels(finding)));
        blocks.extend(finding.fix.is_none().then(|| fenced("", &finding.snippet)));
        blocks.push(details(finding));
    }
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
        review
            .dropped
            .iter()
            .map(|it| format!("- {}", prose(&one_line(&format!("{}: {}", it.title, it.reason))))),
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
    for edit in finding.fix.iter().flat_map(|fix| &fix.edits) {
        let diff = marked('-', edit.original.iter().map(String::as_str))
            + &marked('+', edit.replacement.iter().map(String::as_str));
        blocks.push(format!("Fix at {}:\n\n{}", code(&place(&edit.anchor)), fenced("diff", &diff)));
    }
    blocks.join("\n\n")
}

fn marked<'a>(mark: char, lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(|line| [mark.to_string(), line.to_owned(), "\n".to_owned()]).collect()
}

fn list(title: &str, items: impl Iterator<Item = String>) -> String {
    let items = items.collect::<Vec<_>>().join("\n");
    if items.is_empty() { items } else { format!("## {title}\n\n{items}") }
}

/// Backticks, more of them than any run in `text`, and at least `least`.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

fn fenced(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{}\n{fence}", printable(text).trim_end_matches('\n'))
}

fn code(text: &str) -> String {
    let (fence, space) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

/// Keeps paragraphs and `code`, and takes the meaning from all other markup.
fn prose(text: &str) -> String {
    let line = |line: &str| {
        let (mut out, mut rest) = (String::new(), line.trim());
        while let Some((before, tail)) = rest.split_once('`')
            && let Some((inside, after)) = tail
                .split_once('`')
                .filter(|(inside, after)| !inside.trim().is_empty() && !after.starts_with('`'))
        {
            out += &(escape(before) + &code(inside));
            rest = after;
        }
        out += &escape(rest);
        if out.starts_with(['-', '+', '=']) { format!("\\{out}") } else { out }
    };
    printable(text).lines().map(line).collect::<Vec<_>>().join("\n")
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if "\\`*_[]<>#|~&$!".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
        // A backslash doesn't stop GitHub from making a mention or a reference. An invisible joiner does.
        if c == '@' || c == '#' {
            escaped.push('\u{2060}');
        }
    }
    escaped.replace("://", ":\u{2060}//").replace("www.", "www\u{2060}.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn model_text_stays_text() {
        assert_eq!(
            prose("See ![x](y) <img> `a<b>` and `open"),
            "See \\!\\[x\\](y) \\<img\\> `a<b>` and \\`open"
        );
        assert_eq!(prose("@all\n---\n```"), "@\u{2060}all\n\\---\n\\`\\`\\`");
    }

    #[test]
    fn a_fence_is_longer_than_any_inside_it() {
        assert_eq!(fenced("", "a ``` b"), "````\na ``` b\n````");
    }
}
