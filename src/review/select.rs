//! The last word: which findings are shown, and the account of every file.

use std::collections::HashSet;

use super::docket::Docket;
use super::engine::Outcome;
use super::memory::Verdict;
use super::source::Source;
use super::{Options, Reviewer};
use crate::config::{SET_UP_A_MODEL, steers_review};
use crate::finding::{Dropped, FileOutcome, FileStatus, Finding, Review};
use crate::text::{count, one_line};

/// A reader takes in a few summaries. Of a change with more parts, the rest are counted.
const MAX_SUMMARIES: usize = 4;

pub(super) fn review(
    source: &Source,
    options: &Options,
    docket: &Docket,
    files: Vec<FileOutcome>,
    checked: Vec<Finding>,
    mut outcome: Outcome,
) -> Review {
    let mut dropped = std::mem::take(&mut outcome.dropped);
    let mut drop = |finding: &Finding, reason: String| {
        dropped.push(Dropped { title: finding.title.clone(), reason, path: finding.cause.clone() });
    };
    let mut findings = checked;
    for case in docket.owned(|_| true) {
        let (finding, verdict) = match case.ruling.get() {
            Some(claim) => (claim.finding.clone(), claim.verdict.clone()),
            None => (Finding { verified: false, ..case.filed.clone() }, Verdict::Open(None)),
        };
        match verdict {
            Verdict::Rejected(reason) => drop(&finding, format!("{}: {reason}", Dropped::BY_VERDICT)),
            Verdict::Confirmed => findings.push(finding),
            Verdict::Open(cause) => {
                if let Some(cause) = cause {
                    outcome
                        .failures
                        .entry(finding.cause.clone())
                        .or_insert(format!("a finding could not be verified: {cause}"));
                }
                // A fix is offered only once a verifier has accepted it.
                findings.push(Finding { fix: None, ..finding });
            }
        }
    }
    // A verifier may have found that two are one.
    findings.sort_by(|a, b| (!a.verified, a.severity, &a.title).cmp(&(!b.verified, b.severity, &b.title)));
    let mut ids = HashSet::new();
    findings.retain(|finding| {
        let is_dismissed = docket.is_dismissed(&finding.id);
        if is_dismissed {
            drop(finding, format!("{} as {}", Dropped::BY_DISMISSAL, finding.id));
        }
        !is_dismissed && ids.insert(finding.id.clone())
    });

    outcome.models.sort();
    outcome.models.dedup();
    let mut review = Review {
        base: source.snapshot.base().to_owned(),
        head: source.snapshot.head.clone(),
        summary: summary(&mut outcome.summaries),
        files: files.into_iter().map(|file| account(file, options, &outcome)).collect(),
        notes: notes(source, options),
        models: outcome.models,
        findings,
        dropped,
        usage: outcome.spend,
        units: outcome.units,
        reused: outcome.reused,
        cancelled: outcome.cancelled,
    };
    review.sort();
    review
}

fn account(file: FileOutcome, options: &Options, outcome: &Outcome) -> FileOutcome {
    let (status, reason) = match (&options.reviewer, outcome.failures.get(&file.path)) {
        _ if file.status != FileStatus::Reviewed => return file,
        (Reviewer::ChecksOnly, _) => (FileStatus::Skipped, "checked without a model"),
        (Reviewer::Missing, _) => (FileStatus::Failed, SET_UP_A_MODEL),
        (Reviewer::Models(_), Some(cause)) => (FileStatus::Failed, cause.as_str()),
        (Reviewer::Models(_), None) => return file,
    };
    FileOutcome { status, reason: Some(reason.to_owned()), ..file }
}

fn summary(parts: &mut [(usize, String)]) -> String {
    parts.sort();
    let mut seen = HashSet::new();
    let distinct: Vec<&str> = parts
        .iter()
        .map(|(_, text)| text.as_str())
        .filter(|text| !text.is_empty() && seen.insert(*text))
        .collect();
    let shown = distinct[..distinct.len().min(MAX_SUMMARIES)].join(" ");
    match distinct.len().saturating_sub(MAX_SUMMARIES) {
        0 => shown,
        rest => format!("{shown} (The change has {}.)", count(rest, "more part")),
    }
}

fn notes(source: &Source, options: &Options) -> Vec<String> {
    let steering = source
        .snapshot
        .changes
        .iter()
        .filter(|change| steers_review(&change.path) || steers_review(change.old_path()));
    let steering = steering.map(|change| {
        format!("This branch changes {}, which steers its own review.", one_line(change.old_path()))
    });
    let cut = options.rules.files.iter().filter(|file| file.cut > 0);
    steering
        .chain(cut.map(|file| {
            format!(
                "{} is too long: its last {} were left out.",
                one_line(&file.path),
                count(file.cut, "byte")
            )
        }))
        .collect()
}
