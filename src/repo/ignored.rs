//! A branch that loosens `.gitignore` must not get the user's private files sent with it.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Repository;
use super::listing::Entries;
use super::snapshot::Tree;
use crate::paths::{folders_above, join, split};
use crate::text::Text;

/// The untracked paths that would be ignored if the ignore files were the base's.
pub(super) fn by_base(repository: &Repository, entries: &Entries, base: &Tree) -> Result<HashSet<String>> {
    if !entries.keys().any(|path| split(path).1 == ".gitignore") {
        return Ok(HashSet::new());
    }
    let mut personal = GitignoreBuilder::new("");
    // A personal ignore file that is missing ignores nothing.
    personal.add(repository.common_dir.join("info/exclude"));
    let personal = [personal.build()?, GitignoreBuilder::new("").build_global().0];

    let mut rules = HashMap::new();
    let mut hidden = HashSet::new();
    for (path, _) in entries.iter().filter(|(_, entry)| entry.untracked) {
        for folder in folders_above(path) {
            if !rules.contains_key(folder) {
                rules.insert(folder, rules_in(base, folder)?);
            }
        }
        // Git never looks inside an ignored folder, and the nearest rule file has the last word.
        let steps = folders_above(path).skip(1).map(|folder| (folder, true)).chain([(path.as_str(), false)]);
        let ignored = steps.into_iter().any(|(step, is_folder)| {
            let files = folders_above(step).rev().map(|folder| &rules[folder]).chain(&personal);
            matches!(
                files.map(|file| file.matched(step, is_folder)).find(|rule| !rule.is_none()),
                Some(Match::Ignore(_))
            )
        });
        if ignored {
            hidden.insert(path.clone());
        }
    }
    Ok(hidden)
}

fn rules_in(base: &Tree, folder: &str) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    for line in base.read(&join(folder, ".gitignore"))?.iter().flat_map(Text::lines) {
        // Git too passes over a pattern that it can't read.
        builder.add_line(None, line).ok();
    }
    Ok(builder.build()?)
}
