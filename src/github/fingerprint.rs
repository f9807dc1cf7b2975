//! A finding as a marker remembers it, and where its code is on a later head.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::finding::{Anchor, Category, Finding, Follower, Severity, Source, Standing, stems};
use crate::repo::{Change, Side, Snapshot};
use crate::text::{Digest, Lines, Text, clip, overlap};

/// By so many lines on each side, code that was both moved and edited is known again.
const REACH: usize = 5;

/// Enough of a finding to know it again, and to put it to a verifier.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub id: String,
    pub path: String,
    /// Where it was shown, from 0.
    pub line: usize,
    pub lines: usize,
    pub side: Side,
    /// The text of the lines that it cites.
    pub code: Digest,
    pub title: String,
    pub body: String,
    pub severity: Severity,
    pub category: Category,
    pub source: Source,
    pub pre_existing: bool,
    pub cause: String,
    #[serde(default)]
    pub(super) surroundings: [Option<Digest>; 2],
    /// The length and text of a fix that leaves the cited lines standing, such as a guard above them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) mended: Option<(usize, Digest)>,
    /// No verifier has confirmed it on these lines.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unverified: bool,
}

impl Fingerprint {
    /// Of the explanation, at most `room` bytes are kept.
    pub fn of(finding: &Finding, room: usize) -> Self {
        let cited = finding.cited();
        let Finding { id, title, severity, category, source, pre_existing, cause, .. } = finding.clone();
        let mut edits = finding.fix.iter().flat_map(|fix| &fix.edits);
        let only_adds = edits.find(|edit| {
            edit.anchor.contains(cited) && edit.original.iter().all(|line| edit.replacement.contains(line))
        });
        let mended = only_adds.map(|edit| {
            let text = Text::new(&(edit.replacement.join("\n") + "\n"));
            (text.len(), Anchor::new("", 0..text.len(), &text).digest())
        });
        Self {
            id,
            path: finding.path().to_owned(),
            line: finding.anchor.lines.start,
            lines: cited.lines.len(),
            side: finding.side(),
            code: cited.digest(),
            title,
            body: clip(&finding.body, room).into(),
            severity,
            category,
            source,
            pre_existing,
            cause,
            surroundings: cited.surroundings(),
            mended,
            unverified: !finding.verified || finding.stale,
        }
    }

    /// The finding on a later head: stale if its lines are not there, and `None` if its file is not.
    pub fn revive(&self, snapshot: &Snapshot) -> Option<Finding> {
        let renamed = |path: &str| snapshot.change(path).map_or(path, |change| &change.path).to_owned();
        let own = renamed(&self.path);
        let text = snapshot
            .read(&own, Side::New)
            .or_else(|| (self.side == Side::Old && snapshot.change(&own).is_some()).then(Default::default));
        let has_left = text.is_none() || self.cause == self.path && snapshot.change(&own).is_none();
        let elsewhere = || {
            let in_new_code = |change: &Change| {
                let is_new = |lines: &Lines| change.renamed_from.is_some() || change.adds(lines.start);
                self.sought_in(snapshot, &change.path, is_new)
            };
            let changes = snapshot.changes.iter().filter(|_| has_left && self.side == Side::New);
            changes.filter_map(in_new_code).min_by_key(|it| self.remoteness(it, it.lines.start))
        };
        let found = self.sought_in(snapshot, &own, |_| true).or_else(elsewhere);
        let stale = found.is_none();
        let (anchor, removed) = match found {
            Some(cited) if self.side == Side::Old => {
                let (path, lines) = snapshot.successor(&own, cited.lines.start);
                (Anchor::new(path, lines, &*text?), Some(cited))
            }
            Some(cited) => (cited, None),
            None => {
                let text = text?;
                let line = self.line.min(text.len().saturating_sub(1));
                (Anchor::new(&own, line..(line + 1).min(text.len()), &text), None)
            }
        };
        let cause = if self.cause == self.path { anchor.path.clone() } else { renamed(&self.cause) };
        let Self { id, title, body, severity, category, source, pre_existing, .. } = self.clone();
        Some(Finding {
            id,
            title,
            body,
            severity,
            category,
            source,
            pre_existing,
            anchor,
            confidence: 1.0,
            verified: !self.unverified,
            removed,
            // The file's own text may hold a credential, so the engine cuts the snippet if it needs one.
            snippet: String::new(),
            cause,
            evidence: Vec::new(),
            also_at: Vec::new(),
            fix: None,
            stale,
            is_mended_by_edit: false,
        })
    }

