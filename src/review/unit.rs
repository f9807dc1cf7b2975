//! Cutting a changed file into units: a changed definition, or a hunk where there is none.
//!
//! Every changed line is in exactly one unit.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use super::excerpt::{Excerpt, FileDiff};
use super::source::Source;
use crate::code::{Kind, Outline};
use crate::finding::Call;
use crate::repo::{Change, Side};
use crate::text::{Digest, Hunk, Lines, Row};

/// A function of up to so many lines is shown whole, and a longer one around its changes.
const SHORT_FUNCTION: usize = 25;
const FUNCTION_MARGIN: usize = 6;
const HUNK_MARGIN: usize = 3;

pub(super) struct Unit {
    pub file: Arc<FileDiff>,
    /// The rows that it is to judge.
    pub changed: Vec<usize>,
    /// Those and the rows around them.
    pub shown: Vec<usize>,
    /// Code elsewhere that helps to judge it.
    pub related: Vec<Excerpt>,
    /// Doubts that the related code raises, for the finder to settle.
    pub leads: Vec<String>,
    /// The uses of what it changes that are among the related code.
    pub calls: Vec<Call>,
    /// Its old and new text.
    pub text: Digest,
    /// All that its result rests on.
    pub key: Digest,
    span: Range<usize>,
}

/// What a row belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    /// A function, or a type with no functions in it, on one side.
    Definition(Side, usize),
    /// The space between the definitions of a file, or of one of its classes or modules.
    Between(Option<usize>),
}

impl Unit {
    /// No unit's changed lines come to more than `max_bytes`, unless a single line does.
    pub(super) fn all_of(source: &Source, change: &Change, max_bytes: usize) -> Vec<Self> {
        let file = Arc::new(FileDiff::new(source, change));
        let outline = source.outline(&change.path, Side::New).unwrap_or_default();
        let owners = owners(source, change, &file, &outline);
        let mut rows_of = BTreeMap::<Owner, Vec<usize>>::new();
        for (row, owner) in owners.iter().enumerate() {
            rows_of.entry(*owner).or_default().push(row);
        }
        let mut units = Vec::new();
        for (owner, rows) in rows_of {
            let changed: Vec<usize> =
                rows.iter().copied().filter(|&row| file.rows[row].is_changed()).collect();
            let is_definition = matches!(owner, Owner::Definition(..));
            for group in changed.chunk_by(|a, b| is_definition || b - a <= 2 * HUNK_MARGIN + 1) {
                let pieces = pieces(&file, group, max_bytes);
                let is_whole = is_definition && pieces.len() == 1;
                units.extend(
                    pieces.into_iter().map(|piece| Self::new(&file, &outline, &rows, piece, is_whole)),
                );
            }
        }

        units
    }

    fn new(
        file: &Arc<FileDiff>,
        outline: &Outline,
        own: &[usize],
        changed: &[usize],
        is_whole: bool,
    ) -> Self {
        // The fields of a type don't depend on each other as the lines of a function do.
        let is_function = || {
            changed
                .iter()
                .map(|&row| file.new_line_near(row))
                .any(|line| outline.enclosing(line).any(|it| it.kind == Kind::Function))
        };
        let margin = match is_whole && is_function() {
            true if own.len() - changed.len() <= SHORT_FUNCTION => own.len(),
            true => FUNCTION_MARGIN,
            false => HUNK_MARGIN,
        };
        let (first, last) = (changed[0].saturating_sub(margin), changed[changed.len() - 1] + margin);
        let nearby = &own[own.partition_point(|&row| row < first)..own.partition_point(|&row| row <= last)];
        let is_near = |row: &usize| {
            changed
                .get(changed.partition_point(|&at| at + margin < *row))
                .is_some_and(|&at| at <= row + margin)
        };
        let shown: Vec<usize> = nearby.iter().copied().filter(is_near).collect();

        let rows = if is_whole { own } else { &shown };
        // Blank lines around it come and go with its neighbours.
        let start = rows.iter().position(|&row| !file.is_blank(row)).unwrap_or(0);
        let end = rows.iter().rposition(|&row| !file.is_blank(row)).map_or(rows.len(), |at| at + 1);
        let text = Digest::of(rows[start..end].iter().flat_map(|&row| [file.mark(row), file.text(row)]));

        let line =
            shown.iter().rev().filter(|&&row| !file.is_blank(row)).find_map(|&row| file.rows[row].new_line());
        let headers = line.into_iter().flat_map(|line| outline.enclosing(line));
        let related = headers
            .flat_map(|definition| {
                [
                    Excerpt::attributes(&file.path, &file.new, definition),
                    Excerpt::signature(&file.path, definition),
                ]
            })
            .filter(|it| !it.lines.is_empty())
            .collect();
        let span = rows[0]..rows[rows.len() - 1] + 1;
        Self {
            file: Arc::clone(file),
            changed: changed.to_vec(),
            shown,
            related,
            leads: Vec::new(),
            calls: Vec::new(),
            text,
            key: text,
            span,
        }
    }

