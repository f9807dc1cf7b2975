//! Telling whether two findings are one. Models reword, so an id is given once and then kept.

use std::collections::HashSet;

use super::Finding;
use crate::text::{Digest, overlap};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// On the same text, and close in wording.
    Same,
    /// On the same code in other words: only a verifier can tell.
    SameCode,
    Different,
}

const FILLER: [&str; 22] = [
    "a", "an", "the", "is", "are", "be", "of", "in", "on", "to", "by", "for", "with", "and", "or", "it",
    "its", "that", "this", "when", "as", "at",
];

impl Finding {
    /// Both must stand on the same version of their files.
    pub fn likeness(&self, other: &Self) -> Likeness {
        let same_code = self.path() == other.path()
            && match (&self.removed, &other.removed) {
                (Some(ours), Some(theirs)) if ours.version != theirs.version => self.snippet == other.snippet,
                (Some(ours), Some(theirs)) => overlap(&ours.lines, &theirs.lines),
                _ => overlap(&self.anchor.lines, &other.anchor.lines),
            };
        match (same_code, titles_agree(&self.title, &other.title)) {
            (true, true) => Likeness::Same,
            (true, false) => Likeness::SameCode,
            (false, _) => Likeness::Different,
        }
    }
}

/// One title says all that the other does. Two problems on one line often differ in
/// a single word ("count is zero", "count is negative"), so a swapped word is not close.
pub fn titles_agree(ours: &str, theirs: &str) -> bool {
    let (ours, theirs) = (stems(ours), stems(theirs));
    let shared = ours.intersection(&theirs).count();
    let (fewer, more) = (ours.len().min(theirs.len()), ours.len().max(theirs.len()));
    shared == fewer && shared * 10 >= more * 6
}

/// The id of a finding that is no earlier one, unlike any for which `is_taken` holds.
pub fn new_id(finding: &Finding, is_taken: impl Fn(&str) -> bool) -> String {
    let id =
        |salt: u32| Digest::of([finding.path(), &finding.snippet, &finding.title, &salt.to_string()]).short();
    (0..=u32::MAX).map(id).find(|id| !is_taken(id)).expect("ids outnumber findings")
}

/// The words of a text that carry meaning, without their endings.
pub fn stems(title: &str) -> HashSet<String> {
    let title = title.to_lowercase();
    let words =
        title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty() && !FILLER.contains(word));
    let stem = |word: &str| {
        let endings = ["ing", "ed", "es", "s", "e"].iter().filter_map(|ending| word.strip_suffix(ending));
        endings.into_iter().find(|stem| stem.len() > 2).unwrap_or(word).to_owned()
    };
    words.map(stem).collect()
}
