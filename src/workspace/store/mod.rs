//! What is remembered of a repository, in one SQLite file that any number of processes share.
//!
//! It holds no source files: only findings, their masked snippets, and hashes.

mod file;
mod row;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow};
use rusqlite::{Connection, Transaction, TransactionBehavior, params};
use serde::{Deserialize, Serialize};

use crate::finding::{Dismissal, Review};
use crate::review::Record;
use crate::text::Digest;
use file::Open;
use row::{pack, unpack};

/// Past this size, the results and reviews that were used longest ago make room.
const MAX_BYTES: i64 = 64 << 20;
const MAX_REVIEWS: i64 = 200;
/// Rewritten with each change that an editor should show.
const STAMP: &str = "changed";

pub(super) struct Store {
    folder: PathBuf,
    max_bytes: i64,
    /// Opened when first needed, and made when first written to.
    connection: Mutex<Option<Open>>,
    notice: Mutex<Option<String>>,
}

/// Whose review it is.
#[derive(Debug, Clone)]
pub(super) struct Place {
    pub work_tree: String,
    /// Empty on a detached head.
    pub branch: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Saved {
    pub review: Review,
    /// If set, a run with these inputs would give this very review.
    pub inputs: Option<Digest>,
    /// What each finding was found against, by its id.
    #[serde(default)]
    pub bases: HashMap<String, Base>,
    /// A finding was checked again on other text than was reviewed, so its absence says nothing of that.
    #[serde(default)]
    pub has_later_verdicts: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Base {
    /// What `--base` said, if it was given.
    pub named: Option<String>,
    /// Of the file that causes the finding.
    pub version: Option<Digest>,
}

impl Store {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder, max_bytes: MAX_BYTES, connection: Mutex::default(), notice: Mutex::default() }
    }

    pub(super) fn records(&self, keys: &[Digest]) -> Result<HashMap<Digest, Record>> {
        let (mut records, mut aged) = (HashMap::new(), Vec::new());
        self.with(false, |connection| {
            let transaction = connection.transaction()?;
            let mut select = transaction
                .prepare("SELECT value, versions, used < unixepoch() - 3600 FROM records WHERE key = ?")?;
            for key in keys {
                if let Some(row) = select.query([key.to_string()])?.next()? {
                    records.extend(unpack(row).ok().map(|record| (*key, record)));
                    aged.extend(row.get::<_, bool>(2)?.then(|| key.to_string()));
                }
            }
            Ok(())
        })?;
        if !aged.is_empty() {
            let touch = "UPDATE records SET used = unixepoch() WHERE key IN (SELECT value FROM json_each(?))";
            self.write(|transaction| {
                Ok(transaction.execute(touch, [serde_json::to_string(&aged)?]).map(drop)?)
            })?;
        }
        Ok(records)
    }

    pub(super) fn keep(&self, records: Vec<(Digest, Record)>) -> Result<()> {
        let rows: Vec<_> = records
            .into_iter()
            .map(|(key, record)| Ok((key.to_string(), pack(record)?)))
            .collect::<Result<_>>()?;
        self.write(|transaction| {
            let mut insert =
                transaction.prepare("INSERT OR REPLACE INTO records VALUES (?, unixepoch(), ?, ?)")?;
            rows.iter().try_for_each(|(key, (value, versions))| {
                insert.execute(params![key, value, versions]).map(drop)
            })?;
            self.evict(transaction)
        })
    }

    pub(super) fn review(&self, place: &Place) -> Result<Option<Saved>> {
        self.with(false, |connection| saved_at(connection, place))
    }

