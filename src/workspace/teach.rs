//! Turning a dismissal into a rule, for the user to commit.

use std::fs;

use anyhow::{Context, Result, anyhow};

use super::Workspace;
use super::fix::{Original, stage};
use crate::finding::Finding;
use crate::report::markup::{code, prose};
use crate::text::one_line;

pub const RULE_FILE: &str = "REVIEW.md";

impl Workspace {
    /// Adds a line to the repository's rules, and dismisses the finding.
    pub fn never_flag(&self, finding: Finding, reason: Option<String>) -> Result<()> {
        let because = reason.as_ref().map(|reason| format!(" {}", one_line(reason))).unwrap_or_default();
        let rule = format!(
            "- Never flag this kind of thing: {} (as in {}).{because}",
            prose(&one_line(&finding.title)),
            code(&one_line(finding.path()))
        );
        self.append_rule(&rule).with_context(|| format!("could not add to {RULE_FILE}"))?;
        self.dismiss(finding, reason)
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