    pub(super) fn path(&self) -> &str {
        &self.file.path
    }

    /// How many rows lie between a line of its file and this unit.
    pub(super) fn distance(&self, side: Side, line: usize) -> usize {
        let row = self.file.row_of(side, line);
        self.span.start.saturating_sub(row).max((row + 1).saturating_sub(self.span.end))
    }

    pub(super) fn shows(&self, line: usize) -> bool {
        self.shown.binary_search(&self.file.row_of(Side::New, line)).is_ok()
    }

    pub(super) fn removed_lines(&self) -> impl Iterator<Item = &str> {
        self.changed
            .iter()
            .filter(|&&row| self.file.rows[row].new_line().is_none())
            .map(|&row| self.file.text(row))
    }

    pub(super) fn changes(&self, side: Side, line: usize) -> bool {
        self.changed.binary_search(&self.file.row_of(side, line)).is_ok()
    }
}

fn pieces<'a>(file: &FileDiff, rows: &'a [usize], max_bytes: usize) -> Vec<&'a [usize]> {
    let (mut pieces, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (at, &row) in rows.iter().enumerate() {
        bytes += file.bytes(row);
        if bytes > max_bytes && at > start {
            pieces.push(&rows[start..at]);
            (start, bytes) = (at, file.bytes(row));
        }
    }
    pieces.push(&rows[start..]);
    pieces
}

/// The owner of each row.
fn owners(source: &Source, change: &Change, file: &FileDiff, outline: &Outline) -> Vec<Owner> {
    let new = line_owners(outline, Side::New, file.new.len());
    let mut old = vec![Owner::Between(None); file.old.len()];
    // Parsing the base is needed only where removed lines may have held a definition.
    let (inside, crossing): (Vec<&Hunk>, Vec<&Hunk>) =
        change.hunks.iter().filter(|hunk| !hunk.old.is_empty()).partition(|hunk| {
            let around = hunk.new.start.checked_sub(1).and_then(|before| new.get(before..=hunk.new.end));
            around.is_some_and(|around| {
                matches!(around[0], Owner::Definition(..)) && around.iter().all(|owner| *owner == around[0])
            })
        });
    for hunk in inside {
        old[hunk.old.clone()].fill(new[hunk.new.end]);
    }
    if !crossing.is_empty() {
        let before = source.outline(&change.path, Side::Old).unwrap_or_default();
        let owners = line_owners(&before, Side::Old, file.old.len());
        let heirs = heirs(file, (&before, &owners), (outline, &new));
        for hunk in crossing {
            let around =
                [hunk.new.start, hunk.new.start.saturating_sub(1)].map(|line| new.get(line).copied());
            let between = around.into_iter().flatten().find(|owner| matches!(owner, Owner::Between(_)));
            for line in hunk.old.clone() {
                old[line] = match owners[line] {
                    owner @ Owner::Definition(..) => heirs.get(&owner).copied().unwrap_or(owner),
                    Owner::Between(_) => between.unwrap_or(Owner::Between(None)),
                };
            }
        }
    }
    let owner =
        |row: &Row| row.new_line().map_or_else(|| old[row.old_line().unwrap_or_default()], |line| new[line]);
    let mut owners: Vec<Owner> = file.rows.iter().map(owner).collect();
    adopt_blank_rows(file, &mut owners);
    owners
}