    /// Points it at what has become of its lines since `before`.
    pub(super) fn follow(&mut self, before: &Snapshot, now: &Snapshot) {
        let Some(Finding { anchor: then, stale, .. }) = self.revive(before) else { return };
        let own = now.change(&then.path).map_or(&then.path, |change| &change.path);
        let standing = Follower::new(|_: &str| now.version(own, Side::New)).anchor(&then);
        let moved = matches!(standing, Standing::Edited(_) | Standing::Lost) && self.side == Side::New;
        let elsewhere =
            moved.then(|| heir(&then, own, before, now)).flatten().filter(|(path, _)| *path != own);
        let only_copy = |snapshot: &Snapshot, path: &str| {
            let text = snapshot.read(path, Side::New)?;
            let mut lines = copies(path, &text, self.lines, self.code).map(|it| it.lines.start);
            lines.next().filter(|_| lines.next().is_none())
        };
        // Text that stood once and stands once is the same code, wherever in its file that is.
        let within =
            only_copy(before, &then.path).and(only_copy(now, own)).filter(|_| moved).map(|line| (own, line));
        let Some((path, line)) =
            within.or(elsewhere).or_else(|| Some((own, standing.nearest()?.lines.start)))
        else {
            return;
        };
        if self.cause == self.path {
            path.clone_into(&mut self.cause);
        }
        (self.path, self.line) = (path.clone(), line);
        let text = now.read(path, Side::New).unwrap_or_default();
        let is_there = copies(path, &text, self.lines, self.code).any(|it| it.lines.start == line);
        // Any other copy of its text is a twin, on which it must not be judged.
        if self.side == Side::New && !stale && !is_there {
            self.code = Digest::default();
        }
    }

    /// Whether the code above or below some lines is that which stood around its own.
    pub(super) fn is_at_home(&self, anchor: &Anchor) -> bool {
        let mut sides = self.surroundings.iter().zip(anchor.surroundings());
        self.surroundings == [None; 2] || sides.any(|(then, now)| then.is_some() && *then == now)
    }

    /// Whether a fix that leaves its lines standing has been applied where they are `now`.
    pub(super) fn is_mended(&self, snapshot: &Snapshot, now: &Anchor) -> bool {
        let text = snapshot.read(&now.path, Side::New).unwrap_or_default();
        self.mended.is_some_and(|(length, digest)| {
            copies(&now.path, &text, length, digest).any(|it| it.contains(now))
        })
    }

    /// The lines of a file that hold its code and are likeliest its own. Removed code must still be removed.
    fn sought_in(&self, snapshot: &Snapshot, path: &str, may_be: impl Fn(&Lines) -> bool) -> Option<Anchor> {
        let (text, change) = (snapshot.read(path, self.side)?, snapshot.change(path));
        let shown_at = |lines: &Lines| match self.side {
            Side::New => Some(lines.start),
            Side::Old => Some(change?.hunks.iter().find(|hunk| overlap(&hunk.old, lines))?.new.start),
        };
        copies(path, &text, self.lines, self.code)
            .filter(|anchor| may_be(&anchor.lines))
            .filter_map(|anchor| Some((self.remoteness(&anchor, shown_at(&anchor.lines)?), anchor)))
            .min_by_key(|(remoteness, _)| *remoteness)
            .map(|(_, anchor)| anchor)
    }

    fn remoteness(&self, anchor: &Anchor, shown_at: usize) -> (bool, usize) {
        (!self.is_at_home(anchor), shown_at.abs_diff(self.line))
    }
}

fn copies(path: &str, text: &Text, length: usize, digest: Digest) -> impl Iterator<Item = Anchor> {
    (0..(text.len() + 1).saturating_sub(length.max(1)))
        .map(move |start| Anchor::new(path, start..start + length, text))
        .filter(move |anchor| anchor.digest() == digest)
}

/// The line that is most like an anchor's and stands among most of the words that were added around it.
/// In other files than its `own`, only lines that are new since `before` count.
fn heir<'a>(then: &Anchor, own: &str, before: &Snapshot, now: &'a Snapshot) -> Option<(&'a String, usize)> {
    let words_around = |change: &Change, text: &Text, line: usize| -> HashSet<String> {
        let added = text.around(&(line..line + 1), REACH).filter(|&line| change.adds(line));
        added.flat_map(|line| stems(text.line(line))).collect()
    };
    let change = before.change(&then.path)?;
    let text = change.new.as_ref().filter(|_| !then.lines.is_empty())?;
    let (cited, near) = (stems(text.line(then.lines.start)), words_around(change, text, then.lines.start));
    let best_in = |change: &'a Change| {
        let (text, is_own) = (change.new.as_ref()?, change.path == own);
        let earlier = before.read(&change.path, Side::New).filter(|_| !is_own).unwrap_or_default();
        let known: HashSet<&str> = earlier.lines().collect();
        let weigh = |line: usize| {
            let shared = near.intersection(&words_around(change, text, line)).count();
            let score = shared + 2 * cited.intersection(&stems(text.line(line))).count();
            (shared * 2 > near.len()).then_some((score, is_own, &change.path, line))
        };
        change.added_lines().filter(|&line| !known.contains(text.line(line))).filter_map(weigh).max()
    };
    now.changes.iter().filter_map(best_in).max().map(|(.., path, line)| (path, line))
}
