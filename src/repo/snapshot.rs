//! Both sides of a change, fixed at one moment. Every read and search of a review goes through it.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, anyhow};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::git::{self, Objects};
use super::{Change, MAX_FILE_BYTES, NewSide, Repository, Target};
use crate::paths::{follow, is_within};
use crate::text::{Digest, LineMap, Lines, Text, Version};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Default, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Old,
    #[default]
    New,
}

#[derive(Debug)]
pub struct Snapshot {
    pub head: String,
    /// The branch's commit messages.
    pub intent: Vec<String>,
    /// A pull request's title and description.
    pub description: String,
    /// What the branch says of its own files doesn't count.
    pub is_a_strangers: bool,
    /// Sorted by path, those outside the scope too.
    pub changes: Vec<Change>,
    /// The files and folders to review. Empty means all.
    pub scope: Vec<String>,
    base: Tree,
    /// Old path to position in `changes`.
    renamed: HashMap<String, usize>,
    /// Unchanged files are not on disk as we have them, if named here.
    off_disk: OnceLock<Option<HashSet<String>>>,
    unchanged: Mutex<HashMap<String, Option<Arc<Text>>>>,
}

impl Snapshot {
    pub(super) fn new(
        base: Tree,
        head: String,
        intent: Vec<String>,
        changes: Vec<Change>,
        target: &Target,
    ) -> Self {
        let (scope, is_a_strangers, on_disk) =
            (target.paths.clone(), target.trusted.is_some(), matches!(target.new, NewSide::WorkTree(_)));
        let renamed = changes
            .iter()
            .enumerate()
            .filter_map(|(at, change)| Some((change.renamed_from.clone()?, at)))
            .collect();
        let off_disk = if on_disk { OnceLock::from(Some(HashSet::new())) } else { OnceLock::new() };
        Self {
            head,
            intent,
            description: String::new(),
            is_a_strangers,
            changes,
            scope,
            base,
            renamed,
            off_disk,
            unchanged: Mutex::default(),
        }
    }

    pub fn base(&self) -> &str {
        &self.base.id
    }

    pub(super) fn repository(&self) -> &Repository {
        &self.base.repository
    }

    pub fn in_scope(&self, path: &str) -> bool {
        self.scope.is_empty() || self.scope.iter().any(|folder| is_within(path, folder))
    }

    /// The change to a file, under its new name or its old one.
    pub fn change(&self, path: &str) -> Option<&Change> {
        let at = self.changes.binary_search_by(|change| change.path.as_str().cmp(path)).ok();
        Some(&self.changes[at.or_else(|| self.renamed.get(path).copied())?])
    }

    /// A text file on one side. A renamed file's old side answers to both of its names.
    pub fn read(&self, path: &str, side: Side) -> Option<Arc<Text>> {
        if let Some(change) = self.change(path) {
            return change.text(side).filter(|_| side == Side::Old || change.path == path).cloned();
        }
        if let Some(known) = self.unchanged.lock().unwrap().get(path) {
            return known.clone();
        }
        // From git's objects and not the disk, where the user may be editing.
        let text = self.base.read(path).ok().flatten().map(Arc::new);
        self.unchanged.lock().unwrap().insert(path.to_owned(), text.clone());
        text
    }

    pub fn version(&self, path: &str, side: Side) -> Option<Version> {
        Some(self.read(path, side)?.version().clone())
    }

    /// Whether both leave a file alone, or change it to the same text.
    pub fn agrees_on(&self, path: &str, other: &Self) -> bool {
        let text = |snapshot: &Self| snapshot.change(path).map(|it| it.version(Side::New));
        text(self) == text(other)
    }

