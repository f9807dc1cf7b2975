//! The user's own keys and tokens.

use std::fmt;
use std::process::{Command, Stdio};

/// A value that no formatting prints.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub fn new(value: &str) -> Self {
        Self(value.trim().to_owned())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    /// Servers echo keys in their errors.
    pub fn scrub(&self, text: &str) -> String {
        // A placeholder key such as "x" would otherwise shred the message.
        if self.0.len() < 8 { text.to_owned() } else { text.replace(&self.0, "[key]") }
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[key]")
    }
}

/// Whether an environment variable is kept from child processes.
pub fn is_secret_variable(name: &str) -> bool {
    (name.ends_with("_KEY") || name.ends_with("_TOKEN")) && !name.starts_with("GIT_")
}

/// A child process that inherits no key or token.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_secret_variable)) {
        command.env_remove(name);
    }
    command.stdin(Stdio::null());
    command
}
