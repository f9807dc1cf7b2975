//! Which models the settings name.

use std::time::Duration;

use anyhow::Result;

use super::Config;
use crate::model::{Catalog, Limits, Model, Traits};
use crate::secret::{Secret, is_secret_variable};

pub const SET_UP_A_MODEL: &str = "no model is set up; set ANTHROPIC_API_KEY or OPENAI_API_KEY, or name any model in PROOFMARK_MODEL, such as ollama/NAME";

/// Two chains, neither of them empty.
#[derive(Debug, Clone)]
pub struct Models {
    pub finders: Vec<Model>,
    pub verifiers: Vec<Model>,
    pub limits: Limits,
}

impl Config {
    /// `None` if no model is named and no vendor's key is set.
    pub fn models(&self) -> Result<Option<Models>> {
        let (settings, catalog) = (&self.settings, self.catalog());
        let variable = |name: &str| self.environment.get(name);
        let chain =
            |ids: &[String]| ids.iter().map(|id| catalog.model(id, &variable)).collect::<Result<Vec<_>>>();
        // One model only: code goes to a second vendor only if the user listed it.
        let picked = || catalog.first_with_key(&variable).into_iter().collect();
        let finders = chain(&if settings.model.is_empty() { picked() } else { settings.model.clone() })?;
        let verifiers =
            if settings.verify_model.is_empty() { finders.clone() } else { chain(&settings.verify_model)? };
        let limits = Limits {
            token_budget: settings.token_budget,
            timeout: Duration::from_secs(settings.timeout.get().into()),
            concurrency: settings.concurrency.map(Into::into),
            backoff: Duration::from_millis(500),
        };
        Ok((!finders.is_empty()).then_some(Models { finders, verifiers, limits }))
    }

    /// For a run that sends nothing, and so needs no key for the models that are named.
    pub fn with_stand_in_keys(mut self) -> Self {
        let (catalog, ids) = (self.catalog(), self.settings.model.iter().chain(&self.settings.verify_model));
        for name in ids.filter_map(|id| catalog.key_variable(id)) {
            let key = self.environment.get(name).unwrap_or_else(|| "unset".into());
            self.environment.0.insert(name.into(), key);
        }
        self
    }

    /// The user's own keys and tokens, to be masked wherever they turn up.
    pub fn secrets(&self) -> Vec<Secret> {
        self.environment
            .0
            .iter()
            .filter(|(name, _)| is_secret_variable(name))
            .map(|(_, value)| Secret::new(value))
            .collect()
    }

    fn catalog(&self) -> Catalog {
        let settings = &self.settings;
        let general = Traits {
            context_size: settings.context_size,
            tools: settings.tools,
            effort: settings.effort,
            ..Traits::default()
        };
        // A flag outranks a model's own row in a file.
        let outranks = |key: &str| self.origins.get(key) > self.origins.get("models");
        let mut models = settings.models.clone();
        for traits in models.values_mut() {
            traits.context_size.take_if(|_| outranks("context_size"));
            traits.tools.take_if(|_| outranks("tools"));
            traits.effort.take_if(|_| outranks("effort"));
        }
        Catalog::new(&settings.providers, &models, general)
    }
}
