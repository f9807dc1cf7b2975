//! `proofmark dismiss`.

use anyhow::Result;

use super::{Exit, output};
use crate::finding::Dismissal;
use crate::text::one_line;
use crate::workspace::{Workspace, pick};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The finding; the start of its id is enough
    #[arg(required_unless_present = "list")]
    id: Option<String>,
    /// Why it is no problem
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Also add a rule to REVIEW.md never to flag its kind
    #[arg(long, conflicts_with = "undo")]
    never: bool,
    /// Take the dismissal back
    #[arg(long, conflicts_with = "reason")]
    undo: bool,
    /// List what has been dismissed
    #[arg(long, exclusive = true)]
    list: bool,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit> {
    let workspace = super::workspace()?;
    let Some(id) = arguments.id else { return list(&workspace) };
    let (verb, finding) = if arguments.undo {
        let (finding, had_rule) = workspace.restore(&id)?;
        (if had_rule { "Took its rule out of REVIEW.md, and restored" } else { "Restored" }, finding)
    } else {
        let finding = pick(&workspace.stored()?.unwrap_or_default().findings, &id)?.clone();
        if arguments.never {
            workspace.never_flag(finding.clone(), arguments.reason)?;
            ("Added a rule to REVIEW.md, for you to commit, and dismissed", finding)
        } else {
            workspace.dismiss(finding.clone(), arguments.reason)?;
            ("Dismissed", finding)
        }
    };
    output::print(&format!("{verb} {}: {}\n", finding.id, one_line(&finding.title)))?;
    Ok(Exit::Success)
}

fn list(workspace: &Workspace) -> Result<Exit> {
    let line = |Dismissal { finding, reason }: Dismissal| {
        let because = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
        one_line(&format!("{} {}: {}{because}", finding.id, finding.path(), finding.title)) + "\n"
    };
    let lines: String = workspace.dismissals()?.into_iter().map(line).collect();
    output::print(if lines.is_empty() { "Nothing has been dismissed.\n" } else { &lines })?;
    Ok(Exit::Success)
}
