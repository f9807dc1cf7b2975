//! Asking the verifier again about one finding, on today's text.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use tokio_util::sync::CancellationToken;

use super::store::Saved;
use super::{Job, Workspace, pick};
use crate::config::{Config, SET_UP_A_MODEL};
use crate::finding::{FileStatus, Source};
use crate::repo::{NewSide, Target};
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
        self.store.update_review(prepared.place.as_ref().context("the branch has changed")?, |saved| {
            let Saved { mut review, bases, .. } = saved?;
            review.findings.retain(|other| other.id != finding.id);
            review.findings.extend(now.cloned());
            review.dropped.extend(dropped.cloned());
            review.sort();
            Some(Saved { review, inputs: None, bases })
        })?;
        Ok(Some(match (now, dropped) {
            (Some(_), _) => format!("\"{}\" still holds.", finding.title),
            (None, Some(dropped)) => format!("\"{}\" is gone: {}", finding.title, dropped.reason),
            (None, None) => format!("\"{}\" is gone.", finding.title),
        }))
    }
}
