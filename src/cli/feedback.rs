//! `proofmark feedback`: what became of the findings on a pull request, and which kinds are noise.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Exit, block_on, output};
use crate::config::Environment;
use crate::eval::Case;
use crate::finding::{Category, Severity};
use crate::github::{Fate, Fingerprint, Pull, Remote};
use crate::text::{self, count, one_line};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The pull request
    #[arg(value_name = "N")]
    number: u64,
    /// The JSON Lines file to keep [default: proofmark/feedback.jsonl in the git directory]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Also turn people's comments and disputed findings into cases for `eval`
    #[arg(long, value_name = "FOLDER", num_args = 0..=1, default_missing_value = "evals")]
    cases: Option<PathBuf>,
}

/// One line of the log. This is a stored format.
#[derive(Serialize, Deserialize)]
struct Entry {
    pull: String,
    author: String,
    id: String,
    path: String,
    title: String,
    category: Category,
    severity: Severity,
    outcome: Fate,
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    let repository = super::workspace()?.repository;
    let (history, pull) = block_on(async {
        let pull =
            Pull::numbered(Remote::all(&repository)?, arguments.number, &Environment::current()).await?;
        anyhow::Ok((pull.history().await?, pull))
    })??;
    let head = pull.snapshot(&repository, &pull.facts.head.sha)?;
    let entry = |(posted, _, thread): (Fingerprint, _, _)| Entry {
        outcome: Fate::of(&posted, thread, &history, &head),
        pull: pull.name(),
        author: pull.author().unwrap_or("ghost").into(),
        id: posted.id,
        path: posted.path,
        title: posted.title,
        category: posted.category,
        severity: posted.severity,
    };
    let fresh: Vec<Entry> = history.posted().into_iter().map(entry).collect();
    let mut lines: Vec<String> = fresh
        .iter()
        .map(|it| {
            format!("{:14}{}", format!("{:?}", it.outcome), one_line(&format!("{}: {}", it.path, it.title)))
        })
        .collect();

    let log = arguments.log.clone().unwrap_or_else(|| repository.common_dir.join("proofmark/feedback.jsonl"));
    let all =
        record(&log, &pull.name(), fresh).with_context(|| format!("could not update {}", log.display()))?;
    lines.push(format!(
        "\nOf {} in {}, these were disputed, intentional or ignored:",
        count(all.len(), "finding"),
        log.display()
    ));
    lines.extend(noisiest(&all, "By category", |it| it.category.to_string()));
    lines.extend(noisiest(&all, "By author", |it| one_line(&it.author)));
    if let Some(folder) = &arguments.cases {
        for case in Case::from_discussion(&repository, &pull, &history, &head, folder)? {
            let folder = case.folder.display();
            lines.push(if case.save()? {
                format!("Wrote {folder}")
            } else {
                format!("Kept {folder}; delete it to have it written anew")
            });
        }
    }
    output::print(&(lines.join("\n").trim_start().to_owned() + "\n"))?;
    Ok(Exit::Success)
}

/// Replaces one pull request's lines, in one step, and gives all the entries.
fn record(log: &Path, pull: &str, fresh: Vec<Entry>) -> Result<Vec<Entry>> {
    let bytes = std::fs::read(log)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(Vec::new()) } else { Err(error) })?;
    let (mut lines, mut entries) = (Vec::new(), Vec::new());
    for (at, line) in text::decode(&bytes).lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let entry: Entry = serde_json::from_str(line)
            .with_context(|| format!("line {} can't be read; mend or remove it", at + 1))?;
        if entry.pull != pull {
            lines.push(format!("{line}\n"));
            entries.push(entry);
        }
    }
    lines.extend(fresh.iter().map(|entry| format!("{}\n", serde_json::json!(entry))));
    let log = log.canonicalize().or_else(|_| std::path::absolute(log))?;
    let folder = log.parent().context("it is no file")?;
    std::fs::create_dir_all(folder)?;
    let mut copy = tempfile::NamedTempFile::new_in(folder)?;
    copy.write_all(lines.concat().as_bytes())?;
    copy.persist(log)?;
    Ok(entries.into_iter().chain(fresh).collect())
}

fn noisiest(entries: &[Entry], title: &str, kind: impl Fn(&Entry) -> String) -> Vec<String> {
    let mut counts = BTreeMap::<String, (usize, usize)>::new();
    for entry in entries {
        let (noise, all) = counts.entry(kind(entry)).or_default();
        (*noise, *all) = (*noise + usize::from(entry.outcome.is_noise()), *all + 1);
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, (noise, all))| std::cmp::Reverse((*noise, noise * 100 / all)));
    let rows = counts.iter().take(10).map(|(name, (noise, all))| format!("  {name:24}{noise} of {all}"));
    [title.to_owned()].into_iter().chain(rows).collect()
}
