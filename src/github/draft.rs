//! What is to be posted: each finding moved onto the pull request's head, and then placed or held back.

use std::collections::HashMap;
use std::fmt;

use anyhow::{Result, ensure};

use super::marker::{Fingerprint, Round};
use super::placement::Spot;
use super::wording::REMEMBERED_BYTES;
use super::{History, Pull, Thread};
use crate::finding::{FileOutcome, FileStatus, Finding, Follower, Review, Severity, titles_agree};
use crate::repo::{Side, Snapshot};
use crate::text::{Digest, overlap};

/// More at once trips GitHub's limits, and the reader's patience. The rest go in the body.
const MAX_INLINE: usize = 30;

#[derive(Debug, Clone, Default)]
pub struct Terms {
    /// If a verified blocker is open.
    pub request_changes: bool,
    /// Some findings are dismissed or over a limit, so the review is not clean.
    pub hides_findings: bool,
    pub round: Option<Round>,
    /// Only blockers are posted.
    pub is_muted: bool,
}

/// Why a finding is not posted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    Posted,
    Resolved,
    Discussed,
    Unverified,
    Stale,
    Unpushed,
    Muted,
    NoRoom,
}

pub struct Draft {
    pub pull: Pull,
    /// With no spot, a finding goes in the body.
    pub(super) findings: Vec<(Finding, Option<Spot>)>,
    pub held: Vec<(Finding, Hold)>,
    /// As far as it concerns the head: nothing in it tells of code that is not pushed.
    pub(super) review: Review,
    /// The very text of the head was reviewed, and nothing else.
    pub is_of_the_head: bool,
    pub(super) history: History,
    pub(super) terms: Terms,
}

impl Draft {
    /// `head` is the pull request as it is now.
    pub async fn new(pull: Pull, head: &Snapshot, review: &Review, mut terms: Terms) -> Result<Self> {
        ensure!(pull.facts.state == "open", "{} is closed; reopen it, or name another", pull.name());
        let (history, diff) = futures::try_join!(pull.history(), pull.diff())?;
        ensure!(
            !history.reviews.iter().any(|review| review.is_ours && review.state == "PENDING"),
            "you have a pending review on {}, and GitHub allows only one; submit or discard that draft, and publish again",
            pull.facts.html_url
        );
        let reviewed: HashMap<&str, &FileOutcome> =
            review.files.iter().map(|file| (file.path.as_str(), file)).collect();
        let is_pushed = |path: &str| {
            reviewed
                .get(path)
                .is_some_and(|file| head.change(path).is_some() && file.version == version(head, path))
        };
        let moved = onto_head(head, &review.findings, &is_pushed);
        let known = Known::new(&history, &moved, terms.round.as_ref());

        let (mut findings, mut withheld) = (Vec::new(), Vec::new());
        for (finding, moved) in review.findings.iter().zip(&moved) {
            let hold = match moved {
                _ if known.has_id(&finding.id) => known.hold(moved.as_ref().unwrap_or(finding)),
                _ if !finding.verified => Some(Hold::Unverified),
                _ if finding.stale => Some(Hold::Stale),
                None => Some(Hold::Unpushed),
                Some(moved) => known
                    .hold(moved)
                    .or((terms.is_muted && moved.severity != Severity::Blocker).then_some(Hold::Muted)),
            };
            match (hold, moved) {
                (None, Some(moved)) => findings.push((moved.clone(), diff.spot(moved))),
                (hold, _) => withheld.push((finding.clone(), hold.unwrap_or(Hold::Unpushed))),
            }
        }
        findings
            .iter_mut()
            .filter(|(_, spot)| spot.is_some())
            .skip(MAX_INLINE)
            .for_each(|(_, spot)| *spot = None);

        if let Some(round) = &mut terms.round {
            let unposted = withheld.iter().filter(|(it, hold)| {
                matches!(hold, Hold::Discussed | Hold::Muted | Hold::Unpushed)
                    && round.blockers.iter().all(|blocker| blocker.id != it.id)
            });
            round.unposted =
                unposted.map(|(finding, _)| Fingerprint::of(finding, REMEMBERED_BYTES)).collect();
        }

        let account = |path: &String| match reviewed.get(&**path) {
            Some(&file) if is_pushed(path) => file.clone(),
            _ => FileOutcome::unread(path, FileStatus::Failed, "this version has not been reviewed"),
        };
        let files: Vec<FileOutcome> = head.changes.iter().map(|change| account(&change.path)).collect();
        let is_of_the_head =
            review.files.iter().all(|file| is_pushed(&file.path)) && review.files.len() == files.len();
        let (summary, notes, calls) = if is_of_the_head {
            (review.summary.clone(), review.notes.clone(), review.calls.clone())
        } else {
            Default::default()
        };
        let review = Review {
            base: head.base().into(),
            head: head.head.clone(),
            summary,
            notes,
            calls,
            files,
            models: review.models.clone(),
            ..Review::default()
        };
        Ok(Self { pull, findings, held: withheld, review, is_of_the_head, history, terms })
    }

    /// The findings to post, each with whether it goes beside its lines.
    pub fn findings(&self) -> impl Iterator<Item = (&Finding, bool)> {
        self.findings.iter().map(|(finding, spot)| (finding, spot.is_some()))
    }

    /// Whether it would tell the pull request anything that it hasn't been told.
    pub fn has_news(&self) -> bool {
        let last = self
            .history
            .stamps()
            .next_back()
            .map(|(_, stamp)| stamp)
            .filter(|stamp| stamp.head == self.review.head);
        let settled = |round: &Round| Round { brought_news: false, ..round.clone() };
        !self.findings.is_empty()
            || match &self.terms.round {
                Some(round) => {
                    last.and_then(|stamp| stamp.round).is_none_or(|last| settled(&last) != settled(round))
                }
                None => last.is_none() && self.is_clean(),
            }
    }

