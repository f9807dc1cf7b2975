//! Markdown in which words from models and repositories stay words: they make no link, image,
//! mention, heading or HTML.

use crate::text::printable;

/// Backticks, more of them than any run in `text`, and at least `least`.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

pub fn fenced(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{}\n{fence}", printable(text).trim_end_matches('\n'))
}

/// A block that holds just these lines, or none.
pub fn fenced_exactly(language: &str, lines: &[String]) -> String {
    let fence = fence(&lines.concat(), 3);
    [format!("{fence}{language}")]
        .iter()
        .chain(lines)
        .chain([&fence])
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn code(text: &str) -> String {
    let (fence, space) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

/// Keeps paragraphs, `code` and blocks of code, and takes the meaning from all other markup.
pub fn prose(text: &str) -> String {
    let text = printable(text);
    let lines: Vec<&str> = text.lines().collect();
    let parts: Vec<&[&str]> = lines.split(|line| line.trim_start().starts_with("```")).collect();
    if parts.len().is_multiple_of(2) || text.contains("<!--") {
        return paragraphs(&lines);
    }
    // A block loses its language, since some of those make a chart or a suggestion.
    let part = |(at, lines): (usize, &&[&str])| {
        if at % 2 == 0 { paragraphs(lines) } else { format!("\n{}\n", fenced("", &lines.join("\n"))) }
    };
    parts.iter().enumerate().map(part).collect::<Vec<_>>().join("\n")
}

fn paragraphs(lines: &[&str]) -> String {
    let line = |line: &&str| {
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
        if out.starts_with(['-', '+', '=', ':']) { format!("\\{out}") } else { out }
    };
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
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
        // A table's cells would cut a code span in two.
        assert_eq!(prose("a\n:-\n`<img> |`"), "a\n\\:-\n`<img> |`");
        assert_eq!(prose("@all\n---\n```"), "@\u{2060}all\n\\---\n\\`\\`\\`");
    }

    #[test]
    fn a_block_of_code_keeps_its_indentation_and_loses_its_language() {
        assert_eq!(
            prose("See *:\n```suggestion\nif a:\n    b[0]\n```\nSo"),
            "See \\*:\n\n```\nif a:\n    b[0]\n```\n\nSo"
        );
    }

    #[test]
    fn a_fence_is_longer_than_any_inside_it() {
        assert_eq!(fenced("", "a ``` b"), "````\na ``` b\n````");
    }
}
