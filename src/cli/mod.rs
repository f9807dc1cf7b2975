//! The command line: one file a command, and one place that turns errors into exit statuses.

mod demo;
mod dismiss;
mod doctor;
mod eval;
mod feedback;
mod findings;
mod fix;
mod init;
mod output;
mod pr;
mod progress;
mod prompt;
mod publish;
mod review;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};

use crate::config::Environment;
use crate::workspace::{COULD_NOT_RUN, Cell, Workspace, confine};

/// Reviews your branch before anyone else has to.
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUSES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUSES: &str = "\
Exit status:
  0  Complete, and nothing at the --fail-on level
  1  A verified finding at that level, which this change introduced
  2  Could not start or post
  3  Incomplete: a model failed, the budget ran out, or no model is set up";

#[derive(Subcommand)]
enum Command {
    /// Review the branch and its uncommitted work
    #[command(after_help = EXIT_STATUSES)]
    Review(review::Arguments),
    /// List the last review's findings, on today's files
    Findings(findings::Arguments),
    /// Apply the fixes of findings
    Fix(fix::Arguments),
    /// Hide a finding for good
    Dismiss(dismiss::Arguments),
    /// Post the last review's findings to the branch's pull request
    Publish(publish::Arguments),
    /// Review a pull request, leaving the checkout alone
    #[command(after_help = EXIT_STATUSES)]
    Pr(pr::Arguments),
    /// Check the repository, settings, models and GitHub login
    Doctor(review::How),
    /// Write rules, settings and a workflow for this repository
    Init(init::Arguments),
    /// Print what a review would send, and send nothing
    Prompt(prompt::Arguments),
    /// Measure the reviewer on cases with known answers
    Eval(eval::Arguments),
    /// Record what became of the findings on a pull request
    Feedback(feedback::Arguments),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    Confine(Cell),
    /// Make a small repository with real bugs, and review it
    Demo(demo::Arguments),
    /// Run the language server on standard input and output
    Lsp {
        /// Accepted for clients that pass it
        #[arg(long)]
        stdio: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Success = 0,
    Findings = 1,
    CouldNotStart = 2,
    Incomplete = 3,
}

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Review(arguments) => review::run(&arguments),
        Command::Findings(arguments) => findings::run(&arguments),
        Command::Fix(arguments) => fix::run(&arguments),
        Command::Dismiss(arguments) => dismiss::run(arguments),
        Command::Publish(arguments) => publish::run(&arguments),
        Command::Pr(arguments) => pr::run(&arguments),
        Command::Doctor(how) => doctor::run(&how),
        Command::Init(arguments) => init::run(&arguments),
        Command::Prompt(arguments) => prompt::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Feedback(arguments) => feedback::run(&arguments),
        Command::Completions { shell } => completions(shell),
        Command::Confine(cell) => return run_confined(&cell),
        Command::Demo(arguments) => demo::run(&arguments),
        Command::Lsp { .. } => serve(),
    };
    let exit = outcome.unwrap_or_else(|error| {
        output::error(&error);
        Exit::CouldNotStart
    });
    ExitCode::from(exit as u8)
}

/// Passes on the exit status of the tests.
fn run_confined(cell: &Cell) -> ExitCode {
    let code = confine(cell).inspect_err(output::error).map(|status| status.code());
    ExitCode::from(code.map_or(COULD_NOT_RUN, |code| code.and_then(|code| code.try_into().ok()).unwrap_or(1)))
}

/// The protocol needs one thread. Reviews have their own.
fn serve() -> Result<Exit> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(crate::lsp::serve(tokio::io::stdin(), tokio::io::stdout(), Environment::current()));
    runtime.shutdown_background();
    Ok(Exit::Success)
}

fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "proofmark", &mut script);
    output::print(str::from_utf8(&script)?).map(|()| Exit::Success)
}

fn workspace() -> Result<Workspace> {
    Workspace::open(&std::env::current_dir().context("the current folder is gone")?, Environment::current())
}

/// Ends without waiting for background work.
fn block_on<T>(future: impl Future<Output = T>) -> Result<T> {
    // The heavy work is on other threads, so two are enough on any machine.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let output = runtime.block_on(future);
    runtime.shutdown_background();
    Ok(output)
}
