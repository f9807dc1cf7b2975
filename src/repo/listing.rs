//! What git says of paths: which differ, which exist, and their attributes.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};

use super::git::{Git, fields, name};

/// Where one side of a file is to be found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Source {
    Absent,
    Blob { id: String, executable: bool },
    Symlink(String),
    Repository(String),
    Disk,
    Buffer,
}

impl Source {
    fn new(mode: &str, id: &str) -> Self {
        match mode {
            "000000" => Self::Absent,
            "120000" => Self::Symlink(id.into()),
            "160000" => Self::Repository(id.into()),
            _ => Self::Blob { id: id.into(), executable: mode == "100755" },
        }
    }
}

/// A path that may have changed.
#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub raw_path: Vec<u8>,
    pub old: Source,
    pub new: Source,
    pub untracked: bool,
    pub mode_changed: bool,
}

pub(super) type Entries = BTreeMap<String, Entry>;

/// The attributes that decide whether a file is reviewed.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Attributes {
    pub filtered: bool,
    pub generated: bool,
}

impl Git {
    /// How `head`, or the index if it is `None`, differs from `base`.
    pub(super) fn difference(&self, base: &str, head: Option<&str>) -> Result<Entries> {
        let output = match head {
            Some(head) => self.bytes(&[
                "diff-tree",
                "-r",
                "-z",
                "--no-renames",
                "--ignore-submodules=none",
                base,
                head,
            ])?,
            None => self.bytes(&[
                "diff-index",
                "--cached",
                "-z",
                "--no-renames",
                "--ita-invisible-in-index",
                base,
                "--",
            ])?,
        };
        let mut entries = Entries::new();
        let mut fields = fields(&output);
        while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
            let header: Vec<&str> = str::from_utf8(header)?.trim_start_matches(':').split(' ').collect();
            let &[old_mode, new_mode, old_id, new_id, status] = &header[..] else { continue };
            // An unmerged path has no staged version; the file holds the conflict.
            let new = if status == "U" { Source::Disk } else { Source::new(new_mode, new_id) };
            let (old, mode_changed) = (Source::new(old_mode, old_id), old_mode != new_mode);
            entries.insert(
                name(path),
                Entry { raw_path: path.into(), old, new, untracked: false, mode_changed },
            );
        }
        Ok(entries)
    }

    /// How the work tree differs from `HEAD`.
    pub(super) fn status(&self) -> Result<Entries> {
        let ask = [
            "status",
            "--porcelain=v2",
            "-z",
            "--untracked-files=all",
            "--no-renames",
            "--ignore-submodules=dirty",
        ];
        let output = self.bytes(&ask)?;
        let mut entries = Entries::new();
        for record in fields(&output) {
            // The number of words before the path, and which hold HEAD's mode, HEAD's id and the file's mode.
            let (words, columns) = match record.first() {
                Some(b'1') => (8, Some((3, 6, 5))),
                Some(b'u') => (10, Some((4, 8, 6))),
                Some(b'?') => (1, None),
                _ => continue,
            };
            let parts: Vec<&[u8]> = record.splitn(words + 1, |&byte| byte == b' ').collect();
            let path = *parts.get(words).context("`git status` printed a line that we can't read")?;
            let word = |at: usize| str::from_utf8(parts[at]).unwrap_or_default();
            let (old, mode) = match columns {
                Some((old_mode, id, mode)) => (Source::new(word(old_mode), word(id)), word(mode)),
                None => (Source::Absent, if path.ends_with(b"/") { "160000" } else { "100644" }),
            };
            let new = match Source::new(mode, "") {
                Source::Blob { .. } => Source::Disk,
                other => other,
            };
            let path = path.strip_suffix(b"/").unwrap_or(path);
            let mode_changed = columns.is_some_and(|(old_mode, ..)| word(old_mode) != mode);
            // After `git rm --cached` a path is listed twice, as deleted and as untracked.
            let old = entries.remove(&name(path)).map_or(old, |first| first.old);
            entries.insert(
                name(path),
                Entry { raw_path: path.into(), old, new, untracked: columns.is_none(), mode_changed },
            );
        }
        Ok(entries)
    }

    /// The regular files of a tree, sorted by path, with their blob ids.
    pub(super) fn files(&self, tree: &str) -> Result<Vec<(String, String)>> {
        self.blobs(tree, b"100")
    }

    /// The same for its symbolic links, whose blobs hold their targets.
    pub(super) fn links(&self, tree: &str) -> Result<Vec<(String, String)>> {
        self.blobs(tree, b"120")
    }

    fn blobs(&self, tree: &str, kind: &[u8]) -> Result<Vec<(String, String)>> {
        let output = self.bytes(&["ls-tree", "-r", "-z", "--full-tree", tree])?;
        let mut files: Vec<_> = fields(&output)
            .filter(|record| record.starts_with(kind))
            .filter_map(|record| {
                let (header, path) = record.split_at(record.iter().position(|&byte| byte == b'\t')?);
                Some((name(&path[1..]), str::from_utf8(header).ok()?.rsplit(' ').next()?.to_owned()))
            })
            .collect();
        files.sort();
        Ok(files)
    }

    /// As the work tree sets them, or else `commit`.
    pub(super) fn attributes<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a [u8]>,
        commit: Option<&str>,
    ) -> Result<HashMap<String, Attributes>> {
        // `--source` would do, but needs a newer git than many systems have.
        let other = commit.map(|commit| self.with_index_of(commit)).transpose()?;
        let git = other.as_ref().map_or(self, |(git, _)| git);
        let mut ask =
            vec!["check-attr", "-z", "--stdin", "filter", "linguist-generated", "linguist-vendored"];
        ask.extend(commit.map(|_| "--cached"));
        let output = git.about(&ask, paths)?;
        let mut all = HashMap::<String, Attributes>::new();
        for [path, attribute, value] in fields(&output).collect::<Vec<_>>().as_chunks().0 {
            if !matches!(*value, b"unspecified" | b"unset" | b"false") {
                let attributes = all.entry(name(path)).or_default();
                *(if *attribute == b"filter" {
                    &mut attributes.filtered
                } else {
                    &mut attributes.generated
                }) = true;
            }
        }
        Ok(all)
    }
}
