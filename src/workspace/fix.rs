//! Applying fixes to the files on disk.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use tempfile::NamedTempFile;

use super::{Workspace, pick};
use crate::finding::{Finding, Fix, Follower};
use crate::text::{self, Layout};

#[derive(Debug, Default)]
pub struct Fixed {
    pub applied: Vec<Finding>,
    /// Those whose fix overlaps one that was applied.
    pub left: Vec<Finding>,
}

/// A file as it was when its fixes were worked out.
pub(super) struct Original {
    bytes: Vec<u8>,
    /// In UTF-8, if the file is in UTF-16.
    pub layout: Layout,
}

impl Workspace {
    /// Applies the fixes of the findings with these ids, or all that there are.
    pub fn fix(&self, ids: Option<&[String]>) -> Result<Fixed> {
        let stored =
            self.stored()?.context("this branch has no review yet; run `proofmark review`")?.findings;
        let mut originals = HashMap::new();
        let mut follower = Follower::new(|path: &str| {
            let original = Original::new(self.repository.read_even_if_sparse(path)?);
            Some(originals.entry(path.to_owned()).or_insert(original).layout.version().clone())
        });
        let open = follower.findings(stored.iter());
        drop(follower);
        let is_checked_out = |fix: &Fix| {
            fix.edits
                .iter()
                .all(|edit| self.repository.root().join(self.repository.file_of(&edit.anchor.path)).exists())
        };
        let chosen: Vec<&Finding> = match ids {
            Some(ids) => ids.iter().map(|id| pick(&open, id).and_then(fixable)).collect::<Result<_>>()?,
            None => open.iter().filter(|it| it.fix.as_ref().is_some_and(is_checked_out)).collect(),
        };
        let (fix, applied) = Fix::combine(chosen.iter().copied());

        // Every file is written out before any is replaced, so that a full disk changes nothing.
        let mut staged = Vec::new();
        for (path, edits) in fix.by_file() {
            let (original, file) =
                (&originals[path], self.repository.root().join(self.repository.file_of(path)));
            let copy = stage(&file, &original.encode(original.layout.apply(&edits)))
                .with_context(|| format!("could not write {path}"))?;
            staged.push((path, file, copy));
        }
        for (path, ..) in &staged {
            let is_as_read =
                self.repository.read(path).ok().flatten().as_ref() == Some(&originals[*path].bytes);
            ensure!(is_as_read, "{path} changed just now; nothing was written, so try again");
        }
        for (path, file, copy) in staged {
            copy.persist(file).with_context(|| format!("could not replace {path}"))?;
        }
        let left = chosen.into_iter().filter(|finding| !applied.contains(finding)).cloned().collect();
        Ok(Fixed { applied: applied.into_iter().cloned().collect(), left })
    }
}

fn fixable(finding: &Finding) -> Result<&Finding> {
    match (&finding.fix, finding.stale) {
        (Some(_), _) => Ok(finding),
        (None, true) => {
            bail!("the lines of {} have changed since the review; run `proofmark review` again", finding.id)
        }
        (None, false) => {
            bail!("{} has no fix that can be applied; edit {} by hand", finding.id, finding.path())
        }
    }
}

/// A copy beside `file`, with its mode and owner, ready to take its place in one step.
pub(super) fn stage(file: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let metadata = file.metadata().context("it is not checked out")?;
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    let mut copy = NamedTempFile::with_prefix_in(".proofmark-", file.parent().context("it has no folder")?)?;
    copy.write_all(bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away. For anyone else the new file is theirs, as after any editor's save.
        fchown(copy.as_file(), Some(metadata.uid()), Some(metadata.gid())).ok();
    }
    copy.as_file().set_permissions(metadata.permissions())?;
    copy.as_file().sync_all()?;
    Ok(copy)
}

impl Original {
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        let layout = if utf_16(&bytes).is_some() {
            Layout::new(text::decode(&bytes).into_owned())
        } else {
            Layout::new(bytes.clone())
        };
        Self { bytes, layout }
    }

    pub(super) fn encode(&self, edited: Vec<u8>) -> Vec<u8> {
        let Some(to_bytes) = utf_16(&self.bytes) else { return edited };
        format!("\u{feff}{}", text::decode(&edited)).encode_utf16().flat_map(to_bytes).collect()
    }
}

/// How to write a code unit, if the file is in UTF-16.
fn utf_16(bytes: &[u8]) -> Option<fn(u16) -> [u8; 2]> {
    match Encoding::for_bom(bytes)?.0 {
        encoding if encoding == UTF_16LE => Some(u16::to_le_bytes),
        encoding if encoding == UTF_16BE => Some(u16::to_be_bytes),
        _ => None,
    }
}
