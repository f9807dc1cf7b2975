//! Packing units into batches, each of which is one conversation.

use std::collections::{BTreeMap, HashSet};

use super::excerpt::Excerpt;
use super::plan::Plan;
use super::source::Source;
use super::{Options, Reviewer};

/// About 15,000 tokens. Models find less as their context grows.
const BATCH_BYTES: usize = 60_000;
/// Room for the instructions and the tools' descriptions.
const INSTRUCTION_TOKENS: u64 = 3_000;

/// The size of a batch: it leaves most of a model's context, and of the budget, for the conversation.
pub(super) fn size(options: &Options) -> usize {
    let of_the_budget = third_of(options.settings.token_budget);
    third_of_the_context(options).min(of_the_budget).min(BATCH_BYTES)
}

/// Of the smallest one, in bytes.
pub(super) fn third_of_the_context(options: &Options) -> usize {
    let Reviewer::Models(models) = &options.reviewer else { return usize::MAX };
    let contexts = models.finders.iter().chain(&models.verifiers).filter_map(|model| model.context_size);
    contexts.min().map_or(usize::MAX, third_of)
}

/// A token is about three bytes.
fn third_of(tokens: u64) -> usize {
    usize::try_from(tokens.saturating_sub(INSTRUCTION_TOKENS).max(1_000)).unwrap_or(usize::MAX)
}

/// Splits `open`, a list of units in order, into batches of about equal size.
pub(super) fn pack(source: &Source, plan: &Plan, open: &[usize], limit: usize) -> Vec<Vec<usize>> {
    let files = by_kinship(plan, open);
    let total = Batch::default().cost(source, plan, open);
    // The slowest batch sets the wait, so a last small one would be a waste.
    let target = total / total.div_ceil(limit).max(1);
    let mut batches = vec![Batch::default()];
    for units in files {
        let fits_alone = Batch::default().cost(source, plan, units) <= limit;
        for part in units.chunks(if fits_alone { units.len() } else { 1 }) {
            let last = &batches[batches.len() - 1];
            if !last.units.is_empty()
                && (last.bytes >= target || last.bytes + last.cost(source, plan, part) > limit)
            {
                batches.push(Batch::default());
            }
            batches.last_mut().expect("never empty").add(source, plan, part);
        }
    }
    batches.into_iter().map(|batch| batch.units).filter(|units| !units.is_empty()).collect()
}

/// The units file by file, each file followed by the changed files that its related code is in.
fn by_kinship<'a>(plan: &Plan, open: &'a [usize]) -> Vec<&'a [usize]> {
    let groups = open.chunk_by(|&a, &b| plan.units[a].path() == plan.units[b].path());
    let mut left: BTreeMap<&str, &[usize]> =
        groups.map(|units| (plan.units[units[0]].path(), units)).collect();
    let mut ordered = Vec::new();
    while let Some((_, units)) = left.pop_first() {
        ordered.push(units);
        let related = units.iter().flat_map(|&unit| &plan.units[unit].related);
        ordered.extend(related.filter_map(|excerpt| left.remove(&*excerpt.path)));
    }
    ordered
}

#[derive(Default)]
struct Batch<'a> {
    units: Vec<usize>,
    bytes: usize,
    lines: HashSet<Line<'a>>,
}

/// A line of the new side of a file.
type Line<'a> = (&'a str, usize);

impl<'a> Batch<'a> {
    /// What adding `units` would add. No line is shown twice.
    fn cost(&self, source: &Source, plan: &Plan, units: &[usize]) -> usize {
        let (mut counted, mut bytes) = (HashSet::new(), 0);
        for unit in units.iter().map(|&at| &plan.units[at]) {
            let mut is_fresh = |line| !self.lines.contains(&line) && counted.insert(line);
            let own = unit.shown.iter().filter(|&&row| {
                unit.file.rows[row].new_line().is_none_or(|line| is_fresh((unit.path(), line)))
            });
            bytes += own.map(|&row| unit.file.bytes(row)).sum::<usize>();
            for Excerpt { path, lines } in &unit.related {
                bytes +=
                    Excerpt::bytes_of(source, path, lines.clone().filter(|&line| is_fresh((path, line))));
            }
        }
        bytes
    }

    fn add(&mut self, source: &Source, plan: &'a Plan, units: &[usize]) {
        self.bytes += self.cost(source, plan, units);
        self.units.extend(units);
        for unit in units.iter().map(|&at| &plan.units[at]) {
            self.lines.extend(
                unit.shown.iter().filter_map(|&row| Some((unit.path(), unit.file.rows[row].new_line()?))),
            );
            self.lines
                .extend(unit.related.iter().flat_map(|it| it.lines.clone().map(|line| (&*it.path, line))));
        }
    }
}
