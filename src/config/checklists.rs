//! The built-in checklists for languages and frameworks.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use crate::code::occurrences;
use crate::paths::{folders_above, is_within, join};
use crate::text::Text;

#[derive(Debug, PartialEq, Deserialize)]
pub struct Checklist {
    pub name: String,
    pub text: String,
    /// The usual command that runs a language's tests.
    pub tests: Option<Vec<String>>,
    endings: Vec<String>,
    #[serde(default)]
    manifests: Vec<String>,
    #[serde(default)]
    needs: Vec<String>,
}

/// A checklist, and the folder in which it holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Applied {
    pub checklist: &'static Checklist,
    folder: String,
}

static ALL: LazyLock<Vec<Checklist>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Table {
        row: Vec<Checklist>,
    }
    toml::from_str::<Table>(include_str!("checklists.toml")).expect("the checklists are valid").row
});

/// Those that concern any of `paths`.
pub(super) fn applied(paths: &[&str], read: &impl Fn(&str) -> Option<Arc<Text>>) -> Vec<Applied> {
    let mut applied = Vec::new();
    for checklist in ALL.iter() {
        let folders: BTreeSet<&str> = paths
            .iter()
            .filter(|path| checklist.concerns(path))
            .flat_map(|path| folders_above(path))
            .collect();
        let language =
            ALL.iter().find(|language| language.endings.contains(&checklist.endings[0])).unwrap_or(checklist);
        let is_needed = |folder: &&str| {
            let mut manifests = language
                .manifests
                .iter()
                .filter_map(|name| Some(read(&join(folder, name))?.as_str().to_lowercase()));
            manifests.any(|manifest| {
                checklist.needs.iter().any(|package| occurrences(&manifest, package).next().is_some())
            })
        };
        let holds =
            |folder: &&str| if checklist.needs.is_empty() { folder.is_empty() } else { is_needed(folder) };
        applied.extend(
            folders.into_iter().filter(holds).map(|folder| Applied { checklist, folder: folder.into() }),
        );
    }
    applied
}

impl Checklist {
    fn concerns(&self, path: &str) -> bool {
        path.rsplit_once('.').is_some_and(|(_, ending)| self.endings.iter().any(|it| it == ending))
    }
}

impl Applied {
    pub fn covers(&self, path: &str) -> bool {
        self.checklist.concerns(path) && is_within(path, &self.folder)
    }
}
