//! The engine: a snapshot goes in, events stream out, and a [`Review`] comes back.
//!
//! `plan` cuts the change into units. For each batch of them `find` holds a conversation,
//! `ground` locates what it reports, and `verify` gets a second opinion. `select` has the last word.

mod agent;
mod batch;
mod docket;
mod engine;
mod event;
mod excerpt;
mod find;
mod ground;
mod malformed;
mod memory;
mod plan;
mod prompt;
mod related;
mod select;
mod source;
mod tools;
mod triage;
mod unit;
mod verify;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use futures::future::{BoxFuture, Shared};
use tokio_util::sync::CancellationToken;

pub use event::{Event, Events, Tally};
pub use memory::Record;

use crate::checks::Masker;
use crate::config::{Config, Globs, Models, Rules, Settings};
use crate::finding::{Dismissal, Finding, Review};
use crate::model::instructions_without_tools;
use crate::repo::Snapshot;
use crate::text::Digest;
use docket::Docket;
use engine::{Inputs, Outcome};
use plan::Plan;
use source::Source;
use triage::Triage;

/// How to review.
#[derive(Clone)]
pub struct Options {
    pub reviewer: Reviewer,
    pub settings: Settings,
    pub rules: Rules,
    pub tests: Option<Tests>,
    masker: Masker,
    skip: Globs,
    allow_secrets: Globs,
}

#[derive(Clone)]
pub enum Reviewer {
    Models(Models),
    /// The user asked for the checks alone.
    ChecksOnly,
    /// The user expects a model, and has none.
    Missing,
}

/// The tests as evidence.
#[derive(Clone)]
pub enum Tests {
    /// Runs them when it is first awaited, and gives everyone that one result.
    Run(Shared<BoxFuture<'static, Result<String, String>>>),
    Output(String),
}

/// What a fresh review would begin by sending.
pub struct Preview {
    pub instructions: String,
    pub tools: String,
    pub messages: Vec<String>,
}

/// What earlier reviews left.
pub struct Earlier {
    /// Looks up the results of units by their keys.
    pub records: Box<Recall>,
    /// The branch's findings. A repeat of one keeps its id.
    pub findings: Vec<Finding>,
    pub carry: Carry,
    pub dismissed: Vec<Dismissal>,
    /// If set, no finder is asked: only the verifier, about the finding with this id.
    pub doubted: Option<String>,
}

/// Which earlier findings go back to the verifier if no finder repeats them, rather than being forgotten.
pub enum Carry {
    Nothing,
    /// All but those with these ids, and those on text that a known unit has since replaced.
    AllBut(HashSet<String>),
    /// Those with these ids, whatever has become of their text.
    These(HashSet<String>),
}

pub type Recall = dyn Fn(&[Digest]) -> HashMap<Digest, Record> + Send + Sync;

/// Reviews a snapshot. Whatever goes wrong is in the review's account of its files.
pub async fn review(
    snapshot: Arc<Snapshot>,
    options: Options,
    earlier: Earlier,
    events: Events,
    cancel: &CancellationToken,
) -> Review {
    let source = Arc::new(Source::new(snapshot, &options));
    let options = Arc::new(options);
    let survey = {
        let (source, options) = (Arc::clone(&source), Arc::clone(&options));
        move || {
            (
                Triage::new(&source, &options),
                Arc::new(Docket::new(&source, &earlier.findings, &earlier.dismissed)),
                earlier,
            )
        }
    };
    let (triage, docket, earlier) = blocking(survey).await;
    let check = {
        let (source, options, docket, events) =
            (Arc::clone(&source), Arc::clone(&options), Arc::clone(&docket), Arc::clone(&events));
        move || {
            let mut findings = triage::check(&source, &options);
            let mut ids = HashSet::new();
            for finding in &mut findings {
                docket.identify(finding, |id| ids.contains(id));
                if ids.insert(finding.id.clone()) && !docket.is_dismissed(&finding.id) {
                    events(Event::Finding(Box::new(finding.clone())));
                }
            }
            findings
        }
    };
    let paths: Vec<String> = triage.to_read().map(str::to_owned).collect();
    let converse = async {
        let Reviewer::Models(models) = &options.reviewer else { return Outcome::default() };
        let (source, options, docket) = (Arc::clone(&source), Arc::clone(&options), Arc::clone(&docket));
        engine::run(Inputs { source, options, docket, earlier, paths, events }, models, cancel).await
    };
    let (outcome, checked) = futures::join!(converse, blocking(check));
    select::review(&source, &options, &docket, triage.files, checked, outcome)
}

/// The keys under which the results of a snapshot's units would be kept, `except` those in some files.
pub fn unit_keys(snapshot: Arc<Snapshot>, options: &Options, except: &[String]) -> HashSet<Digest> {
    if !matches!(options.reviewer, Reviewer::Models(_)) {
        return HashSet::new();
    }
    let units = Plan::whole(&Source::new(snapshot, options), options).units;
    units.iter().filter(|unit| except.iter().all(|path| path != unit.path())).map(|unit| unit.key).collect()
}

pub fn preview(snapshot: Arc<Snapshot>, options: &Options, dismissed: &[Dismissal]) -> Preview {
    let source = Source::new(snapshot, options);
    let plan = Plan::whole(&source, options);
    let batches = batch::pack(&source, &plan, &plan.all().collect::<Vec<_>>(), batch::size(options));
    let message = |batch: &Vec<usize>| prompt::finder(&source, options, &plan.select(batch), dismissed, true);
    let tools = tools::for_finder(options);
    let described =
        tools.iter().map(|tool| format!("{}: {}\n{}\n", tool.name, tool.description, tool.parameters));
    let (instructions, tools) = if options.is_toolless() {
        (instructions_without_tools(prompt::FINDER, &tools), String::new())
    } else {
        (prompt::FINDER.into(), described.collect::<Vec<_>>().concat())
    };
    Preview { instructions, tools, messages: batches.iter().map(message).collect() }
}

/// Gives those findings that have none their snippet, with credentials masked.
pub fn quote(snapshot: Arc<Snapshot>, options: &Options, findings: &mut [Finding]) {
    let source = Source::new(snapshot, options);
    for finding in findings.iter_mut().filter(|finding| finding.snippet.is_empty()) {
        finding.snippet = source.snippet_of(finding);
    }
}

impl Options {
    pub fn new(config: &Config, rules: Rules, use_model: bool) -> Result<Self> {
        let reviewer = if use_model {
            config.models()?.map_or(Reviewer::Missing, Reviewer::Models)
        } else {
            Reviewer::ChecksOnly
        };
        let settings = config.settings.clone();
        let (skip, allow_secrets) = (settings.skipped()?, settings.allowed_secrets()?);
        let options = Self {
            reviewer,
            settings,
            rules: Rules::default(),
            tests: None,
            masker: Masker { known: config.secrets() },
            skip,
            allow_secrets,
        };
        Ok(options.with_rules(rules))
    }

