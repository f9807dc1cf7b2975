//! Publishing the stored review. No model is asked.

use std::collections::HashMap;

use anyhow::{Context, Result};

use super::Workspace;
use crate::config::Environment;
use crate::finding::{Finding, Follower};
use crate::github::{Draft, Pull, Remote, Terms};
use crate::repo::Snapshot;
use crate::review::blocking;
use crate::text::Text;

impl Workspace {
    /// What would be posted to the branch's pull request, or to the one of that `number`.
    /// `environment` holds the login.
    pub async fn draft(
        &self,
        number: Option<u64>,
        request_changes: bool,
        unsaved: &HashMap<String, String>,
        environment: &Environment,
    ) -> Result<Draft> {
        let mut review = self.stored()?.context("this branch has no review yet; review it first")?;
        let mut follower = Follower::new(|path: &str| {
            unsaved.get(path).map(|text| Text::new(text).version().clone()).or_else(|| self.version(path))
        });
        // Each goes to the head as it was found: its fix may lean on an edit that only the work tree has.
        let is_mended =
            |finding: &mut Finding| follower.finding(finding).map(|now| finding.stale = now.stale).is_none();
        let mended = review.findings.extract_if(.., is_mended).collect();
        drop(follower);
        let unfiltered = self.store.review(&self.place()?)?.unwrap_or_default();
        // A finding that is dismissed, or mended here and not yet there, still stands on the pull request.
        let hides_findings = unfiltered.review.findings.len() > review.findings.len()
            || unfiltered.has_later_verdicts
            || review.hides_findings();
        let pull = match number {
            Some(number) => Pull::numbered(Remote::all(&self.repository)?, number, environment).await?,
            None => Pull::of_branch(&self.repository, environment).await?,
        };
        let head = self.snapshot_of(&pull, &pull.facts.head.sha).await?;
        Draft::new(
            pull,
            &head,
            &review,
            Terms { request_changes, hides_findings, mended, ..Terms::default() },
        )
        .await
    }

    pub(super) async fn snapshot_of(&self, pull: &Pull, head: &str) -> Result<Snapshot> {
        let (repository, pull, head) = (self.repository.clone(), pull.clone(), head.to_owned());
        blocking(move || pull.snapshot(&repository, &head)).await
    }
}
