//! What we remember on a pull request, in comments that GitHub doesn't show.
//!
//! This is a stored format: fields may be added, each with a default, and none may change.

use serde::{Deserialize, Serialize};

use super::Thread;
use crate::finding::{Anchor, Category, Finding, Severity, Source};
use crate::repo::{Side, Snapshot};
use crate::text::{Digest, Lines, clip, overlap};

const OPENING: &str = "<!-- proofmark:1 ";
const CLOSING: &str = " -->";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Marker {
    Finding(Fingerprint),
    Review(Stamp),
}

/// Enough of a finding to know it again, and to put it to a verifier.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub id: String,
    pub path: String,
    /// Where it was shown, from 0.
    pub line: usize,
    pub lines: usize,
    pub side: Side,
    /// The text of the lines that it cites.
    pub code: Digest,
    pub title: String,
    pub body: String,
    pub severity: Severity,
    pub category: Category,
    pub source: Source,
    pub pre_existing: bool,
    pub cause: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp {
    /// Tells this review from all others, if the answer to posting it is lost.
    pub nonce: u64,
    pub head: String,
    /// Only `pr` makes a round.
    pub round: Option<Round>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// The commit that was read, which a later push may have left behind.
    pub head: String,
    /// The merge base that it was compared with.
    #[serde(default)]
    pub base: String,
    pub base_branch: String,
    /// The rules, settings and prompts.
    pub method: Digest,
    pub is_complete: bool,
    /// Every finding that keeps the gate shut, posted or not.
    pub blockers: Vec<Fingerprint>,
    /// The ids of those blockers that no verifier has judged on this head.
    #[serde(default)]
    pub unjudged: Vec<String>,
    /// The ids of posted findings whose problem has gone, in this round or an earlier one.
    pub gone: Vec<String>,
    /// The other open findings that have not been posted.
    #[serde(default)]
    pub unposted: Vec<Fingerprint>,
    /// The threads of findings that have gone. It is we who resolve those, which waives nothing.
    #[serde(default)]
    pub closed_threads: Vec<String>,
    pub brought_news: bool,
    pub stepped_back: bool,
}

impl Round {
    pub(super) fn has_closed(&self, thread: &Thread) -> bool {
        thread.is_resolved && self.closed_threads.contains(&thread.id)
    }

    /// Makes the next round read everything, and so find again what this one has no room to remember.
    pub(super) fn forget(&mut self) {
        (self.is_complete, self.method) = (true, Digest::default());
    }
}

impl Marker {
    pub(super) fn line(&self) -> String {
        // JSON has these only inside strings, where an escape means the same.
        let escape =
            |c: char| if "<>-@&`!(".contains(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
        let json = serde_json::to_string(self).expect("plain data");
        format!("{OPENING}{}{CLOSING}", json.chars().map(escape).collect::<String>())
    }
}

/// Only those at the very end count: one further up may stand in code that we quoted.
pub(super) fn read(body: &str) -> Vec<Marker> {
    let lines = body
        .trim_end()
        .lines()
        .rev()
        .map_while(|line| line.trim_end().strip_prefix(OPENING)?.strip_suffix(CLOSING));
    lines.filter_map(|json| serde_json::from_str(json).ok()).collect()
}

impl Fingerprint {
    /// Of the explanation, at most `room` bytes are kept.
    pub fn of(finding: &Finding, room: usize) -> Self {
        let cited = finding.cited();
        let Finding { id, title, severity, category, source, pre_existing, cause, .. } = finding.clone();
        let (path, line, lines) = (finding.path().to_owned(), finding.anchor.lines.start, cited.lines.len());
        let side = finding.side();
        let body = clip(&finding.body, room).into();
        Self {
            id,
            path,
            line,
            lines,
            side,
            code: cited.digest(),
            title,
            body,
            severity,
            category,
            source,
            pre_existing,
            cause,
        }
    }

