//! What became of a posted finding, as far as commits, replies, resolution and reactions tell.

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Fingerprint, History, Note, Thread};
use crate::finding::Finding;
use crate::repo::Snapshot;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Fixed,
    Disputed,
    Intentional,
    Acknowledged,
    Ignored,
}

const INTENDED: &str =
    "intentional(ly)?|on purpose|by design|intended|deliberate(ly)?|expected behaviou?r|won'?t ?fix";
const DISPUTING: &str = "false (positive|alarm)|not an? (bug|issue|problem)|(you|you're|you are|finding is|comment is|that's) \
    (wrong|incorrect|mistaken)|not true|(can't|cannot|never) happens?|already handled|doesn't apply|disagree";
const CONCEDING: &str = "(good|nice) catch|you're right|agreed|will fix|(^|[.,!] |now |i've )fixed|fixed (in|it|now)|^done($|[.,!] \\w+| in)|intended now";

impl Fate {
    /// What people say comes first, since lines also change for other reasons.
    pub fn of(posted: &Fingerprint, thread: Option<&Thread>, history: &History, head: &Snapshot) -> Self {
        let notes = thread.map_or(&[][..], Thread::notes);
        let replies: Vec<String> =
            notes.iter().skip(1).filter(|it| it.is_by_a_person()).map(own_words).collect();
        let says = |phrases: &str| replies.iter().any(|reply| affirms(reply, phrases));
        let reacted = |content: &str| notes.first().is_some_and(|note| note.reactions(content) > 0);
        // The line that is found may be a mere twin of one that GitHub has seen change.
        let is_outdated = thread.is_some_and(|thread| thread.place().is_none());
        let is_dealt_with = |it: Finding| {
            it.stale || is_outdated && !posted.is_at_home(it.cited()) || posted.is_mended(head, &it.anchor)
        };
        let has_changed = history.is_gone(&posted.id) || posted.revive(head).is_none_or(is_dealt_with);
        if says(INTENDED) && !says(CONCEDING) {
            Self::Intentional
        } else if (says(DISPUTING) || reacted("THUMBS_DOWN") || reacted("CONFUSED")) && !says(CONCEDING) {
            Self::Disputed
        } else if has_changed {
            Self::Fixed
        } else if !replies.is_empty()
            || reacted("THUMBS_UP")
            || thread.is_some_and(|thread| thread.is_resolved)
        {
            Self::Acknowledged
        } else {
            Self::Ignored
        }
    }

    pub fn is_noise(self) -> bool {
        matches!(self, Self::Disputed | Self::Intentional | Self::Ignored)
    }
}

/// Whether one of the phrases stands in a reply as whole words, with no "not" before it.
fn affirms(reply: &str, phrases: &str) -> bool {
    let pattern =
        Regex::new(&format!(r"((?:not|n't|no) (?:an? |as |what (?:i|we|was) )?)?\b(?:{phrases})\b"))
            .expect("the phrases are valid");
    pattern.captures_iter(reply.trim_end_matches(['.', '!', ' '])).any(|found| found.get(1).is_none())
}

/// A reply without what it quotes.
fn own_words(note: &Note) -> String {
    note.body
        .lines()
        .filter(|line| !line.starts_with('>'))
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
        .replace('’', "'")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_counts_as_whole_words_and_not_when_it_is_denied() {
        assert!(affirms("false positive: the buffer has a fixed size", DISPUTING));
        assert!(!affirms("false positive: the buffer has a fixed size", CONCEDING));
        assert!(
            !affirms("this is not a false positive", DISPUTING) && !affirms("yes, this is wrong", DISPUTING)
        );
        assert!(!affirms("unexpected behavior indeed", INTENDED) && !affirms("it wasn't intended", INTENDED));
        assert!(
            !affirms("that's not what i intended", INTENDED) && affirms("done, works as intended", CONCEDING)
        );
        assert!(!affirms("done on purpose", CONCEDING) && affirms("done in 4f2a9c1", CONCEDING));
        assert!(affirms("done.", CONCEDING));
        assert!(affirms("thanks, fixed", CONCEDING) && !affirms("not fixed: that's on purpose", CONCEDING));
    }
}
