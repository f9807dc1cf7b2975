//! The text of a review and of its comments.

use reqwest::Url;

use super::draft::{Draft, Hold};
use super::fingerprint::Fingerprint;
use super::marker::{Marker, Round, Stamp};
use crate::finding::{Anchor, FileStatus, Finding, Severity};
use crate::report::markup::{code, fenced, fenced_exactly, prose};
use crate::report::{by_reason, fix_as_diff, map, tally, walkthrough};
use crate::text::{clip, count, one_line, printable};

/// GitHub takes 65,536 characters, which are never more than the bytes.
const MAX_BYTES: usize = 65_000;
const MAX_FIX_BYTES: usize = 20_000;
/// Of an explanation, how much a marker keeps for a later verifier.
pub(super) const REMEMBERED_BYTES: usize = 800;
const MAX_DESCRIBED: usize = 30;
const MAX_NAMES: usize = 12;

const STEP_BACK: &str = "Several rounds have each brought new findings. It may be time to step back: split the change, \
or talk its design through with a person. From now on only blockers are posted.";

impl Draft {
    pub(super) fn comment(&self, finding: &Finding, as_suggestion: bool) -> String {
        let fix = finding.fix.as_ref().filter(|_| as_suggestion).map(|fix| &fix.edits[0].replacement);
        let suggestion = fix
            .filter(|lines| lines.iter().all(|line| printable(line) == *line))
            .map(|lines| fenced_exactly("suggestion", lines));
        let text = self.explain(finding, suggestion.unwrap_or_else(|| fix_as_diff(finding)));
        format!(
            "{}\n\n{text}\n\n{}",
            heading(finding),
            Marker::Finding(Fingerprint::of(finding, REMEMBERED_BYTES)).line()
        )
    }

    /// The body, and how many of the `listed` findings found room in it.
    pub(super) fn body(&self, listed: &[&Finding], nonce: u64) -> (String, usize) {
        let ending = self.ending();
        let mut markers = vec![self.stamp(nonce, false)];
        let mut blocks = vec![format!("**{}**", self.headline()), prose(&clip(&self.review.summary, 3_000))];
        blocks.extend(
            self.review.notes.iter().take(5).map(|note| format!("> {}", prose(&one_line(&clip(note, 300))))),
        );
        blocks
            .extend(self.terms.round.iter().filter(|round| round.stepped_back).map(|_| STEP_BACK.to_owned()));
        let mut room = MAX_BYTES
            .saturating_sub(blocks.iter().chain(&ending).chain(&markers).map(|text| text.len() + 2).sum());

        let entry = |finding: &Finding, is_whole: bool| {
            let mut text =
                format!("{} at {}", heading(finding), self.link(finding.cited(), finding.removed.is_some()));
            if is_whole {
                text = format!("{text}\n\n{}", self.explain(finding, fix_as_diff(finding)));
            }
            let marker =
                Marker::Finding(Fingerprint::of(finding, if is_whole { REMEMBERED_BYTES } else { 100 }))
                    .line();
            (text.len() + marker.len() + 3, text, marker)
        };
        let mut briefly: usize = listed.iter().map(|finding| entry(finding, false).0).sum();
        for finding in listed {
            // A finding is explained only if all after it can still be named.
            let (whole, brief) = (entry(finding, true), entry(finding, false));
            briefly -= brief.0;
            let (bytes, text, marker) = if whole.0 + briefly <= room { whole } else { brief };
            let Some(left) = room.checked_sub(bytes) else { break };
            room = left;
            blocks.push(text);
            markers.push(marker);
        }
        markers[0] = self.stamp(nonce, markers.len() <= listed.len());
        blocks.extend(ending);
        blocks.retain(|block| !block.is_empty());
        (format!("{}\n\n{}", blocks.join("\n\n"), markers.join("\n")), markers.len() - 1)
    }

