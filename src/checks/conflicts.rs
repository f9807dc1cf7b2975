//! Merge conflicts that were committed unresolved.

use std::sync::LazyLock;

use regex::Regex;

use super::Alarm;
use crate::code::{Outline, is_test_path};
use crate::finding::Category;
use crate::repo::Change;
use crate::text::Text;

/// Where markers are the subject matter, and so no certain mistake.
const SPECIMEN_FOLDERS: [&str; 5] = ["testdata", "fixtures", "__fixtures__", "snapshots", "__snapshots__"];
const SPECIMEN_ENDINGS: [&str; 4] = [".diff", ".patch", ".snap", ".golden"];

static HERE_DOCUMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"[^<]<<-? ?['"\\]?([A-Z_]{2,})"#).expect("the pattern is valid"));

pub fn conflict_markers(change: &Change) -> Vec<Alarm> {
    let Some(text) = &change.new else { return Vec::new() };
    let path = &change.path;
    if path.split('/').any(|part| SPECIMEN_FOLDERS.contains(&part))
        || SPECIMEN_ENDINGS.iter().any(|end| path.ends_with(end))
    {
        return Vec::new();
    }
    let mut conflicts = Vec::new();
    let (mut opened, mut divided) = (None, false);
    for line in change.added_lines() {
        if is_marker(text.line(line), "<<<<<<<") {
            (opened, divided) = (Some(line), false);
        } else if let Some(start) = opened {
            divided |= text.line(line) == "=======";
            if divided && is_marker(text.line(line), ">>>>>>>") {
                conflicts.push(start..line + 1);
                opened = None;
            }
        }
    }
    let outline = (!conflicts.is_empty()).then(|| Outline::of(path, text)).flatten();
    conflicts.retain(|lines| !is_quoted(path, text, outline.as_ref(), lines.start));
    let body = "Both sides of a conflict are still here, between git's markers. Keep the right lines and delete the markers.";
    let alarm = |lines| Alarm {
        path: path.clone(),
        lines,
        category: Category::Bug,
        title: "Unresolved merge conflict".into(),
        body: body.into(),
        cause: (path.clone(), None),
    };
    conflicts.into_iter().map(alarm).collect()
}

fn is_marker(line: &str, marker: &str) -> bool {
    line.strip_prefix(marker).is_some_and(|label| label.is_empty() || label.starts_with(' '))
}

/// In a string, a code block or a here-document, where a test or a guide may show one on purpose.
fn is_quoted(path: &str, text: &Text, outline: Option<&Outline>, line: usize) -> bool {
    let before = text.slice(0..line);
    let is_fenced =
        |fence: &str| before.lines().filter(|line| line.trim_start().starts_with(fence)).count() % 2 == 1;
    let is_here_document = || {
        let opening = HERE_DOCUMENT.captures_iter(before).last()?;
        before[opening.get_match().end()..]
            .lines()
            .skip(1)
            .all(|line| line.trim() != &opening[1])
            .then_some(())
    };
    match (outline, path.rsplit('.').next()) {
        (Some(outline), _) => outline.is_string(text.start_of(line)),
        (_, Some("md" | "mdx" | "markdown")) => is_fenced("```") || is_fenced("~~~"),
        (_, Some("adoc")) => is_fenced("----"),
        (_, Some("sh" | "bash" | "bats")) => is_here_document().is_some(),
        (_, Some("txt")) => is_test_path(path) && path.contains("/data/"),
        _ => before.matches("\"\"\"").count() % 2 == 1,
    }
}
