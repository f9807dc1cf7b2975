//! Pairing deleted files with added ones, whether or not git has been told of the move.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::Change;
use crate::paths::split;
use crate::text::Text;

/// A line that so many deleted files hold, such as a licence header, identifies none of them.
const COMMON: usize = 64;

/// Folds each deleted file into the added file that shares at least half of its lines.
pub(super) fn pair(changes: &mut Vec<Change>) {
    let mut taken = HashSet::new();
    let mut folded = HashSet::new();
    for (deleted, added) in candidates(changes) {
        if !folded.contains(&deleted) && taken.insert(added) {
            folded.insert(deleted);
            changes[added].renamed_from = Some(changes[deleted].path.clone());
            let old = changes[deleted].old.take();
            changes[added].old = old;
        }
    }
    let mut positions = 0..;
    changes.retain(|_| positions.next().is_some_and(|at| !folded.contains(&at)));
}

/// Pairs of positions in `changes`, best first.
fn candidates(changes: &[Change]) -> Vec<(usize, usize)> {
    let mut holders = HashMap::<&str, Vec<usize>>::new();
    let mut sizes = HashMap::new();
    for (at, change) in changes.iter().enumerate() {
        if let (Some(old), None) = (&change.old, &change.new) {
            let features = features(old);
            sizes.insert(at, features.len());
            for feature in features {
                holders.entry(feature).or_default().push(at);
            }
        }
    }
    let mut pairs = Vec::new();
    for (added, change) in changes.iter().enumerate().filter(|_| !holders.is_empty()) {
        let (None, Some(new)) = (&change.old, &change.new) else { continue };
        let features = features(new);
        let (mut shared, mut common) = (HashMap::<usize, usize>::new(), 0);
        for files in features.iter().filter_map(|feature| holders.get(feature)) {
            if files.len() > COMMON {
                common += 1;
            } else {
                for &file in files {
                    *shared.entry(file).or_default() += 1;
                }
            }
        }
        for (deleted, lines) in shared {
            let percent = (lines + common) * 100 / features.len().max(sizes[&deleted]);
            let same_name = split(&changes[deleted].path).1 == split(&change.path).1;
            if percent >= 50 {
                pairs.push((Reverse((percent, same_name)), deleted, added));
            }
        }
    }
    pairs.sort_unstable();
    pairs.into_iter().map(|(_, deleted, added)| (deleted, added)).collect()
}

/// The distinct lines that hold a word.
fn features(text: &Text) -> HashSet<&str> {
    text.lines().filter(|line| line.contains(char::is_alphanumeric)).collect()
}
