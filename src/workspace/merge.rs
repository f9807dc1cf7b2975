//! A run over part of the branch updates that part of the stored review, and leaves the rest.

use std::collections::{HashMap, HashSet};

use super::store::{Base, Saved};
use super::{Job, Workspace};
use crate::finding::{FileOutcome, FileStatus, Finding, Follower, Review, Source};
use crate::repo::{NewSide, Side, Snapshot};
use crate::text::Digest;

/// A finished run, and what it takes to tell what it has settled.
pub(super) struct Merge<'a> {
    pub workspace: &'a Workspace,
    pub fresh: &'a Review,
    pub job: &'a Job,
    pub snapshot: &'a Snapshot,
    pub dismissed: &'a [String],
    /// The stored review when the run began. Another may have ended since.
    pub began: &'a Review,
    pub beyond: &'a HashSet<String>,
}

type Files<'a> = HashMap<&'a str, &'a FileOutcome>;

impl Workspace {
    /// The ids of the stored findings on which a run has no say: against another base, or on uncommitted code.
    pub(super) fn beyond(&self, saved: &Saved, job: &Job, snapshot: &Snapshot) -> HashSet<String> {
        let mut on_disk = self.follower();
        let mut in_the_run = Follower::new(|path: &str| snapshot.version(path, Side::New));
        let is_beyond = |finding: &&Finding| {
            // After a rebase, one name stands for other text. It takes both to make another base.
            let differs = |then: &Base| {
                let now = Base::of(finding, job, snapshot);
                then.named != now.named && then.version != now.version
            };
            job.target.base.is_some() && !job.fresh && saved.bases.get(&finding.id).is_some_and(differs)
                || matches!(job.target.new, NewSide::Commit(_))
                    && in_the_run.anchor(&finding.anchor).intact().is_none()
                    && on_disk.anchor(&finding.anchor).intact().is_some()
        };
        saved.review.findings.iter().filter(is_beyond).map(|finding| finding.id.clone()).collect()
    }
}

impl Base {
    fn of(finding: &Finding, job: &Job, snapshot: &Snapshot) -> Self {
        Self {
            named: job.target.base.clone(),
            version: snapshot.version(&finding.cause, Side::Old).map(|it| it.digest()),
        }
    }
}