    /// The name that a file has now. One that the base doesn't have is known again by nearly all its lines:
    /// files that are merely alike must not inherit findings and dismissals.
    pub fn heir<'a>(&'a self, path: &'a str, version: &Version) -> &'a str {
        if let Some(change) = self.change(path) {
            return &change.path;
        }
        if self.repository().root().join(path).exists()
            || self.base.blob(path).is_ok_and(|blob| blob.is_some())
        {
            return path;
        }
        let lines: HashSet<u64> = version.lines().iter().copied().collect();
        let share = |change: &'a Change| {
            let is_near = |text: &&Arc<Text>| {
                text.len().abs_diff(version.lines().len()) < text.len().min(version.lines().len())
            };
            let theirs: HashSet<u64> =
                change.new.as_ref().filter(is_near)?.version().lines().iter().copied().collect();
            Some((
                lines.intersection(&theirs).count() * 100 / lines.len().max(theirs.len()).max(1),
                &*change.path,
            ))
        };
        let newcomers =
            self.changes.iter().filter(|change| change.old.is_none() || change.renamed_from.is_some());
        newcomers.filter_map(share).max().filter(|(percent, _)| *percent >= 85).map_or(path, |(_, path)| path)
    }

    /// Where a line of the base is now, or the point at which it was deleted.
    pub fn successor<'a>(&'a self, path: &'a str, old_line: usize) -> (&'a str, Lines) {
        let change = self.change(path);
        let path = change.map_or(path, |change| &change.path);
        let line = change.map_or(old_line, |change| LineMap::new(change.hunks.clone()).nearest(old_line));
        let length = self.read(path, Side::New).map_or(0, |text| text.len());
        (path, line.min(length.saturating_sub(1))..(line + 1).min(length))
    }

    /// The files of the new side, sorted.
    pub fn files(&self) -> Result<Vec<&str>> {
        let unchanged = self
            .base
            .files()?
            .iter()
            .map(|(path, _)| path.as_str())
            .filter(|path| self.change(path).is_none());
        let changed =
            self.changes.iter().filter(|change| change.new.is_some()).map(|change| change.path.as_str());
        let mut files: Vec<&str> = unchanged.chain(changed).collect();
        files.sort_unstable();
        Ok(files)
    }

    /// Runs `look` over the raw bytes of many files of the new side, in parallel and in order.
    ///
    /// For speed this reads the disk where it can, so it only picks candidates:
    /// whatever is shown to anyone comes from [`Snapshot::read`].
    pub fn scan<'a, T: Send>(
        &self,
        paths: &[&'a str],
        look: impl Fn(&'a str, &[u8]) -> Option<T> + Sync,
    ) -> Vec<T> {
        let off_disk = self.off_disk.get_or_init(|| self.base.differing_on_disk().ok());
        let from_disk = |path: &str, buffer: &mut Vec<u8>| {
            off_disk.as_ref().filter(|differing| !differing.contains(path))?;
            buffer.clear();
            let file = File::open(self.base.repository.root().join(path)).ok()?;
            file.take(MAX_FILE_BYTES).read_to_end(buffer).ok()
        };
        let scan_one = |buffer: &mut Vec<u8>, &path: &&'a str| match self.change(path) {
            Some(change) => look(path, change.new.as_ref()?.as_str().as_bytes()),
            None if from_disk(path, buffer).is_some() => look(path, buffer),
            // A partial clone would fetch the files that it lacks one by one.
            None if self.base.is_partial() => None,
            None => look(path, &self.base.bytes(path).ok()??),
        };
        paths.par_iter().map_init(|| Vec::with_capacity(1 << 17), scan_one).flatten_iter().collect()
    }

    /// Equal for two snapshots only if all their files, and their scopes, are.
    pub fn digest(&self) -> Digest {
        let changes: Vec<String> = self
            .changes
            .par_iter()
            .map(|change| {
                let new = change.new.as_ref().map(|text| Digest::of([text.as_str()]).to_string());
                format!(
                    "{:?}",
                    (
                        &change.path,
                        &change.renamed_from,
                        new,
                        &change.unreadable,
                        change.untracked,
                        change.generated
                    )
                )
            })
            .collect();
        Digest::of([self.base.id.clone(), format!("{:?}", self.scope)].into_iter().chain(changes))
    }
}

/// The files of a commit.
#[derive(Debug)]
pub struct Tree {
    repository: Repository,
    id: String,
    pub(super) objects: Objects,
    files: OnceLock<Result<Vec<(String, String)>, String>>,
    partial: OnceLock<bool>,
}

impl Tree {
    pub(super) fn new(repository: Repository, id: String) -> Self {
        let objects = Objects::new(repository.git.clone());
        Self { repository, id, objects, files: OnceLock::new(), partial: OnceLock::new() }
    }

    fn files(&self) -> Result<&[(String, String)]> {
        let files =
            self.files.get_or_init(|| self.repository.git.files(&self.id).map_err(|error| error.to_string()));
        files.as_deref().map_err(|error| anyhow!("{error}"))
    }

    pub(super) fn blob(&self, path: &str) -> Result<Option<&str>> {
        let files = self.files()?;
        Ok(files.binary_search_by(|(name, _)| name.as_str().cmp(path)).ok().map(|at| files[at].1.as_str()))
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.blob(path)?.map_or(Ok(None), |id| self.objects.read(id, MAX_FILE_BYTES))
    }

    pub fn read(&self, path: &str) -> Result<Option<Text>> {
        Ok(self.bytes(path)?.and_then(|bytes| Text::decode(&bytes)))
    }

    /// Each symbolic link that stays inside the repository, with the path that it names.
    pub fn links(&self) -> Result<HashMap<String, String>> {
        let mut links = HashMap::new();
        for (path, id) in self.repository.git.links(&self.id)? {
            let target = git::name(&self.objects.read(&id, MAX_FILE_BYTES)?.unwrap_or_default());
            links.extend(follow(&path, &target).map(|target| (path, target)));
        }
        Ok(links)
    }

    fn differing_on_disk(&self) -> Result<HashSet<String>> {
        let output = self.repository.git.bytes(&["diff-index", "-z", "--name-only", &self.id, "--"])?;
        Ok(git::fields(&output).map(git::name).collect())
    }

    fn is_partial(&self) -> bool {
        let ask = ["config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"];
        *self.partial.get_or_init(|| matches!(self.repository.git.optional(&ask), Ok(Some(_))))
    }
}
