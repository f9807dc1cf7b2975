//! Providers and models as rows of data, and how a name such as `openai/x` becomes a [`Model`].

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use reqwest::Url;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::budget::Tokens;
use super::wire::Format;
use crate::secret::Secret;

/// A service that speaks one of the wire formats.
#[derive(Debug, Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    /// The wire format.
    pub format: Format,
    /// The address that the format's path is added to.
    pub base_url: Option<String>,
    /// An environment variable that overrides `base_url`.
    pub base_url_variable: Option<String>,
    /// The environment variable that holds the key. Its name ends in `_KEY` or `_TOKEN`.
    pub key_variable: Option<String>,
    /// The server also works without a key.
    #[serde(default)]
    pub key_optional: bool,
    /// The model to use when none is named and this provider's key is the first found.
    pub default_model: Option<String>,
    /// It runs on the user's own hardware, and so gets one request at a time.
    #[serde(default)]
    pub local: bool,
    /// Chat Completions: send the output cap as `max_completion_tokens`.
    #[serde(default)]
    pub max_completion_tokens: bool,
    /// Chat Completions: fields that every assistant message must have.
    #[serde(default)]
    pub assistant_fields: Map<String, Value>,
    /// Chat Completions: fields for tool calls that another model made.
    #[serde(default)]
    pub foreign_call_fields: Map<String, Value>,
    /// What holds for its models unless they say otherwise.
    #[serde(default)]
    pub defaults: Traits,
}

/// What is known of a model.
#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Traits {
    /// The context size in tokens.
    pub context_size: Option<u64>,
    /// The most tokens that one answer may take.
    pub max_output: Option<u64>,
    /// Whether it can call tools.
    pub tools: Option<bool>,
    /// How hard it is asked to think.
    pub effort: Option<Effort>,
    /// US dollars for a million tokens.
    pub price: Option<Price>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

#[derive(Debug, Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    input: f64,
    output: f64,
    /// For input read from the prompt cache.
    cached: Option<f64>,
    /// Past so many input tokens, a request costs so many times as much.
    long: Option<(u64, f64)>,
}

/// One model at one address, ready to be called.
#[derive(Debug, Clone)]
pub struct Model {
    /// `PROVIDER/NAME`.
    pub id: String,
    pub context_size: Option<u64>,
    pub tools: bool,
    pub effort: Option<Effort>,
    pub key: Option<Secret>,
    pub url: Url,
    pub(super) name: String,
    pub(super) provider: Provider,
    pub(super) max_output: u64,
    pub(super) price: Option<Price>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Catalog {
    /// The order in which keys are looked for when no model is named.
    order: Vec<String>,
    providers: BTreeMap<String, Provider>,
    models: BTreeMap<String, Traits>,
    /// Holds for all models, over the built-in rows and under the user's own.
    #[serde(skip)]
    general: Traits,
}

impl Catalog {
    /// The built-in rows under the user's own.
    pub fn new(
        providers: &BTreeMap<String, Provider>,
        models: &BTreeMap<String, Traits>,
        general: Traits,
    ) -> Self {
        let mut catalog: Self = toml::from_str(include_str!("presets.toml")).expect("the presets are valid");
        catalog.providers.extend(providers.clone());
        for traits in catalog.models.values_mut() {
            *traits = general.clone().or(traits);
        }
        for (id, traits) in models {
            let known = catalog.models.entry(id.clone()).or_default();
            *known = traits.clone().or(known);
        }
        Self { general, ..catalog }
    }

    /// The default model of the first provider whose key is set.
    pub fn first_with_key(&self, variable: &dyn Fn(&str) -> Option<String>) -> Option<String> {
        self.order.iter().chain(self.providers.keys()).find_map(|name| {
            let provider = &self.providers[name];
            variable(provider.key_variable.as_ref()?)?;
            Some(format!("{name}/{}", provider.default_model.as_ref()?))
        })
    }

    pub fn key_variable(&self, id: &str) -> Option<&str> {
        self.providers.get(id.split_once('/')?.0)?.key_variable.as_deref()
    }

