//! Related code: what a unit uses and what uses it, ranked, within a budget.
//!
//! A unit's share depends on that unit and the repository alone, because it is part of the key of its
//! result. Only where there are too many files to search them all can other units shift it, at the cost of a reuse.

mod keys;
mod subject;

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::excerpt::Excerpt;
use super::source::Source;
use super::unit::Unit;
use crate::code::{
    Affinity, Codebase, File, Index, Kind, Mentions, Receiver, Reference, Symbol, Use, Wanted, occurrences,
};
use crate::finding::Call;
use crate::text::{Lines, one_line};
use subject::{Fate, Subject};

/// Models find less as their context grows, and the tools cover the rest.
const BASE_BYTES: usize = 2_000;
const MAX_BYTES: usize = 12_000;
/// Of the budget, what whole bodies may take: they are worth most and cost most.
const BODY_PERCENT: usize = 35;
/// A longer function is shown by its signature.
const MAX_BODY_LINES: usize = 30;
const MAX_NEIGHBOUR_LINES: usize = 12;
const MAX_BROKEN_USES: usize = 6;
/// Each unit searches its own file, so the work grows with the square of their number.
const MAX_UNITS_IN_A_FILE: usize = 3_000;

/// The names that tie a unit to the rest of the code.
struct Ties<'a> {
    file: Option<&'a File>,
    references: Vec<Reference<'a>>,
    subjects: Vec<Subject>,
    keys: Vec<String>,
}

/// Gives each unit its related code and leads.
pub(super) fn attach(source: &Source, units: &mut [Unit]) {
    let by_file = units.chunk_by_mut(|a, b| a.path() == b.path());
    let mut units: Vec<&mut Unit> =
        by_file.filter(|units| units.len() <= MAX_UNITS_IN_A_FILE).flatten().collect();
    let files: Vec<Option<File>> = units.iter().map(|unit| source.file(unit.path())).collect();
    let ties: Vec<Ties> =
        units.par_iter().zip(&files).map(|(unit, file)| Ties::of(source, unit, file.as_ref())).collect();
    let mut origins: Vec<File> = files
        .iter()
        .flatten()
        .chain(ties.iter().flat_map(|it| &it.subjects).map(|it| &it.symbol.file))
        .cloned()
        .collect();
    origins.sort_by(|a, b| a.path.cmp(&b.path));
    origins.dedup_by(|a, b| a.path == b.path);
    let index = Index { codebase: source, mentions: Mentions::gather(source, &origins, &wanted(&ties)) };
    units.par_iter_mut().zip(&ties).with_max_len(1).for_each(|(unit, ties)| {
        let own: usize = unit.changed.iter().map(|&row| unit.file.bytes(row)).sum();
        let mut share =
            Share { index: &index, unit, holders: Vec::new(), left: (BASE_BYTES + own).min(MAX_BYTES) };
        share.fill(ties);
    });
    for unit in units.iter_mut().filter(|unit| !unit.leads.is_empty()) {
        let proven = source.broken_importers().iter().filter(|alarm| alarm.cause.0 == *unit.file.path);
        unit.leads.extend(proven.map(|alarm| {
            one_line(&format!("Already reported for {}, so leave it out: {}.", alarm.path, alarm.title))
        }));
    }
}

impl<'a> Ties<'a> {
    fn of(source: &Source, unit: &Unit, file: Option<&'a File>) -> Self {
        let lines = unit.changed.iter().filter_map(|&row| unit.file.rows[row].new_line());
        let mut references: Vec<Reference> = lines
            .flat_map(|line| file.into_iter().flat_map(move |file| Reference::on_line(file, line)))
            .collect();
        references.sort_by_key(|it| !it.is_call);
        let mut seen = HashSet::new();
        references.retain(|it| seen.insert((it.name, it.receiver)));
        Self {
            file,
            references,
            subjects: Subject::all_of(source, unit, file),
            keys: keys::dropped(unit, file),
        }
    }
}

