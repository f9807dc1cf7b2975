//! Taking a snapshot: every changed file is read once, now.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::git::{self, Objects};
use super::listing::{Attributes, Entries, Entry, Source};
use super::snapshot::Tree;
use super::{Change, MAX_FILE_BYTES, NewSide, Repository, Snapshot, Target, Unreadable, ignored, renames};
use crate::text::{self, Text};

/// Far past what any budget covers, and usually a folder that should be ignored.
const MAX_CHANGED_FILES: usize = 50_000;
const MAX_MESSAGES: &str = "--max-count=30";

impl Repository {
    pub fn snapshot(&self, target: &Target) -> Result<Snapshot> {
        // `git status` is the slow step in a large repository, so it runs beside the rest.
        let (status, history) = std::thread::scope(|scope| {
            let status = scope.spawn(|| match target.new {
                NewSide::WorkTree(_) => self.git.status(),
                _ => Ok(Entries::new()),
            });
            let history = self.history(target);
            (status.join().expect("status does not panic"), history)
        });
        let (tree, head, messages, mut entries) = history?;
        for (path, mut entry) in status? {
            if let Some(committed) = entries.remove(&path) {
                entry.old = committed.old;
                entry.mode_changed ^= committed.mode_changed;
                entry.untracked &= committed.new == Source::Absent;
            }
            entries.insert(path, entry);
        }
        let no_buffers = HashMap::new();
        let buffers = if let NewSide::WorkTree(buffers) = &target.new { buffers } else { &no_buffers };
        self.overlay(&mut entries, buffers, &tree)?;
        entries.retain(|_, entry| entry.old != entry.new);

        refuse_too_many(&entries)?;
        let attributes = self
            .git
            .attributes(entries.values().map(|entry| &entry.raw_path[..]), target.trusted.as_deref())?;
        let hidden = ignored::by_base(self, &entries, &tree)?;
        let reader = Reader { repository: self, objects: &tree.objects, buffers };
        let mut changes: Vec<Change> = entries
            .par_iter()
            .filter_map(|(path, entry)| {
                let attributes = attributes.get(path).copied().unwrap_or_default();
                reader.change(path, entry, attributes, hidden.contains(path))
            })
            .collect();
        renames::pair(&mut changes);
        changes.par_iter_mut().for_each(Change::diff);
        Ok(Snapshot::new(tree, head, messages, changes, target))
    }

    fn history(&self, target: &Target) -> Result<(Tree, String, Vec<String>, Entries)> {
        let span = self.span(target)?;
        let head = span.head.unwrap_or_else(|| span.base.clone());
        let (messages, entries) = rayon::join(
            || self.messages(&span.base, &head),
            || self.git.difference(&span.base, (!matches!(target.new, NewSide::Staged)).then_some(&head)),
        );
        Ok((Tree::new(self.clone(), span.base), head, messages?, entries?))
    }

    /// The branch's latest commit messages, oldest first.
    fn messages(&self, base: &str, head: &str) -> Result<Vec<String>> {
        if base == head {
            return Ok(Vec::new());
        }
        let (base, format) = (format!("^{base}"), "--format=%x00%B%x00");
        let output = self.git.bytes(&[
            "rev-list",
            "--no-merges",
            "--reverse",
            "--encoding=UTF-8",
            MAX_MESSAGES,
            format,
            head,
            &base,
            "--",
        ])?;
        let messages = output.split(|&byte| byte == 0).skip(1).step_by(2);
        Ok(messages.map(|message| text::decode(message).trim().to_owned()).collect())
    }

