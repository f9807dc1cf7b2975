//! What can be settled without a model: which files it need not read, and what the checks find.

use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::Regex;

use super::Options;
use super::source::Source;
use crate::checks::{self, Alarm};
use crate::config::steers_review;
use crate::finding::{self, FileOutcome, FileStatus, Finding, Severity};
use crate::paths::{folder, split};
use crate::repo::{Change, Side, Unreadable};
use crate::text::Text;

/// Longer than a line of prose or an inline image, shorter than a bundle.
const MAX_LINE_BYTES: usize = 20_000;
const VENDORED: [&str; 3] = ["vendor", "node_modules", "third_party"];
const LOCK_FILES: [&str; 9] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "packages.lock.json",
    "go.sum",
    "go.work.sum",
    "Package.resolved",
    "pylock.toml",
    ".terraform.lock.hcl",
];

/// The comments before a file's first code, which may begin with a long licence.
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A(?:[ \t\n]|(?s:/\*.*?\*/|<!--.*?-->)|(?://|#|--|;).*)*").expect("the pattern is valid")
});
static SELF_DECLARED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\W*(code generated|generated (code|by))|this (file|class|code) (is|was|has been) (auto[- ]?|automatically )?generated")
        .expect("the pattern is valid")
});

pub(super) struct Triage {
    /// Every changed file in scope. Those that a model is to read stand as reviewed.
    pub files: Vec<FileOutcome>,
}

impl Triage {
    pub(super) fn new(source: &Source, options: &Options) -> Self {
        let is_all_prose = options.settings.skip_docs_only && source.snapshot.changes.iter().all(is_document);
        let outcome = |change: &Change| {
            let (status, reason) = match (&change.unreadable, reason_to_skip(source, options, change)) {
                (Some(cause @ Unreadable::Failed(_)), _) => (FileStatus::Failed, Some(cause.to_string())),
                (_, Some(reason)) => (FileStatus::Skipped, Some(reason)),
                (_, None) if is_all_prose => (FileStatus::Skipped, Some("only documents changed".into())),
                (_, None) => (FileStatus::Reviewed, None),
            };
            let (version, base_version) = (change.version(Side::New), change.version(Side::Old));
            FileOutcome { path: change.path.clone(), status, reason, version, base_version, summary: None }
        };
        Self { files: source.changes_in_scope().par_iter().copied().map(outcome).collect() }
    }

    pub(super) fn to_read(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter(|file| file.status == FileStatus::Reviewed).map(|file| file.path.as_str())
    }
}

/// The findings of the checks. They read lock files and the like too, where conflicts are common.
pub(super) fn check(source: &Source, options: &Options) -> Vec<Finding> {
    let alarms = |change: &Change| {
        let mut alarms = checks::conflict_markers(change);
        if !options.allow_secrets.is_match(&change.path) {
            alarms.extend(checks::added_credentials(change));
        }
        alarms
    };
    let mut changes = source.changes_in_scope();
    changes.retain(|change| source.is_own(&change.path));
    let alarms: Vec<Alarm> = changes.into_par_iter().flat_map_iter(alarms).collect();
    alarms
        .into_iter()
        .chain(source.broken_importers().iter().cloned())
        .map(|alarm| finding(source, alarm))
        .collect()
}

fn finding(source: &Source, alarm: Alarm) -> Finding {
    let Alarm { path, lines, category, title, body, cause: (cause, cause_line) } = alarm;
    Finding {
        id: String::new(),
        title,
        body,
        severity: Severity::Blocker,
        category,
        confidence: 1.0,
        source: finding::Source::Check,
        verified: true,
        pre_existing: false,
        snippet: source.snippet(&path, Side::New, &lines),
        anchor: source.anchor(&path, Side::New, lines),
        removed: None,
        evidence: cause_line
            .map(|line| source.anchor(&cause, Side::New, line..line + 1))
            .into_iter()
            .collect(),
        cause,
        also_at: Vec::new(),
        fix: None,
        stale: false,
        is_mended_by_edit: false,
    }
}

