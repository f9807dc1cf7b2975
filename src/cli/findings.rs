//! `proofmark findings`.

use anyhow::{Context, Result};

use super::Exit;
use super::output::{self, Format};
use crate::report::Age;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    let workspace = super::workspace()?;
    let review = workspace.findings()?.context("this branch has no review yet; run `proofmark review`")?;
    output::review(&review, arguments.format, Age::Stored)?;
    Ok(output::exit(&review, workspace.config(&[])?.settings.fail_on))
}
