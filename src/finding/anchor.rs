//! A finding belongs to text, not to a line number.
//!
//! One mapping, from the reviewed text to any other version, serves an editor's buffer,
//! the file on disk and a later review.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Edit, Finding, Fix};
use crate::text::{Digest, Hunk, LineMap, Lines, Text, Version};

/// How far up, and among how many copies of some lines, we look for what tells them apart.
const MAX_HEADING: usize = 40;
const MAX_TWINS: usize = 8;

/// Lines of one version of a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    pub path: String,
    pub lines: Lines,
    pub version: Version,
}

impl Anchor {
    pub fn new(path: &str, lines: Lines, text: &Text) -> Self {
        Self { path: path.to_owned(), lines, version: text.version().clone() }
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.path == other.path && self.lines.contains(&other.lines.start)
    }

    /// Names the text of its lines, wherever they stand.
    pub fn digest(&self) -> Digest {
        Digest::of(self.hashes().iter().map(|hash| hash.to_le_bytes()))
    }

    /// Names the few lines above it and those below, which tell it from other copies of its text.
    pub fn surroundings(&self) -> [Option<Digest>; 2] {
        let blank = Version::of([""]).lines()[0];
        let name = |lines: &mut dyn Iterator<Item = &u64>| {
            let near: Vec<_> =
                lines.filter(|line| **line != blank).take(3).map(|it| it.to_le_bytes()).collect();
            (!near.is_empty()).then(|| Digest::of(near))
        };
        let lines = self.version.lines();
        [name(&mut lines[..self.lines.start].iter().rev()), name(&mut lines[self.lines.end..].iter())]
    }

    fn hashes(&self) -> &[u64] {
        &self.version.lines()[self.lines.clone()]
    }
}

/// What has become of an anchor's lines.
#[derive(Debug, Clone, PartialEq)]
pub enum Standing {
    Intact(Anchor),
    /// They were edited; this is the nearest place.
    Edited(Anchor),
    /// The file is gone.
    Lost,
}

impl Standing {
    pub fn intact(self) -> Option<Anchor> {
        match self {
            Self::Intact(anchor) => Some(anchor),
            _ => None,
        }
    }

    pub fn nearest(self) -> Option<Anchor> {
        match self {
            Self::Intact(anchor) | Self::Edited(anchor) => Some(anchor),
            Self::Lost => None,
        }
    }
}

/// Moves findings onto the files as `current` gives them. Each pair of versions is diffed once.
pub struct Follower<F> {
    current: F,
    versions: HashMap<String, Option<Version>>,
    maps: HashMap<(Digest, Digest), LineMap>,
    /// The lines that any of the fixes would write.
    written: Arc<HashSet<u64>>,
}

impl<F: FnMut(&str) -> Option<Version>> Follower<F> {
    pub fn new(current: F) -> Self {
        Self { current, versions: HashMap::new(), maps: HashMap::new(), written: Arc::default() }
    }