fn reason_to_skip(source: &Source, options: &Options, change: &Change) -> Option<String> {
    let (path, name) = (&change.path, split(&change.path).1);
    let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let reason = match &change.unreadable {
        Some(cause) => return Some(cause.to_string()),
        None if source.is_withheld(path) => "a credential file, which is never sent",
        None if options.skip.is_match(path) => "matches a `skip` glob",
        None if change.hunks.is_empty() => match (&change.renamed_from, &change.old, &change.new) {
            (Some(_), ..) => "renamed, with no change to its text",
            (_, Some(_), Some(_)) => "only its mode, encoding or line ends changed",
            _ => "empty",
        },
        None if LOCK_FILES.contains(&name) || ends(&[".lock", ".lockfile"]) => "a lock file",
        None if ends(&[".snap", ".ambr"]) => "a test snapshot",
        None if is_vendored(path) => "vendored",
        None if change.generated || has_generated_header(source, change) => "generated",
        None if ends(&[".min.js", ".min.mjs", ".min.cjs", ".min.css", ".js.map", ".css.map"])
            || has_huge_line(change) =>
        {
            "minified, or has a changed line over 20,000 bytes"
        }
        None => return None,
    };
    Some(reason.to_owned())
}

pub(super) fn is_vendored(path: &str) -> bool {
    folder(path).split('/').any(|name| VENDORED.contains(&name))
}

fn has_generated_header(source: &Source, change: &Change) -> bool {
    let says = |text: Option<&Arc<Text>>| text.is_some_and(|text| says_generated(text));
    says(change.new.as_ref().or(change.old.as_ref()))
        && (!source.snapshot.is_a_strangers || says(change.old.as_ref()))
}

fn is_document(change: &Change) -> bool {
    let is_prose =
        |path: &str| matches!(path.rsplit('.').next(), Some("md" | "rst" | "adoc")) && !steers_review(path);
    is_prose(&change.path) && is_prose(change.old_path())
}

/// A comment near the top, in one of the forms that generators write.
fn says_generated(text: &Text) -> bool {
    let top = text.slice(0..text.len().min(60));
    let header = HEADER.find(top).map_or("", |header| header.as_str()).to_lowercase();
    let is_comment = |line: &&str| {
        ["//", "#", "/*", "*", "<!--", "--", ";", "@generated"].iter().any(|mark| line.starts_with(mark))
    };
    let mut first = top.lines().take(8).map(str::trim_start).filter(is_comment).map(str::to_lowercase);
    let forbids = |text: &str| text.contains("do not edit") || text.contains("do not modify");
    let is_marker = |line: String| {
        line.contains("@generated")
            || line.contains("<auto-generated")
            || line.contains("generated") && forbids(&line)
    };
    first.any(is_marker)
        || header.lines().any(|line| line.trim_matches(['/', '*', '#', ' ']).starts_with("@generated"))
        || forbids(&header) && SELF_DECLARED.is_match(&header)
}

fn has_huge_line(change: &Change) -> bool {
    change
        .new
        .as_ref()
        .is_some_and(|text| change.added_lines().any(|line| text.line(line).len() > MAX_LINE_BYTES))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_generators_marker_counts_only_before_the_code() {
        let (licence, code) = (format!("/*\n{}*/\n\n", "Terms.\n".repeat(13)), "const a = 1\n".repeat(9));
        let markers = [
            "// Code generated by controller-gen. DO NOT EDIT.\n",
            "// GENERATED CODE - DO NOT MODIFY BY HAND\n",
            "/**\n * This class is auto generated by OpenAPI Generator.\n * Do not edit it.\n */\n",
        ];
        for marker in markers {
            assert!(says_generated(&Text::new(&[&licence, marker, &code].concat())), "{marker}");
            assert!(!says_generated(&Text::new(&[&licence, &code, marker].concat())), "{marker}");
        }
        assert!(!says_generated(&Text::new(
            "-- Ids are auto-generated.\n-- Do not modify this once applied.\n"
        )));
        assert!(!says_generated(&Text::new(&(licence + "-- Ids are generated, so do not modify them.\n"))));
        assert!(says_generated(&Text::new("\"\"\"\n@generated by mypy-protobuf.\n\"\"\"\n")));
    }
}
