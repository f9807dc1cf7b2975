//! Where settings come from, and which source wins.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::settings::{REPOSITORY_KEYS, Settings};
use crate::text::{self, Text};

pub const REPOSITORY_FILE: &str = ".proofmark.toml";

/// The settings that `PROOFMARK_` and their name in capitals sets.
pub const FROM_ENVIRONMENT: [&str; 9] = [
    "model",
    "verify_model",
    "verify_votes",
    "token_budget",
    "effort",
    "context_size",
    "tools",
    "timeout",
    "concurrency",
];

/// The environment variables, as a value that tests and editors can supply.
#[derive(Clone, Default)]
pub struct Environment(pub HashMap<String, String>);

/// Ordered from the weakest.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    UserFile(PathBuf),
    Repository,
    Editor,
    Variable(String),
    Flags,
}

/// Some settings from one source, known to be valid.
#[derive(Debug, Clone)]
pub struct Layer {
    origin: Origin,
    values: Map<String, Value>,
}

/// The settings in force.
#[derive(Clone)]
pub struct Config {
    pub settings: Settings,
    /// Where each setting that is not a default came from.
    pub origins: BTreeMap<String, Origin>,
    pub environment: Environment,
}

impl Environment {
    pub fn current() -> Self {
        let pairs = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        Self(pairs.collect())
    }

    /// An empty variable counts as unset, which is how CI passes a secret that isn't there.
    pub fn get(&self, name: &str) -> Option<String> {
        self.0.get(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    pub fn user_file(&self) -> Option<PathBuf> {
        // A relative folder would be looked for in the repository, which is not trusted.
        let folder = |name: &str| self.get(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let config = folder("XDG_CONFIG_HOME")
            .or_else(|| folder("APPDATA"))
            .or_else(|| Some(folder("HOME")?.join(".config")))?;
        Some(config.join("proofmark").join("config.toml"))
    }

    fn layers(&self) -> Result<Vec<Layer>> {
        let mut layers = Vec::new();
        for key in FROM_ENVIRONMENT {
            let name = format!("PROOFMARK_{}", key.to_uppercase());
            if let Some(text) = self.get(&name) {
                let value = serde_json::from_str(&text).unwrap_or(Value::String(text));
                layers.push(Layer::new(Origin::Variable(name), Map::from_iter([(key.to_owned(), value)]))?);
            }
        }
        if let Some(path) = self.user_file() {
            match std::fs::read(&path) {
                Ok(bytes) => layers.push(Layer::parse(Origin::UserFile(path), &text::decode(&bytes))?),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(error).context(format!("could not read {}", path.display())),
            }
        }
        Ok(layers)
    }
}

impl Layer {
    /// Null stands for a setting that is left alone.
    pub fn new(origin: Origin, mut values: Map<String, Value>) -> Result<Self> {
        values.retain(|_, value| !value.is_null());
        let settings = Settings::deserialize(&values).map_err(|error| anyhow!(suggest(&error.to_string())));
        settings.and_then(|settings| settings.validate()).with_context(|| origin.to_string())?;
        Ok(Self { origin, values })
    }

    fn parse(origin: Origin, source: &str) -> Result<Self> {
        let place = |offset: usize| format!("{origin}:{}", source[..offset].matches('\n').count() + 1);
        let located = |error: toml::de::Error| {
            anyhow!("{}: {}", place(error.span().map_or(0, |span| span.start)), suggest(error.message()))
        };
        toml::from_str::<Settings>(source).map_err(located)?;
        let values: BTreeMap<toml::Spanned<String>, Value> = toml::from_str(source).map_err(located)?;
        let forbidden = values.keys().find(|key| !REPOSITORY_KEYS.contains(&key.get_ref().as_str()));
        if let (Origin::Repository, Some(key)) = (&origin, forbidden) {
            bail!(
                "{}: a repository may not set `{key}`; remove it, and set it in your own config file or with a flag",
                place(key.span().start)
            );
        }
        Self::new(origin, values.into_iter().map(|(key, value)| (key.into_inner(), value)).collect())
    }
}

impl Config {
    /// `given` holds the flags or the editor's settings, and `repository` the text of its settings file.
    pub fn load(environment: &Environment, given: &[Layer], repository: Option<&Text>) -> Result<Self> {
        let mut layers = environment.layers()?;
        layers.extend_from_slice(given);
        layers.extend(repository.map(|text| Layer::parse(Origin::Repository, text.as_str())).transpose()?);
        layers.sort_by(|a, b| a.origin.cmp(&b.origin));
        let (mut merged, mut origins) = (Map::new(), BTreeMap::new());
        for Layer { origin, values } in layers {
            for (key, value) in values {
                origins.insert(key.clone(), origin.clone());
                match (merged.get_mut(&key), value) {
                    // What the user skips everywhere stays skipped beside what the repository does.
                    (Some(Value::Array(globs)), Value::Array(more))
                        if REPOSITORY_KEYS.contains(&key.as_str()) =>
                    {
                        // Later globs win, so the repository's can't take the user's back.
                        let at = if origin == Origin::Repository { 0 } else { globs.len() };
                        globs.splice(at..at, more);
                    }
                    (Some(Value::Object(table)), Value::Object(more)) => table.extend(more),
                    (_, value) => drop(merged.insert(key, value)),
                }
            }
        }
        let mut settings = Settings::deserialize(merged)?;
        // A hidden finding could fail nothing.
        settings.min_severity =
            settings.min_severity.max(settings.fail_on.level().unwrap_or(settings.min_severity));
        Ok(Self { settings, origins, environment: environment.clone() })
    }
}

/// What serde calls the types of settings, and what users do.
const TYPES: [(&str, &str); 8] = [
    ("a nonzero usize", "a whole number above 0"),
    ("a nonzero u32", "a whole number above 0"),
    ("u8", "a whole number up to 255"),
    ("u64", "a whole number"),
    ("usize", "a whole number"),
    ("f32", "a number"),
    ("f64", "a number"),
    ("a sequence", "a list in square brackets"),
];

/// Puts serde's errors in a user's words. For an unknown field, it names the nearest valid key.
fn suggest(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let (true, Some(key)) = (message.starts_with("unknown field"), quoted.next()) else {
        return TYPES.iter().fold(message.to_owned(), |message, (ours, plain)| {
            message.replace(&format!("expected {ours}"), &format!("expected {plain}"))
        });
    };
    if serde_json::json!(Settings::default()).get(key).is_some() {
        return format!("`{key}` is not part of this table; move it above the first line in brackets");
    }
    match quoted.max_by(|a, b| strsim::jaro_winkler(key, a).total_cmp(&strsim::jaro_winkler(key, b))) {
        Some(nearest) => format!("there is no setting `{key}`; the nearest is `{nearest}`"),
        None => message.to_owned(),
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UserFile(path) => path.display().fmt(f),
            Self::Repository => f.write_str(REPOSITORY_FILE),
            Self::Editor => f.write_str("the editor's settings"),
            Self::Variable(name) => f.write_str(name),
            Self::Flags => f.write_str("the command line"),
        }
    }
}
