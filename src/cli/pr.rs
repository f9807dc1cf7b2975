//! `proofmark pr`.

use std::time::Instant;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::Exit;
use super::output::{self, Format};
use super::review::{How, with_progress};
use crate::config::Environment;
use crate::finding::Review;
use crate::github::{Pull, Remote};
use crate::repo::Repository;
use crate::report::{self, Age};
use crate::workspace::{Brief, Workspace};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The pull request's number or address
    #[arg(value_name = "N|URL")]
    pull: String,
    /// Post the review, as well as printing it
    #[arg(long)]
    post: bool,
    /// Request changes if a verified blocker is open
    #[arg(long, requires = "post")]
    request_changes: bool,
    /// Read only what has changed since REV [default: the last complete round]
    #[arg(long, value_name = "REV", conflicts_with = "fresh")]
    since: Option<String>,
    /// After so many rounds with new findings, post only blockers
    #[arg(long, value_name = "N", default_value_t = 3)]
    max_rounds: usize,
    /// Review it even if it is a draft
    #[arg(long)]
    drafts: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    how: How,
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    let started = Instant::now();
    let (workspace, remotes, number, _scratch) = locate(&arguments.pull)?;
    let Arguments { how, since, max_rounds, format, .. } = arguments;
    let brief = Brief {
        flags: how.layer()?,
        checks_only: how.no_model,
        testing: how.testing()?,
        fresh: how.fresh,
        since: since.clone(),
        max_rounds: *max_rounds,
    };
    let outcome = with_progress(async |events, cancel| {
        let pull = Pull::numbered(remotes, number, &Environment::current()).await?;
        if pull.facts.draft && !arguments.drafts {
            return Ok(None);
        }
        let round = workspace.round(pull, &brief, events, cancel).await?;
        let post = async |round| workspace.draft_of(round, arguments.request_changes).await?.post().await;
        let receipt = if arguments.post && !round.review.cancelled { Some(post(&round).await) } else { None };
        Ok(Some((round, receipt)))
    })?;
    let Some((round, receipt)) = outcome else {
        let note =
            format!("Pull request {number} is a draft, and was not reviewed; pass --drafts to review it.");
        if matches!(format, Format::Json | Format::Sarif) {
            output::review(&Review { notes: vec![note], ..Review::default() }, *format, Age::Stored)?;
        } else {
            output::print(&(note + "\n"))?;
        }
        return Ok(Exit::Success);
    };
    // The findings are shown even if they could not be posted.
    output::review(&round.review, *format, Age::Fresh(started.elapsed()))?;
    if let Some(receipt) = receipt.transpose().context("the review was not posted")? {
        anstream::eprintln!("{}", report::receipt(&receipt).join("\n"));
    }
    Ok(if round.is_blocked {
        Exit::Findings
    } else {
        output::exit(&round.review, round.config.settings.fail_on)
    })
}

/// Where to work, and which pull request is meant. Outside a clone of its repository, a temporary one is made.
fn locate(pull: &str) -> Result<(Workspace, Vec<Remote>, u64, Option<TempDir>)> {
    if let Ok(number) = pull.trim_start_matches('#').parse() {
        let workspace = super::workspace().context("outside a clone, give the pull request's address")?;
        let remotes = Remote::all(&workspace.repository)?;
        return Ok((workspace, remotes, number, None));
    }
    let parse = || {
        let (home, rest) = pull.rsplit_once("/pull/").filter(|_| pull.starts_with("http"))?;
        Some((Remote::parse(&format!("{home}.git"))?, rest.split(['/', '#', '?']).next()?.parse().ok()?))
    };
    let (named, number) = parse().with_context(|| {
        format!("`{pull}` is no pull request; give its number, or an address that ends in /pull/N")
    })?;
    if let Ok(workspace) = super::workspace()
        && let Some(remote) = Remote::all(&workspace.repository)?
            .into_iter()
            .find(|it| it.host == named.host && it.to_string().eq_ignore_ascii_case(&named.to_string()))
    {
        return Ok((workspace, vec![remote], number, None));
    }
    let scratch = TempDir::with_prefix("proofmark-")?;
    Repository::create(scratch.path())?;
    Ok((Workspace::open(scratch.path(), Environment::current())?, vec![named], number, Some(scratch)))
}
