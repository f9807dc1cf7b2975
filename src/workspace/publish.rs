//! Publishing the stored review. No model is asked.

use anyhow::{Context, Result};

use super::Workspace;
use crate::config::Environment;
use crate::github::{Draft, Pull, Remote, Terms};
use crate::repo::Snapshot;
use crate::review::blocking;

impl Workspace {
    /// What would be posted to the branch's pull request, or to the one of that `number`.
    /// `environment` holds the login.
    pub async fn draft(
        &self,
        number: Option<u64>,
        request_changes: bool,
        environment: &Environment,
    ) -> Result<Draft> {
        let mut review = self.stored()?.context("this branch has no review yet; review it first")?;
        let mut follower = self.follower();
        // Each goes to the head as it was found: its fix may lean on an edit that only the work tree has.
        review
            .findings
            .retain_mut(|finding| follower.finding(finding).map(|now| finding.stale = now.stale).is_some());
        drop(follower);
        let unfiltered = self.store.review(&self.place()?)?.map(|saved| saved.review).unwrap_or_default();
        // A finding that is dismissed, or mended here and not yet there, still stands on the pull request.
        let hides_findings = unfiltered.findings.len() > review.findings.len() || review.hides_findings();
        let pull = match number {
            Some(number) => Pull::numbered(Remote::all(&self.repository)?, number, environment).await?,
            None => Pull::of_branch(&self.repository, environment).await?,
        };
        let head = self.snapshot_of(&pull, &pull.facts.head.sha).await?;
        Draft::new(pull, &head, &review, Terms { request_changes, hides_findings, ..Terms::default() }).await
    }

    pub(super) async fn snapshot_of(&self, pull: &Pull, head: &str) -> Result<Snapshot> {
        let (repository, pull, head) = (self.repository.clone(), pull.clone(), head.to_owned());
        blocking(move || pull.snapshot(&repository, &head)).await
    }
}
