//! Results go to standard output, and all else to standard error.

use std::fs::File;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use clap::builder::styling::AnsiColor;

use super::Exit;
use crate::config::{Environment, FailOn};
use crate::finding::Review;
use crate::report::{self, Age};
use crate::text::{clip, printable};

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Sarif,
    /// Annotations and a job summary, for GitHub Actions
    Github,
}

/// Colours are kept only on a terminal, and never under `NO_COLOR`.
pub(super) fn print(text: &str) -> Result<()> {
    match anstream::stdout().lock().write_all(text.as_bytes()) {
        // Whoever was reading has seen enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("could not write the output"),
    }
}

pub(super) fn review(review: &Review, format: Format, age: Age) -> Result<()> {
    print(&match format {
        Format::Text => report::text(review, age),
        Format::Json => report::json(review),
        Format::Markdown => report::markdown(review, age),
        Format::Sarif => report::sarif(review),
        Format::Github => {
            job_summary(&report::markdown(review, age))?;
            report::annotations(review, age)
        }
    })
}

fn job_summary(markdown: &str) -> Result<()> {
    // The runner throws away a summary of more than a mebibyte.
    const MAX_BYTES: usize = 1_000_000;
    let Some(path) = Environment::current().get("GITHUB_STEP_SUMMARY") else { return Ok(()) };
    let file = File::options().append(true).create(true).open(&path);
    file.and_then(|mut file| file.write_all(clip(markdown, MAX_BYTES).as_bytes()))
        .with_context(|| format!("could not write the job summary to {path}"))
}

pub(super) fn exit(review: &Review, fail_on: FailOn) -> Exit {
    match fail_on.level() {
        Some(level) if review.fails_at(level) => Exit::Findings,
        _ if review.is_complete() => Exit::Success,
        _ => Exit::Incomplete,
    }
}

pub(super) fn error(error: &anyhow::Error) {
    let style = AnsiColor::Red.on_default().bold();
    anstream::eprintln!("{style}error:{style:#} {}", printable(&format!("{error:#}")));
}
