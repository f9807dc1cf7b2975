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
        let last = original.layout.line_at(usize::MAX);
        let kept = String::from_utf8_lossy(&original.layout.bytes()[original.layout.line(last)]).into_owned();
        let lines: Vec<String> =
            (!kept.is_empty()).then_some(kept).into_iter().chain([rule.into(), String::new()]).collect();
        stage(&file, &original.encode(original.layout.apply(&[(last..last + 1, &lines)])))?.persist(&file)?;
        Ok(())
    }
}