    pub fn with_rules(self, rules: Rules) -> Self {
        Self { rules: rules.cut_to(batch::third_of_the_context(&self) / 2), ..self }
    }

    /// Whether the first finder has to be handed all that it will know.
    fn is_toolless(&self) -> bool {
        matches!(&self.reviewer, Reviewer::Models(models) if !models.finders[0].tools)
    }

    /// Equal for two sets of options only if they lead to the same review.
    pub fn digest(&self) -> Digest {
        let Settings {
            related_code,
            skip,
            skip_docs_only,
            allow_secrets,
            min_severity,
            max_nits,
            max_pre_existing,
            map,
            ..
        } = &self.settings;
        let (what, shown) = (
            (related_code, skip, skip_docs_only, allow_secrets),
            (min_severity, max_nits, max_pre_existing, map),
        );
        Digest::of([self.method().to_string(), format!("{:?}", (what, shown, &self.rules))])
    }

    /// All that a unit's result rests on, apart from code and rules: the prompts and the models.
    fn method(&self) -> Digest {
        let models = match &self.reviewer {
            Reviewer::Models(models) => [&models.finders, &models.verifiers].map(|chain| {
                format!(
                    "{:?}",
                    chain.iter().map(|model| (&model.id, model.effort, model.tools)).collect::<Vec<_>>()
                )
            }),
            Reviewer::ChecksOnly => ["checks only".to_owned(), String::new()],
            Reviewer::Missing => Default::default(),
        };
        let strictness = format!(
            "{:?}",
            (
                self.settings.verify_votes,
                self.settings.min_confidence,
                &self.settings.focus,
                self.tests.as_ref().map(|tests| if let Tests::Output(output) = tests {
                    output.as_str()
                } else {
                    ""
                })
            )
        );
        Digest::of([
            env!("CARGO_PKG_VERSION"),
            prompt::FINDER,
            prompt::VERIFIER,
            &models[0],
            &models[1],
            &strictness,
        ])
    }
}

impl Default for Earlier {
    fn default() -> Self {
        Self {
            records: Box::new(|_| HashMap::new()),
            findings: Vec::new(),
            carry: Carry::Nothing,
            dismissed: Vec::new(),
            doubted: None,
        }
    }
}

/// Runs parsing and searching off the threads that serve requests.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down.
        Err(Err(_)) => std::future::pending().await,
    }
}
