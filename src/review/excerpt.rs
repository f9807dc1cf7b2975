//! Code as a model is shown it: verbatim, each line with its number and mark, and no line twice.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use super::source::Source;
use super::unit::Unit;
use crate::code::Definition;
use crate::repo::{Change, Side};
use crate::text::{self, Lines, Row, Text, clip, one_line};

/// Lines that are only context are cut here. An added line is always shown whole.
const MAX_CONTEXT_BYTES: usize = 400;
const MAX_REMOVED_BYTES: usize = 20_000;
const MAX_SIGNATURE_LINES: usize = 12;
/// A line's number, mark and end.
const LINE_OVERHEAD: usize = 7;

/// Lines of the new side of a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Excerpt {
    pub path: Arc<str>,
    pub lines: Lines,
}

/// A changed file as rows of masked text.
pub(super) struct FileDiff {
    pub path: Arc<str>,
    pub kind: String,
    pub old: Arc<Text>,
    pub new: Arc<Text>,
    pub rows: Vec<Row>,
    old_rows: Vec<usize>,
    new_rows: Vec<usize>,
}

impl Excerpt {
    pub(super) fn signature(path: &Arc<str>, definition: &Definition) -> Self {
        let Lines { start, end } = definition.signature;
        Self { path: Arc::clone(path), lines: start..end.min(start + MAX_SIGNATURE_LINES) }
    }

    /// The decorators and attributes right above a definition, which change what it means.
    pub(super) fn attributes(path: &Arc<str>, text: &Text, definition: &Definition) -> Self {
        let above = (definition.lines.start..definition.signature.start).rev();
        let count = above.take_while(|&line| is_attribute(text.line(line))).count();
        Self { path: Arc::clone(path), lines: definition.signature.start - count..definition.signature.start }
    }

    pub(super) fn text(&self, source: &Source) -> String {
        source
            .text(&self.path, Side::New)
            .map(|text| text.slice(self.lines.clone()).to_owned())
            .unwrap_or_default()
    }

    /// About how much room some lines take in a prompt.
    pub(super) fn bytes_of(source: &Source, path: &str, lines: impl Iterator<Item = usize>) -> usize {
        let Some(text) = source.text(path, Side::New) else { return 0 };
        lines.map(|line| text.line(line).len().min(MAX_CONTEXT_BYTES) + LINE_OVERHEAD).sum()
    }
}

impl FileDiff {
    pub(super) fn new(source: &Source, change: &Change) -> Self {
        let [old, new] =
            [Side::Old, Side::New].map(|side| source.text(&change.path, side).unwrap_or_default());
        let rows = text::rows(&change.hunks, new.len());
        let having =
            |line: fn(Row) -> Option<usize>| (0..rows.len()).filter(|&at| line(rows[at]).is_some()).collect();
        let (old_rows, new_rows) = (having(Row::old_line), having(Row::new_line));
        Self { path: change.path.as_str().into(), kind: change.kind(), old, new, rows, old_rows, new_rows }
    }

    pub(super) fn row_of(&self, side: Side, line: usize) -> usize {
        let rows = if side == Side::Old { &self.old_rows } else { &self.new_rows };
        rows.get(line).copied().unwrap_or_default()
    }

    /// A row's line on the new side, or the last one before it.
    pub(super) fn new_line_near(&self, row: usize) -> usize {
        self.new_rows.partition_point(|&at| at <= row).saturating_sub(1)
    }

    /// The rows from the first of some lines of the new side to the last.
    pub(super) fn rows_of(&self, lines: &Lines) -> Range<usize> {
        self.row_of(Side::New, lines.start)..self.row_of(Side::New, lines.end - 1) + 1
    }

    pub(super) fn text(&self, row: usize) -> &str {
        match self.rows[row] {
            Row::Removed { old } => self.old.line(old),
            Row::Same { new, .. } | Row::Added { new } => self.new.line(new),
        }
    }

