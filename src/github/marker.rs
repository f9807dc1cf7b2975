//! What we remember on a pull request, in comments that GitHub doesn't show.
//!
//! This is a stored format: fields may be added, each with a default, and none may change.

use serde::{Deserialize, Serialize};

use super::{Fingerprint, Thread};
use crate::text::Digest;

const OPENING: &str = "<!-- proofmark:1 ";
const CLOSING: &str = " -->";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Marker {
    Finding(Fingerprint),
    Review(Stamp),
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
    /// The other open findings that have not been posted, or not on the file that they are in now.
    #[serde(default)]
    pub unposted: Vec<Fingerprint>,
    /// The threads of findings that have gone. It is we who resolve those, which waives nothing.
    #[serde(default)]
    pub closed_threads: Vec<String>,
    /// The files that have findings over a limit.
    #[serde(default)]
    pub hidden: Vec<String>,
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
