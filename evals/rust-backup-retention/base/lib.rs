mod prune;

use std::io;

pub struct Snapshot {
    pub id: u64,
    pub taken_at: u64,
    pub pinned: bool,
}

pub trait Volume {
    fn snapshots(&self) -> io::Result<Vec<Snapshot>>;
    fn delete(&mut self, id: u64) -> io::Result<()>;
}

pub fn nightly(volume: &mut dyn Volume, keep: usize) -> io::Result<()> {
    for id in prune::expired(&volume.snapshots()?, keep) {
        volume.delete(id)?;
    }
    Ok(())
}
