//! What a pull request already holds, and so must not be told again.

use super::fingerprint::Fingerprint;
use super::marker::Round;
use super::{History, Hold, Thread};
use crate::finding::{Finding, stems, titles_agree};
use crate::repo::Snapshot;
use crate::text::overlap;

/// How many lines an edited finding may have moved.
const DRIFT: usize = 3;

pub(super) struct Known<'a> {
    history: &'a History,
    head: &'a Snapshot,
    /// Each with whether its thread is resolved, and whether it is one of the findings at hand.
    posted: Vec<(Fingerprint, bool, bool)>,
}

impl<'a> Known<'a> {
    pub(super) fn new(
        history: &'a History,
        head: &'a Snapshot,
        findings: &[Option<Finding>],
        round: Option<&Round>,
    ) -> Self {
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
            let is_at_hand = findings.iter().flatten().any(|finding| is_same(&posted, finding, head));
            (posted, thread.is_some_and(|thread| thread.is_resolved), is_at_hand)
        };
        Self { history, head, posted: posted.map(weigh).collect() }
    }

    pub(super) fn has_id(&self, id: &str) -> bool {
        self.posted.iter().any(|(posted, ..)| posted.id == id)
    }

    /// Whether it was posted on another file, where its comment's marker would seek it in vain.
    pub(super) fn has_moved(&self, finding: &Finding) -> bool {
        self.posted.iter().any(|(posted, ..)| posted.id == finding.id && posted.path != finding.path())
    }

    pub(super) fn hold(&self, finding: &Finding) -> Option<Hold> {
        // Other words on the same code may be the same problem, unless that problem is at hand beside this one.
        let is_repeat = |(posted, _, is_at_hand): &&(Fingerprint, bool, bool)| {
            is_same(posted, finding, self.head) || !is_at_hand && may_be_reworded(posted, finding, self.head)
        };
        if let Some((_, is_resolved, _)) =
            self.posted.iter().filter(is_repeat).min_by_key(|(_, is_resolved, _)| *is_resolved)
        {
            return Some(if *is_resolved { Hold::Resolved } else { Hold::Posted });
        }
        let side = finding.side();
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

fn is_same(posted: &Fingerprint, finding: &Finding, head: &Snapshot) -> bool {
    // Models cite more or fewer lines, and where those were edited, only the old place is known.
    let is_there = |it: Finding| {
        let reach = if it.stale { DRIFT } else { 0 };
        let lines = it.lines().start.saturating_sub(reach)..it.lines().end + reach;
        (it.path(), it.side()) == (finding.path(), finding.side()) && overlap(&lines, finding.lines())
    };
    posted.id == finding.id
        || titles_agree(&posted.title, &finding.title) && posted.revive(head).is_some_and(is_there)
}

/// The same text may stand twice in a file, and a mild remark must not silence a grave one about something else.
fn may_be_reworded(posted: &Fingerprint, finding: &Finding, head: &Snapshot) -> bool {
    let is_there = |it: Finding| it.path() == finding.path() && it.lines() == finding.lines();
    posted.code == finding.cited().digest()
        && posted.is_at_home(finding.cited())
        && (posted.severity <= finding.severity || !stems(&posted.title).is_disjoint(&stems(&finding.title)))
        && posted.revive(head).is_some_and(is_there)
}