fn wanted<'a>(all: &'a [Ties]) -> Wanted<'a> {
    let mut wanted = Wanted::default();
    for ties in all {
        let foreign =
            ties.references.iter().filter(|it| ties.file.is_some_and(|file| it.may_be_foreign(file)));
        for reference in foreign {
            wanted.nearby.insert(reference.name);
            if let Receiver::Path(qualifier) = reference.receiver
                && !qualifier.is_empty()
            {
                wanted.nearby.insert(qualifier);
            }
        }
        for Subject { symbol, fate } in &ties.subjects {
            wanted.nearby.extend(symbol.definition().owner.as_deref());
            let names = match fate {
                _ if !symbol.is_visible_in("") => &mut wanted.nearby,
                Fate::Removed | Fate::Resigned => &mut wanted.everywhere,
                Fate::Edited => &mut wanted.until_used,
                Fate::Added => &mut wanted.nearby,
            };
            names.insert(&symbol.definition().name);
        }
        wanted.keys.extend(ties.keys.iter().map(String::as_str));
    }
    wanted
}

/// A unit's related code, as it is being chosen.
struct Share<'a> {
    index: &'a Index<'a, Source>,
    unit: &'a mut Unit,
    /// The functions that hold the uses taken so far.
    holders: Vec<Symbol>,
    /// In bytes.
    left: usize,
}

