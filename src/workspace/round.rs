//! One round of review of a pull request. All that it must remember is on the pull request.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::{Testing, Workspace};
use crate::config::{Config, Layer, REPOSITORY_FILE, Rules, may_be_linked};
use crate::finding::{Dropped, Review, Severity};
use crate::github::{Draft, Ledger, Pull, Round, Terms};
use crate::repo::Snapshot;
use crate::review::{self, Carry, Earlier, Events, Options, Record, blocking};

/// How to hold a round.
#[derive(Debug, Clone)]
pub struct Brief {
    pub flags: Layer,
    pub checks_only: bool,
    pub testing: Testing,
    /// Read everything again.
    pub fresh: bool,
    /// Take this commit as reviewed, and not the head of the last complete round.
    pub since: Option<String>,
    pub max_rounds: usize,
}

pub struct RoundOutcome {
    pub review: Review,
    pub config: Config,
    /// A blocker is open, perhaps one that could not be judged again.
    pub is_blocked: bool,
    pull: Pull,
    snapshot: Arc<Snapshot>,
    terms: Terms,
}

impl Workspace {
    pub async fn round(
        &self,
        pull: Pull,
        brief: &Brief,
        events: Events,
        cancel: &CancellationToken,
    ) -> Result<RoundOutcome> {
        let (snapshot, history) =
            futures::try_join!(self.snapshot_of(&pull, &pull.facts.head.sha), pull.history())?;
        let (snapshot, mut ledger) = (Arc::new(snapshot), Ledger::new(&pull, &history));
        // From the base branch, so that a pull request can't weaken its own review.
        let base = self.repository.tree(&pull.facts.base.sha);
        let config = Config::load(
            &self.environment,
            std::slice::from_ref(&brief.flags),
            base.read(REPOSITORY_FILE)?.as_ref(),
        )?;
        let links = base.links()?;
        let read = |path: &str| {
            let chain = std::iter::successors(links.get(path), |link| links.get(*link));
            let target = chain.take(links.len()).last().filter(|target| may_be_linked(target));
            base.read(target.map_or(path, String::as_str)).ok()?.map(Arc::new)
        };
        let rules =
            |snapshot: &Snapshot| Rules::load(snapshot.changes.iter().map(|it| it.path.as_str()), read);
        let mut options = Options::new(&config, rules(&snapshot), !brief.checks_only)?;
        options.tests = self.tests(&brief.testing, &config, &snapshot)?;

        let since = match &brief.since {
            Some(revision) => Some(self.repository.commit(revision)?.unwrap_or_else(|| revision.clone())),
            None => ledger.last_complete(&pull).filter(|_| !brief.fresh).map(|round| round.head.clone()),
        };
        let mut before = None;
        if let Some(since) = since {
            let snapshot = self.snapshot_of(&pull, &since).await;
            // A commit that can no longer be had only means a full round.
            before = if brief.since.is_some() {
                Some(snapshot.context("--since names no commit of this pull request")?)
            } else {
                snapshot.ok()
            };
        }
        // Findings were last placed by the latest round, whether or not that one was complete.
        if let Some(head) = ledger.last_head() {
            let is_before = before.as_ref().is_some_and(|before| before.head == head);
            let fetched = if is_before { None } else { self.snapshot_of(&pull, head).await.ok() };
            if let Some(then) = fetched.as_ref().or(before.as_ref()) {
                ledger.follow(then, &snapshot);
            }
        }
        // A base branch that was rewound puts code into the change that no round has read.
        let still_holds = |before: &Snapshot| {
            let then = options.clone().with_rules(rules(before));
            let is_as_then = |round: &Round| round.method == then.digest() && round.base == before.base();
            brief.since.is_some() || ledger.last_complete(&pull).is_some_and(is_as_then)
        };
        let before = before.filter(still_holds).map(Arc::new);
        // Findings over a limit still stand in a file that is as it was. One that has changed is read again whole.
        let (hidden, reopened): (Vec<String>, Vec<String>) = ledger
            .hidden()
            .iter()
            .cloned()
            .partition(|path| before.as_ref().is_some_and(|before| before.agrees_on(path, &snapshot)));
        let read = match before.clone().zip(Some(options.clone())) {
            Some((before, options)) => blocking(move || review::unit_keys(before, &options, &reopened)).await,
            None => HashSet::new(),
        };

        let (store, fresh) = (Arc::clone(&self.store), brief.fresh);
        let earlier = Earlier {
            records: Box::new(move |keys| {
                let mut records =
                    if fresh { HashMap::new() } else { store.records(keys).unwrap_or_default() };
                records.extend(
                    keys.iter().filter(|key| read.contains(key)).map(|key| (*key, Record::default())),
                );
                records
            }),
            findings: ledger.findings(&snapshot),
            carry: Carry::These(ledger.doubted(&snapshot, before.as_deref())),
            dismissed: self.store.dismissals()?,
            doubted: None,
        };
        let method = options.digest();
        let mut review = self.run(Arc::clone(&snapshot), options.clone(), earlier, events, cancel).await;
        review.is_elsewhere = true;
        if let Some(before) = &before {
            review.notes.push(format!("This round read only what has changed since {}.", &before.head[..10]));
        }
        review.dropped.extend(hidden.into_iter().map(Dropped::hidden_earlier));
        let level = config.settings.fail_on.level();
        let mut terms = ledger.settle(
            &pull,
            &snapshot,
            &mut review,
            method,
            level.unwrap_or(Severity::Blocker),
            brief.max_rounds,
        );
        // `--since` may name a commit that no round has read.
        terms.hides_findings |= before
            .is_some_and(|before| ledger.last_complete(&pull).is_none_or(|round| round.head != before.head));
        review::quote(Arc::clone(&snapshot), &options, &mut review.findings);
        let is_blocked =
            level.is_some() && terms.round.as_ref().is_some_and(|round| !round.blockers.is_empty());
        Ok(RoundOutcome { review, config, is_blocked, pull, snapshot, terms })
    }

    /// What is to be posted of a round, on the head as it is by now.
    pub async fn draft_of(&self, outcome: &RoundOutcome, request_changes: bool) -> Result<Draft> {
        let pull = outcome.pull.refreshed().await?;
        let is_unmoved = pull.facts.head.sha == outcome.snapshot.head;
        let head = if is_unmoved {
            Arc::clone(&outcome.snapshot)
        } else {
            Arc::new(self.snapshot_of(&pull, &pull.facts.head.sha).await?)
        };
        Draft::new(pull, &head, &outcome.review, Terms { request_changes, ..outcome.terms.clone() }).await
    }
}
