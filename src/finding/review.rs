//! The outcome of a review: what was found, and an account of every changed file.

use serde::{Deserialize, Serialize};

use super::{Finding, Severity};
use crate::text::Digest;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub base: String,
    pub head: String,
    pub summary: String,
    /// The summary or the walkthrough was written of code that has changed since, and may tell of it.
    #[serde(default)]
    pub has_old_summary: bool,
    /// The models that read something.
    pub models: Vec<String>,
    /// The most serious first.
    pub findings: Vec<Finding>,
    pub dropped: Vec<Dropped>,
    pub files: Vec<FileOutcome>,
    /// Things that the user should know and that are no finding.
    pub notes: Vec<String>,
    /// Trouble on this machine, which is neither stored nor published.
    #[serde(skip)]
    pub troubles: Vec<String>,
    /// It is not of the checked-out branch, so it is not stored, and its fixes can't be applied here.
    #[serde(skip)]
    pub is_elsewhere: bool,
    /// Only if the user asked for a map.
    pub calls: Vec<Call>,
    pub usage: Spend,
    /// How many changed definitions and hunks a model had to judge, now or earlier.
    pub units: usize,
    /// How many of them an earlier review had already judged.
    pub reused: usize,
    pub cancelled: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dropped {
    /// Empty if it never got one.
    pub id: String,
    pub title: String,
    pub reason: String,
    pub path: String,
    pub by: DroppedBy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DroppedBy {
    /// Its quote was not found, the finder was not sure enough, or it repeats a check.
    Doubt,
    Verdict,
    Dismissal,
    /// A cap or the severity floor. It is real, but not shown.
    Limit,
}

/// A use of a changed definition. Each end is a name and its file, in words.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Call {
    pub changed: String,
    pub caller: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileOutcome {
    pub path: String,
    pub status: FileStatus,
    pub reason: Option<String>,
    /// The version that this is said of. `None` for a deleted or unreadable file.
    pub version: Option<Digest>,
    /// The version that it was compared with.
    pub base_version: Option<Digest>,
    /// What changed in it, as the finder put it.
    pub summary: Option<String>,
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
    pub fn new(finding: &Finding, by: DroppedBy, reason: String) -> Self {
        Self { id: finding.id.clone(), title: finding.title.clone(), reason, path: finding.cause.clone(), by }
    }

    /// Stands for what a limit hid in a file that has not been read again.
    pub fn hidden_earlier(path: String) -> Self {
        let (title, reason) = ("Findings of an earlier round".into(), "over a limit".into());
        Self { id: String::new(), title, reason, path, by: DroppedBy::Limit }
    }

    pub fn dismissed(finding: &Finding) -> Self {
        Self::new(finding, DroppedBy::Dismissal, format!("dismissed as {}", finding.id))
    }
}

impl FileOutcome {
    /// The reason for a file that a cancelled review didn't reach.
    pub const CANCELLED: &str = "the review was cancelled";

    pub const CHECKS_ONLY: &str = "checked without a model";

    pub fn unread(path: &str, status: FileStatus, reason: &str) -> Self {
        Self {
            path: path.into(),
            status,
            reason: Some(reason.into()),
            version: None,
            base_version: None,
            summary: None,
        }
    }

    pub fn is_of_the_same_change(&self, other: &Self) -> bool {
        (&self.path, self.version, self.base_version) == (&other.path, other.version, other.base_version)
    }
}

impl Review {
    pub fn is_complete(&self) -> bool {
        !self.cancelled && self.files_with(FileStatus::Failed).next().is_none()
    }

    /// Whether "No issues found" may be said: a model read something, and nothing was missed or held back.
    pub fn is_clean(&self) -> bool {
        self.is_complete()
            && self.findings.is_empty()
            && !self.hides_findings()
            && self.files_with(FileStatus::Reviewed).next().is_some()
            && self.files.iter().all(|file| file.reason.as_deref() != Some(FileOutcome::CHECKS_ONLY))
    }

    /// Some findings stand, though they are not shown.
    pub fn hides_findings(&self) -> bool {
        self.dropped.iter().any(|it| matches!(it.by, DroppedBy::Dismissal | DroppedBy::Limit))
    }

    pub fn remarks(&self) -> impl Iterator<Item = &String> {
        self.notes.iter().chain(&self.troubles)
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
