//! `proofmark dismiss`.

use anyhow::Result;

use super::{Exit, output};
use crate::text::one_line;
use crate::workspace::pick;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The finding; the start of its id is enough
    id: String,
    /// Why it is no problem
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Also add a rule to REVIEW.md never to flag its kind
    #[arg(long, conflicts_with = "undo")]
    never: bool,
    /// Take the dismissal back
    #[arg(long, conflicts_with = "reason")]
    undo: bool,
}

pub(super) fn run(arguments: Arguments) -> Result<Exit> {
    let workspace = super::workspace()?;
    let (verb, finding) = if arguments.undo {
        ("Restored", workspace.restore(&arguments.id)?)
    } else {
        let finding = pick(&workspace.stored()?.unwrap_or_default().findings, &arguments.id)?.clone();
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