impl Share<'_> {
    /// From what is likeliest to show a defect to what is least.
    fn fill(&mut self, ties: &Ties) {
        let mut for_bodies = self.left * BODY_PERCENT / 100;
        let (broken, kept): (Vec<&Subject>, Vec<&Subject>) =
            ties.subjects.iter().partition(|it| matches!(it.fate, Fate::Removed | Fate::Resigned));
        for subject in broken {
            self.left_behind(subject);
        }
        for key in &ties.keys {
            let uses = keys::uses(self.index, self.unit.path(), key);
            let shown: Vec<Arc<str>> =
                uses.into_iter().filter(|it| self.take([it.clone()])).map(|it| it.path).collect();
            self.lead(&format!("`{key}` is gone from {}, and still stands in", self.unit.path()), shown);
        }
        for subject in &kept {
            self.callers(subject, false);
        }
        let Some(file) = ties.file else { return };
        let definitions: Vec<(bool, Symbol)> =
            ties.references.iter().flat_map(|it| self.meanings(file, it)).collect();
        for (_, symbol) in &definitions {
            self.take(heading(symbol));
        }
        let worth_reading = definitions
            .iter()
            .filter(|(is_worth_reading, _)| *is_worth_reading)
            .map(|(_, symbol)| (symbol.clone(), MAX_BODY_LINES));
        // A short caller says what it does with the result, and a short method what it expects of a field.
        let around: Vec<Symbol> = std::mem::take(&mut self.holders)
            .into_iter()
            .chain(definitions.iter().flat_map(|(_, field)| self.sharers(field)))
            .collect();
        for (symbol, most) in
            worth_reading.chain(around.into_iter().map(|symbol| (symbol, MAX_NEIGHBOUR_LINES)))
        {
            let body =
                Excerpt { path: Arc::clone(&symbol.file.path), lines: symbol.definition().lines.clone() };
            let bytes = self.cost(&body);
            if body.lines.len() <= most && bytes <= for_bodies && self.take([body]) {
                for_bodies -= bytes;
            }
        }
        for name in ties.references.iter().filter(|it| it.receiver == Receiver::None).map(|it| it.name) {
            self.take(import(file, name));
        }
        for subject in &kept {
            self.callers(subject, true);
        }
    }

    /// The likeliest definitions of a reference, and whether each is worth showing whole.
    fn meanings(&self, file: &File, reference: &Reference) -> Vec<(bool, Symbol)> {
        let mut found = self.index.definitions(file, reference);
        let Some(&(best, _)) = found.first() else { return Vec::new() };
        let is_sure = best >= Affinity::Likely || found.len() == 1;
        if best == Affinity::Name && found.len() > 2 {
            return Vec::new();
        }
        found.retain(|(affinity, _)| {
            *affinity == best || best <= Affinity::Likely && *affinity >= Affinity::File
        });
        found.truncate(if best >= Affinity::Plain { 2 } else { 3 });
        let constructor = found[0].1.constructor(reference).filter(|_| reference.is_call);
        let rank = |(at, (_, symbol)): (usize, (Affinity, Symbol))| {
            (is_sure && at == 0 && (reference.is_call || symbol.definition().kind != Kind::Type), symbol)
        };
        found.into_iter().enumerate().map(rank).chain(constructor.map(|it| (false, it))).collect()
    }

    /// The uses of a definition that is gone or takes other arguments.
    fn left_behind(&mut self, subject: &Subject) {
        let find = |in_tests| {
            self.index.uses(&subject.symbol, in_tests, MAX_BROKEN_USES, if in_tests { 2 } else { 8 })
        };
        let (uses, tests) = (find(false), find(true));
        let (name, home) = (&subject.symbol.definition().name, self.unit.file.path.clone());
        let floor = match subject.fate {
            _ if self.index.floor(name, usize::from(subject.fate != Fate::Removed)) == Affinity::Name
                && is_telling(name) =>
            {
                Affinity::Name
            }
            Fate::Removed => Affinity::Known,
            _ => Affinity::File,
        };
        let likely = |uses: &[Use], most| {
            uses.iter()
                .filter(|it| !self.is_added(it) && it.affinity >= floor)
                .take(most)
                .cloned()
                .collect::<Vec<_>>()
        };
        let mut chosen = [likely(&uses, MAX_BROKEN_USES), likely(&tests, 2)].concat();
        chosen.retain(|it| self.take_use(subject, it, 0));
        for counterpart in self.index.counterparts(&subject.symbol) {
            self.take(heading(&counterpart));
        }
        let what = if subject.fate == Fate::Removed { "is gone from" } else { "has a new signature in" };
        let lead = format!("`{name}` {what} {home}, and lines that the change leaves alone may use it in");
        self.lead(&lead, chosen.into_iter().map(|it| it.file.path).collect());
    }

    fn callers(&mut self, subject: &Subject, in_tests: bool) {
        let is_function = subject.symbol.definition().kind != Kind::Value;
        let enough = if in_tests || subject.fate == Fate::Added || !is_function { 1 } else { 2 };
        let floor = if subject.fate == Fate::Added {
            Affinity::Likely
        } else {
            self.index.floor(&subject.symbol.definition().name, 2)
        };
        let uses = self.index.uses(
            &subject.symbol,
            in_tests,
            enough + usize::from(!in_tests),
            if in_tests { 3 } else { 4 },
        );
        // A new caller is judged in its own unit. Older ones are what an edit can break unseen.
        let (new, mut old): (Vec<&Use>, Vec<&Use>) =
            uses.iter().filter(|it| it.affinity >= floor).partition(|it| self.is_added(it));
        // Two files show more ways to use it than two lines of one.
        let mut seen = HashSet::new();
        old.sort_by_cached_key(|it| (it.affinity < Affinity::Likely, !seen.insert(&it.file.path)));
        for found in old.into_iter().take(enough).chain(new.into_iter().take(1)) {
            self.take_use(subject, found, usize::from(is_function));
        }
    }

    fn take_use(&mut self, subject: &Subject, found: &Use, after: usize) -> bool {
        if found.affinity >= Affinity::Likely {
            let caller = found
                .file
                .outline
                .enclosing(found.line)
                .next()
                .map_or(found.file.path.to_string(), |it| format!("{} in {}", it.name, found.file.path));
            self.unit.calls.push(Call {
                changed: format!("{} in {}", subject.symbol.definition().name, self.unit.path()),
                caller,
            });
        }
        self.holders.extend(
            Symbol::function_at(&found.file, found.line).filter(|_| found.affinity >= Affinity::Likely),
        );
        self.take(call_site(found, after))
    }

    /// Up to two other functions of this file that use one of its fields.
    fn sharers(&self, field: &Symbol) -> Vec<Symbol> {
        let (file, definition) = (&field.file, field.definition());
        let is_ours =
            *file.path == *self.unit.path() && definition.kind == Kind::Value && definition.owner.is_some();
        let lines = occurrences(file.text.as_str(), &definition.name)
            .filter(|_| is_ours)
            .map(|at| file.text.line_at(at));
        let functions =
            lines.filter(|&line| !self.unit.shows(line)).filter_map(|line| Symbol::function_at(file, line));
        let mut seen = HashSet::new();
        functions
            .filter(|it| it.definition().owner == definition.owner && seen.insert(it.definition().name_at))
            .take(2)
            .collect()
    }

    fn is_added(&self, found: &Use) -> bool {
        self.index.codebase.snapshot.change(&found.file.path).is_some_and(|change| change.adds(found.line))
    }

    fn lead(&mut self, text: &str, mut paths: Vec<Arc<str>>) {
        paths.sort();
        paths.dedup();
        if !paths.is_empty() {
            self.unit.leads.push(one_line(&format!("{text} {}.", paths.join(", "))));
        }
    }

    /// Takes all of the excerpts if they fit, or else none.
    fn take(&mut self, excerpts: impl IntoIterator<Item = Excerpt>) -> bool {
        let costed: Vec<(usize, Excerpt)> =
            excerpts.into_iter().map(|it| (self.cost(&it), it)).filter(|(bytes, _)| *bytes > 0).collect();
        let Some(left) = self.left.checked_sub(costed.iter().map(|(bytes, _)| bytes).sum()) else {
            return false;
        };
        self.left = left;
        self.unit.related.extend(costed.into_iter().map(|(_, excerpt)| excerpt));
        true
    }

    /// Nothing, for lines that the unit already has.
    fn cost(&self, excerpt: &Excerpt) -> usize {
        let is_taken = |line: &usize| {
            self.unit.related.iter().any(|it| it.path == excerpt.path && it.lines.contains(line))
        };
        let is_shown = |line: &usize| *excerpt.path == *self.unit.path() && self.unit.shows(*line);
        let fresh = excerpt.lines.clone().filter(|line| !is_taken(line) && !is_shown(line));
        Excerpt::bytes_of(self.index.codebase, &excerpt.path, fresh)
    }
}

