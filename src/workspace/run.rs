//! Feeding the engine from the store, and saving what it yields.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};
use tokio_util::sync::CancellationToken;

use super::merge::Merge;
use super::store::{Place, Saved};
use super::{Testing, Workspace, without_dismissed};
use crate::config::{Config, Rules, may_be_linked};
use crate::finding::{Dismissal, Dropped, Review, Spend};
use crate::paths::is_within;
use crate::repo::{NewSide, Side, Snapshot, Target};
use crate::review::{self, Carry, Earlier, Event, Events, Options, Preview, blocking};
use crate::text::{Digest, Text};

/// A review to run.
#[derive(Debug, Clone, Default)]
pub struct Job {
    pub target: Target,
    pub checks_only: bool,
    /// Reuse nothing.
    pub fresh: bool,
    pub testing: Testing,
}

pub(super) struct Prepared {
    pub snapshot: Arc<Snapshot>,
    pub options: Options,
    /// `None` for a commit other than the checked-out one, whose review is not the branch's.
    pub place: Option<Place>,
    pub saved: Option<Saved>,
    pub dismissed: Vec<Dismissal>,
    /// Stands for all that the review depends on.
    inputs: Digest,
}

impl Workspace {
    /// An error means that the review could not start. What fails later is in the review.
    pub async fn review(
        &self,
        job: Job,
        config: Config,
        events: Events,
        cancel: &CancellationToken,
    ) -> Result<Review> {
        let prepared = {
            let (workspace, job) = (self.clone(), job.clone());
            blocking(move || workspace.prepare(&job, &config)).await?
        };
        let dismissed: Vec<String> =
            prepared.dismissed.iter().map(|dismissal| dismissal.finding.id.clone()).collect();
        let beyond = prepared
            .saved
            .as_ref()
            .map(|saved| self.beyond(saved, &job, &prepared.snapshot))
            .unwrap_or_default();
        let unchanged = prepared.saved.as_ref().filter(|saved| {
            saved.inputs == Some(prepared.inputs) && !job.fresh && prepared.options.tests.is_none()
        });
        let mut review = if let Some(Saved { review, .. }) = unchanged {
            let review = without_dismissed(review.clone(), &dismissed);
            Review {
                head: prepared.snapshot.head.clone(),
                usage: Spend::default(),
                reused: review.units,
                ..review
            }
        } else {
            let mut earlier = self.earlier(&prepared, &dismissed);
            if !job.fresh && !matches!(job.target.new, NewSide::Staged) {
                earlier.carry = Carry::AllBut(beyond.clone());
            }
            if job.fresh {
                earlier.records = Earlier::default().records;
            }
            self.run(Arc::clone(&prepared.snapshot), prepared.options.clone(), earlier, events, cancel).await
        };
        review.is_elsewhere = prepared.place.is_none();
        let is_news = unchanged.is_none_or(|saved| saved.review.head != review.head);
        if let Some(place) = prepared.place.filter(|_| is_news) {
            let (workspace, fresh) = (self.clone(), review.clone());
            let save = move || {
                let (began, snapshot) = (prepared.saved.unwrap_or_default().review, &prepared.snapshot);
                let merge = Merge {
                    workspace: &workspace,
                    fresh: &fresh,
                    job: &job,
                    snapshot,
                    dismissed: &dismissed,
                    began: &began,
                    beyond: &beyond,
                };
                workspace.store.update_review(&place, |saved| {
                    Some(merge.with(saved.unwrap_or_default(), prepared.inputs))
                })
            };
            review.troubles.extend(
                blocking(save).await.err().map(|error| format!("This review was not saved: {error:#}")),
            );
        }
        // The user may have dismissed one as it came in.
        let dismissed = self.dismissed_ids().unwrap_or_default();
        let late = review.findings.extract_if(.., |finding| dismissed.contains(&finding.id));
        review.dropped.extend(late.map(|finding| Dropped::dismissed(&finding)));
        review.troubles.extend(self.store.take_notice());
        Ok(review)
    }

