//! A finding as a marker remembers it, and where its code is on a later head.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::finding::{Anchor, Category, Finding, Severity, Source};
use crate::repo::{Change, Side, Snapshot};
use crate::text::{Digest, LineMap, Lines, Text, clip, overlap};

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
        })
    }

    /// If its lines were edited or moved since `before`, points it at what has become of them.
    pub(super) fn follow(&mut self, before: &Snapshot, now: &Snapshot) {
        let is_lost = self.revive(now).is_none_or(|finding| finding.stale);
        let Some(Finding { anchor: then, .. }) = is_lost.then(|| self.revive(before)).flatten() else {
            return;
        };
        let own = now.change(&then.path).map_or(&then.path, |change| &change.path);
        let heir = heir(&then, own, before, now).filter(|_| self.side == Side::New).unwrap_or(own);
        let Some(version) = now.version(heir, Side::New) else { return };
        if self.cause == self.path {
            heir.clone_into(&mut self.cause);
        }
        heir.clone_into(&mut self.path);
        self.line = LineMap::between(&then.version, &version).nearest(then.lines.start);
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

/// The file that now adds most of the lines that were added around an anchor. Its `own` wins a tie.
fn heir<'a>(then: &Anchor, own: &str, before: &Snapshot, now: &'a Snapshot) -> Option<&'a String> {
    let change = before.change(&then.path)?;
    let text = change.new.as_ref()?;
    let added = text.around(&then.lines, REACH).filter(|&line| change.adds(line));
    let near: HashSet<&str> =
        added.map(|line| text.line(line).trim()).filter(|line| line.len() > 3).collect();
    let shared = |change: &'a Change| {
        let lines = change.added_lines().filter_map(|line| near.get(change.new.as_ref()?.line(line).trim()));
        (lines.collect::<HashSet<_>>().len(), change.path == own, &change.path)
    };
    now.changes.iter().map(shared).max().filter(|(count, ..)| count * 2 > near.len()).map(|(.., path)| path)
}
