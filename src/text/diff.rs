//! The one line diff, for files and buffers alike.

use std::hash::Hash;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::Lines;

/// Past this, the rest is taken as replaced. That diff is still right, only not the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

/// Old lines that new lines replace. Either run may be empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub old: Lines,
    pub new: Lines,
}

/// One line of a whole-file diff.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Row {
    Same { old: usize, new: usize },
    Removed { old: usize },
    Added { new: usize },
}

impl Row {
    pub fn old_line(self) -> Option<usize> {
        match self {
            Self::Same { old, .. } | Self::Removed { old } => Some(old),
            Self::Added { .. } => None,
        }
    }

    pub fn new_line(self) -> Option<usize> {
        match self {
            Self::Same { new, .. } | Self::Added { new } => Some(new),
            Self::Removed { .. } => None,
        }
    }

    pub fn is_changed(self) -> bool {
        !matches!(self, Self::Same { .. })
    }
}

pub fn hunks<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for op in
        similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + PATIENCE))
    {
        let (old_end, new_end) = (old_at + op.old_range().len(), new_at + op.new_range().len());
        match hunks.last_mut() {
            _ if op.tag() == DiffTag::Equal => {}
            Some(last) if last.old.end == old_at => (last.old.end, last.new.end) = (old_end, new_end),
            _ => hunks.push(Hunk { old: old_at..old_end, new: new_at..new_end }),
        }
        (old_at, new_at) = (old_end, new_end);
    }
    hunks
}

/// Every line of both sides in diff order, given the new side's length.
pub fn rows(hunks: &[Hunk], new_len: usize) -> Vec<Row> {
    let same = |old: usize, new: Lines| (old..).zip(new).map(|(old, new)| Row::Same { old, new });
    let mut rows = Vec::with_capacity(new_len);
    let (mut old, mut new) = (0, 0);
    for hunk in hunks {
        rows.extend(same(old, new..hunk.new.start));
        rows.extend(hunk.old.clone().map(|old| Row::Removed { old }));
        rows.extend(hunk.new.clone().map(|new| Row::Added { new }));
        (old, new) = (hunk.old.end, hunk.new.end);
    }
    rows.extend(same(old, new..new_len));
    rows
}
