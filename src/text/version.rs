//! What is remembered of a text: enough to follow its lines, and none of its words.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Digest, Hunk, Lines, hunks};

/// A hash for each line of a text.
///
/// It serializes as its digest alone, because many findings share one version.
/// Whoever stores it keeps [`Version::to_bytes`] under that digest.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Version {
    digest: Digest,
    #[serde(skip)]
    lines: Arc<[u64]>,
}

impl Version {
    pub fn of<T: AsRef<[u8]>>(lines: impl IntoIterator<Item = T>) -> Self {
        let hashes = lines.into_iter().map(|line| xxh3_64(line.as_ref()));
        Self::from_bytes(hashes.map(u64::to_le_bytes).collect::<Vec<_>>().as_flattened())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let lines = bytes.as_chunks().0.iter().map(|&hash| u64::from_le_bytes(hash)).collect();
        Self { digest: Digest::of([bytes]), lines }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.lines.iter().flat_map(|hash| hash.to_le_bytes()).collect()
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn lines(&self) -> &[u64] {
        &self.lines
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl std::fmt::Debug for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.digest.fmt(f)
    }
}

/// Where the lines of one version are in another.
#[derive(Debug, Clone)]
pub struct LineMap {
    hunks: Vec<Hunk>,
}

impl LineMap {
    pub fn between(from: &Version, to: &Version) -> Self {
        Self::new(if from == to { Vec::new() } else { hunks(from.lines(), to.lines()) })
    }

    pub fn new(hunks: Vec<Hunk>) -> Self {
        Self { hunks }
    }

    /// The line's new place, or the hunk that took it away.
    pub fn line(&self, line: usize) -> Result<usize, &Hunk> {
        match self.hunks[..self.hunks.partition_point(|hunk| hunk.old.start <= line)].last() {
            None => Ok(line),
            Some(hunk) if line < hunk.old.end => Err(hunk),
            Some(hunk) => Ok(hunk.new.end + (line - hunk.old.end)),
        }
    }

    /// The line's new place, or the nearest to it in what replaced it.
    pub fn nearest(&self, line: usize) -> usize {
        self.line(line).unwrap_or_else(|hunk| {
            hunk.new.start + (line - hunk.old.start).min(hunk.new.len().saturating_sub(1))
        })
    }

    /// The new lines between the nearest survivors before and after `lines`.
    pub fn window(&self, lines: &Lines) -> Lines {
        let start = match lines.start.checked_sub(1) {
            None => 0,
            Some(before) => self.line(before).map_or_else(|hunk| hunk.new.start, |line| line + 1),
        };
        start..self.line(lines.end).unwrap_or_else(|hunk| hunk.new.end)
    }
}
