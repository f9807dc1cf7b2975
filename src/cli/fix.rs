//! `proofmark fix`.

use anyhow::Result;

use super::{Exit, output};
use crate::finding::Finding;
use crate::text::one_line;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The findings to fix; the start of an id is enough
    #[arg(value_name = "ID", required_unless_present = "all")]
    ids: Vec<String>,
    /// Apply every fix
    #[arg(long, conflicts_with = "ids")]
    all: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    let fixed = super::workspace()?.fix((!arguments.all).then_some(&arguments.ids))?;
    let line = |verb: &str, finding: &Finding| {
        one_line(&format!("{verb} {} in {}: {}", finding.id, finding.path(), finding.title)) + "\n"
    };
    let applied = fixed.applied.iter().map(|finding| line("Fixed", finding));
    let report: String = applied
        .chain(fixed.left.iter().map(|finding| line("Another fix took the lines of", finding)))
        .collect();
    output::print(if report.is_empty() { "No open finding has a fix.\n" } else { &report })?;
    Ok(Exit::Success)
}
