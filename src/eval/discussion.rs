//! Cases from a pull request: what reviewers said is to be found, and what was disputed is not.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Case, Label, Origin, Place};
use crate::github::{Fate, History, Pull};
use crate::repo::{Repository, Snapshot};

impl Case {
    /// One for each commit that was commented on, to be saved under `folder`.
    pub fn from_discussion(
        repository: &Repository,
        pull: &Pull,
        history: &History,
        head: &Snapshot,
        folder: &Path,
    ) -> Result<Vec<Self>> {
        let mut by_commit = BTreeMap::<&str, Self>::new();
        for thread in &history.threads {
            let Some((first, (commit, side, line))) = thread.notes().first().zip(thread.origin()) else {
                continue;
            };
            let label = |about: String| Label {
                about,
                words: Vec::new(),
                places: vec![Place { path: thread.path.clone(), line: Some(line), side, ..Place::default() }],
            };
            match first.fingerprints().first() {
                None if first.is_by_a_person() && Some(first.login()) != pull.author() => {
                    by_commit.entry(commit).or_default().bugs.push(label(first.body.clone()));
                }
                Some(posted) if Fate::of(posted, Some(thread), history, head) == Fate::Disputed => {
                    by_commit
                        .entry(commit)
                        .or_default()
                        .false_alarms
                        .push(label(format!("{}. {}", posted.title, posted.body)));
                }
                _ => {}
            }
        }
        let finish = |(commit, case): (&str, Self)| {
            let snapshot = pull.snapshot(repository, commit)?;
            let name = format!("pull-{}-{}", pull.facts.number, &snapshot.head[..8]);
            // Git would otherwise throw the commit away once its branch is gone.
            repository.run(&["update-ref", &format!("refs/proofmark/cases/{name}"), &snapshot.head])?;
            let folder = std::path::absolute(folder.join(&name))?;
            let up = repository
                .relative(&folder)
                .map(|inside| inside.split('/').map(|_| "..").collect::<PathBuf>());
            let origin = Origin {
                repository: up.unwrap_or_else(|| repository.root().into()),
                base: snapshot.base().into(),
                head: snapshot.head.clone(),
            };
            Ok(Self { name, folder, origin: Some(origin), tags: vec!["feedback".into()], ..case })
        };
        by_commit.into_iter().map(finish).collect()
    }
}