    pub fn model(&self, id: &str, variable: &dyn Fn(&str) -> Option<String>) -> Result<Model> {
        let known = || self.providers.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        let Some((prefix, name)) = id.split_once('/').filter(|(_, name)| !name.is_empty()) else {
            bail!("the model `{id}` needs the form PROVIDER/NAME, where the provider is one of {}", known());
        };
        let provider = self.providers.get(prefix).with_context(|| {
            format!(
                "there is no provider `{prefix}`; use one of {}, or add your own to the config file",
                known()
            )
        })?;
        let key = provider.key_variable.as_deref().and_then(variable).map(|key| Secret::new(&key));
        match (&provider.key_variable, &key) {
            (Some(name), None) if !provider.key_optional => bail!("{id} needs a key; set {name}"),
            (Some(name), Some(key)) if !key.expose().bytes().all(|byte| byte.is_ascii_graphic()) => {
                bail!("{name} holds characters that no key has; copy the key again")
            }
            _ => {}
        }
        let traits =
            self.models.get(id).cloned().unwrap_or_default().or(&self.general).or(&provider.defaults);
        Ok(Model {
            id: id.to_owned(),
            name: name.to_owned(),
            url: provider.url(id, variable)?,
            key,
            // Ollama's own default is too small for the instructions.
            context_size: traits.context_size.or((provider.format == Format::Ollama).then_some(32_768)),
            max_output: traits.max_output.unwrap_or(64_000),
            tools: traits.tools.unwrap_or(true),
            effort: traits.effort,
            price: traits.price,
            provider: provider.clone(),
        })
    }
}

impl Provider {
    /// Where to change the address.
    pub(super) fn address_setting(&self) -> &str {
        self.base_url_variable.as_deref().unwrap_or("the provider's base_url")
    }

    fn url(&self, id: &str, variable: &dyn Fn(&str) -> Option<String>) -> Result<Url> {
        let setting = self.address_setting();
        let base = self.base_url_variable.as_deref().and_then(variable).or_else(|| self.base_url.clone());
        let base = base.with_context(|| format!("{id} needs an address; set {setting}"))?;
        // OLLAMA_HOST is usually a bare host, with or without a port.
        let is_bare = self.format == Format::Ollama && !base.contains("://");
        let url = Url::parse(&if is_bare { format!("http://{base}") } else { base });
        let mut url = url.ok().filter(|url| matches!(url.scheme(), "http" | "https")).with_context(|| {
            format!("{setting} is not a web address; it must start with https:// or http://")
        })?;
        if is_bare && url.port().is_none() {
            url.set_port(Some(11434)).expect("an http address has a port");
        }
        url.set_path(&format!("{}{}", url.path().trim_end_matches('/'), self.format.path()));
        Ok(url)
    }
}

impl Traits {
    fn or(self, other: &Self) -> Self {
        Self {
            context_size: self.context_size.or(other.context_size),
            max_output: self.max_output.or(other.max_output),
            tools: self.tools.or(other.tools),
            effort: self.effort.or(other.effort),
            price: self.price.or(other.price),
        }
    }
}

impl Price {
    /// A write to Anthropic's five-minute cache costs a quarter more than plain input.
    const CACHE_WRITE: f64 = 1.25;

    pub(super) fn of(&self, tokens: Tokens) -> f64 {
        let millions = |count: u64| f64::from(u32::try_from(count).unwrap_or(u32::MAX)) / 1e6;
        let plain = tokens.input.saturating_sub(tokens.cache_read + tokens.cache_written);
        let input = (millions(plain) + millions(tokens.cache_written) * Self::CACHE_WRITE) * self.input
            + millions(tokens.cache_read) * self.cached.unwrap_or(self.input);
        let factor = self.long.filter(|(past, _)| tokens.input > *past).map_or(1.0, |(_, factor)| factor);
        (input + millions(tokens.output) * self.output) * factor
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn model(id: &str, name: &'static str, value: &'static str) -> Result<Model> {
        let catalog = Catalog::new(&BTreeMap::new(), &BTreeMap::new(), Traits::default());
        catalog.model(id, &|wanted| (wanted == name).then(|| value.to_owned()))
    }

    #[test]
    fn addresses_are_taken_as_people_write_them() {
        let url = |id, name, value| model(id, name, value).unwrap().url.to_string();
        assert_eq!(url("ollama/a", "OLLAMA_HOST", "box"), "http://box:11434/api/chat");
        assert_eq!(url("ollama/a", "OLLAMA_HOST", "box:99"), "http://box:99/api/chat");
        assert_eq!(
            url("compatible/a/b", "PROOFMARK_BASE_URL", "http://box/v1/?v=2"),
            "http://box/v1/chat/completions?v=2"
        );
    }

    #[test]
    fn a_missing_key_or_address_is_named() {
        assert!(model("groq/a", "", "").unwrap_err().to_string().contains("GROQ_API_KEY"));
        assert!(model("compatible/a", "", "").unwrap_err().to_string().contains("PROOFMARK_BASE_URL"));
    }

    #[test]
    fn the_cache_changes_the_price() {
        let price = model("anthropic/claude-sonnet-5-6", "ANTHROPIC_API_KEY", "k").unwrap().price.unwrap();
        let tokens =
            Tokens { input: 3_000_000, cache_read: 1_000_000, cache_written: 1_000_000, output: 100_000 };
        assert!((price.of(tokens) - (2.0 + 0.1 + 2.5 + 1.0)).abs() < 1e-9);
    }
}
