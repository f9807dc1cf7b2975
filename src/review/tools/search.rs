//! Tools that look through the whole repository.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use globset::Glob;
use regex::bytes::RegexBuilder;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Reader;
use crate::code::{File, Index, Mentions, Wanted, words};
use crate::paths::{is_within, split};
use crate::repo::Side;
use crate::review::excerpt::{heading, numbered};
use crate::review::source::Source;
use crate::text::{clip, count};

const MAX_MATCHES: usize = 80;
const MAX_MATCHES_IN_A_FILE: usize = 20;
const MAX_DEFINITIONS: usize = 5;
const MAX_DEFINITION_LINES: usize = 100;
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
        // Models also write `Cart.total` and `Cart::total`.
        let mut parts = words(&self.name).map(|(_, word)| word).collect::<Vec<_>>();
        let (name, owner) =
            (parts.pop().ok_or("give the name of a function, type or constant")?, parts.pop());
        let wanted = Wanted { everywhere: [name].into(), ..Wanted::default() };
        let index = Index { codebase: source, mentions: Mentions::gather(source, &[], &wanted) };
        let mut symbols = index.named(name);
        if symbols.iter().any(|it| owner.is_some() && it.definition().owner.as_deref() == owner) {
            symbols.retain(|it| it.definition().owner.as_deref() == owner);
        }
        if symbols.is_empty() {
            let lines =
                Search { pattern: format!(r"\b{}\b", regex::escape(name)), glob: None }.run(source)?;
            return Ok(format!("No definition was found in the repository.\n{lines}"));
        }
        let (mut out, mut uses) = (String::new(), BTreeMap::<Arc<str>, (File, BTreeSet<usize>)>::new());
        for symbol in symbols.iter().take(MAX_DEFINITIONS) {
            let lines = &symbol.definition().lines;
            let kind = if lines.len() > MAX_DEFINITION_LINES {
                format!("definition, cut: it ends at line {}", lines.end)
            } else {
                "definition".into()
            };
            let header = symbol
                .parent()
                .map(|parent| parent.definition().signature.start)
                .filter(|line| *line < lines.start);
            out += &heading(&symbol.file.path, &kind);
            out += &numbered(
                &symbol.file.text,
                header.into_iter().chain(lines.clone().take(MAX_DEFINITION_LINES)),
                MAX_LINE_BYTES,
            );
            for found in [(false, 16), (true, 4)].into_iter().flat_map(|(in_tests, most)| {
                index.uses(&symbol.as_called(), in_tests, most, most).into_iter().take(most)
            }) {
                let holder = found.file.outline.enclosing(found.line).next().map(|it| it.signature.start);
                uses.entry(Arc::clone(&found.file.path))
                    .or_insert((found.file, BTreeSet::new()))
                    .1
                    .extend(holder.into_iter().chain([found.line]));
            }
        }
        out.extend(
            uses.into_values().map(|(file, lines)| {
                heading(&file.path, "uses") + &numbered(&file.text, lines, MAX_LINE_BYTES)
            }),
        );
        Ok(format!(
            "{}\nThese are the likeliest; the name is in {}, and `search` lists every line.",
            out.trim_start(),
            count(index.mentions.of(name).len(), "source file")
        ))
    }
}