    /// Those that have not been dealt with, on today's text.
    pub fn findings<'a>(&mut self, findings: impl Iterator<Item = &'a Finding> + Clone) -> Vec<Finding> {
        let edits = findings.clone().flat_map(|finding| &finding.fix).flat_map(|fix| &fix.edits);
        self.written =
            Arc::new(Version::of(edits.flat_map(|edit| &edit.replacement)).lines().iter().copied().collect());
        findings.filter_map(|finding| self.finding(finding)).collect()
    }

    /// The finding on today's text, or `None` if it has been dealt with.
    pub fn finding(&mut self, finding: &Finding) -> Option<Finding> {
        if self.is_resolved(finding) {
            return None;
        }
        let (anchor, stale) = match self.anchor(&finding.anchor) {
            Standing::Intact(anchor) => (anchor, finding.stale),
            Standing::Edited(_) if finding.is_mended_by_edit => return None,
            Standing::Edited(anchor) => (anchor, true),
            // A finding about a deleted file never had a line to stand on.
            Standing::Lost if finding.anchor.lines.is_empty() => (finding.anchor.clone(), finding.stale),
            Standing::Lost => return None,
        };
        let mut places =
            |anchors: &[Anchor]| anchors.iter().filter_map(|at| self.anchor(at).nearest()).collect();
        let (evidence, also_at) = (places(&finding.evidence), places(&finding.also_at));
        let fix = finding.fix.as_ref().filter(|_| !stale).and_then(|fix| self.fix(fix));
        Some(Finding { anchor, evidence, also_at, fix, stale, is_mended_by_edit: false, ..finding.clone() })
    }

    pub fn anchor(&mut self, anchor: &Anchor) -> Standing {
        let Some((version, map)) = self.map(anchor) else { return Standing::Lost };
        let at = |lines| Anchor { path: anchor.path.clone(), lines, version: version.clone() };
        if let Some(lines) = intact(anchor, version, map) {
            return Standing::Intact(at(lines));
        }
        let length = version.lines().len();
        let nearest = |line: usize| map.nearest(line).min(length.saturating_sub(1));
        let last = anchor.lines.end.saturating_sub(1).max(anchor.lines.start);
        Standing::Edited(at(nearest(anchor.lines.start)..(nearest(last) + 1).min(length)))
    }

    /// The edits still to be made, if each of them has the very text that was reviewed.
    fn fix(&mut self, fix: &Fix) -> Option<Fix> {
        let mut edits = Vec::new();
        for edit in &fix.edits {
            // Two fixes often add the same import.
            if !self.is_applied(edit) {
                edits.push(Edit { anchor: self.anchor(&edit.anchor).intact()?, ..edit.clone() });
            }
        }
        Some(Fix { edits })
    }

    fn is_resolved(&mut self, finding: &Finding) -> bool {
        let fixed =
            finding.fix.as_ref().is_some_and(|fix| fix.edits.iter().all(|edit| self.is_applied(edit)));
        fixed || finding.removed.as_ref().is_some_and(|removed| self.is_restored(removed, &finding.anchor))
    }

    fn is_restored(&mut self, removed: &Anchor, point: &Anchor) -> bool {
        let Some((version, _)) = self.map(point) else { return false };
        let copies = |version: &Version| copies(version.lines(), removed.hashes()).count();
        copies(version) > copies(&point.version) && self.anchor(removed).intact().is_some()
    }

    fn is_applied(&mut self, edit: &Edit) -> bool {
        let (anchor, written) = (&edit.anchor, Arc::clone(&self.written));
        let Some((version, map)) = self.map(anchor).filter(|(version, _)| **version != anchor.version) else {
            return false;
        };
        let replacement = Version::of(&edit.replacement);
        let (now, old, new) = (version.lines(), anchor.hashes(), replacement.lines());
        // No diff can tell which of two copies in a row is left.
        if let Some(twice) = doubled(anchor).filter(|_| new.is_empty()) {
            let is_rarer = |block| copies(now, block).count() < copies(anchor.version.lines(), block).count();
            return is_rarer(twice) && is_rarer(old);
        }
        let following = &anchor.version.lines()[anchor.lines.end..];
        // A replacement may repeat the original, or the lines after it. Whichever of the two
        // is followed by more of the old file is the one that stands here.
        let agreement = |end: usize| now[end..].iter().zip(following).take_while(|(a, b)| a == b).count();
        let unfixed = || intact(anchor, version, map).map(|lines| (agreement(lines.end), old.len()));
        let fixed_at = |start: usize| {
            now[start..].starts_with(new) && Some((agreement(start + new.len()), new.len())) > unfixed()
        };
        let window = map.window(&anchor.lines);
        let only_deletes = new.is_empty() || copies(old, new).next().is_some();
        if only_deletes {
            // A fix on the next line makes one hunk with this one.
            let is_all_fixes = |hunk: &Hunk| {
                !hunk.new.is_empty() && now[hunk.new.clone()].iter().all(|line| written.contains(line))
            };
            let is_swallowed = new.is_empty()
                && unfixed().is_none()
                && map.line(anchor.lines.start).is_err_and(is_all_fixes);
            is_swallowed || window.len() == new.len() && fixed_at(window.start)
        } else {
            (window.start.saturating_sub(new.len() - 1)..window.end).any(fixed_at)
        }
    }

    fn map(&mut self, anchor: &Anchor) -> Option<(&Version, &LineMap)> {
        if !self.versions.contains_key(&anchor.path) {
            self.versions.insert(anchor.path.clone(), (self.current)(&anchor.path));
        }
        let version = self.versions[&anchor.path].as_ref()?;
        let map = self.maps.entry((anchor.version.digest(), version.digest()));
        Some((version, map.or_insert_with(|| LineMap::between(&anchor.version, version))))
    }
}

