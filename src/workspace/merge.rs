//! A run over part of the branch updates that part of the stored review, and leaves the rest.

use std::collections::HashMap;

use super::Job;
use crate::finding::{FileOutcome, FileStatus, Finding, Review, Source};
use crate::repo::{NewSide, Snapshot};

pub(super) fn merge(
    stored: Option<Review>,
    fresh: &Review,
    job: &Job,
    snapshot: &Snapshot,
    dismissed: &[String],
) -> Review {
    let stored = stored.unwrap_or_default();
    let now: HashMap<&str, &FileOutcome> =
        fresh.files.iter().map(|file| (file.path.as_str(), file)).collect();
    let is_staged = matches!(job.target.new, NewSide::Staged);
    // Only a run that sees the whole branch can tell that a file is no longer part of it.
    let sees_branch = matches!(job.target.new, NewSide::WorkTree(_))
        && (job.target.base.is_none() || stored.base == fresh.base);
    let outcome = |path: &str| now.get(snapshot.change(path).map_or(path, |change| &change.path));
    let has_left = |path: &str| sees_branch && snapshot.in_scope(path) && outcome(path).is_none();
    let is_settled = |finding: &Finding| match outcome(&finding.cause) {
        None => has_left(&finding.cause),
        // Kept out of sight, for the day when the dismissal is undone.
        Some(_) if is_staged || dismissed.contains(&finding.id) => false,
        Some(_) if finding.source == Source::Check => true,
        Some(file) => {
            let is_dropped = fresh.dropped.iter().any(|dropped| dropped.id == finding.id);
            is_dropped || (!job.checks_only && file.status != FileStatus::Failed)
        }
    };

    let mut merged = fresh.clone();
    let is_repeated = |finding: &Finding| fresh.findings.iter().any(|other| other.id == finding.id);
    merged
        .findings
        .extend(stored.findings.into_iter().filter(|finding| !is_repeated(finding) && !is_settled(finding)));

    let mut files: HashMap<String, FileOutcome> = HashMap::new();
    for change in &snapshot.changes {
        files.insert(
            change.path.clone(),
            FileOutcome::unread(&change.path, FileStatus::Skipped, "outside the paths that were asked for"),
        );
    }
    files.extend(
        stored.files.into_iter().filter(|file| !has_left(&file.path)).map(|file| (file.path.clone(), file)),
    );
    for file in &fresh.files {
        let was_read =
            |before: &FileOutcome| before.status == FileStatus::Reviewed && before.version == file.version;
        if !(job.checks_only && files.get(&file.path).is_some_and(was_read)) {
            files.insert(file.path.clone(), file.clone());
        }
    }
    merged.files = files.into_values().collect();

    if job.checks_only || merged.files.len() > fresh.files.len() {
        merged.dropped.extend(
            stored.dropped.into_iter().filter(|dropped| job.checks_only || !now.contains_key(&*dropped.path)),
        );
        merged.models.extend(stored.models.into_iter().filter(|model| !fresh.models.contains(model)));
        if !stored.summary.is_empty() {
            merged.summary = stored.summary;
        }
    }
    merged.sort();
    merged
}
