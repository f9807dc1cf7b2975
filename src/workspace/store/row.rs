//! A value as a row: its JSON, and once each the versions that its anchors refer to.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Saved;
use crate::finding::{Anchor, Dismissal, Finding};
use crate::review::Record;
use crate::text::Version;

pub(super) trait Anchored: Serialize + DeserializeOwned {
    fn anchors(&mut self) -> impl Iterator<Item = &mut Anchor>;
}

impl Anchored for Record {
    fn anchors(&mut self) -> impl Iterator<Item = &mut Anchor> {
        self.anchors_mut()
    }
}

impl Anchored for Saved {
    fn anchors(&mut self) -> impl Iterator<Item = &mut Anchor> {
        self.review.findings.iter_mut().flat_map(Finding::anchors_mut)
    }
}

impl Anchored for Dismissal {
    fn anchors(&mut self) -> impl Iterator<Item = &mut Anchor> {
        self.finding.anchors_mut()
    }
}

/// Each version is its length in bytes, as eight bytes from the lowest, and then its hashes.
pub(super) fn pack(mut value: impl Anchored) -> Result<(String, Vec<u8>)> {
    let (mut seen, mut versions) = (HashSet::new(), Vec::new());
    for anchor in value.anchors().filter(|anchor| seen.insert(anchor.version.digest())) {
        let bytes = anchor.version.to_bytes();
        versions.extend((bytes.len() as u64).to_le_bytes());
        versions.extend(bytes);
    }
    Ok((serde_json::to_string(&value)?, versions))
}

/// Reads a row whose first columns are `value` and `versions`.
pub(super) fn unpack<T: Anchored>(row: &rusqlite::Row) -> Result<T> {
    let mut value: T = serde_json::from_str(row.get_ref(0)?.as_str()?)?;
    let (mut rest, mut versions) = (row.get_ref(1)?.as_blob()?, HashMap::new());
    while let Some((length, tail)) = rest.split_first_chunk() {
        let bytes;
        (bytes, rest) = tail
            .split_at_checked(u64::from_le_bytes(*length).try_into()?)
            .context("a version is cut short")?;
        let version = Version::from_bytes(bytes);
        versions.insert(version.digest(), version);
    }
    for anchor in value.anchors() {
        let version = versions
            .get(&anchor.version.digest())
            .filter(|version| version.lines().get(anchor.lines.clone()).is_some());
        anchor.version = version.context("an anchor has lost its text")?.clone();
    }
    Ok(value)
}
