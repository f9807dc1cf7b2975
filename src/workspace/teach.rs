//! Turning a dismissal into a rule, for the user to commit.

use std::fs;

use anyhow::{Context, Result, anyhow};

use super::Workspace;
use super::fix::{Original, stage};
use crate::finding::{Dismissal, Finding};
use crate::report::markup::{code, prose};
use crate::text::{Text, one_line};

pub const RULE_FILE: &str = "REVIEW.md";

impl Workspace {
    /// Adds a line to the repository's rules, and dismisses the finding.
    pub fn never_flag(&self, finding: Finding, reason: Option<String>) -> Result<()> {
        let dismissal = Dismissal { finding, reason };
        self.append_rule(&rule(&dismissal)).with_context(|| format!("could not add to {RULE_FILE}"))?;
        self.store.dismiss(dismissal)
    }

    /// False if there is no such rule, or none that is still as we wrote it.
    pub(super) fn remove_rule(&self, dismissal: &Dismissal) -> Result<bool> {
        let bytes = self.repository.read(RULE_FILE).ok().flatten().unwrap_or_default();
        let (text, rule) = (Text::decode(&bytes).unwrap_or_default(), rule(dismissal));
        let Some(line) = text.lines().position(|line| line == rule) else { return Ok(false) };
        let (original, file) = (Original::new(bytes), self.repository.root().join(RULE_FILE));
        let edited = original.encode(original.layout.apply(&[(line..line + 1, &[])]));
        stage(&file, &edited).with_context(|| format!("could not write {RULE_FILE}"))?.persist(&file)?;
        Ok(true)
    }

    fn append_rule(&self, rule: &str) -> Result<()> {
        let file = self.repository.root().join(RULE_FILE);
        let Some(bytes) = self.repository.read(RULE_FILE).map_err(|cause| anyhow!("it is {cause}"))? else {
            return Ok(fs::write(file, format!("# Review rules\n\n{rule}\n"))?);
        };
        let original = Original::new(bytes);
        let text = original.layout.bytes();
        let end = if text.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
        let opening = if text.is_empty() || text.ends_with(b"\n") { "" } else { end };
        stage(&file, &original.encode([text, format!("{opening}{rule}{end}").as_bytes()].concat()))?
            .persist(&file)?;
        Ok(())
    }
}

fn rule(Dismissal { finding, reason }: &Dismissal) -> String {
    let because = reason.as_ref().map(|reason| format!(" {}", one_line(reason))).unwrap_or_default();
    let (title, path) = (prose(&one_line(&finding.title)), code(&one_line(finding.path())));
    format!("- Never flag this kind of thing: {title} (as in {path}).{because}")
}
