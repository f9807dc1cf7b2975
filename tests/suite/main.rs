//! The built program, driven as users and editors drive it. It needs only Rust and git.

#[path = "../support/mod.rs"]
mod support;

mod checks;
mod editor;
mod eval;
mod faults;
mod findings;
mod fixes;
mod git;
mod importers;
mod limits;
mod models;
mod publish;
mod related;
mod reuse;
mod review;
mod rounds;
mod rules;
mod settings;
mod store;
#[cfg(target_os = "linux")]
mod testing;
mod tools;
