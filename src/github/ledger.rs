//! What earlier rounds left on a pull request, and what a new one makes of it.
//!
//! Only markers under our own login count here, since they can skip code and open the gate.

use std::collections::HashSet;

use super::marker::{Fingerprint, Round};
use super::wording::REMEMBERED_BYTES;
use super::{History, Pull, Terms};
use crate::finding::{Dropped, DroppedBy, FileStatus, Finding, Review, Severity, Source};
use crate::repo::Snapshot;
use crate::text::Digest;

pub struct Ledger {
    /// Oldest first.
    rounds: Vec<Round>,
    /// Ours that are not known to be gone, posted or not.
    open: Vec<Fingerprint>,
    /// Collaborators' findings, and our resolved ones. A repeat takes their id, and so is not posted.
    others: Vec<Fingerprint>,
    /// Ours that a collaborator has resolved, each with who.
    waived: Vec<(Fingerprint, String)>,
    /// The id of each finding of ours that has a thread, and the thread's.
    threads: Vec<(String, String)>,
}

impl Ledger {
    pub fn new(pull: &Pull, history: &History) -> Self {
        let rounds: Vec<Round> = history.stamps().filter_map(|(_, stamp)| stamp.round).collect();
        let gone = rounds.last().map_or(&[][..], |round| &round.gone);
        let mut open =
            rounds.last().map(|round| [&round.blockers[..], &round.unposted].concat()).unwrap_or_default();
        let mut posted = history.posted();
        let threads = posted
            .iter()
            .filter(|(_, note, _)| note.is_ours)
            .filter_map(|(it, _, thread)| Some((it.id.clone(), (*thread)?.id.clone())))
            .collect();
        posted.retain(|(.., thread)| {
            !rounds.last().zip(*thread).is_some_and(|(round, thread)| round.has_closed(thread))
        });
        let (mut others, mut waived) = (Vec::new(), Vec::new());
        // The latest word on a finding holds.
        let mut seen = HashSet::new();
        for (posted, note, thread) in posted
            .into_iter()
            .rev()
            .filter(|(it, note, _)| !gone.contains(&it.id) && seen.insert((it.id.clone(), note.is_ours)))
        {
            // Apart from the author, only someone who may push can resolve a thread.
            let collaborator = thread
                .and_then(super::Thread::resolver)
                .filter(|login| note.is_ours && pull.author() != Some(login));
            if let Some(login) = collaborator {
                open.retain(|blocker| blocker.id != posted.id);
                waived.push((posted.clone(), login.to_owned()));
            }
            if !note.is_ours || thread.is_some_and(|thread| thread.is_resolved) {
                others.push(posted);
            } else if open.iter().all(|blocker| blocker.id != posted.id) {
                open.push(posted);
            }
        }
        Self { rounds, open, others, waived, threads }
    }

    /// Unless it was against another base branch.
    pub fn last_complete(&self, pull: &Pull) -> Option<&Round> {
        self.rounds
            .iter()
            .rfind(|round| round.is_complete)
            .filter(|round| round.base_branch == pull.facts.base.branch)
    }

    /// Every known finding, on today's text.
    pub fn findings(&self, now: &Snapshot) -> Vec<Finding> {
        self.open.iter().chain(&self.others).filter_map(|it| it.revive(now)).collect()
    }

    /// The ids of those that a verifier is to judge again, given what was reviewed `before`.
    pub fn doubted(&self, now: &Snapshot, before: Option<&Snapshot>) -> HashSet<String> {
        let text = |snapshot: &Snapshot, path: &str| {
            snapshot.change(path).map(|change| change.new.as_ref().map(|it| it.version().digest()))
        };
        // A blocker can be mended from anywhere. Asking again about the same head would only be a new throw of the dice.
        let is_doubted = |it: &&Fingerprint| {
            before.is_none_or(|before| {
                before.head != now.head
                    && (self.is_blocker(&it.id)
                        || [&it.path, &it.cause].iter().any(|path| text(before, path) != text(now, path)))
            })
        };
        self.open.iter().filter(is_doubted).map(|it| it.id.clone()).collect()
    }

    /// Adds to a round's review what is still open from before, and takes out what has been waived.
    pub fn settle(
        &self,
        pull: &Pull,
        now: &Snapshot,
        review: &mut Review,
        method: Digest,
        level: Severity,
        max_rounds: usize,
    ) -> Terms {
        for (posted, login) in &self.waived {
            review.findings.retain(|finding| finding.id != posted.id);
            let reason = format!("{login} resolved its thread");
            review.dropped.push(Dropped {
                id: posted.id.clone(),
                title: posted.title.clone(),
                reason,
                path: posted.cause.clone(),
                by: DroppedBy::Dismissal,
            });
        }
        let mut gone = self.rounds.last().map(|round| round.gone.clone()).unwrap_or_default();
        let mut blockers = Vec::new();
        for earlier in &self.open {
            let repeat = review.findings.iter().position(|finding| finding.id == earlier.id);
            if repeat.is_some_and(|at| review.findings[at].verified) {
                continue;
            }
            let revived = earlier.revive(now).filter(|finding| now.change(&finding.cause).is_some());
            let is_refuted = |finding: &Finding| match finding.source {
                Source::Check => review.files.iter().any(|file| {
                    file.path == finding.cause
                        && (file.status != FileStatus::Failed || file.version.is_some())
                }),
                Source::Model => {
                    review.dropped.iter().any(|it| it.id == finding.id && it.by == DroppedBy::Verdict)
                }
            };
            let is_hidden = now.change(&earlier.path).is_some_and(|change| change.unreadable.is_some());
            match revived.filter(|finding| !is_refuted(finding)) {
                // Making a file unreadable is no way to mend it.
                None if is_hidden => blockers.extend(self.is_blocker(&earlier.id).then(|| earlier.clone())),
                None => gone.push(earlier.id.clone()),
                Some(finding) => {
                    let is_untold = finding.stale || repeat.is_some();
                    blockers.extend((self.is_blocker(&earlier.id) && is_untold).then(|| earlier.clone()));
                    let is_hidden = review.dropped.iter().any(|it| it.id == finding.id);
                    review.findings.extend((repeat.is_none() && !is_hidden).then_some(finding));
                }
            }
        }
        review.sort();
        gone.retain(|id| review.findings.iter().all(|finding| finding.id != *id));
        blockers.extend(
            review
                .findings
                .iter()
                .filter(|it| it.fails_at(level))
                .map(|it| Fingerprint::of(it, REMEMBERED_BYTES)),
        );
        blockers.sort_by(|a, b| a.id.cmp(&b.id));

        let was_closed =
            |thread: &String| self.rounds.last().is_some_and(|round| round.closed_threads.contains(thread));
        let closed = self.threads.iter().filter(|(id, thread)| gone.contains(id) || was_closed(thread));
        let closed_threads = closed.map(|(_, thread)| thread.clone()).collect();
        let is_muted = self.rounds.iter().filter(|round| round.brought_news).count() >= max_rounds;
        let round = Round {
            head: now.head.clone(),
            base_branch: pull.facts.base.branch.clone(),
            method,
            is_complete: review.is_complete(),
            blockers,
            gone,
            closed_threads,
            unposted: Vec::new(),
            brought_news: false,
            stepped_back: is_muted && !self.rounds.iter().any(|round| round.stepped_back),
        };
        let hides_findings = review.hides_findings();
        Terms { round: Some(round), is_muted, hides_findings, request_changes: false }
    }

    fn is_blocker(&self, id: &str) -> bool {
        self.rounds.last().is_some_and(|round| round.blockers.iter().any(|blocker| blocker.id == id))
    }
}
