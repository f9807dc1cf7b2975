//! The arguments with which a model reports, closes and judges. Their doc comments are what it reads.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::finding::{Category, Severity};
use crate::repo::Side;

#[derive(Debug, Deserialize, JsonSchema)]
pub(in crate::review) struct Report {
    pub path: String,
    pub line: usize,
    /// The whole text of that line.
    pub quote: String,
    pub end_line: Option<usize>,
    /// The whole text of `end_line`.
    pub end_quote: Option<String>,
    pub side: Option<Side>,
    pub title: String,
    pub body: String,
    pub severity: Severity,
    pub category: Category,
    /// From 0 to 1.
    pub confidence: f32,
    pub pre_existing: Option<bool>,
    /// New text for the cited lines. Empty deletes them.
    pub replacement: Option<String>,
    pub other_edits: Option<Vec<OtherEdit>>,
    pub also_at: Option<Vec<Place>>,
    pub evidence: Option<Vec<Place>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(in crate::review) struct OtherEdit {
    /// If not the finding's.
    pub path: Option<String>,
    pub line: usize,
    pub quote: String,
    pub end_line: Option<usize>,
    pub end_quote: Option<String>,
    pub replacement: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(in crate::review) struct Place {
    pub path: String,
    pub line: usize,
    pub side: Option<Side>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(in crate::review) struct Closing {
    /// What this part of the change does, in a sentence or two. No findings and no verdict.
    pub summary: String,
    /// One for each file that you reviewed.
    // Taken in any form, since a walkthrough must not fail a review.
    #[serde(default)]
    #[schemars(with = "Vec<Described>")]
    pub files: serde_json::Value,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Described {
    path: String,
    /// What changed in it, in one line.
    change: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub(in crate::review) struct Ruling {
    /// What you traced, in a sentence or two.
    pub reason: String,
    pub verdict: Decision,
    pub evidence: Vec<Place>,
    pub severity: Option<Severity>,
    pub pre_existing: Option<bool>,
    pub fix_ok: Option<bool>,
    pub same_as: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(in crate::review) enum Decision {
    Confirmed,
    Rejected,
}

/// Lines as a model names them, counted from 1.
pub(in crate::review) struct Citation<'a> {
    pub path: &'a str,
    pub line: usize,
    pub quote: &'a str,
    pub end_line: Option<usize>,
    pub end_quote: Option<&'a str>,
}

impl Report {
    pub(in crate::review) fn parse(arguments: &str) -> Result<Self, String> {
        let report: Self = super::parse(arguments)?;
        if report.title.trim().is_empty() || report.body.trim().is_empty() {
            return Err("a finding needs a `title` and a `body`; call it again with both".into());
        }
        if !(0.0..=1.0).contains(&report.confidence) {
            return Err("`confidence` must be between 0 and 1; call it again".into());
        }
        Ok(report)
    }

    pub(in crate::review) fn citation(&self) -> Citation<'_> {
        Citation {
            path: &self.path,
            line: self.line,
            quote: &self.quote,
            end_line: self.end_line,
            end_quote: self.end_quote.as_deref(),
        }
    }
}

impl OtherEdit {
    pub(in crate::review) fn citation<'a>(&'a self, default_path: &'a str) -> Citation<'a> {
        let path = self.path.as_deref().unwrap_or(default_path);
        Citation {
            path,
            line: self.line,
            quote: &self.quote,
            end_line: self.end_line,
            end_quote: self.end_quote.as_deref(),
        }
    }
}
