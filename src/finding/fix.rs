//! A fix: whole lines to replace, in one file or several.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Anchor, Finding};
use crate::text::{Lines, Text, indentation, overlap};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    /// No two overlap.
    pub edits: Vec<Edit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub anchor: Anchor,
    pub original: Vec<String>,
    /// Empty deletes the lines.
    pub replacement: Vec<String>,
}

impl Fix {
    /// One fix for as many findings as don't get in each other's way, and those findings.
    pub fn combine<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> (Self, Vec<&'a Finding>) {
        let (mut edits, mut fixed) = (Vec::<Edit>::new(), Vec::new());
        for finding in findings {
            let Some(fix) = &finding.fix else { continue };
            let own: Vec<&Edit> = fix.edits.iter().filter(|edit| !edits.contains(edit)).collect();
            let clash = |a: &Edit, b: &Edit| {
                a.anchor.path == b.anchor.path && overlap(&a.anchor.lines, &b.anchor.lines)
            };
            if !own.iter().any(|edit| edits.iter().any(|other| clash(edit, other))) {
                edits.extend(own.into_iter().cloned());
                fixed.push(finding);
            }
        }
        (Self { edits }, fixed)
    }

    /// For each file, the lines to replace and their replacements, from the top down.
    pub fn by_file(&self) -> BTreeMap<&str, Vec<(Lines, &[String])>> {
        let mut files = BTreeMap::<&str, Vec<_>>::new();
        for edit in &self.edits {
            files
                .entry(&edit.anchor.path)
                .or_default()
                .push((edit.anchor.lines.clone(), &edit.replacement[..]));
        }
        for edits in files.values_mut() {
            edits.sort_by_key(|(lines, _)| lines.start);
        }
        files
    }
}

impl Edit {
    /// Replaces the anchor's lines of `text`, in the indentation that the file uses.
    pub fn new(anchor: Anchor, text: &Text, replacement: &str) -> Self {
        let original: Vec<String> = anchor.lines.clone().map(|line| text.line(line).to_owned()).collect();
        let lines: Vec<&str> = replacement.lines().collect();
        // To make, a tab starts a recipe and spaces don't.
        let is_make = anchor
            .path
            .to_lowercase()
            .rsplit(['/', '.'])
            .any(|part| part == "mk" || part.ends_with("makefile"));
        let is_exact = is_make && original.iter().all(|line| !line.starts_with('\t'));
        let replacement = if is_exact {
            lines.into_iter().map(Into::into).collect()
        } else {
            reindent(&lines, &original, text)
        };
        Self { anchor, original, replacement }
    }
}

/// Models swap tabs and spaces, and drop the indentation of the first line or of all.
fn reindent(lines: &[&str], original: &[String], text: &Text) -> Vec<String> {
    let is_code = |line: &&str| !line.trim().is_empty();
    let wanted = original.iter().map(String::as_str).find(is_code).map_or("", indentation);
    let given = lines.iter().copied().find(is_code).map_or("", indentation);
    let style =
        text.lines().map(indentation).find(|indent| indent.len() > 1 || *indent == "\t").unwrap_or("");
    let style = if wanted.is_empty() { style } else { wanted };
    let uses = |unit: char| lines.iter().any(|line| line.starts_with(unit));

    let convert: Box<dyn Fn(&str) -> String> = if style.starts_with('\t') && !uses('\t') {
        let tabs = wanted.matches('\t').count();
        let narrowest = lines.iter().map(|line| indentation(line).len()).filter(|&width| width > 1).min();
        let width = given.len().checked_div(tabs).filter(|&width| width > 1).or(narrowest).unwrap_or(4);
        Box::new(move |indent| "\t".repeat(indent.len() / width) + &" ".repeat(indent.len() % width))
    } else if style.starts_with(' ') && uses('\t') && !text.lines().any(|line| line.starts_with('\t')) {
        let narrowest = text.lines().map(|line| indentation(line).len()).filter(|&width| width > 1).min();
        let level = " ".repeat(narrowest.unwrap_or(4));
        Box::new(move |indent| indent.replace('\t', &level))
    } else {
        Box::new(str::to_owned)
    };
    // Inside a string that spans lines, indentation is content.
    let mut is_in_string = false;
    let converted = |line: &&str| {
        let (indent, was_in_string) = (indentation(line), is_in_string);
        is_in_string ^= (line.matches('`').count() + line.matches("\"\"\"").count()) % 2 == 1;
        if was_in_string && indent.starts_with(' ') {
            (*line).to_owned()
        } else {
            convert(indent) + &line[indent.len()..]
        }
    };
    let mut lines: Vec<String> = lines.iter().map(converted).collect();

    // Moving the same code out to the margin is a fix in itself, not a slip.
    let only_dedents = lines.iter().map(|line| line.trim()).eq(original.iter().map(|line| line.trim()));
    if given.is_empty() && !wanted.is_empty() && !only_dedents {
        let mut rest = lines.iter().map(String::as_str).filter(is_code).skip(1);
        let opens_block = lines.first().is_some_and(|line| line.trim_end().ends_with([':', '{', '(', '[']));
        let rest_is_placed = rest.clone().all(|line| line.starts_with(wanted))
            && !(opens_block && rest.next().is_some_and(|line| indentation(line) == wanted));
        let code = lines.iter_mut().filter(|line| !line.trim().is_empty());
        for line in code.take(if rest_is_placed { 1 } else { usize::MAX }) {
            line.insert_str(0, wanted);
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(file: &str, line: usize, replacement: &str, expected: &str) {
        let text = Text::new(file);
        let edit = Edit::new(Anchor::new("f", line..line + 1, &text), &text, replacement);
        assert_eq!(edit.replacement.join("\n"), expected);
    }

    #[test]
    fn a_replacement_takes_the_indentation_of_its_file() {
        check("f:\n\tx\n", 1, "    if a:\n        y", "\tif a:\n\t\ty");
        check("f:\n\tif a:\n\t\tx\n", 2, "    y\n      z", "\t\ty\n\t\t\tz");
        check("f:\n  x\n", 1, "\tif a:\n\t\ty", "  if a:\n    y");
        check("a := ``\nf {\n\tx\n}\n", 0, "a := `b:\n  c`", "a := `b:\n  c`");
        check("all:\n\tcc a.c\n", 1, "\tcc b.c", "\tcc b.c");
    }

    #[test]
    fn lost_indentation_is_put_back() {
        check("f:\n    x\n", 1, "y", "    y");
        check("f:\n    x\n", 1, "if a:\n    y", "    if a:\n        y");
        check("f:\n    x\n", 1, "if a:\n        y\n    z", "    if a:\n        y\n    z");
        check("f:\n    x\n", 1, "y\nz", "    y\n    z");
    }

    #[test]
    fn a_change_of_indentation_alone_is_kept() {
        check("for a in b:\n    x\n", 1, "x", "x");
        check("f:\n    for a in b:\n        x\n", 2, "    x", "    x");
    }
}
