//! `proofmark init`: the files that a repository needs, for the stack that it has. Nothing is overwritten.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::{Exit, output};
use crate::config::{Checklist, REPOSITORY_FILE, Rules};
use crate::paths::folders_above;
use crate::repo::Repository;
use crate::text::Text;
use crate::workspace::RULE_FILE;

const WORKFLOW: &str = ".github/workflows/proofmark.yml";
const GUIDES: [&str; 3] = ["CONTRIBUTING.md", ".github/CONTRIBUTING.md", "docs/CONTRIBUTING.md"];

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Also write a Claude Code subagent that runs Proofmark
    #[arg(long)]
    claude: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    let repository = super::workspace()?.repository;
    let listing = repository.run(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    let paths: Vec<&str> = listing.split('\0').collect();
    let rules =
        Rules::load(paths.iter().copied(), |path| Text::decode(&repository.read(path).ok()??).map(Arc::new));
    let mut stack = rules.checklists.clone();
    stack.sort_by_cached_key(|applied| {
        std::cmp::Reverse(paths.iter().filter(|path| applied.covers(path)).count())
    });
    let mut stack: Vec<&Checklist> = stack.iter().map(|applied| applied.checklist).collect();
    stack.dedup();

    let mut files = vec![
        (RULE_FILE, rule_file(&stack, GUIDES.into_iter().find(|guide| paths.contains(guide)))),
        (REPOSITORY_FILE, settings(&stack)),
        (WORKFLOW, include_str!("workflow.yml").into()),
    ];
    files.extend(
        arguments.claude.then(|| (".claude/agents/proofmark.md", include_str!("subagent.md").into())),
    );
    for (path, text) in files {
        // A sparse checkout may leave out a file that git has.
        let is_new = repository.read_even_if_sparse(path).is_none()
            && create(&repository, path, &text).with_context(|| format!("could not write {path}"))?;
        let line = match is_new {
            true if path == WORKFLOW => {
                format!("Wrote {path}; fill in its last `uses:` line, and add your model's key as a secret\n")
            }
            true => format!("Wrote {path}\n"),
            false => format!("Kept {path}, which is already there\n"),
        };
        output::print(&line)?;
    }
    Ok(Exit::Success)
}

/// False if there is one already.
fn create(repository: &Repository, path: &str, text: &str) -> Result<bool> {
    let (root, file) = (repository.root(), repository.root().join(path));
    ensure!(
        !folders_above(path).skip(1).any(|folder| root.join(folder).is_symlink()),
        "its folder is a symbolic link"
    );
    fs::create_dir_all(file.parent().unwrap_or(root))?;
    match File::create_new(file) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        file => Ok(file?.write_all(text.as_bytes()).map(|()| true)?),
    }
}

fn rule_file(stack: &[&Checklist], guide: Option<&str>) -> String {
    let names: Vec<&str> = stack.iter().take(6).map(|checklist| checklist.name.as_str()).collect();
    let lines = [
        Some("# Review rules\n\n<!-- Proofmark sends this file with every review. Add what a newcomer would get wrong here, and what not to flag. -->\n".into()),
        (!names.is_empty()).then(|| format!("- This repository uses {}.", names.join(", "))),
        guide.map(|guide| format!("- Our conventions are in `{guide}`. Read it before you report a breach of one.")),
        Some("- A change to stored data or to a public interface must keep what exists working, or say how to upgrade.".into()),
    ];
    lines.into_iter().flatten().map(|line| line + "\n").collect()
}

fn settings(stack: &[&Checklist]) -> String {
    let command = stack.iter().find_map(|checklist| checklist.tests.as_ref());
    let command =
        command.map_or("# command = [\"make\", \"test\"]".into(), |command| format!("command = {command:?}"));
    format!(
        "# Globs of files that are not reviewed. Lock files, vendored and generated files never are.\nskip = []\n\n[tests]\n# Runs only for `proofmark review --run-tests`.\n{command}\n"
    )
}
