//! A change with known answers: two folders or two commits, and a `case.toml`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::repo::{NewSide, Repository, Side, Snapshot, Target};
use crate::text;

pub(super) const FILE: &str = "case.toml";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub folder: PathBuf,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deleted: Vec<String>,
    /// Without it, the folders `base` and `head` hold the change.
    pub origin: Option<Origin>,
    #[serde(rename = "bug", skip_serializing_if = "Vec::is_empty")]
    pub bugs: Vec<Label>,
    #[serde(rename = "false_alarm", skip_serializing_if = "Vec::is_empty")]
    pub false_alarms: Vec<Label>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    /// Relative to the case's folder.
    pub repository: PathBuf,
    /// The change is what `head` has made of its merge base with this.
    pub base: String,
    pub head: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Label {
    pub about: String,
    /// A match holds a word of each group. With none, it must share enough words with `about`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<Vec<String>>,
    /// A match is near one of these.
    pub places: Vec<Place>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Place {
    pub path: String,
    /// Text that stands on one line alone, in place of `line`.
    pub quote: Option<String>,
    /// From 1.
    pub line: Option<usize>,
    pub end_line: Option<usize>,
    #[serde(default)]
    pub side: Side,
}

impl Case {
    /// The case in a folder, or else those in the folders inside it.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let inside = fs::read_dir(folder)
            .with_context(|| format!("could not read {}; name a folder of cases", folder.display()))?;
        let mut folders: Vec<PathBuf> = if folder.join(FILE).exists() {
            vec![folder.into()]
        } else {
            inside.flatten().map(|it| it.path()).collect()
        };
        folders.retain(|folder| folder.join(FILE).exists());
        folders.sort();
        ensure!(!folders.is_empty(), "{} holds no {FILE}; name a folder of cases", folder.display());
        let load = |folder: PathBuf| {
            let case: Self = toml::from_str(&text::decode(&fs::read(folder.join(FILE))?))
                .with_context(|| folder.join(FILE).display().to_string())?;
            let folder = std::path::absolute(folder)?;
            Ok(Self { name: folder.file_name().unwrap_or_default().display().to_string(), folder, ..case })
        };
        folders.into_iter().map(load).collect()
    }

    /// False if there is a case there already, which may have been edited.
    pub fn save(&self) -> Result<bool> {
        let is_new = !self.folder.join(FILE).exists();
        if is_new {
            fs::create_dir_all(&self.folder)?;
            fs::write(self.folder.join(FILE), toml::to_string(self)?)?;
        }
        Ok(is_new)
    }

    /// The case with a line for each quote, its change, and the folder that holds a made-up repository.
    pub(super) fn prepare(mut self) -> Result<(Self, Snapshot, Option<TempDir>)> {
        let (repository, base, head, scratch) =
            if let Some(Origin { repository, base, head }) = self.origin.clone() {
                (Repository::discover(&self.folder.join(repository))?, base, head, None)
            } else {
                let scratch = TempDir::with_prefix("proofmark-eval-")?;
                (self.commit_in(scratch.path())?, "HEAD~".into(), "HEAD".into(), Some(scratch))
            };
        let snapshot = repository.snapshot(&Target {
            base: Some(base),
            new: NewSide::Commit(head),
            ..Target::default()
        })?;
        ensure!(
            !snapshot.changes.is_empty(),
            "it changes nothing; put the files before the change in `base/`, and those that it adds or alters in `head/`"
        );
        for place in self
            .bugs
            .iter_mut()
            .chain(&mut self.false_alarms)
            .flat_map(|label| &mut label.places)
            .filter(|it| it.line.is_none())
        {
            let quote = place
                .quote
                .as_deref()
                .with_context(|| format!("a place in {} has neither `quote` nor `line`", place.path))?;
            let text = snapshot.read(&place.path, place.side).unwrap_or_default();
            let [line] =
                (0..text.len()).filter(|&line| text.line(line).contains(quote)).collect::<Vec<_>>()[..]
            else {
                bail!("`{quote}` must stand on exactly one line of {}", place.path);
            };
            place.line = Some(line + 1);
        }
        Ok((self, snapshot, scratch))
    }

    fn commit_in(&self, folder: &Path) -> Result<Repository> {
        let repository = Repository::create(folder)?;
        copy(&self.folder.join("base"), folder)?;
        repository.commit_all("Start")?;
        copy(&self.folder.join("head"), folder)?;
        for path in &self.deleted {
            repository.run(&["rm", "--quiet", "--force", "--", path])?;
        }
        repository.commit_all(if self.message.is_empty() { "Change" } else { &self.message })?;
        Ok(repository)
    }
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    let files = ignore::WalkBuilder::new(from)
        .standard_filters(false)
        .filter_entry(|it| it.file_name() != ".git")
        .build();
    for entry in files.filter(|_| from.exists()) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        match entry.file_type() {
            Some(kind) if kind.is_dir() => fs::create_dir_all(target)?,
            Some(kind) if kind.is_file() => fs::write(target, fs::read(entry.path())?)?,
            _ => {}
        }
    }
    Ok(())
}
