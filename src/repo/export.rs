//! Writing the new side of a snapshot out as files.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{Side, Snapshot};
use crate::paths::folders_above;
use crate::text::Text;

impl Snapshot {
    /// Into a new folder. Changed files that can't be read as text stay as they are in the last commit.
    pub fn export(&self, folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        fs::create_dir(folder)?;
        let (git, _index) = self.repository().git.with_index_of(&self.head)?;
        git.bytes(&["checkout-index", "--all", &format!("--prefix={}/", folder.display())])?;
        let (repository, committed) = (self.repository(), self.repository().tree(&self.head));
        let differing = repository.git.difference(self.base(), Some(&self.head))?;
        let unwanted = repository
            .git
            .files(&self.head)?
            .into_iter()
            .map(|(path, _)| path)
            .filter(|path| !is_wanted(path));
        let changed =
            self.changes.iter().flat_map(|change| [change.old_path(), &change.path]).map(str::to_owned);
        let paths: BTreeSet<String> = changed.chain(differing.into_keys()).chain(unwanted).collect();
        for path in paths
            .iter()
            .filter(|path| !is_wanted(path) || self.change(path).is_none_or(|it| it.unreadable.is_none()))
        {
            // A link of the branch's could lead the write anywhere.
            if folders_above(path).chain([path.as_str()]).any(|part| folder.join(part).is_symlink()) {
                continue;
            }
            let (file, text) = (folder.join(path), self.read(path, Side::New).filter(|_| is_wanted(path)));
            let is_the_text = |other: Option<Text>| {
                other.zip(text.as_ref()).is_some_and(|(other, text)| other.as_str() == text.as_str())
            };
            // A file that holds the text also has its encoding, line ends and mode, which the text has lost.
            let is_on_disk =
                is_the_text(repository.read(path).ok().flatten().and_then(|bytes| Text::decode(&bytes)));
            if !is_on_disk && is_the_text(committed.read(path)?) {
                continue;
            }
            if file.is_file() {
                fs::remove_file(&file)?;
            }
            let Some(text) = text else { continue };
            if file.is_dir() {
                fs::remove_dir_all(&file)?;
            }
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
            if is_on_disk {
                fs::copy(repository.root().join(repository.file_of(path)), &file).map(drop)?;
            } else {
                fs::write(&file, text.as_str())?;
            }
        }
        Ok(())
    }
}
