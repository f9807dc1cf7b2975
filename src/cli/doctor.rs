//! `proofmark doctor`: each thing that a review needs, and the remedy where it is missing.

use anyhow::{Context, Result, anyhow};
use clap::builder::styling::AnsiColor;
use futures::future::join_all;

use super::review::How;
use super::{Exit, block_on, output};
use crate::config::{Config, Environment, SET_UP_A_MODEL};
use crate::github::{Api, Host, Remote};
use crate::model::{Model, probe};
use crate::repo::Target;
use crate::text::{count, printable};
use crate::workspace::Workspace;

pub(super) fn run(how: &How) -> Result<Exit> {
    let (environment, flags, mut checklist) = (Environment::current(), [how.layer()?], Checklist::default());
    let workspace = super::workspace();
    checklist.add("repository", workspace.as_ref().map(|it| it.repository.root().display().to_string()))?;
    let workspace = workspace.ok();
    if let Some(workspace) = &workspace {
        checklist.add("base", base(workspace))?;
        let stored = |review: Option<_>| {
            if review.is_some() {
                "holds a review of this branch"
            } else {
                "holds no review of this branch yet"
            }
        };
        checklist.add("store", workspace.stored().map(stored))?;
    }
    let config =
        workspace.as_ref().map_or_else(|| Config::load(&environment, &flags, None), |it| it.config(&flags));
    checklist.add("settings", config.as_ref().map(settings))?;
    if let Some(config) = config.ok().filter(|_| !how.no_model) {
        for outcome in block_on(models(&config))? {
            checklist.add("model", outcome)?;
        }
    }
    if let Some(workspace) = &workspace {
        // Only publishing needs it, so it decides nothing.
        let outcome = block_on(github(workspace, &environment))?;
        line("GitHub", outcome.map_err(|error| (AnsiColor::Yellow, "note", format!("{error:#}"))))?;
    }
    Ok(if checklist.has_fault { Exit::CouldNotStart } else { Exit::Success })
}

#[derive(Default)]
struct Checklist {
    has_fault: bool,
}

impl Checklist {
    fn add(
        &mut self,
        subject: &str,
        outcome: Result<impl Into<String>, impl std::fmt::Display>,
    ) -> Result<()> {
        self.has_fault |= outcome.is_err();
        line(
            subject,
            outcome.map(Into::into).map_err(|error| (AnsiColor::Red, "fault", format!("{error:#}"))),
        )
    }
}

fn line(subject: &str, outcome: Result<String, (AnsiColor, &str, String)>) -> Result<()> {
    let (colour, verdict, text) = outcome.map_or_else(|fault| fault, |text| (AnsiColor::Green, "ok", text));
    let (style, text) = (colour.on_default().bold(), printable(&text).replace('\n', &format!("\n{:18}", "")));
    output::print(&format!("{style}{verdict:6}{style:#}{subject:12}{text}\n"))
}

fn base(workspace: &Workspace) -> Result<String> {
    let snapshot = workspace.repository.snapshot(&Target::default())?;
    Ok(format!("{}, since which {} changed", &snapshot.base()[..10], count(snapshot.changes.len(), "file")))
}

fn settings(config: &Config) -> String {
    let values = serde_json::json!(config.settings);
    let line = |(key, origin): (&String, _)| match values[key].as_object().filter(|_| key == "providers") {
        // An address may hold a password.
        Some(providers) => format!("{key} = {:?}, from {origin}", providers.keys().collect::<Vec<_>>()),
        None => format!("{key} = {}, from {origin}", values[key]),
    };
    let file = config
        .environment
        .user_file()
        .map(|path| format!(" (your own go in {})", path.display()))
        .unwrap_or_default();
    let rest =
        format!("{} at their defaults{file}", if config.origins.is_empty() { "all" } else { "the rest" });
    config.origins.iter().map(line).chain([rest]).collect::<Vec<_>>().join("\n")
}

async fn models(config: &Config) -> Vec<Result<String>> {
    let models = match config.models().and_then(|models| models.context(SET_UP_A_MODEL)) {
        Ok(models) => models,
        Err(error) => return vec![Err(error)],
    };
    let verifiers = models
        .verifiers
        .iter()
        .filter(|verifier| models.finders.iter().all(|finder| finder.id != verifier.id));
    let check = async |model: &Model| {
        probe(model, &models.limits).await.map_err(|cause| anyhow!(cause))?;
        Ok(format!("{} answers at {}", model.id, model.url.origin().ascii_serialization()))
    };
    join_all(models.finders.iter().chain(verifiers).map(check)).await
}

async fn github(workspace: &Workspace, environment: &Environment) -> Result<String> {
    let remotes = Remote::all(&workspace.repository)?;
    let remote =
        remotes.first().context("there is no remote to publish to; add one with `git remote add`")?;
    let api = Api::new(Host::new(&remote.host, environment)?)?;
    Ok(format!("{} on {}, by {}", api.login().await?, api.host.name, api.host.login))
}
