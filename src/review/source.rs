//! The snapshot as a model may see it: credentials masked, credential files absent.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::triage::is_vendored;
use super::{Options, batch};
use crate::checks::{Alarm, Masker, broken_importers, is_credential_file};
use crate::code::{Codebase, File, Outline};
use crate::config::Globs;
use crate::finding::{Anchor, Finding, Follower};
use crate::repo::{Change, Side, Snapshot};
use crate::text::{Lines, Text, Version, clip};

const MAX_OUTPUT_BYTES: usize = 24_000;
const MAX_SNIPPET_BYTES: usize = 8_000;

pub(super) struct Source {
    pub snapshot: Arc<Snapshot>,
    pub masker: Masker,
    /// The most that one call of a tool returns.
    pub max_output_bytes: usize,
    skip: Globs,
    broken: OnceLock<Vec<Alarm>>,
    texts: Cache<Text>,
    outlines: Cache<Outline>,
}

/// Works each value out once, even when threads ask together.
struct Cache<T>(Mutex<HashMap<(String, Side), Slot<T>>>);

type Slot<T> = Arc<OnceLock<Option<Arc<T>>>>;

impl Source {
    pub(super) fn new(snapshot: Arc<Snapshot>, options: &Options) -> Self {
        let (masker, skip) = (options.masker.clone(), options.skip.clone());
        Self {
            snapshot,
            masker,
            max_output_bytes: batch::third_of_the_context(options).clamp(2_500, MAX_OUTPUT_BYTES),
            skip,
            broken: OnceLock::new(),
            texts: Cache(Mutex::default()),
            outlines: Cache(Mutex::default()),
        }
    }

    pub(super) fn is_withheld(&self, path: &str) -> bool {
        is_credential_file(path)
            || self.snapshot.change(path).is_some_and(|change| is_credential_file(change.old_path()))
    }

    pub(super) fn text(&self, path: &str, side: Side) -> Option<Arc<Text>> {
        if self.is_withheld(path) { None } else { self.masked(path, side) }
    }

    /// The base's covers only the code around removed lines, which saves most of its parsing.
    pub(super) fn outline(&self, path: &str, side: Side) -> Option<Arc<Outline>> {
        let hunks = self
            .snapshot
            .change(path)
            .filter(|_| side == Side::Old)
            .into_iter()
            .flat_map(|change| &change.hunks);
        let removed = hunks.map(|hunk| hunk.old.clone()).filter(|lines| !lines.is_empty());
        self.outlines.get(path, side, || {
            Outline::around(path, &*self.text(path, side)?, &removed.collect::<Vec<_>>()).map(Arc::new)
        })
    }

    pub(super) fn parsed(&self, path: &str, side: Side) -> Option<File> {
        Some(File {
            path: path.into(),
            text: self.text(path, side)?,
            outline: self.outline(path, side).unwrap_or_default(),
        })
    }

    /// Whether a file is the project's own to answer for.
    pub(super) fn is_own(&self, path: &str) -> bool {
        !self.skip.is_match(path) && !is_vendored(path)
    }

    pub(super) fn changes_in_scope(&self) -> Vec<&Change> {
        let snapshot = &self.snapshot;
        snapshot
            .changes
            .iter()
            .filter(|change| snapshot.in_scope(&change.path) || snapshot.in_scope(change.old_path()))
            .collect()
    }

    /// It waits for the thread pool, so it is not for the pool's own threads to call.
    pub(super) fn broken_importers(&self) -> &[Alarm] {
        self.broken.get_or_init(|| {
            let mut changes = self.changes_in_scope();
            changes.retain(|change| self.is_own(&change.path));
            broken_importers(self, &changes, &self.snapshot.changes)
        })
    }

    /// For the user's eyes, so credential files have one too.
    pub(super) fn snippet(&self, path: &str, side: Side, lines: &Lines) -> String {
        let snippet = |text: Arc<Text>| {
            clip(text.slice(lines.clone()).trim_end_matches('\n'), MAX_SNIPPET_BYTES).into_owned()
        };
        self.masked(path, side).map(snippet).unwrap_or_default()
    }

    /// The lines that a finding cites, as they are now.
    pub(super) fn snippet_of(&self, finding: &Finding) -> String {
        self.snippet(finding.path(), finding.side(), finding.lines())
    }

    /// Anchors hold on to the text as it is, unmasked, because that is what editors have.
    pub(super) fn anchor(&self, path: &str, side: Side, lines: Lines) -> Anchor {
        Anchor::new(path, lines, &self.snapshot.read(path, side).unwrap_or_default())
    }

    pub(super) fn successor(&self, path: &str, old_line: usize) -> Anchor {
        let (path, lines) = self.snapshot.successor(path, old_line);
        self.anchor(path, Side::New, lines)
    }

    pub(super) fn follower(&self, side: Side) -> Follower<impl FnMut(&str) -> Option<Version>> {
        Follower::new(move |path: &str| self.snapshot.version(path, side))
    }

    /// Earlier findings on this snapshot's text, less those that have been dealt with.
    pub(super) fn follow<'a>(&self, findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Option<Finding>> {
        let (mut new, mut old) = (self.follower(Side::New), self.follower(Side::Old));
        let follow = |finding: &Finding| {
            let mut finding = new.finding(&finding.renamed(&self.snapshot))?;
            if let Some(removed) = &mut finding.removed {
                *removed = old.anchor(removed).intact()?;
            }
            Some(finding)
        };
        findings.into_iter().map(follow).collect()
    }

    fn masked(&self, path: &str, side: Side) -> Option<Arc<Text>> {
        self.texts.get(path, side, || {
            let text = self.snapshot.read(path, side)?;
            match self.masker.mask(path, text.as_str()) {
                Cow::Owned(masked) => Some(Arc::new(Text::new(&masked))),
                Cow::Borrowed(_) => Some(text),
            }
        })
    }
}

impl Codebase for Source {
    fn files(&self) -> Vec<&str> {
        // Without a listing there is no related code, and the tools tell the model why.
        self.snapshot.files().unwrap_or_default()
    }

    fn scan<'a, T: Send>(
        &self,
        paths: &[&'a str],
        look: impl Fn(&'a str, &[u8]) -> Option<T> + Sync,
    ) -> Vec<T> {
        self.snapshot.scan(paths, |path, bytes| look(path, bytes).filter(|_| self.is_own(path)))
    }

    fn text(&self, path: &str) -> Option<Arc<Text>> {
        self.text(path, Side::New)
    }

    fn file(&self, path: &str) -> Option<File> {
        self.parsed(path, Side::New)
    }
}

impl<T> Cache<T> {
    fn get(&self, path: &str, side: Side, make: impl FnOnce() -> Option<Arc<T>>) -> Option<Arc<T>> {
        let slot = Arc::clone(self.0.lock().unwrap().entry((path.to_owned(), side)).or_default());
        slot.get_or_init(make).clone()
    }
}
