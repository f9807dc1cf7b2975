//! One changed file.

use std::fmt;
use std::sync::Arc;

use crate::text::{self, Digest, Hunk, Text};

use super::Side;

pub const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Debug, Default)]
pub struct Change {
    /// The new path, or the old one for a deleted file.
    pub path: String,
    pub renamed_from: Option<String>,
    pub old: Option<Arc<Text>>,
    pub new: Option<Arc<Text>>,
    pub hunks: Vec<Hunk>,
    /// If set, there is no text on either side.
    pub unreadable: Option<Unreadable>,
    /// Neither committed nor staged.
    pub untracked: bool,
    /// Marked `linguist-generated` or `linguist-vendored`.
    pub generated: bool,
}

/// Why a file's content can't be had as text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unreadable {
    Binary,
    TooLarge,
    Symlink,
    Repository,
    /// Its plain text may be what the filter exists to hide.
    Filtered,
    IgnoredByBase,
    Failed(String),
}

impl Change {
    pub fn text(&self, side: Side) -> Option<&Arc<Text>> {
        match side {
            Side::Old => self.old.as_ref(),
            Side::New => self.new.as_ref(),
        }
    }

    /// Names a side's text.
    pub fn version(&self, side: Side) -> Option<Digest> {
        self.text(side).map(|text| text.version().digest())
    }

    pub fn old_path(&self) -> &str {
        self.renamed_from.as_deref().unwrap_or(&self.path)
    }

    /// "added", "deleted", "renamed from …" or "modified".
    pub fn kind(&self) -> String {
        match (&self.renamed_from, &self.old, &self.new) {
            (Some(path), ..) => format!("renamed from {}", text::one_line(path)),
            (_, None, Some(_)) => "added".into(),
            (_, Some(_), None) => "deleted".into(),
            _ => "modified".into(),
        }
    }

    pub fn added_lines(&self) -> impl Iterator<Item = usize> {
        self.hunks.iter().flat_map(|hunk| hunk.new.clone())
    }

    pub fn adds(&self, line: usize) -> bool {
        let at = self.hunks.partition_point(|hunk| hunk.new.end <= line);
        self.hunks.get(at).is_some_and(|hunk| hunk.new.contains(&line))
    }

    pub(super) fn diff(&mut self) {
        let [old, new] =
            [&self.old, &self.new].map(|side| side.iter().flat_map(|text| text.lines()).collect::<Vec<_>>());
        self.hunks = text::hunks(&old, &new);
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binary => f.write_str("binary"),
            Self::TooLarge => write!(f, "larger than {} MiB", MAX_FILE_BYTES >> 20),
            Self::Symlink => f.write_str("a symbolic link"),
            Self::Repository => f.write_str("a submodule or nested repository"),
            Self::Filtered => f.write_str("under a git filter, so its plain text may be secret"),
            Self::IgnoredByBase => f.write_str("untracked, and ignored by the base's rules"),
            Self::Failed(cause) => write!(f, "could not be read: {cause}"),
        }
    }
}
