//! Proofmark reviews a branch with a language model, and shows the findings that a second opinion confirms.
//!
//! `docs/architecture.md` has the map.

pub mod checks;
pub mod cli;
pub mod code;
pub mod config;
pub mod eval;
pub mod finding;
#[cfg(test)]
mod fuzz;
pub mod github;
pub mod lsp;
pub mod model;
pub mod net;
pub mod paths;
pub mod repo;
pub mod report;
pub mod review;
pub mod secret;
pub mod text;
pub mod workspace;