    /// What a fresh review would begin by sending. It needs no model.
    pub fn preview(&self, job: &Job, config: &Config) -> Result<Preview> {
        let prepared = self.prepare(job, config)?;
        Ok(review::preview(prepared.snapshot, &prepared.options, &prepared.dismissed))
    }

    pub(super) fn prepare(&self, job: &Job, config: &Config) -> Result<Prepared> {
        let remembered = || anyhow::Ok((self.place()?, self.store.dismissals()?));
        let (snapshot, remembered) = rayon::join(|| self.repository.snapshot(&job.target), remembered);
        let (snapshot, (place, dismissed)) = (Arc::new(snapshot?), remembered?);
        for path in &job.target.paths {
            let is_changed = snapshot
                .changes
                .iter()
                .any(|change| is_within(&change.path, path) || is_within(change.old_path(), path));
            if !is_changed && self.repository.root().join(path).symlink_metadata().is_err() {
                bail!("there is no file or folder {path} in this repository; check the spelling");
            }
        }
        let paths = snapshot.changes.iter().map(|change| change.path.as_str());
        let mut rules = Rules::load(paths, |path| {
            self.text(path).map(Arc::new).or_else(|| self.linked_text(path, &snapshot))
        });
        rules.files.retain(|file| !self.repository.is_filtered(&file.path));
        let mut options = Options::new(config, rules, !job.checks_only)?;
        options.tests = self.tests(&job.testing, config, &snapshot)?;
        let is_ours = !matches!(job.target.new, NewSide::Commit(_))
            || self.repository.commit("HEAD")?.as_ref() == Some(&snapshot.head);
        let place = is_ours.then_some(place);
        let saved = place.as_ref().map(|place| self.store.review(place)).transpose()?.flatten();
        let digests = [snapshot.digest(), options.digest()].map(String::from);
        let inputs =
            Digest::of(digests.iter().chain(dismissed.iter().map(|dismissal| &dismissal.finding.id)));
        Ok(Prepared { snapshot, options, place, saved, dismissed, inputs })
    }

    /// A link may lead only to what a model could read anyway.
    fn linked_text(&self, path: &str, snapshot: &Snapshot) -> Option<Arc<Text>> {
        let target = self.repository.relative(&self.repository.root().join(path).canonicalize().ok()?)?;
        snapshot.read(&target, Side::New).filter(|_| may_be_linked(&target))
    }

    pub(super) fn earlier(&self, prepared: &Prepared, dismissed: &[String]) -> Earlier {
        let store = Arc::clone(&self.store);
        let findings =
            prepared.saved.as_ref().map(|saved| without_dismissed(saved.review.clone(), dismissed).findings);
        Earlier {
            // A result that can't be read is only a result to be got again.
            records: Box::new(move |keys| store.records(keys).unwrap_or_default()),
            findings: findings.unwrap_or_default(),
            dismissed: prepared.dismissed.clone(),
            ..Earlier::default()
        }
    }

    /// Stores each unit's result as soon as it is finished, so that a crash costs nothing.
    pub(super) async fn run(
        &self,
        snapshot: Arc<Snapshot>,
        options: Options,
        earlier: Earlier,
        events: Events,
        cancel: &CancellationToken,
    ) -> Review {
        let trouble = Arc::new(OnceLock::new());
        let (store, first_trouble) = (Arc::clone(&self.store), Arc::clone(&trouble));
        let events = Arc::new(move |event| match event {
            Event::Finished(records) => {
                if let Err(error) = store.keep(records) {
                    first_trouble.get_or_init(|| format!("Results were not kept for reuse: {error:#}"));
                }
            }
            other => events(other),
        });
        let mut review = review::review(snapshot, options, earlier, events, cancel).await;
        review.troubles.extend(trouble.get().cloned());
        review
    }
}
