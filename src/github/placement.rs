//! Where GitHub will take a comment: only inside its own hunks, and a range only within one.

use std::collections::HashMap;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Pull;
use crate::finding::Finding;
use crate::text::{Hunk, Lines};

/// GitHub's hunks, by path.
pub(super) struct Diff(HashMap<String, Vec<Hunk>>);

#[derive(Debug, Clone)]
pub(super) struct Spot {
    lines: Lines,
    is_removed: bool,
    /// The finding's fix replaces exactly these lines.
    pub takes_suggestion: bool,
}

impl Pull {
    pub(super) async fn diff(&self) -> Result<Diff> {
        #[derive(Deserialize)]
        struct File {
            filename: String,
            /// Absent for a binary or very large file.
            patch: Option<String>,
        }
        let files: Vec<File> = self.api.pages(&self.path("/files")).await?;
        Ok(Diff(
            files
                .into_iter()
                .map(|file| {
                    (file.filename, file.patch.unwrap_or_default().lines().filter_map(hunk).collect())
                })
                .collect(),
        ))
    }
}

/// Reads `@@ -3,4 +3,5 @@`.
fn hunk(line: &str) -> Option<Hunk> {
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let lines = |range: &str| {
        let (first, count) = range.split_once(',').unwrap_or((range, "1"));
        let start = first.parse::<usize>().ok()?.saturating_sub(1);
        Some(start..start.checked_add(count.parse().ok()?)?)
    };
    Some(Hunk { old: lines(old)?, new: lines(new)? })
}

impl Diff {
    pub(super) fn spot(&self, finding: &Finding) -> Option<Spot> {
        let (cited, is_removed) = (finding.lines(), finding.removed.is_some());
        let hunks =
            self.0.get(finding.path())?.iter().map(|hunk| if is_removed { &hunk.old } else { &hunk.new });
        let clamped = hunks
            .map(|hunk| cited.start.max(hunk.start)..cited.end.min(hunk.end))
            .filter(|lines| !lines.is_empty());
        let lines = clamped.max_by_key(ExactSizeIterator::len)?;
        let edits = finding.fix.as_ref().map_or(&[][..], |fix| &fix.edits);
        let takes_suggestion = !is_removed
            && matches!(edits, [only] if only.anchor.path == finding.path() && only.anchor.lines == lines);
        Some(Spot { lines, is_removed, takes_suggestion })
    }
}

impl Spot {
    pub(super) fn comment(&self, path: &str, body: &str) -> Value {
        let side = if self.is_removed { "LEFT" } else { "RIGHT" };
        let mut comment = json!({"path": path, "body": body, "line": self.lines.end, "side": side});
        if self.lines.len() > 1 {
            (comment["start_line"], comment["start_side"]) = (json!(self.lines.start + 1), json!(side));
        }
        comment
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hunk_header_is_read_or_passed_over() {
        assert_eq!(hunk("@@ -3,4 +5 @@ fn a()"), Some(Hunk { old: 2..6, new: 4..5 }));
        assert_eq!(hunk("@@ -0,0 +1,2 @@"), Some(Hunk { old: 0..0, new: 0..2 }));
        assert!(
            crate::fuzz::mutations("@@ -3,4 +5,6 @@")
                .filter_map(|line| hunk(&line))
                .all(|it| it.new.start <= it.new.end)
        );
    }
}