impl Merge<'_> {
    /// `inputs` stand for all that the run depended on.
    pub(super) fn with(&self, saved: Saved, inputs: Digest) -> Saved {
        let (fresh, review, mut bases) = (self.fresh, self.review(saved.review), saved.bases);
        bases.extend(fresh.findings.iter().map(|it| (it.id.clone(), Base::of(it, self.job, self.snapshot))));
        bases.retain(|id, _| review.findings.iter().any(|finding| finding.id == *id));
        let shown = review.findings.iter().filter(|finding| !self.dismissed.contains(&finding.id));
        let is_exact = fresh.is_complete() && shown.eq(&fresh.findings) && review.files == fresh.files;
        let has_later_verdicts = saved.has_later_verdicts && !is_exact;
        Saved { review, inputs: is_exact.then_some(inputs), bases, has_later_verdicts }
    }

    fn review(&self, stored: Review) -> Review {
        let Self { fresh, job, .. } = *self;
        let now = by_path(fresh);
        let (findings, files) = (self.findings(&stored, &now), self.files(&stored, &now));
        let mut merged = Review { findings, files, ..fresh.clone() };
        merged.sort();
        if self.is_staged() && !stored.base.is_empty() {
            merged.base = stored.base;
        }
        if job.checks_only || merged.files.len() > fresh.files.len() {
            merged.dropped.extend(
                stored.dropped.into_iter().filter(|it| job.checks_only || !now.contains_key(&*it.path)),
            );
            merged.models.extend(stored.models.into_iter().filter(|model| !fresh.models.contains(model)));
            if !stored.summary.is_empty() {
                let is_as_then = stored.files.len() == merged.files.len()
                    && stored
                        .files
                        .iter()
                        .zip(&merged.files)
                        .all(|(then, now)| then.is_of_the_same_change(now));
                merged.summary = stored.summary;
                merged.has_old_summary |= stored.has_old_summary || !is_as_then;
            }
            merged.sort();
        }
        merged
    }

    fn findings(&self, stored: &Review, now: &Files) -> Vec<Finding> {
        let Self { fresh, job, .. } = *self;
        let is_settled = |finding: &Finding| match self.outcome(now, &finding.cause) {
            _ if fresh.dropped.iter().any(|it| it.id == finding.id)
                && !self.dismissed.contains(&finding.id) =>
            {
                true
            }
            _ if self.beyond.contains(&finding.id)
                || self.began.findings.iter().all(|it| it.id != finding.id) =>
            {
                false
            }
            // A dismissed one is kept out of sight, for the day when that is undone.
            Some(_) if self.is_staged() || self.dismissed.contains(&finding.id) => false,
            None => self.has_left(stored, now, &finding.cause),
            Some(file) => {
                finding.source == Source::Check || !job.checks_only && file.status != FileStatus::Failed
            }
        };
        // A verifier that failed takes no verdict back.
        let verified = |finding: &Finding| {
            let has_failed = !finding.verified
                && self.outcome(now, &finding.cause).is_some_and(|it| it.status == FileStatus::Failed);
            stored.findings.iter().find(|it| has_failed && it.id == finding.id).unwrap_or(finding).clone()
        };
        let is_repeated = |finding: &Finding| fresh.findings.iter().any(|other| other.id == finding.id);
        let left = stored.findings.iter().filter(|finding| !is_repeated(finding) && !is_settled(finding));
        fresh.findings.iter().map(verified).chain(left.cloned()).collect()
    }

    fn files(&self, stored: &Review, now: &Files) -> Vec<FileOutcome> {
        let (then, began) = (by_path(stored), by_path(self.began));
        let is_on_disk =
            |file: &FileOutcome| self.workspace.version(&file.path).map(|it| it.digest()) == file.version;
        let is_newer = |file: &FileOutcome| began.get(&*file.path) != Some(&file) && is_on_disk(file);
        let outlives = |old: &FileOutcome, new: &FileOutcome| {
            if old.is_of_the_same_change(new) {
                return self.job.checks_only && old.status == FileStatus::Reviewed;
            }
            let tells_more =
                self.is_staged() || old.status == FileStatus::Failed && !self.sees_branch(stored);
            tells_more && is_on_disk(old) || is_newer(old) && !is_on_disk(new)
        };
        let unasked =
            |path| FileOutcome::unread(path, FileStatus::Skipped, "outside the paths that were asked for");
        let mut files: HashMap<&str, FileOutcome> =
            self.snapshot.changes.iter().map(|change| (&*change.path, unasked(&change.path))).collect();
        let kept =
            stored.files.iter().filter(|file| !self.has_left(stored, now, &file.path) || is_newer(file));
        let news =
            self.fresh.files.iter().filter(|new| !then.get(&*new.path).is_some_and(|old| outlives(old, new)));
        let kept = kept.filter(|file| self.outcome(now, &file.path).is_none_or(|new| new.path == file.path));
        files.extend(kept.chain(news).map(|file| (&*file.path, file.clone())));
        files.into_values().collect()
    }

    fn outcome<'a>(&self, now: &Files<'a>, path: &str) -> Option<&'a FileOutcome> {
        now.get(self.snapshot.change(path).map_or(path, |change| &change.path)).copied()
    }

    fn is_staged(&self) -> bool {
        matches!(self.job.target.new, NewSide::Staged)
    }

    fn sees_branch(&self, stored: &Review) -> bool {
        matches!(self.job.target.new, NewSide::WorkTree(_))
            && (self.job.target.base.is_none() || stored.base == self.fresh.base)
    }

    /// Only a run that sees the whole branch can tell that a file is no longer part of it.
    fn has_left(&self, stored: &Review, now: &Files, path: &str) -> bool {
        self.sees_branch(stored) && self.snapshot.in_scope(path) && self.outcome(now, path).is_none()
    }
}

fn by_path(review: &Review) -> Files<'_> {
    review.files.iter().map(|file| (file.path.as_str(), file)).collect()
}
