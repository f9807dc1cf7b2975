//! The labels of AACR-Bench (alibaba/aacr-bench) as cases.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{Case, Label, Origin, Place};
use crate::github::Remote;
use crate::repo::{Repository, Side};

#[derive(Deserialize)]
struct Sample {
    #[serde(rename = "githubPrUrl")]
    url: String,
    /// The base branch's tip, which is often not where the change began.
    source_commit: String,
    target_commit: String,
    comments: Vec<Comment>,
}

#[derive(Deserialize)]
struct Comment {
    note: String,
    path: String,
    side: String,
    from_line: usize,
    to_line: usize,
    category: String,
}

impl Case {
    /// The pull requests whose commits are in `clones`, under `OWNER/NAME`, and how many others there are.
    pub fn from_aacr(dataset: &Path, clones: &Path) -> Result<(Vec<Self>, usize)> {
        let mut cases = BTreeMap::<(String, String), Self>::new();
        for (file, is_right) in [("positive_samples.json", true), ("negative_samples.json", false)] {
            let bytes = std::fs::read(dataset.join(file)).with_context(|| {
                format!("could not read {file} in {}; name AACR-Bench's `dataset` folder", dataset.display())
            })?;
            for sample in serde_json::from_slice::<Vec<Sample>>(&bytes)
                .with_context(|| format!("{file} is not in the form that we know"))?
            {
                let Some((remote, number)) = sample
                    .url
                    .split_once("/pull/")
                    .and_then(|(home, number)| Some((Remote::parse(home)?, number)))
                else {
                    continue;
                };
                let origin = Origin {
                    repository: clones.join(remote.to_string()),
                    base: sample.source_commit,
                    head: sample.target_commit,
                };
                let name = format!("{remote}#{number}");
                let case = cases.entry((name.clone(), origin.head.clone())).or_insert(Self {
                    name,
                    origin: Some(origin),
                    ..Self::default()
                });
                // We ask for no remarks on style, so missing one is no miss.
                let labels = sample
                    .comments
                    .into_iter()
                    .filter(|it| !is_right || !it.category.starts_with("Maintainability"))
                    .map(label);
                (if is_right { &mut case.bugs } else { &mut case.false_alarms }).extend(labels);
            }
        }
        let (at_hand, others): (Vec<Self>, Vec<Self>) =
            cases.into_values().partition(|case| case.origin.as_ref().is_some_and(is_at_hand));
        Ok((at_hand, others.len()))
    }
}

/// A pull request that was force-pushed since has lost the commit that was labelled.
fn is_at_hand(Origin { repository, base, head }: &Origin) -> bool {
    let has_both =
        |it: Repository| [base, head].iter().all(|commit| matches!(it.commit(commit), Ok(Some(_))));
    repository.exists() && Repository::discover(repository).is_ok_and(has_both)
}

fn label(Comment { note, path, side, from_line, to_line, .. }: Comment) -> Label {
    let side = if side == "left" { Side::Old } else { Side::New };
    let place = Place {
        path,
        quote: None,
        line: Some(from_line.min(to_line)),
        end_line: Some(from_line.max(to_line)),
        side,
    };
    Label { about: note, words: Vec::new(), places: vec![place] }
}