/// Where the anchor's lines stand, unchanged and together.
fn intact(anchor: &Anchor, version: &Version, map: &LineMap) -> Option<Lines> {
    let length = anchor.lines.len();
    let stands = |start: &usize| version.lines().get(*start..start + length) == Some(anchor.hashes());
    let by_diff = map.line(anchor.lines.start).ok().filter(stands);
    let start = among_twins(anchor, version, by_diff).or_else(|| moved(anchor, version))?;
    Some(start..start + length)
}

/// A diff may take the anchor's lines for a copy of them, as when two like functions swap places.
/// The lines above, as far up as makes each copy unique, say which is which.
fn among_twins(anchor: &Anchor, version: &Version, by_diff: Option<usize>) -> Option<usize> {
    let (before, now, own) = (anchor.version.lines(), version.lines(), anchor.lines.start);
    let above = |lines: &[u64], start: usize, other: usize| {
        let pairs = lines[..start].iter().rev().zip(before[..other].iter().rev());
        pairs.take(MAX_HEADING).take_while(|(a, b)| a == b).count()
    };
    if by_diff.is_some_and(|start| above(now, start, own) == own.min(MAX_HEADING)) {
        return by_diff;
    }
    let twins: Vec<usize> = copies(before, anchor.hashes()).take(MAX_TWINS + 1).collect();
    if !(2..=MAX_TWINS).contains(&twins.len()) {
        return by_diff;
    }
    let place = |twin: usize| {
        let others = twins.iter().filter(|&&other| other != twin);
        let heading = others.map(|&other| above(before, other, twin)).max()? + 1;
        let block = &before[twin.checked_sub(heading)?..twin + anchor.lines.len()];
        only(now, block).map(|at| at + heading)
    };
    place(own).or(by_diff.filter(|&start| twins.iter().all(|&twin| place(twin) != Some(start))))
}

/// The anchor's lines and their copy, if one stands right before or after them.
fn doubled(anchor: &Anchor) -> Option<&[u64]> {
    let (start, length) = (anchor.lines.start, anchor.lines.len());
    let pairs = [Some(start), start.checked_sub(length)].into_iter().flatten();
    pairs
        .filter_map(|at| anchor.version.lines().get(at..at + 2 * length))
        .find(|pair| pair[..length] == pair[length..])
}

/// A diff calls code that was cut and pasted deleted. It is the same code if it has the same
/// neighbours, and stands once in each version.
fn moved(anchor: &Anchor, version: &Version) -> Option<usize> {
    let before = anchor.version.lines();
    let start = anchor.lines.start.saturating_sub(1);
    let block = before.get(start..before.len().min(anchor.lines.end + 1)).filter(|block| block.len() > 1)?;
    only(before, block).and(only(version.lines(), block)).map(|at| at + anchor.lines.start - start)
}

/// Where a block stands, if it does so once.
fn only(lines: &[u64], block: &[u64]) -> Option<usize> {
    let mut places = copies(lines, block);
    places.next().filter(|_| places.next().is_none())
}

fn copies<'a>(lines: &'a [u64], block: &'a [u64]) -> impl Iterator<Item = usize> + 'a {
    lines
        .windows(block.len().max(1))
        .enumerate()
        .filter(move |(_, window)| *window == block)
        .map(|(at, _)| at)
}
