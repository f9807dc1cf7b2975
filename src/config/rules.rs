//! The repository's rules, in prose. A rule file covers its folder and all below it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::REPOSITORY_FILE;
use super::checklists::{self, Applied};
use crate::paths::{folder, folders_above, is_within, join, split};
use crate::text::{Text, clip};

const RULE_FILES: [&str; 3] = ["REVIEW.md", "AGENTS.md", "CLAUDE.md"];
/// Rules go with every request, and long ones crowd out the code.
const MAX_RULE_BYTES: usize = 16_000;

#[derive(Debug, Clone, Default)]
pub struct Rules {
    /// Those of outer folders first.
    pub files: Vec<RuleFile>,
    pub checklists: Vec<Applied>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RuleFile {
    pub path: String,
    pub text: String,
    /// How many bytes of its end were left out.
    pub cut: usize,
}

impl Rules {
    /// The rule files and checklists that cover any of `paths`.
    pub fn load<'a>(
        paths: impl IntoIterator<Item = &'a str>,
        read: impl Fn(&str) -> Option<Arc<Text>>,
    ) -> Self {
        let paths: Vec<&str> = paths.into_iter().collect();
        let folders: BTreeSet<&str> = paths.iter().flat_map(|path| folders_above(path)).collect();
        let mut files: Vec<RuleFile> = Vec::new();
        for path in folders.iter().flat_map(|folder| RULE_FILES.map(|name| join(folder, name))) {
            let Some(text) = read(&path) else { continue };
            let whole = text.as_str().trim();
            let file = RuleFile { path, text: whole.into(), cut: 0 };
            // CLAUDE.md is often a copy of the AGENTS.md beside it.
            if !whole.is_empty()
                && !files.iter().any(|other| other.text == file.text && other.covers(&file.path))
            {
                files.push(file);
            }
        }
        Self { files, checklists: checklists::applied(&paths, &read) }
    }

    /// Each file cut to `bytes`, or to what any model can take.
    pub fn cut_to(mut self, bytes: usize) -> Self {
        let bytes = bytes.min(MAX_RULE_BYTES);
        for file in &mut self.files {
            file.cut = file.text.len().saturating_sub(bytes);
            file.text = clip(&file.text, bytes).into();
        }
        self
    }
}

impl RuleFile {
    pub fn covers(&self, path: &str) -> bool {
        is_within(path, folder(&self.path))
    }
}

/// A rule file is often a link to another. It is followed only to Markdown.
pub fn may_be_linked(target: &str) -> bool {
    target.rsplit('.').next() == Some("md")
}

/// Whether changing this file changes what is reviewed, or how.
pub fn steers_review(path: &str) -> bool {
    let name = split(path).1;
    path == REPOSITORY_FILE || name == ".gitattributes" || RULE_FILES.contains(&name)
}
