//! What is to be posted: each finding moved onto the pull request's head, and then placed or held back.

use std::collections::HashMap;
use std::fmt;

use anyhow::{Result, ensure};

use super::fingerprint::Fingerprint;
use super::known::Known;
use super::marker::Round;
use super::placement::Spot;
use super::wording::REMEMBERED_BYTES;
use super::{History, Pull};
use crate::finding::{FileOutcome, FileStatus, Finding, Follower, Review, Severity};
use crate::repo::{Side, Snapshot};
use crate::text::overlap;

/// More at once trips GitHub's limits, and the reader's patience. The rest go in the body.
const MAX_INLINE: usize = 30;

#[derive(Debug, Clone, Default)]
pub struct Terms {
    /// If a verified blocker is open.
    pub request_changes: bool,
    /// Some findings are dismissed or over a limit, so the review is not clean.
    pub hides_findings: bool,
    /// Findings that have been fixed in the work tree.
    pub mended: Vec<Finding>,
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
    Mended,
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
    pub(super) is_of_the_head: bool,
    /// The summary may tell of code that is not on the head, and so is not posted.
    pub keeps_summary: bool,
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
        let is_as_on_the_head = |path: &str, sides: &[Side]| {
            reviewed.get(path).zip(head.change(path)).is_some_and(|(file, change)| {
                let version = |side| if side == Side::New { file.version } else { file.base_version };
                sides.iter().all(|&side| version(side) == change.version(side))
            })
        };
        let is_pushed = |path: &str| is_as_on_the_head(path, &[Side::New]);
        // A review against another base has seen only some of what the pull request changes.
        let is_covered = |path: &str| is_as_on_the_head(path, &[Side::New, Side::Old]);
        let moved = onto_head(head, &review.findings, &is_pushed);
        let known = Known::new(&history, head, &moved, terms.round.as_ref());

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
        let unpushed_fixes = onto_head(head, &terms.mended, &is_pushed).into_iter().flatten();
        withheld.extend(unpushed_fixes.map(|finding| (finding, Hold::Mended)));
        findings
            .iter_mut()
            .filter(|(_, spot)| spot.is_some())
            .skip(MAX_INLINE)
            .for_each(|(_, spot)| *spot = None);

        if let Some(round) = &mut terms.round {
            let unposted = withheld.iter().filter(|(it, hold)| {
                *hold != Hold::Resolved
                    && (*hold != Hold::Posted || known.has_moved(it))
                    && round.blockers.iter().all(|blocker| blocker.id != it.id)
            });
            round.unposted =
                unposted.map(|(finding, _)| Fingerprint::of(finding, REMEMBERED_BYTES)).collect();
        }

        let account = |path: &String| match reviewed.get(&**path) {
            Some(&file) if is_covered(path) => FileOutcome {
                summary: file.summary.clone().filter(|_| !review.has_old_summary),
                ..file.clone()
            },
            _ => FileOutcome::unread(path, FileStatus::Failed, "this version has not been reviewed"),
        };
        let files: Vec<FileOutcome> = head.changes.iter().map(|change| account(&change.path)).collect();
        let is_of_the_head =
            review.files.iter().all(|file| is_covered(&file.path)) && review.files.len() == files.len();
        let (notes, calls) =
            if is_of_the_head { (review.notes.clone(), review.calls.clone()) } else { Default::default() };
        let keeps_summary = !is_of_the_head || review.has_old_summary;
        let review = Review {
            base: head.base().into(),
            head: head.head.clone(),
            summary: if keeps_summary { String::new() } else { review.summary.clone() },
            notes,
            calls,
            files,
            models: review.models.clone(),
            ..Review::default()
        };
        Ok(Self { pull, findings, held: withheld, review, is_of_the_head, keeps_summary, history, terms })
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
        let settled = |round: &Round| Round { brought_news: false, stepped_back: false, ..round.clone() };
        let has_requested = self.history.stamps().any(|(review, _)| review.state == "CHANGES_REQUESTED");
        !self.findings.is_empty()
            || self.requests_changes() && !self.history.viewer_is_author && !has_requested
            || match &self.remembered() {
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

/// Each finding on the head's text, if all that it rests on is there.
fn onto_head(
    head: &Snapshot,
    findings: &[Finding],
    is_pushed: &dyn Fn(&str) -> bool,
) -> Vec<Option<Finding>> {
    let [mut new, mut old] =
        [Side::New, Side::Old].map(|side| Follower::new(move |path: &str| head.version(path, side)));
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

impl fmt::Display for Hold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Posted => "already posted",
            Self::Resolved => "its thread has been resolved",
            Self::Discussed => "people have already discussed that code",
            Self::Unverified => "unverified",
            Self::Stale => "its lines have changed since the review",
            Self::Mended => "fixed here, and not yet on the pull request; push the fix",
            Self::Unpushed => "about code that is not on the pull request; push it and publish again",
            Self::Muted => "after so many rounds, only blockers are posted",
            Self::NoRoom => "the review is full; publish again for the rest",
        })
    }
}
