use crate::Snapshot;

/// The ids of the snapshots to delete.
pub fn expired(snapshots: &[Snapshot], keep: usize) -> Vec<u64> {
    if keep == 0 {
        return Vec::new();
    }
    let mut list: Vec<_> = snapshots.iter().filter(|s| !s.pinned).collect();
    list.sort_by_key(|s| std::cmp::Reverse(s.taken_at));
    list.iter().skip(keep).map(|s| s.id).collect()
}