    /// Whether "No issues found" is true.
    pub(super) fn is_clean(&self) -> bool {
        let is_unblocked = self.terms.round.as_ref().is_none_or(|round| round.blockers.is_empty());
        self.is_of_the_head
            && self.review.is_clean()
            && self.findings.is_empty()
            && self.held.is_empty()
            && !self.terms.hides_findings
            && is_unblocked
    }
}

fn version(snapshot: &Snapshot, path: &str) -> Option<Digest> {
    snapshot.change(path)?.new.as_ref().map(|text| text.version().digest())
}

/// Each finding on the head's text, if all that it rests on is there.
fn onto_head(
    head: &Snapshot,
    findings: &[Finding],
    is_pushed: &dyn Fn(&str) -> bool,
) -> Vec<Option<Finding>> {
    let [mut new, mut old] = [Side::New, Side::Old]
        .map(|side| Follower::new(move |path: &str| Some(head.read(path, side)?.version().clone())));
    let follow = |finding: &Finding| {
        let mut moved = new.finding(finding).filter(|moved| !moved.stale || finding.removed.is_some())?;
        let hunks = head.change(moved.path()).map_or(&[][..], |change| &change.hunks);
        let is_in_the_change = if let Some(removed) = &mut moved.removed {
            *removed = old
                .anchor(removed)
                .intact()
                .filter(|it| hunks.iter().any(|hunk| overlap(&hunk.old, &it.lines)))?;
            true
        } else {
            hunks.iter().any(|hunk| overlap(&hunk.new, &moved.anchor.lines))
        };
        // An old line may be wrong only because of a change that has not been pushed.
        let has_its_cause = is_pushed(&finding.cause) || is_in_the_change && finding.cause == finding.path();
        let has_its_grounds = finding
            .evidence
            .iter()
            .chain(&finding.also_at)
            .all(|it| it.lines.is_empty() || new.anchor(it).intact().is_some());
        (has_its_cause && has_its_grounds).then_some(Finding { stale: false, ..moved })
    };
    findings.iter().map(follow).collect()
}

/// What the pull request already holds.
struct Known<'a> {
    history: &'a History,
    /// Each with whether its thread is resolved, and whether it is one of the findings at hand.
    posted: Vec<(Fingerprint, bool, bool)>,
}

impl<'a> Known<'a> {
    fn new(history: &'a History, findings: &[Option<Finding>], round: Option<&Round>) -> Self {
        // A problem that went and has come back is news again.
        let last = history.stamps().rev().find_map(|(_, stamp)| stamp.round);
        let is_gone = |id: &String| round.into_iter().chain(&last).any(|round| round.gone.contains(id));
        let is_closed =
            |thread: &Thread| round.into_iter().chain(&last).any(|round| round.has_closed(thread));
        let posted = history
            .posted()
            .into_iter()
            .filter(|(it, _, thread)| thread.map_or(!is_gone(&it.id), |thread| !is_closed(thread)));
        let weigh = |(posted, _, thread): (Fingerprint, _, Option<&Thread>)| {
            let is_at_hand = findings.iter().flatten().any(|finding| is_same(&posted, finding));
            (posted, thread.is_some_and(|thread| thread.is_resolved), is_at_hand)
        };
        Self { history, posted: posted.map(weigh).collect() }
    }

    fn has_id(&self, id: &str) -> bool {
        self.posted.iter().any(|(posted, ..)| posted.id == id)
    }

    fn hold(&self, finding: &Finding) -> Option<Hold> {
        // Other words on the same code may be the same problem, unless that problem is at hand beside this one.
        let is_repeat = |(posted, _, is_at_hand): &&(Fingerprint, bool, bool)| {
            is_same(posted, finding) || !is_at_hand && is_on_its_code(posted, finding)
        };
        if let Some((_, is_resolved, _)) =
            self.posted.iter().filter(is_repeat).min_by_key(|(_, is_resolved, _)| *is_resolved)
        {
            return Some(if *is_resolved { Hold::Resolved } else { Hold::Posted });
        }
        let side = if finding.removed.is_some() { Side::Old } else { Side::New };
        let here = self.history.threads.iter().filter(|thread| {
            thread.path == finding.path()
                && thread
                    .place()
                    .is_some_and(|(its_side, lines)| its_side == side && overlap(&lines, finding.lines()))
        });
        here.flat_map(Thread::notes)
            .any(|note| note.is_by_a_person() && note.fingerprints().is_empty())
            .then_some(Hold::Discussed)
    }
}

fn is_on_its_code(posted: &Fingerprint, finding: &Finding) -> bool {
    posted.path == finding.path()
        && posted.code == finding.removed.as_ref().unwrap_or(&finding.anchor).digest()
}

fn is_same(posted: &Fingerprint, finding: &Finding) -> bool {
    posted.id == finding.id || is_on_its_code(posted, finding) && titles_agree(&posted.title, &finding.title)
}

impl fmt::Display for Hold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Posted => "already posted",
            Self::Resolved => "its thread has been resolved",
            Self::Discussed => "people have already discussed that code",
            Self::Unverified => "unverified",
            Self::Stale => "its lines have changed since the review",
            Self::Unpushed => "about code that is not on the pull request; push it and publish again",
            Self::Muted => "after so many rounds, only blockers are posted",
            Self::NoRoom => "the review is full; publish again for the rest",
        })
    }
}
