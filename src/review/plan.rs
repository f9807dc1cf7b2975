//! The units of a review, each with its related code and the key of its result.

use std::cmp::Reverse;
use std::collections::HashSet;

use rayon::prelude::*;

use super::source::Source;
use super::triage::Triage;
use super::unit::Unit;
use super::{Options, batch, related};
use crate::finding::{Anchor, Finding};
use crate::repo::{Change, Side};
use crate::text::{Digest, overlap};

const MAX_UNIT_BYTES: usize = 16_000;

pub(super) struct Plan {
    /// In the order of their paths and lines.
    pub units: Vec<Unit>,
}

/// How closely a finding is tied to a unit, from the closest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tie {
    OnItsChange,
    Inside,
    Evidence,
    Related,
    SameFile(usize),
    Cause,
    None,
}

impl Plan {
    pub(super) fn new(source: &Source, options: &Options, paths: &[String], batch_bytes: usize) -> Self {
        let max_bytes = MAX_UNIT_BYTES.min(batch_bytes / 2);
        // One file at a time for each thread, the longest first, so that none is left to parse it alone at the end.
        let mut changes: Vec<&Change> =
            paths.iter().filter_map(|path| source.snapshot.change(path)).collect();
        changes.sort_by_key(|change| Reverse(change.new.as_ref().map(|text| text.len())));
        let mut units: Vec<Unit> = changes
            .into_iter()
            .par_bridge()
            .flat_map_iter(|change| Unit::all_of(source, change, max_bytes))
            .collect();
        units.sort_by(|a, b| (a.path(), a.changed[0]).cmp(&(b.path(), b.changed[0])));
        if options.settings.related_code {
            related::attach(source, &mut units);
        }
        let method = options.method();
        units.par_iter_mut().for_each(|unit| unit.key = key(source, options, method, unit));
        // Twins in one file are judged apart, so each needs a result of its own.
        let mut seen = HashSet::new();
        for unit in &mut units {
            while !seen.insert(unit.key) {
                unit.key = Digest::of([unit.key.to_string()]);
            }
        }
        Self { units }
    }

    /// Of all the files that a model is to read.
    pub(super) fn whole(source: &Source, options: &Options) -> Self {
        let paths: Vec<String> = Triage::new(source, options).to_read().map(str::to_owned).collect();
        Self::new(source, options, &paths, batch::size(options))
    }

    pub(super) fn select(&self, batch: &[usize]) -> Vec<&Unit> {
        batch.iter().map(|&at| &self.units[at]).collect()
    }

    /// The one of `among` that a finding belongs to.
    pub(super) fn owner(
        &self,
        finding: &Finding,
        among: impl IntoIterator<Item = usize>,
    ) -> Option<(Tie, usize)> {
        among.into_iter().map(|at| (tie(&self.units[at], finding), at)).min()
    }

    pub(super) fn all(&self) -> std::ops::Range<usize> {
        0..self.units.len()
    }
}

pub(super) fn tie(unit: &Unit, finding: &Finding) -> Tie {
    let side = finding.side();
    let distance = (finding.path() == unit.path()).then(|| unit.distance(side, finding.lines().start));
    let is_inside =
        |anchor: &Anchor| anchor.path == unit.path() && unit.distance(Side::New, anchor.lines.start) == 0;
    match distance {
        Some(0) if unit.changes(side, finding.lines().start) => Tie::OnItsChange,
        Some(0) => Tie::Inside,
        _ if finding.evidence.iter().any(is_inside) => Tie::Evidence,
        _ if unit
            .related
            .iter()
            .any(|it| &*it.path == finding.path() && overlap(&it.lines, &finding.anchor.lines)) =>
        {
            Tie::Related
        }
        Some(rows) => Tie::SameFile(rows),
        None if finding.cause == unit.path() => Tie::Cause,
        None => Tie::None,
    }
}

/// Text only, never line numbers or commit ids, so that a rebase costs nothing.
fn key(source: &Source, options: &Options, method: Digest, unit: &Unit) -> Digest {
    let own = [method.to_string(), unit.path().to_owned(), unit.text.to_string()];
    let rules =
        options.rules.files.iter().filter(|file| file.covers(unit.path())).map(|file| file.text.clone());
    let rules = rules.chain(
        options
            .rules
            .checklists
            .iter()
            .filter(|it| it.covers(unit.path()))
            .map(|it| it.checklist.text.clone()),
    );
    let related = unit.related.iter().flat_map(|excerpt| [excerpt.path.to_string(), excerpt.text(source)]);
    Digest::of(own.into_iter().chain(rules).chain(related).chain(unit.leads.clone()))
}
