//! What is kept of a finished unit, and whether it still holds.

use serde::{Deserialize, Serialize};

use super::source::Source;
use super::tools;
use crate::finding::{Anchor, Dropped, Finding};
use crate::repo::Side;
use crate::text::{Digest, Lines};

/// A unit's result.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Record {
    /// What the finder read beyond its first message.
    pub(super) reads: Vec<Read>,
    pub(super) claims: Vec<Claim>,
    pub(super) dropped: Vec<Dropped>,
    pub(super) summary: String,
    /// The batch that the summary is of: the key of its first unit, and how many it had.
    #[serde(default)]
    pub(super) batch: (Digest, usize),
    /// A line about each file, with its path.
    pub(super) walkthrough: Vec<(String, String)>,
    pub(super) models: Vec<String>,
}

/// A finding, and what the verifier made of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Claim {
    pub finding: Finding,
    pub verdict: Verdict,
    /// The verdict holds while the text of its evidence does…
    pub evidence: Vec<Read>,
    /// …and while the units with these keys are in the change.
    pub units: Vec<Digest>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verdict {
    Confirmed,
    Rejected(String),
    /// No verifier was asked, or none answered. The cause of a failure is not kept.
    Open(#[serde(skip)] Option<String>),
}

/// Something that a result rests on. No line number is part of it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Read {
    /// Lines that must still stand together, anywhere in their file.
    Lines { path: String, side: Side, first: u64, count: usize, digest: Digest },
    /// A tool call that must still give the same answer.
    Answer { tool: String, arguments: String, digest: Digest },
    /// A run of the tests, which depends on everything.
    Tests,
}

impl Record {
    /// For the store, which keeps the versions that these refer to.
    pub fn anchors_mut(&mut self) -> impl Iterator<Item = &mut Anchor> {
        self.claims.iter_mut().flat_map(|claim| claim.finding.anchors_mut())
    }
}

impl Read {
    pub(super) fn lines(source: &Source, path: &str, side: Side, lines: Lines) -> Option<Self> {
        let text = source.snapshot.read(path, side)?;
        let first = *text.version().lines().get(lines.start)?;
        Some(Self::Lines {
            path: path.to_owned(),
            side,
            first,
            count: lines.len(),
            digest: Digest::of([text.slice(lines)]),
        })
    }

    pub(super) fn answer(tool: &str, arguments: &str, answer: &Result<String, String>) -> Self {
        let (Ok(text) | Err(text)) = answer;
        // In a listing, digits are part of a name.
        let is_number = |c: char| c.is_ascii_digit() && tool != tools::LIST_DIRECTORY;
        let digest = Digest::of(text.lines().map(|line| line.trim_start_matches(is_number)));
        Self::Answer { tool: tool.to_owned(), arguments: arguments.to_owned(), digest }
    }

    pub(super) fn holds(&self, source: &Source) -> bool {
        match self {
            Self::Tests => false,
            Self::Answer { tool, arguments, .. } => tools::run(source, tool, arguments).1 == *self,
            Self::Lines { path, side, first, count, digest } => {
                source.snapshot.read(path, *side).is_some_and(|text| {
                    let mut starts = (0..(text.len() + 1).saturating_sub(*count))
                        .filter(|&at| text.version().lines()[at] == *first);
                    starts.any(|at| Digest::of([text.slice(at..at + count)]) == *digest)
                })
            }
        }
    }
}
