//! The last word: which findings are shown, and the account of every file.

use std::collections::HashSet;

use super::docket::Docket;
use super::engine::Outcome;
use super::memory::Verdict;
use super::source::Source;
use super::{Options, Reviewer, Tests};
use crate::config::{SET_UP_A_MODEL, Settings, steers_review};
use crate::finding::{Category, Dropped, DroppedBy, FileOutcome, FileStatus, Finding, Review, Severity};
use crate::text::{clip, count, one_line};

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
    let (checks, mut findings) = (checked.len(), checked);
    for case in docket.owned(|_| true) {
        let (finding, verdict) = match case.ruling.get() {
            Some(claim) => (claim.finding.clone(), claim.verdict.clone()),
            None => (Finding { verified: false, ..case.filed.clone() }, Verdict::Open(None)),
        };
        if findings[..checks].iter().any(|check| repeats_a_credential_check(&finding, check)) {
            dropped.push(Dropped::new(&finding, DroppedBy::Doubt, "a check reports this credential".into()));
            continue;
        }
        match verdict {
            Verdict::Rejected(reason) => {
                dropped.push(Dropped::new(
                    &finding,
                    DroppedBy::Verdict,
                    format!("the verifier rejected it: {reason}"),
                ));
            }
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
            dropped.push(Dropped::dismissed(finding));
        }
        !is_dismissed && ids.insert(finding.id.clone())
    });

    let mut notes = notes(source, options);
    for (setting, over) in
        over_the_limits(&options.settings, &mut findings).into_iter().filter(|(_, over)| !over.is_empty())
    {
        notes.push(format!(
            "`{setting}` hides {}; `--format json` lists them.",
            count(over.len(), "more finding")
        ));
        for finding in &over {
            dropped.push(Dropped::new(
                finding,
                DroppedBy::Limit,
                format!("over the limit that `{setting}` sets"),
            ));
        }
    }
    outcome.calls.retain(|_| options.settings.map);
    outcome.calls.sort();
    outcome.calls.dedup();
    outcome.models.sort();
    outcome.models.dedup();
    let mut review = Review {
        base: source.snapshot.base().to_owned(),
        head: source.snapshot.head.clone(),
        summary: summary(&mut outcome.summaries),
        has_old_summary: outcome.has_old_summary,
        files: files.into_iter().map(|file| account(file, options, &outcome)).collect(),
        notes,
        troubles: why_no_tests_ran(source, options).into_iter().collect(),
        is_elsewhere: false,
        calls: outcome.calls,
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

/// A model sees only the mask, and can't tell which credentials the checks know by their shape.
fn repeats_a_credential_check(finding: &Finding, check: &Finding) -> bool {
    let title = finding.title.to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| title.contains(word));
    (check.category, check.path(), check.lines()) == (Category::Security, finding.path(), finding.lines())
        && says(&["hard-cod", "hardcod", "hard cod", "committed"])
        && says(&["credential", "token", "key", "secret", "password"])
}

/// Whether no limit can take a finding away again.
pub(super) fn is_sure_to_show(settings: &Settings, finding: &Finding) -> bool {
    !finding.pre_existing && finding.severity <= settings.min_severity.min(Severity::Warning)
}

/// Takes out the findings that a setting hides, keeping the best.
fn over_the_limits(settings: &Settings, findings: &mut Vec<Finding>) -> [(&'static str, Vec<Finding>); 3] {
    findings.sort_by(|a, b| {
        (!a.verified, a.severity).cmp(&(!b.verified, b.severity)).then(b.confidence.total_cmp(&a.confidence))
    });
    let mut beyond = |most: usize, is_limited: &dyn Fn(&Finding) -> bool| {
        let mut room = 0..most;
        findings.extract_if(.., |finding| is_limited(finding) && room.next().is_none()).collect()
    };
    [
        ("min_severity", beyond(0, &|it| it.severity > settings.min_severity)),
        ("max_pre_existing", beyond(settings.max_pre_existing, &|it| it.pre_existing)),
        ("max_nits", beyond(settings.max_nits, &|it| it.severity == Severity::Nit)),
    ]
}

fn account(file: FileOutcome, options: &Options, outcome: &Outcome) -> FileOutcome {
    let (status, reason) = match (&options.reviewer, outcome.failures.get(&file.path)) {
        _ if file.status != FileStatus::Reviewed => return file,
        (Reviewer::ChecksOnly, _) => (FileStatus::Skipped, FileOutcome::CHECKS_ONLY),
        (Reviewer::Missing, _) => (FileStatus::Failed, SET_UP_A_MODEL),
        (Reviewer::Models(_), Some(cause)) => (FileStatus::Failed, cause.as_str()),
        (Reviewer::Models(_), None) => {
            return FileOutcome { summary: outcome.walkthrough.get(&file.path).cloned(), ..file };
        }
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

/// The user asked for them, and must not take silence for a pass.
fn why_no_tests_ran(source: &Source, options: &Options) -> Option<String> {
    let Some(Tests::Run(run)) = &options.tests else { return None };
    let cause = run
        .peek()
        .map_or(Some("no model asked for them"), |result| result.as_ref().err().map(String::as_str))?;
    Some(format!("No tests ran: {}.", clip(&source.masker.mask("", cause), 300)))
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
