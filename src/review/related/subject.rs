//! The definitions that a unit adds, edits or removes.

use std::ops::Range;

use crate::code::{Definition, File, Kind, Symbol, may_define};
use crate::repo::Side;
use crate::review::excerpt::is_attribute;
use crate::review::source::Source;
use crate::review::unit::Unit;
use crate::text::{Lines, Row};

/// Past so many, a unit is a table or a new file, and the users of each entry would say little.
const MAX_SUBJECTS: usize = 8;

pub(super) struct Subject {
    /// As its callers name it. A removed one is in the base.
    pub symbol: Symbol,
    pub fate: Fate,
}

/// Ordered from the likeliest to break other code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// Or renamed.
    Removed,
    /// Its signature changed.
    Resigned,
    Edited,
    Added,
}

impl Subject {
    pub(super) fn all_of(source: &Source, unit: &Unit, file: Option<&File>) -> Vec<Self> {
        let mut subjects = removed(source, unit, file);
        let changes = |rows: Range<usize>| {
            unit.changed
                .get(unit.changed.partition_point(|&row| row < rows.start))
                .is_some_and(|row| rows.contains(row))
        };
        let touches = |lines: &Lines| changes(unit.file.rows_of(lines));
        let is_touched = |it: &Definition| {
            let rows = unit.file.rows_of(&(it.signature.start..it.lines.end));
            // A last line that is removed comes after all that are left.
            let removed =
                unit.file.rows[rows.end..].iter().take_while(|row| row.new_line().is_none()).count();
            if it.kind == Kind::Type {
                touches(&it.signature)
            } else {
                let attributes =
                    (0..rows.start).rev().take_while(|&row| is_attribute(unit.file.text(row))).count();
                changes(rows.start - attributes..rows.end + removed * usize::from(it.kind == Kind::Function))
            }
        };
        for symbol in file.into_iter().flat_map(|file| Symbol::such_that(file, is_touched)) {
            let Definition { name, signature, kind, .. } = symbol.definition();
            let is_new_line =
                matches!(unit.file.rows[unit.file.row_of(Side::New, signature.start)], Row::Added { .. });
            let was_there = || unit.removed_lines().any(|line| may_define(line).any(|word| word == name));
            let keeps_its_header = || {
                let now = header(symbol.file.text.line(signature.start));
                signature.len() == 1 && unit.removed_lines().any(|line| header(line) == now)
            };
            let fate = match (
                is_new_line && !was_there(),
                touches(signature)
                    && (*kind == Kind::Function || symbol.is_declaration())
                    && !keeps_its_header(),
            ) {
                (true, _) => Fate::Added,
                (_, true) => Fate::Resigned,
                _ => Fate::Edited,
            };
            if !symbol.file.is_test(signature.start) || fate == Fate::Resigned {
                // A new field or variant matters to those who make the type, or match on it.
                let holder = symbol.parent().filter(|it| {
                    fate == Fate::Added && *kind == Kind::Value && it.definition().kind == Kind::Type
                });
                subjects.extend(
                    holder
                        .filter(|it| !touches(&it.definition().signature))
                        .map(|symbol| Self { symbol, fate: Fate::Edited }),
                );
                subjects.push(Self { symbol: symbol.as_called(), fate });
            }
        }
        subjects.sort_by_key(|subject| subject.fate);
        subjects.dedup_by_key(|subject| (subject.fate, subject.symbol.definition().name_at));
        subjects.truncate(MAX_SUBJECTS);
        subjects
    }
}

fn removed(source: &Source, unit: &Unit, file: Option<&File>) -> Vec<Subject> {
    let definitions = file.map_or(&[][..], |file| &file.outline.definitions);
    let namesakes = |all: &[Definition], of: &Definition| {
        all.iter().filter(|it| (&it.name, &it.owner) == (&of.name, &of.owner)).count()
    };
    // The base is parsed only if a removed line may have defined something that no added line does.
    let is_written_again = |name: &str| {
        definitions.iter().any(|it| it.name == name && unit.changes(Side::New, it.signature.start))
    };
    let is_suspect = unit.removed_lines().flat_map(may_define).any(|name| !is_written_again(name));
    let Some(old) = is_suspect.then(|| source.parsed(unit.path(), Side::Old)).flatten() else {
        return Vec::new();
    };
    let is_gone = |it: &Definition| {
        unit.changes(Side::Old, it.signature.start)
            && namesakes(definitions, it) < namesakes(&old.outline.definitions, it)
    };
    let subject = |symbol: Symbol| {
        // Without one constructor or overload, the name still stands, and takes other arguments.
        let symbol = symbol.as_called();
        let fate =
            if namesakes(definitions, symbol.definition()) > 0 { Fate::Resigned } else { Fate::Removed };
        Subject { symbol, fate }
    };
    Symbol::such_that(&old, is_gone).map(subject).collect()
}

/// A function's line up to its body, however it is spaced.
fn header(line: &str) -> String {
    let body = line.find(')').and_then(|at| Some(at + line[at..].find(['{', '='])?));
    line[..body.unwrap_or(line.len())].split_whitespace().collect()
}
