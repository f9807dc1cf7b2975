//! Opening the SQLite file, whatever state it is in and whoever else is opening it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use rusqlite::{Connection, ErrorCode};

const FORMAT: i64 = 1;
pub(super) const NAME: &str = "store.sqlite";

pub(super) struct Open {
    pub connection: Connection,
    file: Option<u64>,
}

impl Open {
    pub(super) fn is_current(&self, folder: &Path) -> bool {
        self.file.is_some() && identity(&folder.join(NAME)) == self.file
    }
}

/// `None` if there is no store, unless `create` is set.
pub(super) fn open(folder: &Path, create: bool) -> Result<Option<Open>> {
    let path = folder.join(NAME);
    if !create && !path.exists() {
        return Ok(None);
    }
    fs::create_dir_all(folder)?;
    let mut connection = Connection::open(&path)?;
    // SQLite needs files beside the store even to read it, unless it is told that nobody can write.
    if !create && connection.is_readonly("main")? && !folder.join(format!("{NAME}-wal")).exists() {
        let address = path.display().to_string().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
        connection = Connection::open(format!("file:{address}?immutable=1"))?;
    }
    connection.busy_timeout(Duration::from_secs(30))?;
    let format = || connection.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0));
    if format()? == 0 {
        // SQLite doesn't wait for other processes when it changes its journal mode.
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        if format()? == 0 {
            let schema = include_str!("schema.sql");
            connection.execute_batch(&format!(
                "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {schema} COMMIT;"
            ))?;
        }
    }
    ensure!(
        format()? == FORMAT,
        "a newer Proofmark wrote it, in format {}; upgrade Proofmark to use it",
        format()?
    );
    connection.pragma_update(None, "synchronous", "NORMAL")?;
    Ok(Some(Open { connection, file: identity(&path) }))
}

/// Without opening the file, since closing it again would release SQLite's locks.
fn identity(path: &Path) -> Option<u64> {
    #[cfg(unix)]
    return path.metadata().ok().map(|metadata| std::os::unix::fs::MetadataExt::ino(&metadata));
    // Elsewhere an open file can't be replaced.
    #[cfg(not(unix))]
    path.exists().then_some(0)
}

pub(super) fn is_damage(error: &anyhow::Error) -> bool {
    error.is::<serde_json::Error>()
        || matches!(code(error), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
}

/// The cause and the remedy, where SQLite's own words give neither.
pub(super) fn explain(error: &anyhow::Error) -> String {
    match code(error) {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            "the disk is full or failing; free some space, and try again".into()
        }
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen) => {
            "it can't be written; check that the folder is yours and the disk not full".into()
        }
        _ => format!("{error:#}"),
    }
}

fn code(error: &anyhow::Error) -> Option<ErrorCode> {
    error.downcast_ref::<rusqlite::Error>()?.sqlite_error_code()
}

/// Renames a damaged store, which may still hold dismissals that someone wants to recover.
pub(super) fn set_aside(folder: &Path) -> Result<PathBuf> {
    let name = format!("damaged-{}.sqlite", SystemTime::UNIX_EPOCH.elapsed()?.as_millis());
    for suffix in ["-wal", "-shm", ""] {
        let file = folder.join(format!("{NAME}{suffix}"));
        if file.exists() {
            fs::rename(file, folder.join(format!("{name}{suffix}")))?;
        }
    }
    Ok(folder.join(name))
}