    pub(super) fn mark(&self, row: usize) -> &'static str {
        match self.rows[row] {
            Row::Same { .. } => " ",
            Row::Removed { .. } => "-",
            Row::Added { .. } => "+",
        }
    }

    pub(super) fn is_blank(&self, row: usize) -> bool {
        self.text(row).trim().is_empty()
    }

    pub(super) fn bytes(&self, row: usize) -> usize {
        self.text(row).len() + LINE_OVERHEAD
    }

    /// The `shown` rows. Only the `marked` ones appear as changes: the rest is the new side.
    pub(super) fn render(&self, shown: &BTreeSet<usize>, marked: &BTreeSet<usize>) -> String {
        let (mut out, mut next) = (String::new(), 0);
        for &row in shown {
            let (number, mark, limit) = match self.rows[row] {
                Row::Removed { old } if marked.contains(&row) => (old, "-", MAX_REMOVED_BYTES),
                Row::Removed { .. } => continue,
                Row::Added { new } if marked.contains(&row) => (new, "+", usize::MAX),
                Row::Same { new, .. } | Row::Added { new } => (new, " ", MAX_CONTEXT_BYTES),
            };
            let mut skipped =
                (next..row).filter(|&at| next > 0 && self.rows[at].new_line().is_some()).peekable();
            if skipped.peek().is_some() {
                out.push_str(gap(skipped.all(|at| self.is_blank(at))));
            }
            push_line(&mut out, number, mark, &clip(self.text(row), limit));
            next = row + 1;
        }
        out
    }
}

/// Which changed lines appear as changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marks {
    /// A finder is to judge what is marked, and the rest has a finder of its own.
    OfTheUnits,
    /// A verifier must not take new code for old.
    All,
}

/// The units' changes, and under them the related code of other files.
pub(super) fn render(source: &Source, units: &[&Unit], related: &[&Excerpt], marks: Marks) -> String {
    let mut lines = BTreeMap::<&str, BTreeSet<usize>>::new();
    for excerpt in related {
        lines.entry(&excerpt.path).or_default().extend(excerpt.lines.clone());
    }
    let mut units = units.to_vec();
    units.sort_by_key(|unit| unit.path());
    let mut out = String::new();
    for units in units.chunk_by(|a, b| a.path() == b.path()) {
        let file = &units[0].file;
        let own = lines.remove(&*file.path).into_iter().flatten().map(|line| file.row_of(Side::New, line));
        let shown: BTreeSet<usize> = units.iter().flat_map(|unit| &unit.shown).copied().chain(own).collect();
        let marked = match marks {
            Marks::OfTheUnits => units.iter().flat_map(|unit| &unit.changed).copied().collect(),
            Marks::All => shown.clone(),
        };
        out.push_str(&heading(&file.path, &file.kind));
        out.push_str(&file.render(&shown, &marked));
    }
    for (path, lines) in lines {
        if let Some(text) = source.text(path, Side::New) {
            let kind = if source.snapshot.change(path).is_some() {
                "context, as the change leaves it"
            } else {
                "context"
            };
            out.push_str(&heading(path, kind));
            out.push_str(&numbered(&text, lines, MAX_CONTEXT_BYTES));
        }
    }
    out
}

pub(super) fn is_attribute(line: &str) -> bool {
    ["@", "#["].iter().any(|mark| line.trim_start().starts_with(mark))
}

pub(super) fn heading(path: &str, kind: &str) -> String {
    format!("\n## {} ({kind})\n", one_line(path))
}

/// Unmarked lines, given in order, each cut at `limit` bytes.
pub(super) fn numbered(text: &Text, lines: impl IntoIterator<Item = usize>, limit: usize) -> String {
    let (mut out, mut next) = (String::new(), 0);
    for line in lines {
        if next > 0 && next < line {
            out.push_str(gap(text.slice(next..line).trim().is_empty()));
        }
        push_line(&mut out, line, " ", &clip(text.line(line), limit));
        next = line + 1;
    }
    out
}

/// What stands for lines that are left out.
fn gap(is_blank: bool) -> &'static str {
    if is_blank { "\n" } else { "…\n" }
}

fn push_line(out: &mut String, line: usize, mark: &str, text: &str) {
    let written = if text.is_empty() {
        writeln!(out, "{}{}", line + 1, mark.trim())
    } else {
        writeln!(out, "{}{mark} {text}", line + 1)
    };
    written.expect("a string takes any text");
}
