//! Findings and reviews as plain values. Nothing here reads or writes.

mod anchor;
mod fix;
mod identity;
mod review;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use anchor::{Anchor, Follower, Standing};
pub use fix::{Edit, Fix};
pub use identity::{Likeness, new_id, stems, titles_agree};
pub use review::{Call, Dropped, DroppedBy, FileOutcome, FileStatus, Review, Spend};

use crate::repo::{Side, Snapshot};
use crate::text::Lines;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub id: String,
    pub title: String,
    pub body: String,
    pub severity: Severity,
    pub category: Category,
    pub confidence: f32,
    pub source: Source,
    pub verified: bool,
    pub pre_existing: bool,
    /// Where it is shown: its own lines, or for removed code the point of deletion.
    pub anchor: Anchor,
    /// For a finding about removed code, its lines in the base.
    pub removed: Option<Anchor>,
    /// The text of its lines, with credentials masked.
    pub snippet: String,
    /// The changed file that causes it, which may not be the one that shows it.
    pub cause: String,
    pub evidence: Vec<Anchor>,
    pub also_at: Vec<Anchor>,
    pub fix: Option<Fix>,
    /// Its own lines have changed since it was found.
    pub stale: bool,
    /// A verifier has found that the change to its lines mends it. It is back if that is undone.
    #[serde(default)]
    pub is_mended_by_edit: bool,
}

/// A finding that the user doesn't want to see again, anywhere in the repository.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Dismissal {
    pub finding: Finding,
    pub reason: Option<String>,
}

// Ordered from the most serious. A doc comment would be sent to models with the schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Blocker,
    Warning,
    Nit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Bug,
    Security,
    Regression,
    Performance,
    Tests,
    Docs,
    Convention,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Model,
    Check,
}

impl Finding {
    pub fn path(&self) -> &str {
        &self.anchor.path
    }

    /// The lines that it cites: in the base if it is about removed code.
    pub fn cited(&self) -> &Anchor {
        self.removed.as_ref().unwrap_or(&self.anchor)
    }

    pub fn lines(&self) -> &Lines {
        &self.cited().lines
    }

    pub fn side(&self) -> Side {
        if self.removed.is_some() { Side::Old } else { Side::New }
    }

    /// Whether it fails a review that tolerates only what is milder than `level`.
    pub fn fails_at(&self, level: Severity) -> bool {
        self.verified && !self.pre_existing && !self.stale && self.severity <= level
    }

    /// Under the names that its files have now.
    pub fn renamed(&self, snapshot: &Snapshot) -> Self {
        let mut finding = self.clone();
        for anchor in finding.anchors_mut() {
            anchor.path = snapshot.heir(&anchor.path, &anchor.version).to_owned();
        }
        let version = self.anchors().find(|anchor| anchor.path == self.cause).map(|it| it.version.clone());
        snapshot.heir(&self.cause, &version.unwrap_or_default()).clone_into(&mut finding.cause);
        finding
    }

    pub fn anchors(&self) -> impl Iterator<Item = &Anchor> {
        let edits = self.fix.iter().flat_map(|fix| &fix.edits).map(|edit| &edit.anchor);
        std::iter::once(&self.anchor)
            .chain(&self.removed)
            .chain(&self.evidence)
            .chain(&self.also_at)
            .chain(edits)
    }

    pub fn anchors_mut(&mut self) -> impl Iterator<Item = &mut Anchor> {
        let edits = self.fix.iter_mut().flat_map(|fix| &mut fix.edits).map(|edit| &mut edit.anchor);
        let places = self.removed.iter_mut().chain(&mut self.evidence).chain(&mut self.also_at);
        std::iter::once(&mut self.anchor).chain(places).chain(edits)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