/// Of several words, and so unlikely to be some library's too.
fn is_telling(name: &str) -> bool {
    name.trim_matches('_').contains('_') || name.chars().skip(1).any(char::is_uppercase)
}

/// A definition's signature, under the first line of the type that it belongs to.
fn heading(symbol: &Symbol) -> impl Iterator<Item = Excerpt> {
    let owner = symbol.parent().map(|parent| first_line(&symbol.file, &parent.definition().signature));
    let (File { path, text, .. }, definition) = (&symbol.file, symbol.definition());
    // A decorator such as `@property` changes how it is called. Other languages' attributes seldom do.
    let is_python = symbol.file.language().is_some_and(|it| it.name == "python");
    let decorators = is_python.then(|| Excerpt::attributes(path, text, definition));
    owner.into_iter().chain(decorators).chain([Excerpt::signature(path, definition)])
}

/// A use to the end of its arguments and `after` lines more, under the first line of the function that holds it.
fn call_site(found: &Use, after: usize) -> impl Iterator<Item = Excerpt> {
    const MAX_ARGUMENT_LINES: usize = 6;
    let Use { file, line, .. } = found;
    let holder = file.outline.enclosing(*line).next();
    let limit = holder.map_or(file.text.len(), |it| it.lines.end).min(line + MAX_ARGUMENT_LINES);
    // The props of a JSX element are its arguments.
    let (open, close) =
        if file.text.line(*line).trim_start().starts_with('<') { ('<', '>') } else { ('(', ')') };
    let mut depth = 0;
    let closes = |at: &usize| {
        let text = file.text.line(*at);
        depth = (depth + text.matches(open).count()).saturating_sub(text.matches(close).count());
        depth == 0
    };
    let end = ((*line..limit).find(closes).unwrap_or(*line) + 1 + after).min(limit);
    let site = Excerpt { path: Arc::clone(&file.path), lines: *line..end };
    holder.map(|it| first_line(file, &it.signature)).into_iter().chain([site])
}

/// Where a name is imported. Of a long statement, only the name's line and the one that says whence.
fn import(file: &File, name: &str) -> Vec<Excerpt> {
    let Some((lines, _)) = file.import_of(name) else { return Vec::new() };
    let tells = |line: &usize| {
        *line == lines.start
            || [name, "from"].iter().any(|word| occurrences(file.text.line(*line), word).next().is_some())
    };
    lines.clone().filter(tells).map(|line| first_line(file, &(line..line + 1))).collect()
}

fn first_line(file: &File, lines: &Lines) -> Excerpt {
    Excerpt { path: Arc::clone(&file.path), lines: lines.start..lines.start + 1 }
}