    /// The finding on a later head: stale if its lines are not there, and `None` if its file is not.
    pub fn revive(&self, snapshot: &Snapshot) -> Option<Finding> {
        let renamed = |path: &str| snapshot.change(path).map_or(path, |change| &change.path).to_owned();
        let own = renamed(&self.path);
        let text = snapshot
            .read(&own, Side::New)
            .or_else(|| (self.side == Side::Old && snapshot.change(&own).is_some()).then(Default::default));
        // A file that the pull request adds has no name in the base by which to follow a move.
        let elsewhere = || {
            let added = snapshot.changes.iter().filter(|change| text.is_none() && change.old.is_none());
            added
                .filter_map(|change| self.sought_in(snapshot, &change.path))
                .min_by_key(|it| it.lines.start.abs_diff(self.line))
        };
        let found = self.sought_in(snapshot, &own).or_else(elsewhere);
        let stale = found.is_none();
        let (anchor, removed) = match found {
            Some(cited) if self.side == Side::Old => {
                let (path, lines) = snapshot.successor(&own, cited.lines.start);
                (Anchor::new(path, lines, &*text?), Some(cited))
            }
            Some(cited) => (cited, None),
            None => {
                let text = text?;
                let line = self.line.min(text.len().saturating_sub(1));
                (Anchor::new(&own, line..(line + 1).min(text.len()), &text), None)
            }
        };
        let cause = if self.cause == self.path { anchor.path.clone() } else { renamed(&self.cause) };
        let Self { id, title, body, severity, category, source, pre_existing, .. } = self.clone();
        Some(Finding {
            id,
            title,
            body,
            severity,
            category,
            source,
            pre_existing,
            anchor,
            confidence: 1.0,
            verified: true,
            removed,
            // The file's own text may hold a credential, so the engine cuts the snippet if it needs one.
            snippet: String::new(),
            cause,
            evidence: Vec::new(),
            also_at: Vec::new(),
            fix: None,
            stale,
        })
    }

    /// The lines of a file that hold its code, nearest to where it was. Removed code must still be removed.
    fn sought_in(&self, snapshot: &Snapshot, path: &str) -> Option<Anchor> {
        let (text, change) = (snapshot.read(path, self.side)?, snapshot.change(path));
        let shown_at = |lines: &Lines| match self.side {
            Side::New => Some(lines.start),
            Side::Old => Some(change?.hunks.iter().find(|hunk| overlap(&hunk.old, lines))?.new.start),
        };
        (0..=text.len().checked_sub(self.lines.max(1))?)
            .map(|start| Anchor::new(path, start..start + self.lines, &text))
            .filter(|anchor| anchor.digest() == self.code)
            .filter_map(|anchor| Some((shown_at(&anchor.lines)?.abs_diff(self.line), anchor)))
            .min_by_key(|(distance, _)| *distance)
            .map(|(_, anchor)| anchor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_counts_only_at_the_end_and_cannot_be_closed_from_inside() {
        let stamp = Stamp { nonce: 1, head: "--> @all".into(), round: None };
        let line = Marker::Review(stamp.clone()).line();
        assert_eq!(line.matches("-->").count(), 1);
        assert!(
            matches!(&read(&format!("Text\r\n\r\n{line}\r\n"))[..], [Marker::Review(back)] if *back == stamp)
        );
        assert!(read(&format!("```\n{line}\n```")).is_empty());
    }

    /// As version 0.1 writes them.
    const RELEASED: &str = concat!(
        r#"<!-- proofmark:1 {"review":{"nonce":1,"head":"a","round":{"head":"a","base_branch":"main","method":"0f","#,
        r#""is_complete":true,"blockers":[],"gone":["b"],"brought_news":true,"stepped_back":false}}} -->"#,
        "\n",
        r#"<!-- proofmark:1 {"finding":{"id":"c","path":"a.py","line":9,"lines":1,"side":"new","code":"1f","title":"T\u0021","#,
        r#""body":"B","severity":"nit","category":"bug","source":"model","pre_existing":false,"cause":"a.py"}} -->"#,
    );

    #[test]
    fn released_markers_are_read_and_mangled_ones_passed_over() {
        assert_eq!(read(RELEASED).len(), 2);
        assert!(crate::fuzz::mutations(RELEASED).all(|body| read(&body).len() <= body.lines().count()));
    }
}
