use crate::Snapshot;

/// The ids of the snapshots to delete.
pub fn expired(snapshots: &[Snapshot], keep: usize) -> Vec<u64> {
    let mut candidates: Vec<_> = snapshots.iter().filter(|s| !s.pinned).collect();
    candidates.sort_by_key(|s| std::cmp::Reverse(s.taken_at));
    candidates.iter().skip(keep).map(|s| s.id).collect()
}
