//! The outcome of a review: what was found, and an account of every changed file.

use serde::{Deserialize, Serialize};

use super::{Finding, Severity};
use crate::text::Digest;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub base: String,
    pub head: String,
    pub summary: String,
    /// The models that read something.
    pub models: Vec<String>,
    /// The most serious first.
    pub findings: Vec<Finding>,
    pub dropped: Vec<Dropped>,
    pub files: Vec<FileOutcome>,
    /// Things that the user should know and that are no finding.
    pub notes: Vec<String>,
    pub usage: Spend,
    /// How many changed definitions and hunks a model had to judge, now or earlier.
    pub units: usize,
    /// How many of them an earlier review had already judged.
    pub reused: usize,
    pub cancelled: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dropped {
    pub title: String,
    pub reason: String,
    pub path: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileOutcome {
    pub path: String,
    pub status: FileStatus,
    pub reason: Option<String>,
    /// The version that this is said of. `None` for a deleted or unreadable file.
    pub version: Option<Digest>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileStatus {
    Reviewed,
    Skipped,
    Failed,
}

/// What the requests of one run came to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    pub requests: u64,
    /// Cached tokens included.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// In US dollars, if every model's price is known.
    pub cost: Option<f64>,
}

impl Dropped {
    pub const BY_VERDICT: &str = "the verifier rejected it";
    pub const BY_DISMISSAL: &str = "dismissed";

    pub fn is_by_verdict(&self) -> bool {
        self.reason.starts_with(Self::BY_VERDICT)
    }

    pub fn is_by_dismissal(&self) -> bool {
        self.reason.starts_with(Self::BY_DISMISSAL)
    }
}

impl FileOutcome {
    /// The reason for a file that a cancelled review didn't reach.
    pub const CANCELLED: &str = "the review was cancelled";
}

impl Review {
    pub fn is_complete(&self) -> bool {
        !self.cancelled && self.files_with(FileStatus::Failed).next().is_none()
    }

    /// Whether "No issues found" may be said: a model read something, and nothing was missed or held back.
    pub fn is_clean(&self) -> bool {
        self.is_complete()
            && self.findings.is_empty()
            && self.files_with(FileStatus::Reviewed).next().is_some()
    }

    pub fn fails_at(&self, level: Severity) -> bool {
        self.findings.iter().any(|finding| finding.fails_at(level))
    }

    pub fn files_with(&self, status: FileStatus) -> impl Iterator<Item = &FileOutcome> {
        self.files.iter().filter(move |file| file.status == status)
    }

    /// Puts the lists in their one order, whatever order the work ended in.
    pub fn sort(&mut self) {
        let key = |f: &Finding| {
            (f.severity, f.pre_existing, f.path().to_owned(), f.anchor.lines.start, f.title.clone())
        };
        self.findings.sort_by_cached_key(key);
        self.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.dropped.sort_by(|a, b| (&a.path, &a.title).cmp(&(&b.path, &b.title)));
        self.dropped.dedup();
    }
}
