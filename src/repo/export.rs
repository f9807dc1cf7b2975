//! Writing the new side of a snapshot out as files.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{Snapshot, folders_above};

impl Snapshot {
    /// Into a new folder. Changed files that can't be read as text stay as they are in the last commit.
    pub fn export(&self, folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        fs::create_dir(folder)?;
        let (git, _index) = self.repository().git.with_index_of(&self.head)?;
        git.bytes(&["checkout-index", "--all", &format!("--prefix={}/", folder.display())])?;
        let committed = self.repository().tree(&self.head);
        let differing = self.repository().git.difference(self.base(), Some(&self.head))?;
        let paths = self
            .changes
            .iter()
            .flat_map(|change| [change.old_path(), &change.path])
            .chain(differing.keys().map(String::as_str));
        for path in paths.filter(|path| self.change(path).is_none_or(|change| change.unreadable.is_none())) {
            let (file, text) =
                (folder.join(path), self.read(path, super::Side::New).filter(|_| is_wanted(path)));
            // A link of the branch's could lead the write anywhere.
            let is_linked = folders_above(path).chain([path]).any(|part| folder.join(part).is_symlink());
            match text {
                _ if is_linked => {}
                Some(text) if committed.read(path)?.is_some_and(|it| it.as_str() == text.as_str()) => {}
                Some(text) => fs::create_dir_all(file.parent().unwrap_or(folder))
                    .and_then(|()| fs::write(&file, text.as_str()))?,
                None if file.is_file() => fs::remove_file(file)?,
                None => {}
            }
        }
        Ok(())
    }
}
