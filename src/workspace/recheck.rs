//! Asking the verifier again about one finding, on today's text.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use tokio_util::sync::CancellationToken;

use super::store::Saved;
use super::{Job, Workspace, pick};
use crate::config::{Config, SET_UP_A_MODEL};
use crate::finding::{FileStatus, Finding, Follower, Source};
use crate::repo::{NewSide, Side, Target};
use crate::review::{Carry, Earlier, Events, blocking};

impl Workspace {
    /// Updates the stored review, and gives the verdict in words. `None` if it was cancelled.
    pub async fn recheck(
        &self,
        id: &str,
        buffers: HashMap<String, String>,
        mut config: Config,
        events: Events,
        cancel: &CancellationToken,
    ) -> Result<Option<String>> {
        let stored = self.stored()?.unwrap_or_default();
        let finding = pick(&stored.findings, id)?;
        let checks_only = finding.source == Source::Check;
        ensure!(checks_only || config.models()?.is_some(), SET_UP_A_MODEL);
        config.settings.verify_votes = config.settings.verify_votes.max(1);
        let target = Target {
            base: Some(stored.base.clone()),
            new: NewSide::WorkTree(buffers),
            paths: vec![finding.cause.clone()],
            trusted: None,
        };
        let workspace = self.clone();
        let prepared =
            blocking(move || workspace.prepare(&Job { target, checks_only, ..Job::default() }, &config))
                .await?;
        let earlier = Earlier {
            doubted: Some(finding.id.clone()),
            carry: Carry::These([finding.id.clone()].into()),
            ..self.earlier(&prepared, &[])
        };
        let snapshot = Arc::clone(&prepared.snapshot);
        let review = self.run(prepared.snapshot, prepared.options, earlier, events, cancel).await;
        if review.cancelled {
            return Ok(None);
        }
        let now = review.findings.iter().find(|now| now.id == finding.id);
        if let Some(failed) =
            review.files_with(FileStatus::Failed).next().filter(|_| now.is_none_or(|now| !now.verified))
        {
            bail!("{}", failed.reason.as_deref().unwrap_or_default());
        }
        let dropped = review.dropped.iter().find(|dropped| dropped.id == finding.id);
        if let Some(skipped) = review
            .files_with(FileStatus::Skipped)
            .next()
            .filter(|it| !checks_only && it.version != it.base_version)
        {
            bail!(
                "{} is now skipped ({}), so no model can check this",
                skipped.path,
                skipped.reason.as_deref().unwrap_or_default()
            );
        }
        let mut follower = Follower::new(|path: &str| snapshot.version(path, Side::New));
        let is_edited = follower.anchor(&finding.anchor).intact().is_none();
        let mended =
            (now.is_none() && is_edited).then(|| Finding { is_mended_by_edit: true, ..finding.clone() });
        let versions = snapshot.changes.iter().map(|change| (&change.path, change.version(Side::New)));
        let is_other_text = versions.ne(stored.files.iter().map(|file| (&file.path, file.version)));
        self.store.update_review(prepared.place.as_ref().context("the branch has changed")?, |saved| {
            let mut saved = Saved { inputs: None, ..saved? };
            saved.has_later_verdicts |= is_other_text;
            let review = &mut saved.review;
            review.findings.retain(|other| other.id != finding.id);
            review.findings.extend(now.or(mended.as_ref()).cloned());
            review.dropped.extend(dropped.filter(|_| mended.is_none()).cloned());
            review.sort();
            Some(saved)
        })?;
        Ok(Some(match (now, dropped) {
            (Some(_), _) => format!("\"{}\" still holds.", finding.title),
            (None, Some(dropped)) => format!("\"{}\" is gone: {}", finding.title, dropped.reason),
            (None, None) => format!("\"{}\" is gone.", finding.title),
        }))
    }
}
