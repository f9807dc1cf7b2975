//! What earlier rounds left on a pull request, and what a new one makes of it.
//!
//! Only markers under our own login count here, since they can skip code and open the gate.

use std::collections::{BTreeSet, HashSet};

use super::fingerprint::Fingerprint;
use super::marker::Round;
use super::wording::{REMEMBERED_BYTES, shown_title};
use super::{History, Note, Pull, Terms, Thread};
use crate::finding::{Dropped, DroppedBy, FileStatus, Finding, Review, Severity, Source, titles_agree};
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
    /// The id of each finding of ours that has a thread, and the thread's. Those that we closed come with `true`.
    threads: Vec<(String, String, bool)>,
}

impl Ledger {
    pub fn new(pull: &Pull, history: &History) -> Self {
        let rounds: Vec<Round> = history.stamps().filter_map(|(_, stamp)| stamp.round).collect();
        let gone = rounds.last().map_or(&[][..], |round| &round.gone);
        let mut open =
            rounds.last().map(|round| [&round.blockers[..], &round.unposted].concat()).unwrap_or_default();
        let is_closed = |thread: &Thread| rounds.last().is_some_and(|round| round.has_closed(thread));
        let mut posted = history.posted();
        let threads = posted
            .iter()
            .filter(|(_, note, _)| note.is_ours)
            .filter_map(|(it, _, thread)| {
                thread.map(|thread| (it.id.clone(), thread.id.clone(), is_closed(thread)))
            })
            .collect();
        posted.retain(|(.., thread)| !thread.is_some_and(is_closed));
        let (mut others, mut waived) = (Vec::new(), Vec::new());
        // The latest word on a finding holds.
        let mut seen = HashSet::new();
        for (posted, note, thread) in posted
            .into_iter()
            .rev()
            .filter(|(it, note, _)| !gone.contains(&it.id) && seen.insert((it.id.clone(), note.is_ours)))
        {
            // Apart from the author, only someone who may push can resolve a thread.
            let collaborator = thread.and_then(Thread::resolver).filter(|login| pull.author() != Some(login));
            if let Some(login) =
                collaborator.filter(|_| note.is_ours || tells_of_a_blocker(note, &posted, &rounds))
            {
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

    pub fn last_head(&self) -> Option<&str> {
        self.rounds.last().map(|round| round.head.as_str())
    }

    /// Unless it was against another base branch.
    pub fn last_complete(&self, pull: &Pull) -> Option<&Round> {
        self.rounds
            .iter()
            .rfind(|round| round.is_complete)
            .filter(|round| round.base_branch == pull.facts.base.branch)
    }

    /// Places the findings by what stood `before`.
    pub fn follow(&mut self, before: &Snapshot, now: &Snapshot) {
        self.open.iter_mut().chain(&mut self.others).for_each(|posted| posted.follow(before, now));
    }

    /// Every known finding, on today's text.
    pub fn findings(&self, now: &Snapshot) -> Vec<Finding> {
        self.open.iter().chain(&self.others).filter_map(|posted| posted.revive(now)).collect()
    }

    /// The files in which a limit hid findings from the last complete round.
    pub fn hidden(&self) -> &[String] {
        self.rounds.iter().rfind(|round| round.is_complete).map_or(&[], |round| &round.hidden)
    }

    /// The ids of those that a verifier is to judge again, given what was reviewed `before`.
    pub fn doubted(&self, now: &Snapshot, before: Option<&Snapshot>) -> HashSet<String> {
        let is_doubted = |it: &&Fingerprint| {
            // A blocker can be mended from anywhere.
            if self.is_blocker(&it.id) {
                return !self.is_judged(&it.id, now);
            }
            it.unverified
                || before.is_none_or(|before| {
                    [&it.path, &it.cause].iter().any(|path| !before.agrees_on(path, now))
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
        // A dismissal is this machine's alone, so a round elsewhere must not take that code as read.
        let is_partial =
            review.dropped.iter().any(|it| it.by == DroppedBy::Dismissal && !self.is_waived(&it.id));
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
        // A second verdict on the same head is only a new throw of the dice.
        review.dropped.retain(|it| it.by != DroppedBy::Verdict || !self.is_judged(&it.id, now));
        let mut gone = self.rounds.last().map(|round| round.gone.clone()).unwrap_or_default();
        let (mut blockers, mut unjudged) = (Vec::new(), Vec::new());
        for earlier in &self.open {
            let repeat = review.findings.iter().position(|finding| finding.id == earlier.id);
            if repeat.is_some_and(|at| review.findings[at].verified) {
                continue;
            }
            let revived = standing(earlier, now).filter(|finding| !is_refuted(finding, review));
            // Making a file unreadable is no way to mend it.
            if revived.is_none() && now.change(&earlier.path).is_none_or(|change| change.unreadable.is_none())
            {
                gone.push(earlier.id.clone());
                continue;
            }
            let is_hidden = review.dropped.iter().any(|it| it.id == earlier.id);
            let is_told =
                revived.as_ref().is_some_and(|finding| !finding.stale && repeat.is_none() && !is_hidden);
            if self.is_blocker(&earlier.id) {
                blockers.extend((!is_told).then(|| earlier.clone()));
                unjudged.extend((!self.is_judged(&earlier.id, now)).then(|| earlier.id.clone()));
            }
            review.findings.extend(revived.filter(|_| repeat.is_none() && !is_hidden));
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

        let closed = self.threads.iter().filter(|(id, _, was_closed)| gone.contains(id) || *was_closed);
        let closed_threads = closed.map(|(_, thread, _)| thread.clone()).collect();
        let is_muted = self.rounds.iter().filter(|round| round.brought_news).count() >= max_rounds;
        // Resolving a thread mends nothing.
        let still_stands =
            |it: &Fingerprint| standing(it, now).is_some_and(|it| !it.stale && !is_refuted(&it, review));
        let hides_findings = review.hides_findings() || self.others.iter().any(still_stands);
        let over_a_limit = review.dropped.iter().filter(|it| it.by == DroppedBy::Limit);
        let hidden: BTreeSet<String> = over_a_limit.map(|it| it.path.clone()).collect();
        let round = Round {
            head: now.head.clone(),
            base: now.base().into(),
            base_branch: pull.facts.base.branch.clone(),
            method: if is_partial { Digest::default() } else { method },
            is_complete: review.is_complete(),
            blockers,
            unjudged,
            gone,
            closed_threads,
            unposted: Vec::new(),
            hidden: hidden.into_iter().collect(),
            brought_news: false,
            stepped_back: is_muted && !self.rounds.iter().any(|round| round.stepped_back),
        };
        Terms { round: Some(round), is_muted, hides_findings, ..Terms::default() }
    }

    fn is_waived(&self, id: &str) -> bool {
        self.waived.iter().any(|(posted, _)| posted.id == id)
    }

    fn is_blocker(&self, id: &str) -> bool {
        self.rounds.last().is_some_and(|round| round.blockers.iter().any(|blocker| blocker.id == id))
    }

    /// Whether a blocker has been confirmed on this very head, against this base.
    fn is_judged(&self, id: &String, now: &Snapshot) -> bool {
        self.is_blocker(id)
            && self.rounds.last().is_some_and(|round| {
                (&*round.head, &*round.base) == (&now.head, now.base()) && !round.unjudged.contains(id)
            })
    }
}

/// A finding on today's text, unless the pull request no longer changes what caused it.
fn standing(posted: &Fingerprint, now: &Snapshot) -> Option<Finding> {
    let is_changed =
        |path: &str| now.change(path).is_some_and(|it| !it.hunks.is_empty() || it.unreadable.is_some());
    posted.revive(now).filter(|finding| is_changed(&finding.cause))
}

fn is_refuted(finding: &Finding, review: &Review) -> bool {
    match finding.source {
        Source::Check => review.files.iter().any(|file| {
            file.path == finding.cause && (file.status != FileStatus::Failed || file.version.is_some())
        }),
        Source::Model => review.dropped.iter().any(|it| it.id == finding.id && it.by == DroppedBy::Verdict),
    }
}

/// Whether another login's comment, such as one published from a laptop, is the thread of one of our blockers.
/// Its marker alone can't say so: whoever resolves it must have seen what they waive.
fn tells_of_a_blocker(note: &Note, posted: &Fingerprint, rounds: &[Round]) -> bool {
    let mut blockers = rounds.iter().flat_map(|round| &round.blockers);
    note.body.starts_with(&shown_title(&posted.title))
        && blockers.any(|it| {
            (&it.id, it.code) == (&posted.id, posted.code) && titles_agree(&it.title, &posted.title)
        })
}
