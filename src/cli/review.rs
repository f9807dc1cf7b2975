//! `proofmark review`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::output::{self, Format};
use super::progress::Progress;
use super::{Exit, block_on};
use crate::config::{FailOn, Layer, Origin};
use crate::repo::{NewSide, Target};
use crate::report::Age;
use crate::review::Events;
use crate::workspace::{Job, Testing, Workspace};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    what: What,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    how: How,
}

/// The flags that say what to review.
#[derive(clap::Args)]
pub(super) struct What {
    /// Review only these files and folders
    paths: Vec<PathBuf>,
    /// Compare with where the branch left REV [default: the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Review the commits up to REV, and no uncommitted work
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Review only what is staged
    #[arg(long, conflicts_with = "head")]
    staged: bool,
}

/// The flags that say how to review, whatever is reviewed.
#[derive(clap::Args)]
#[command(next_help_heading = "How to review")]
pub(super) struct How {
    /// The model; repeat it for a failover chain
    #[arg(long, value_name = "PROVIDER/NAME")]
    model: Vec<String>,
    /// The model that verifies findings; repeat it for a chain [default: the same]
    #[arg(long, value_name = "PROVIDER/NAME")]
    verify_model: Vec<String>,
    /// Verifiers for each finding; with 0, findings are unverified [default: 1]
    #[arg(long, value_name = "N")]
    verify_votes: Option<u8>,
    /// How hard models are asked to think
    #[arg(long, value_parser = ["low", "medium", "high", "xhigh", "max"])]
    effort: Option<String>,
    /// The most tokens to use, input and output together [default: 2000000]
    #[arg(long, value_name = "N")]
    token_budget: Option<u64>,
    /// The mildest finding that gives exit status 1 [default: blocker]
    #[arg(long, value_enum)]
    fail_on: Option<FailOn>,
    /// Run only the checks that need no model
    #[arg(long)]
    pub no_model: bool,
    /// Send no related code with the change
    #[arg(long)]
    no_context: bool,
    /// Reuse nothing from earlier reviews
    #[arg(long)]
    pub fresh: bool,
    /// One more rule, for this run
    #[arg(long, value_name = "TEXT")]
    focus: Option<String>,
    /// Let the model run the repository's test command, which executes the branch's code
    #[arg(long)]
    run_tests: bool,
    /// Show the model what the tests printed in a run elsewhere
    #[arg(long, value_name = "FILE", conflicts_with = "run_tests")]
    test_output: Option<PathBuf>,
    /// Add a map of the changed definitions and their callers to Markdown reports
    #[arg(long)]
    map: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    let started = Instant::now();
    let workspace = super::workspace()?;
    let config = workspace.config(&[arguments.how.layer()?])?;
    let fail_on = config.settings.fail_on;
    let job = arguments.how.job(arguments.what.target(&workspace)?)?;
    let review = with_progress(async |events, cancel| workspace.review(job, config, events, cancel).await)?;
    output::review(&review, arguments.format, Age::Fresh(started.elapsed()))?;
    Ok(output::exit(&review, fail_on))
}

/// Ctrl-C stops the review, and keeps what it has found. A second one ends the program.
pub(super) fn with_progress<T>(work: impl AsyncFnOnce(Events, &CancellationToken) -> Result<T>) -> Result<T> {
    let (_progress, events) = Progress::start();
    let cancel = CancellationToken::new();
    block_on(async {
        let interrupted = async {
            while tokio::signal::ctrl_c().await.is_ok() {
                if cancel.is_cancelled() {
                    return;
                }
                cancel.cancel();
            }
            std::future::pending::<()>().await;
        };
        tokio::select! {
            outcome = work(events, &cancel) => outcome,
            () = interrupted => anyhow::bail!("interrupted"),
        }
    })?
}

impl What {
    pub(super) fn target(&self, workspace: &Workspace) -> Result<Target> {
        let inside = |path: &PathBuf| {
            let root = workspace.repository.root().display();
            workspace
                .repository
                .relative(&std::path::absolute(path)?)
                .with_context(|| format!("{} is not in the repository at {root}", path.display()))
        };
        let new = match &self.head {
            Some(revision) => NewSide::Commit(revision.clone()),
            None if self.staged => NewSide::Staged,
            None => NewSide::default(),
        };
        Ok(Target {
            base: self.base.clone(),
            new,
            paths: self.paths.iter().map(inside).collect::<Result<_>>()?,
            trusted: None,
        })
    }
}

impl How {
    pub(super) fn job(&self, target: Target) -> Result<Job> {
        Ok(Job { target, checks_only: self.no_model, fresh: self.fresh, testing: self.testing()? })
    }

    pub(super) fn testing(&self) -> Result<Testing> {
        Ok(match &self.test_output {
            Some(path) => Testing::Output(
                std::fs::read(path)
                    .with_context(|| format!("could not read the test output in {}", path.display()))?,
            ),
            None if self.run_tests => Testing::Run,
            None => Testing::None,
        })
    }

    pub(super) fn layer(&self) -> Result<Layer> {
        let chain = |models: &Vec<String>| (!models.is_empty()).then(|| models.clone());
        let values = json!({
            "model": chain(&self.model),
            "verify_model": chain(&self.verify_model),
            "verify_votes": self.verify_votes,
            "effort": self.effort,
            "token_budget": self.token_budget,
            "fail_on": self.fail_on,
            "focus": self.focus,
            "map": self.map.then_some(true),
            "related_code": self.no_context.then_some(false),
        });
        Layer::new(Origin::Flags, serde_json::from_value(values)?)
    }
}