    /// Lays unsaved buffers over the files, except where git would ignore them.
    fn overlay(&self, entries: &mut Entries, buffers: &HashMap<String, String>, tree: &Tree) -> Result<()> {
        let mut unlisted = Vec::new();
        let is_of_a_file = |path: &&String| {
            !path.split('/').any(|part| part.eq_ignore_ascii_case(".git"))
                && !self.root().join(path).is_symlink()
        };
        for path in buffers.keys().filter(is_of_a_file) {
            if let Some(entry) = entries.get_mut(path) {
                if matches!(entry.new, Source::Blob { .. } | Source::Disk) {
                    entry.new = Source::Buffer;
                }
            } else {
                unlisted.push(path);
            }
        }
        if unlisted.is_empty() {
            return Ok(());
        }
        let ignored = self
            .git
            .about(&["check-ignore", "-z", "--stdin"], unlisted.iter().map(|path| path.as_bytes()))?;
        let ignored: HashSet<String> = git::fields(&ignored).map(git::name).collect();
        for path in unlisted.into_iter().filter(|path| !ignored.contains(*path)) {
            let old = tree
                .blob(path)?
                .map_or(Source::Absent, |id| Source::Blob { id: id.into(), executable: false });
            let untracked = old == Source::Absent;
            let entry = Entry {
                raw_path: path.as_bytes().into(),
                old,
                new: Source::Buffer,
                untracked,
                mode_changed: false,
            };
            entries.insert(path.clone(), entry);
        }
        Ok(())
    }
}

fn refuse_too_many(entries: &Entries) -> Result<()> {
    if entries.len() <= MAX_CHANGED_FILES {
        return Ok(());
    }
    let tops: Vec<&str> =
        entries.keys().map(|path| path.split_inclusive('/').next().unwrap_or_default()).collect();
    let most = tops.chunk_by(PartialEq::eq).max_by_key(|paths| paths.len()).expect("there are many");
    let [all, there, limit] =
        [entries.len(), most.len(), MAX_CHANGED_FILES].map(|number| text::thousands(number as u64));
    bail!(
        "{all} files have changed, {there} of them under {}, and the limit is {limit}; add what is built to .gitignore, or name a nearer --base",
        most[0]
    )
}

struct Reader<'a> {
    repository: &'a Repository,
    objects: &'a Objects,
    buffers: &'a HashMap<String, String>,
}

impl Reader<'_> {
    /// `None` if the file turns out to be as it was in the base.
    fn change(&self, path: &str, entry: &Entry, attributes: Attributes, hidden: bool) -> Option<Change> {
        let change = Change {
            path: path.into(),
            untracked: entry.untracked,
            generated: attributes.generated,
            ..Change::default()
        };
        let sides = match (attributes.filtered, hidden) {
            (true, _) => Err(Unreadable::Filtered),
            (_, true) => Err(Unreadable::IgnoredByBase),
            _ => self.bytes(path, entry, &entry.new).map(|new| (self.bytes(path, entry, &entry.old), new)),
        };
        let decode = |bytes: Option<Vec<u8>>| {
            bytes.map(|bytes| Text::decode(&bytes).map(Arc::new).ok_or(Unreadable::Binary)).transpose()
        };
        let texts = match sides {
            Ok((Ok(old), new)) if old == new && (old.is_none() || !entry.mode_changed) => return None,
            Ok((old, new)) => decode(new).and_then(|new| match old.and_then(decode) {
                // Text that takes the place of a link or a binary is new text.
                Err(reason) if new.is_some() && !matches!(reason, Unreadable::Failed(_)) => Ok((None, new)),
                old => Ok((old?, new)),
            }),
            Err(reason) => Err(reason),
        };
        match texts {
            // An editor hands over text, not bytes, so equal text is an untouched file.
            Ok((Some(old), Some(new))) if entry.new == Source::Buffer && old.as_str() == new.as_str() => None,
            Ok((old, new)) => Some(Change { old, new, ..change }),
            Err(reason) => Some(Change { unreadable: Some(reason), ..change }),
        }
    }

    fn bytes(&self, path: &str, entry: &Entry, source: &Source) -> Result<Option<Vec<u8>>, Unreadable> {
        match source {
            Source::Absent => Ok(None),
            Source::Symlink(_) => Err(Unreadable::Symlink),
            Source::Repository(_) => Err(Unreadable::Repository),
            Source::Disk => self.repository.read_file(&git::os_path(&entry.raw_path)),
            Source::Buffer if self.buffers[path].len() as u64 > MAX_FILE_BYTES => Err(Unreadable::TooLarge),
            Source::Buffer => Ok(Some(self.buffers[path].as_bytes().into())),
            Source::Blob { id, .. } => match self.objects.read(id, MAX_FILE_BYTES) {
                Ok(blob) => blob.map(Some).ok_or(Unreadable::TooLarge),
                Err(error) => Err(Unreadable::Failed(error.to_string())),
            },
        }
    }
}