    fn headline(&self) -> String {
        let new: Vec<Severity> = self.findings.iter().map(|(finding, _)| finding.severity).collect();
        let earlier: Vec<Severity> = self
            .held
            .iter()
            .filter(|(_, hold)| *hold == Hold::Posted)
            .map(|(finding, _)| finding.severity)
            .collect();
        let blockers = self.terms.round.as_ref().map_or(0, |round| round.blockers.len());
        let unread = self.review.files_with(FileStatus::Failed).count();
        let sentences = [
            Some(match &new[..] {
                [] if self.is_clean() => "No issues found.".into(),
                [] => "No new findings.".into(),
                new => format!(
                    "{}: {}.",
                    count(new.len(), if earlier.is_empty() { "finding" } else { "new finding" }),
                    tally(new)
                ),
            }),
            (!earlier.is_empty()).then(|| format!("Still open from before: {}.", tally(&earlier))),
            (blockers > new.len() + earlier.len()).then(|| {
                format!("Blocking in all: {}, named in the check's log.", count(blockers, "finding"))
            }),
            (unread > 0).then(|| format!("Incomplete: {} not reviewed.", count(unread, "file"))),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// What was not reviewed, by whom the rest was, and what that is worth.
    fn ending(&self) -> Vec<String> {
        let mut blocks = Vec::new();
        for (label, status) in [("Not reviewed", FileStatus::Failed), ("Skipped", FileStatus::Skipped)] {
            let files: Vec<String> = by_reason(&self.review, status)
                .into_iter()
                .flat_map(|(reason, paths)| {
                    // A failure's cause may name the user's own servers.
                    let reason = if status == FileStatus::Skipped {
                        format!(" ({})", prose(&clip(reason, 100)))
                    } else {
                        String::new()
                    };
                    paths.into_iter().map(move |path| code(&one_line(&clip(path, 200))) + &reason)
                })
                .collect();
            let more = files.len().checked_sub(MAX_NAMES + 1).map(|rest| format!("and {} more", rest + 1));
            let names: Vec<String> = files.into_iter().take(MAX_NAMES).chain(more).collect();
            blocks.extend((!names.is_empty()).then(|| format!("{label}: {}.", names.join(", "))));
        }
        let overview = [walkthrough(&self.review, MAX_DESCRIBED), map(&self.review)].join("\n\n");
        if self.is_of_the_head && !overview.trim().is_empty() && overview.len() < MAX_FIX_BYTES / 2 {
            blocks.push(format!(
                "<details><summary>Walkthrough</summary>\n\n{}\n\n</details>",
                overview.trim()
            ));
        }
        let models: Vec<String> = self.review.models.iter().map(|model| code(&one_line(model))).collect();
        let by = if models.is_empty() { String::new() } else { format!(" with {}", models.join(", ")) };
        blocks.push(format!("---\nAn automated review of {} by Proofmark{by}. It can be wrong and can miss things: a person must still review this change.", &self.review.head[..10]));
        blocks
    }

    /// The marker that closes the body.
    fn stamp(&self, nonce: u64, has_lost_some: bool) -> String {
        let mut round = self.remembered();
        round.iter_mut().filter(|_| has_lost_some).for_each(Round::forget);
        Marker::Review(Stamp { nonce, head: self.review.head.clone(), round }).line()
    }

    /// As much of the round as fits in half of the body's room.
    pub(super) fn remembered(&self) -> Option<Round> {
        let mut round = Round { brought_news: !self.findings.is_empty(), ..self.terms.round.clone()? };
        let size = |round: &Round| {
            Marker::Review(Stamp { nonce: 0, head: round.head.clone(), round: Some(round.clone()) })
                .line()
                .len()
        };
        while size(&round) > MAX_BYTES / 2 {
            if let Some(wordy) =
                round.blockers.iter_mut().chain(&mut round.unposted).rfind(|it| !it.body.is_empty())
            {
                wordy.body.clear();
            } else if round.gone.pop().is_none() && round.closed_threads.pop().is_none() {
                round.hidden.clear();
                round.unposted.pop().or_else(|| round.blockers.pop());
                round.unjudged.truncate(round.blockers.len());
                round.forget();
            }
        }
        Some(round)
    }

    fn explain(&self, finding: &Finding, fix: String) -> String {
        let places = |label: &str, anchors: &[Anchor]| {
            let links: Vec<String> = anchors
                .iter()
                .filter(|it| !finding.anchor.contains(it))
                .take(MAX_NAMES)
                .map(|it| self.link(it, false))
                .collect();
            if links.is_empty() { String::new() } else { format!("{label}: {}", links.join(", ")) }
        };
        let removed =
            finding.removed.as_ref().map(|_| fenced("", &clip(&finding.snippet, 1_000))).unwrap_or_default();
        let fix = if fix.len() <= MAX_FIX_BYTES { fix } else { String::new() };
        let blocks = [
            prose(&finding.body),
            removed,
            places("Also at", &finding.also_at),
            places("Evidence", &finding.evidence),
            fix,
        ];
        blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    fn link(&self, anchor: &Anchor, is_removed: bool) -> String {
        let label = code(&format!("{}:{}", one_line(&clip(&anchor.path, 200)), anchor.lines.start + 1));
        let Some(mut url) = Url::parse(&self.pull.facts.html_url)
            .ok()
            .filter(|url| !url.cannot_be_a_base() && anchor.path.len() <= 200)
        else {
            return label;
        };
        let commit = if is_removed { &self.review.base } else { &self.review.head };
        url.path_segments_mut()
            .expect("it can be a base")
            .pop()
            .pop()
            .extend(["blob", commit])
            .extend(anchor.path.split('/'));
        let last = if anchor.lines.len() > 1 { format!("-L{}", anchor.lines.end) } else { String::new() };
        format!(
            "[{label}]({}#L{}{last})",
            url.as_str().replace('(', "%28").replace(')', "%29"),
            anchor.lines.start + 1
        )
    }
}

fn heading(finding: &Finding) -> String {
    let age = if finding.pre_existing { ", pre-existing" } else { "" };
    format!("{} ({}, {}{age})", shown_title(&finding.title), finding.severity, finding.category)
}

/// How a comment begins.
pub(super) fn shown_title(title: &str) -> String {
    format!("**{}**", prose(&one_line(title)))
}