fn line_owners(outline: &Outline, side: Side, length: usize) -> Vec<Owner> {
    let definitions = &outline.definitions;
    let mut holds_functions = vec![false; definitions.len()];
    for (at, definition) in definitions.iter().enumerate().rev() {
        if let Some(parent) = definition.parent {
            holds_functions[parent] |= holds_functions[at] || definition.kind == Kind::Function;
        }
    }
    let mut owners = vec![Owner::Between(None); length];
    for (at, definition) in definitions.iter().enumerate() {
        let owner = match definition.kind {
            // A one-line field or constant is best seen among its neighbours.
            Kind::Value if definition.lines.end - definition.signature.start <= 3 => continue,
            Kind::Type | Kind::Scope if holds_functions[at] || definition.kind == Kind::Scope => {
                Owner::Between(Some(at))
            }
            _ => Owner::Definition(side, at),
        };
        let lines: Lines = definition.lines.clone();
        if matches!(owners[lines.end - 1], Owner::Between(_)) {
            owners[lines].fill(owner);
        }
    }
    owners
}

/// For each definition of the base, what it has become: the one that keeps most of its lines,
/// or else the one of the same name.
fn heirs(file: &FileDiff, old: (&Outline, &[Owner]), new: (&Outline, &[Owner])) -> BTreeMap<Owner, Owner> {
    let mut kept = BTreeMap::<(Owner, Owner), usize>::new();
    for (at, row) in file.rows.iter().enumerate() {
        if let Row::Same { old: before, new: after } = *row
            && let pair @ (Owner::Definition(..), Owner::Definition(..)) = (old.1[before], new.1[after])
            && file.text(at).contains(char::is_alphanumeric)
        {
            *kept.entry(pair).or_default() += 1;
        }
    }
    let mut kept: Vec<_> = kept.into_iter().collect();
    kept.sort_by_key(|(_, lines)| *lines);
    let mut heirs: BTreeMap<Owner, Owner> = kept.into_iter().map(|(pair, _)| pair).collect();

    let mut by_name = HashMap::<_, Vec<Owner>>::new();
    for definition in &new.0.definitions {
        by_name
            .entry((&definition.owner, &definition.name))
            .or_default()
            .push(new.1[definition.signature.start]);
    }
    for (at, definition) in old.0.definitions.iter().enumerate() {
        if let Some([only @ Owner::Definition(..)]) =
            by_name.get(&(&definition.owner, &definition.name)).map(Vec::as_slice)
        {
            heirs.insert(Owner::Definition(Side::Old, at), *only);
        }
    }
    heirs
}

/// Blank lines that came or went with a definition go with it, and make no unit of their own.
fn adopt_blank_rows(file: &FileDiff, owners: &mut [Owner]) {
    let is_loose =
        |owners: &[Owner], row: usize| file.is_blank(row) && matches!(owners[row], Owner::Between(_));
    let mut adopt = |row: usize, neighbour: usize| {
        if file.rows[row].is_changed()
            && file.rows[neighbour].is_changed()
            && is_loose(owners, row)
            && !is_loose(owners, neighbour)
        {
            owners[row] = owners[neighbour];
        }
    };
    (1..file.rows.len()).rev().for_each(|row| adopt(row - 1, row));
    (1..file.rows.len()).for_each(|row| adopt(row, row - 1));
}