    /// The branches that have a review in a work tree.
    pub(super) fn branches(&self, work_tree: &str) -> Result<Vec<String>> {
        self.with(false, |connection| {
            let mut select = connection.prepare("SELECT branch FROM reviews WHERE work_tree = ?")?;
            Ok(select.query_map([work_tree], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    /// Gives a branch the review that it had under a `former` name.
    pub(super) fn rename(&self, former: &str, place: &Place) -> Result<()> {
        let rename = "UPDATE OR IGNORE reviews SET branch = ? WHERE work_tree = ? AND branch = ?";
        self.write(|transaction| {
            Ok(transaction.execute(rename, [&place.branch, &place.work_tree, former]).map(drop)?)
        })
    }

    /// Replaces a review with what `update` makes of it, with no other writer in between.
    pub(super) fn update_review(
        &self,
        place: &Place,
        update: impl Fn(Option<Saved>) -> Option<Saved>,
    ) -> Result<()> {
        self.write(|transaction| {
            let Some(saved) = update(saved_at(transaction, place)?) else { return Ok(()) };
            let (value, versions) = pack(saved)?;
            let insert = "INSERT OR REPLACE INTO reviews VALUES (?, ?, unixepoch(), ?, ?)";
            transaction.execute(insert, params![place.work_tree, place.branch, value, versions])?;
            let oldest = "SELECT rowid FROM reviews ORDER BY used DESC, rowid DESC LIMIT -1 OFFSET ?";
            Ok(transaction
                .execute(&format!("DELETE FROM reviews WHERE rowid IN ({oldest})"), [MAX_REVIEWS])
                .map(drop)?)
        })?;
        self.touch()
    }

    pub(super) fn dismissals(&self) -> Result<Vec<Dismissal>> {
        self.with(false, |connection| {
            connection
                .prepare("SELECT value, versions FROM dismissals ORDER BY id")?
                .query_and_then([], unpack)?
                .collect()
        })
    }

    pub(super) fn dismissed_ids(&self) -> Result<Vec<String>> {
        self.with(false, |connection| {
            Ok(connection
                .prepare("SELECT id FROM dismissals")?
                .query_map([], |row| row.get(0))?
                .collect::<Result<_, _>>()?)
        })
    }

    pub(super) fn dismiss(&self, dismissal: Dismissal) -> Result<()> {
        let (id, (value, versions)) = (dismissal.finding.id.clone(), pack(dismissal)?);
        self.with(true, |connection| {
            // Results can be got again after a power cut. A user's decision can't.
            connection.pragma_update(None, "synchronous", "FULL")?;
            connection.execute(
                "INSERT OR REPLACE INTO dismissals VALUES (?, ?, ?)",
                params![id, value, versions],
            )?;
            Ok(connection.pragma_update(None, "synchronous", "NORMAL")?)
        })?;
        self.touch()
    }

    pub(super) fn undismiss(&self, id: &str) -> Result<()> {
        self.write(|transaction| {
            Ok(transaction.execute("DELETE FROM dismissals WHERE id = ?", [id]).map(drop)?)
        })?;
        self.touch()
    }

    pub(super) fn stamp(&self) -> Vec<u8> {
        fs::read(self.folder.join(STAMP)).unwrap_or_default()
    }

    /// Something that happened to the store and that the user should hear of, once.
    pub(super) fn take_notice(&self) -> Option<String> {
        self.notice.lock().unwrap().take()
    }

    fn touch(&self) -> Result<()> {
        fs::write(self.folder.join(STAMP), fastrand::u64(..).to_string())
            .with_context(|| format!("could not write to {}", self.folder.display()))
    }

    fn evict(&self, transaction: &Transaction) -> Result<()> {
        let size = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let oldest =
            "SELECT rowid FROM records ORDER BY used, rowid LIMIT (SELECT count(*) / 4 FROM records)";
        while transaction.query_row(size, [], |row| row.get::<_, i64>(0))? > self.max_bytes
            && transaction.execute(&format!("DELETE FROM records WHERE rowid IN ({oldest})"), [])? > 0
        {
        }
        Ok(())
    }

    fn write(&self, work: impl Fn(&Transaction) -> Result<()>) -> Result<()> {
        self.with(true, |connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            work(&transaction)?;
            Ok(transaction.commit()?)
        })
    }

    /// Where there is no store, reading gives the default.
    fn with<T: Default>(
        &self,
        create: bool,
        mut work: impl FnMut(&mut Connection) -> Result<T>,
    ) -> Result<T> {
        let mut connection = self.connection.lock().unwrap();
        let mut attempt = |open: &mut Option<Open>| {
            // The file may have been deleted or set aside under a running editor.
            if open.as_ref().is_none_or(|open| !open.is_current(&self.folder)) {
                *open = None;
                *open = file::open(&self.folder, create)?;
            }
            open.as_mut().map_or_else(|| Ok(T::default()), |open| work(&mut open.connection))
        };
        let result = match attempt(&mut connection) {
            Err(error) if file::is_damage(&error) => {
                *connection = None;
                let aside = file::set_aside(&self.folder)?;
                *self.notice.lock().unwrap() =
                    Some(format!("The store was damaged, and has been set aside as {}.", aside.display()));
                attempt(&mut connection)
            }
            result => result,
        };
        result.map_err(|error| {
            anyhow!("could not use the store in {}: {}", self.folder.display(), file::explain(&error))
        })
    }
}

fn saved_at(connection: &Connection, place: &Place) -> Result<Option<Saved>> {
    let mut select =
        connection.prepare("SELECT value, versions FROM reviews WHERE work_tree = ? AND branch = ?")?;
    // A review that can't be read is only one to be made again.
    Ok(select.query([&place.work_tree, &place.branch])?.next()?.and_then(|row| unpack(row).ok()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_results_used_longest_ago_make_room() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { max_bytes: 200_000, ..Store::new(folder.path().into()) };
        let keys: Vec<Digest> = (0..5_000).map(|n: u32| Digest::of([n.to_le_bytes()])).collect();
        for batch in keys.chunks(100) {
            store.keep(batch.iter().map(|key| (*key, Record::default())).collect()).unwrap();
        }
        let kept = store.records(&keys).unwrap();
        assert!(!kept.contains_key(&keys[0]) && kept.contains_key(&keys[4_999]));
        drop(store);
        assert!(folder.path().join(file::NAME).metadata().unwrap().len() < 300_000);
    }
}
