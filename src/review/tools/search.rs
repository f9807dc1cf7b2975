//! Tools that look through the whole repository.

use globset::Glob;
use regex::bytes::RegexBuilder;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Reader;
use crate::code::Kind;
use crate::repo::{Side, is_within, split};
use crate::review::excerpt::{heading, numbered};
use crate::review::source::Source;
use crate::text::clip;

const MAX_MATCHES: usize = 80;
const MAX_MATCHES_IN_A_FILE: usize = 20;
const MAX_LINE_BYTES: usize = 240;
/// The engine's time is linear in the text and in the compiled pattern, so this bounds a search.
const MAX_PATTERN_BYTES: usize = 200_000;
/// Files are scanned so many at a time, so that a common pattern stops early.
const SCAN_STEP: usize = 2_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Search {
    pattern: String,
    glob: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct FindSymbol {
    name: String,
}

impl Reader for Search {
    const NAME: &'static str = "search";
    const DESCRIPTION: &'static str =
        "Find lines by regular expression, in all files or those matching `glob`.";

    fn run(&self, source: &Source) -> Result<String, String> {
        let mut builder = RegexBuilder::new(&self.pattern);
        builder.multi_line(true).crlf(true).unicode(!self.pattern.is_ascii()).size_limit(MAX_PATTERN_BYTES);
        let pattern = builder.build().or_else(|_| builder.unicode(true).build());
        let pattern = pattern.map_err(|error| {
            format!(
                "bad pattern: {}\nEscape special characters, or make it simpler.",
                clip(&error.to_string(), 400)
            )
        })?;
        let mut files = source.snapshot.files().map_err(|error| error.to_string())?;
        if let Some(written) = &self.glob {
            let written = super::path(source, written);
            let glob =
                Glob::new(&written).map_err(|error| format!("bad glob: {}", error.kind()))?.compile_matcher();
            files.retain(|file| {
                glob.is_match(file) || glob.is_match(split(file).1) || is_within(file, &written)
            });
        }
        let (mut out, mut left) = (String::new(), MAX_MATCHES);
        let candidates = files.chunks(SCAN_STEP).flat_map(|files| {
            source.snapshot.scan(files, |path, bytes| pattern.is_match(bytes).then_some(path))
        });
        for path in candidates {
            // Matched again on the masked text, or the pattern could spell out a credential.
            let Some(text) = source.text(path, Side::New) else { continue };
            let lines: Vec<usize> =
                (0..text.len()).filter(|&line| pattern.is_match(text.line(line).as_bytes())).collect();
            if lines.is_empty() {
                continue;
            }
            if left == 0 {
                return Ok(out + "\nThe output was cut here; narrow the pattern or give a glob.");
            }
            let shown = lines.len().min(MAX_MATCHES_IN_A_FILE).min(left);
            out += &heading(
                path,
                &if shown < lines.len() {
                    format!("cut: {shown} of {} matches", lines.len())
                } else {
                    "matches".into()
                },
            );
            out += &numbered(&text, lines.into_iter().take(shown), MAX_LINE_BYTES)
                .replace("\n…\n", "\n")
                .replace("\n\n", "\n");
            left -= shown;
        }
        Ok(if out.is_empty() { "No line matches.".into() } else { out.trim_start().into() })
    }
}

impl Reader for FindSymbol {
    const NAME: &'static str = "find_symbol";
    const DESCRIPTION: &'static str = "Show where a function, type or constant is defined and used.";

    fn run(&self, source: &Source) -> Result<String, String> {
        let uses =
            Search { pattern: format!(r"\b{}\b", regex::escape(&self.name)), glob: None }.run(source)?;
        let mut out = String::new();
        for path in uses.lines().filter_map(|line| Some(line.strip_prefix("## ")?.rsplit_once(" (")?.0)) {
            let (Some(text), Some(outline)) = (source.text(path, Side::New), source.outline(path, Side::New))
            else {
                continue;
            };
            for definition in
                outline.definitions.iter().filter(|it| it.name == self.name && it.kind != Kind::Scope)
            {
                out += &(heading(path, "definition")
                    + &numbered(&text, definition.lines.clone().take(80), MAX_LINE_BYTES));
            }
        }
        Ok(format!("{out}\n{uses}"))
    }
}
