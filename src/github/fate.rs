//! What became of a posted finding, as far as commits, replies, resolution and reactions tell.

use serde::{Deserialize, Serialize};

use super::{Fingerprint, Note, Thread};
use crate::repo::{Side, Snapshot};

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
    "intentional|on purpose|by design|intended|deliberate|expected behavio|won't fix|wontfix";
const UNINTENDED: &str = "unintentional|unintended|not intentional|not intended|n't intentional|n't intended";
const DISPUTING: &str = "false positive|false alarm|not a bug|not an issue|not a problem|is wrong|you're wrong|that's wrong|incorrect|\
    not true|can't happen|cannot happen|never happen|already handled|doesn't apply|disagree";
const CONCEDING: &str = "good catch|nice catch|you're right|fixed|will fix";

impl Fate {
    /// What people say comes first, since lines also change for other reasons.
    pub fn of(posted: &Fingerprint, thread: Option<&Thread>, head: &Snapshot) -> Self {
        let notes = thread.map_or(&[][..], Thread::notes);
        let replies: Vec<String> =
            notes.iter().skip(1).filter(|it| it.is_by_a_person()).map(own_words).collect();
        let says = |phrases: &str| {
            replies.iter().any(|reply| phrases.split('|').any(|phrase| reply.contains(phrase)))
        };
        let reacted = |content: &str| notes.first().is_some_and(|note| note.reactions(content) > 0);
        let has_changed = match posted.side {
            Side::New => posted.revive(head).is_none_or(|finding| finding.stale),
            Side::Old => thread.is_some_and(|thread| thread.place().is_none()),
        };
        if says(INTENDED) && !says(UNINTENDED) && !says(CONCEDING) {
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
