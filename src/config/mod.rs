//! Settings and rule files, and who may set what.

mod checklists;
mod layers;
mod models;
mod rules;
mod settings;

pub use checklists::Checklist;
pub use layers::{Config, Environment, FROM_ENVIRONMENT, Layer, Origin, REPOSITORY_FILE};
pub use models::{Models, SET_UP_A_MODEL};
pub use rules::{RuleFile, Rules, may_be_linked, steers_review};
pub use settings::{FailOn, Globs, REPOSITORY_KEYS, Settings, Tests};
