//! `proofmark publish`.

use std::collections::HashMap;

use anyhow::Result;

use super::{Exit, block_on, output};
use crate::config::Environment;
use crate::report;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The pull request [default: the branch's]
    #[arg(long, value_name = "N")]
    pr: Option<u64>,
    /// Say what would go where, and post nothing
    #[arg(long)]
    dry_run: bool,
    /// Request changes if a verified blocker is open
    #[arg(long)]
    request_changes: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    let workspace = super::workspace()?;
    let lines = block_on(async {
        let draft = workspace
            .draft(arguments.pr, arguments.request_changes, &HashMap::new(), &Environment::current())
            .await?;
        anyhow::Ok(if arguments.dry_run {
            report::preview(&draft)
        } else {
            report::receipt(&draft.post().await?)
        })
    })??;
    output::print(&(lines.join("\n") + "\n"))?;
    Ok(Exit::Success)
}
