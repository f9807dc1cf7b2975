//! `proofmark eval`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::review::{How, with_progress};
use super::{Exit, output};
use crate::config::{Config, Environment, SET_UP_A_MODEL};
use crate::eval::{self, Case, Summary};
use crate::text::{self, count};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Cases, or folders of them
    #[arg(value_name = "FOLDER", default_value = "evals")]
    folders: Vec<PathBuf>,
    /// Take the cases from AACR-Bench's `dataset` folder
    #[arg(long, value_name = "FOLDER", requires = "clones", conflicts_with = "folders")]
    aacr: Option<PathBuf>,
    /// Where its repositories are, each as OWNER/NAME
    #[arg(long, value_name = "FOLDER", requires = "aacr")]
    clones: Option<PathBuf>,
    /// Run nothing, and compare the JSON of two runs
    #[arg(long, num_args = 2, value_names = ["BEFORE", "AFTER"], conflicts_with_all = ["folders", "aacr", "format"])]
    compare: Vec<PathBuf>,
    /// Exit with 1 if a smaller share of the bugs is found, from 0 to 1
    #[arg(long, value_name = "SHARE")]
    min_recall: Option<f64>,
    /// Exit with 1 if more findings are known false alarms, or are in clean cases
    #[arg(long, value_name = "N")]
    max_false_alarms: Option<usize>,
    /// Cases at once
    #[arg(long, value_name = "N", default_value = "4")]
    jobs: NonZeroUsize,
    #[arg(long, value_parser = ["text", "json"], default_value = "text")]
    format: String,
    #[command(flatten)]
    how: How,
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    ensure!(
        arguments.min_recall.is_none_or(|share| (0.0..=1.0).contains(&share)),
        "--min-recall is a share from 0 to 1, such as 0.8"
    );
    let summary = if let [before, after] = &arguments.compare[..] {
        let after = load(after)?;
        output::print(&after.compared_with(&load(before)?))?;
        after
    } else {
        let (cases, use_model) = (cases(arguments)?, !arguments.how.no_model);
        let config = Config::load(&Environment::current(), &[arguments.how.layer()?], None)?;
        ensure!(!use_model || config.models()?.is_some(), SET_UP_A_MODEL);
        let summary = with_progress(async |events, cancel| {
            eval::run(cases, &config, use_model, arguments.jobs.get(), &events, cancel).await
        })?;
        output::print(&if arguments.format == "json" {
            serde_json::to_string_pretty(&summary)? + "\n"
        } else {
            summary.text()
        })?;
        summary
    };
    let misses_too_much =
        arguments.min_recall.zip(summary.recall).is_some_and(|(least, recall)| recall < least);
    let is_too_noisy = arguments.max_false_alarms.is_some_and(|most| summary.false_alarms > most);
    Ok(match summary.incomplete {
        1.. => Exit::Incomplete,
        0 if misses_too_much || is_too_noisy => Exit::Findings,
        0 => Exit::Success,
    })
}

fn cases(arguments: &Arguments) -> Result<Vec<Case>> {
    let Some((dataset, clones)) = arguments.aacr.as_ref().zip(arguments.clones.as_ref()) else {
        return Ok(arguments
            .folders
            .iter()
            .map(|folder| Case::all_in(folder))
            .collect::<Result<Vec<_>>>()?
            .concat());
    };
    let (cases, others) = Case::from_aacr(dataset, clones)?;
    ensure!(
        !cases.is_empty(),
        "{} holds none of the repositories; clone some as OWNER/NAME, with their refs/pull/N/head",
        clones.display()
    );
    anstream::eprintln!("Left out for want of their commits: {}.", count(others, "pull request"));
    Ok(cases)
}

fn load(path: &Path) -> Result<Summary> {
    let bytes = std::fs::read(path).with_context(|| format!("could not read {}", path.display()))?;
    serde_json::from_str(&text::decode(&bytes))
        .with_context(|| format!("{} is not what `proofmark eval --format json` prints", path.display()))
}
