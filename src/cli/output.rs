//! Results go to standard output, and all else to standard error.

use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use clap::builder::styling::AnsiColor;

use super::Exit;
use crate::config::FailOn;
use crate::finding::Review;
use crate::report::{self, Age};
use crate::text::printable;

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
    Markdown,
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
    })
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
