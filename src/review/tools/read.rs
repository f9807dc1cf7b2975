//! Tools that read files, folders and diffs.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Reader, path, text};
use crate::paths::is_within;
use crate::repo::Side;
use crate::review::excerpt::{FileDiff, numbered};
use crate::review::memory::Read;
use crate::review::source::Source;
use crate::text::{Lines, Text, one_line};

const MAX_LINE_BYTES: usize = 2_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ReadFile {
    path: String,
    start_line: Option<usize>,
    end_line: Option<usize>,
    side: Option<Side>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListDirectory {
    path: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct GetDiff {
    path: Option<String>,
}

impl ReadFile {
    /// The file, and as many of the lines asked for as fit.
    fn select(&self, source: &Source) -> Result<(Arc<Text>, Lines), String> {
        let text = text(source, &path(source, &self.path), self.side.unwrap_or_default())?;
        let start = self.start_line.unwrap_or(1).saturating_sub(1);
        let asked = start..self.end_line.unwrap_or(usize::MAX).min(text.len());
        if asked.is_empty() {
            return Err(format!("there are no such lines; the file has {}", text.len()));
        }
        let mut bytes = 0;
        let fitting = asked.take_while(|&line| {
            bytes += text.line(line).len().min(MAX_LINE_BYTES) + 20;
            bytes < source.max_output_bytes - 100
        });
        let lines = start..start + fitting.count();
        Ok((text, lines))
    }
}

impl Reader for ReadFile {
    const NAME: &'static str = "read_file";
    const DESCRIPTION: &'static str = "Read a file, or some of its lines. Side `old` is the base.";

    fn run(&self, source: &Source) -> Result<String, String> {
        let (text, lines) = self.select(source)?;
        let mut shown = numbered(&text, lines.clone(), MAX_LINE_BYTES);
        if lines.end < self.end_line.unwrap_or(usize::MAX).min(text.len()) {
            shown = format!(
                "{shown}The output was cut here. The file has {} lines; go on with `start_line`.",
                text.len()
            );
        }
        Ok(shown)
    }

    /// Having seen a file whole, a model also knows what is not in it.
    fn rests_on(&self, source: &Source) -> Option<Read> {
        let (_, lines) = self.select(source).ok().filter(|(text, lines)| lines.len() < text.len())?;
        Read::lines(source, &path(source, &self.path), self.side.unwrap_or_default(), lines)
    }
}

impl Reader for ListDirectory {
    const NAME: &'static str = super::LIST_DIRECTORY;
    const DESCRIPTION: &'static str = "List a folder. The root is `.`.";

    fn run(&self, source: &Source) -> Result<String, String> {
        let folder = path(source, &self.path);
        let files = source.snapshot.files().map_err(|error| error.to_string())?;
        let inside = files.into_iter().filter(|file| is_within(file, &folder) && *file != folder);
        let entries = inside
            .filter_map(|file| file[folder.len()..].trim_start_matches('/').split_inclusive('/').next());
        let entries: Vec<String> = entries.collect::<BTreeSet<_>>().into_iter().map(one_line).collect();
        if entries.is_empty() {
            return Err("there is no such folder in this repository; paths are relative to its root".into());
        }
        Ok(entries.join("\n"))
    }
}

impl Reader for GetDiff {
    const NAME: &'static str = "get_diff";
    const DESCRIPTION: &'static str = "Show one file's whole diff. Without a path, list the changed files.";

    fn run(&self, source: &Source) -> Result<String, String> {
        let Some(path) =
            self.path.as_ref().map(|written| path(source, written)).filter(|path| !path.is_empty())
        else {
            let files = source
                .snapshot
                .changes
                .iter()
                .map(|change| format!("{} ({})", one_line(&change.path), change.kind()));
            return Ok(files.collect::<Vec<_>>().join("\n"));
        };
        let change = source
            .snapshot
            .change(&path)
            .ok_or("that file is not changed; without a path you get those that are")?;
        text(source, &change.path, if change.old.is_some() { Side::Old } else { Side::New })?;
        let file = FileDiff::new(source, change);
        let marked: BTreeSet<usize> =
            (0..file.rows.len()).filter(|&row| file.rows[row].is_changed()).collect();
        let shown =
            marked.iter().flat_map(|&row| row.saturating_sub(3)..(row + 4).min(file.rows.len())).collect();
        Ok(format!("({})\n{}", file.kind, file.render(&shown, &marked)))
    }
}
