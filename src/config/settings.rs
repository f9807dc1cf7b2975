//! Every setting, with its default.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};

use anyhow::{Context, Result};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::finding::Severity;
use crate::model::{Effort, Provider, Traits};
use crate::paths::folders_above;
use crate::secret::is_secret_variable;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The models to review with, as PROVIDER/NAME. Each takes over when the one before it fails.
    #[serde(deserialize_with = "chain")]
    #[schemars(with = "Chain")]
    pub model: Vec<String>,
    /// The models that verify findings, if not the same ones.
    #[serde(deserialize_with = "chain")]
    #[schemars(with = "Chain")]
    pub verify_model: Vec<String>,
    /// How many verifiers judge each finding. The majority decides; with 0, findings are unverified.
    pub verify_votes: u8,
    /// The most tokens, input and output together, that one review may use.
    pub token_budget: u64,
    /// How hard models are asked to think. Unset leaves it to the model.
    pub effort: Option<Effort>,
    /// The models' context size in tokens, which batches obey.
    pub context_size: Option<u64>,
    /// Set to false for models that can't call tools.
    pub tools: Option<bool>,
    /// Seconds to wait for a silent model.
    pub timeout: NonZeroU32,
    /// The most requests at once to one model. Unset means 16, or 1 for a local model.
    pub concurrency: Option<NonZeroUsize>,
    /// Whether the first prompt holds related code.
    pub related_code: bool,
    /// In an editor, review the branch a moment after each save.
    pub review_on_save: bool,
    /// Your own providers, by name.
    pub providers: BTreeMap<String, Provider>,
    /// What is known of single models, by PROVIDER/NAME.
    pub models: BTreeMap<String, Traits>,
    /// The mildest finding that gives exit status 1.
    pub fail_on: FailOn,
    /// Findings of which the finder is less sure than this, from 0 to 1, are dropped unverified.
    pub min_confidence: f32,
    /// The mildest finding that is shown. Those at the `fail_on` level always are.
    pub min_severity: Severity,
    /// The most nits that one run shows. The rest are counted.
    pub max_nits: usize,
    /// The most findings that are shown of those that the change did not introduce.
    pub max_pre_existing: usize,
    /// Whether Markdown reports hold a map of the changed definitions and their callers.
    pub map: bool,
    /// One more rule, in prose.
    pub focus: Option<String>,
    /// How `--run-tests` runs the tests.
    pub tests: Tests,
    /// Globs of files that are not reviewed.
    pub skip: Vec<String>,
    /// Whether a change to nothing but documents is skipped.
    pub skip_docs_only: bool,
    /// Globs of files whose credentials are fakes. They are still masked.
    pub allow_secrets: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tests {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// Seconds after which it is stopped.
    pub timeout: NonZeroU32,
}

impl Default for Tests {
    fn default() -> Self {
        Self { command: Vec::new(), timeout: NonZeroU32::new(600).expect("not zero") }
    }
}

/// What to review and how strictly. A repository may set nothing else, because a branch
/// must not choose where code and keys are sent, or what is spent.
pub const REPOSITORY_KEYS: &[&str] = &[
    "fail_on",
    "min_confidence",
    "min_severity",
    "max_nits",
    "max_pre_existing",
    "map",
    "tests",
    "skip",
    "skip_docs_only",
    "allow_secrets",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    Blocker,
    Warning,
    None,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: Vec::new(),
            verify_model: Vec::new(),
            verify_votes: 1,
            token_budget: 2_000_000,
            effort: None,
            context_size: None,
            tools: None,
            timeout: NonZeroU32::new(300).expect("not zero"),
            concurrency: None,
            related_code: true,
            review_on_save: false,
            providers: BTreeMap::new(),
            models: BTreeMap::new(),
            fail_on: FailOn::Blocker,
            min_confidence: 0.5,
            min_severity: Severity::Nit,
            max_nits: 3,
            max_pre_existing: 3,
            map: false,
            focus: None,
            tests: Tests::default(),
            skip: Vec::new(),
            skip_docs_only: false,
            allow_secrets: Vec::new(),
        }
    }
}

impl Settings {
    pub fn skipped(&self) -> Result<Globs> {
        Globs::new(&self.skip).context("`skip` holds a glob that can't be read")
    }

    pub fn allowed_secrets(&self) -> Result<Globs> {
        Globs::new(&self.allow_secrets).context("`allow_secrets` holds a glob that can't be read")
    }

    /// What the types alone don't rule out.
    pub(super) fn validate(&self) -> Result<()> {
        anyhow::ensure!(
            (0.0..=1.0).contains(&self.min_confidence),
            "`min_confidence` must be between 0 and 1"
        );
        for (name, provider) in &self.providers {
            // It is not quoted, as it may be the key itself.
            anyhow::ensure!(
                provider.key_variable.as_deref().is_none_or(is_secret_variable),
                "the `key_variable` of {name} must name a variable that ends in _KEY or _TOKEN, which keeps it from child processes"
            );
        }
        self.skipped().and(self.allowed_secrets()).map(drop)
    }
}

impl FailOn {
    pub fn level(self) -> Option<Severity> {
        match self {
            Self::Blocker => Some(Severity::Blocker),
            Self::Warning => Some(Severity::Warning),
            Self::None => None,
        }
    }
}

/// Globs as in `.gitignore`.
#[derive(Debug, Clone)]
pub struct Globs(Gitignore);

impl Globs {
    fn new(patterns: &[String]) -> Result<Self> {
        let mut builder = GitignoreBuilder::new("");
        builder.allow_unclosed_class(false);
        for pattern in patterns.iter().filter(|pattern| !pattern.trim_matches('/').is_empty()) {
            builder.add_line(
                None,
                pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(pattern),
            )?;
        }
        Ok(Self(builder.build()?))
    }

    pub fn is_match(&self, path: &str) -> bool {
        // As in git, nothing is taken back from a folder that is matched.
        let mut parts = folders_above(path).skip(1).map(|folder| (folder, true)).chain([(path, false)]);
        !self.0.is_empty() && parts.any(|(path, is_folder)| self.0.matched(path, is_folder).is_ignore())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a model's name, or a list of them")]
#[schemars(inline)]
enum Chain {
    One(String),
    Many(Vec<String>),
}

/// A list, or one comma-separated string.
fn chain<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let joined = match Chain::deserialize(deserializer)? {
        Chain::One(name) => name,
        Chain::Many(names) => names.join(","),
    };
    Ok(joined.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect())
}
