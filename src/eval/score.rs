//! Matching a review against a case's labels. A match needs both the place and the substance.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Case, Label, Place};
use crate::finding::{FileStatus, Finding, Review, stems};
use crate::repo::Side;
use crate::text::{Lines, overlap};

const SLACK: usize = 3;
/// A finding that cites a whole file is not at every place in it.
const MAX_REACH: usize = 20;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Score {
    pub name: String,
    pub is_clean_case: bool,
    /// Why the review is incomplete, if it is.
    pub failure: Option<String>,
    pub found: Vec<String>,
    pub missed: Vec<String>,
    /// The titles of findings that match a known false alarm.
    pub false_alarms: Vec<String>,
    /// The titles of findings that match nothing.
    pub unmatched: Vec<String>,
    pub turns: u64,
    pub tokens: u64,
    pub seconds: f64,
}

impl Score {
    pub(super) fn of(case: &Case, review: &Review, time: Duration) -> Self {
        let mut findings: Vec<&Finding> = review.findings.iter().filter(|it| !it.pre_existing).collect();
        let (mut found, mut missed) = (Vec::new(), Vec::new());
        for bug in &case.bugs {
            // Each finding counts once, so saying a thing twice costs precision.
            let matching =
                findings.iter().position(|finding| bug.matches(finding)).map(|at| findings.remove(at));
            (if matching.is_some() { &mut found } else { &mut missed }).push(bug.about.clone());
        }
        let (known, other): (Vec<&Finding>, Vec<&Finding>) =
            findings.iter().partition(|finding| case.false_alarms.iter().any(|it| it.matches(finding)));
        let [false_alarms, unmatched] =
            [known, other].map(|findings| findings.iter().map(|it| it.title.clone()).collect());
        Self {
            name: case.name.clone(),
            // Real commits have only the labels that someone happened to write.
            is_clean_case: case.bugs.is_empty()
                && (case.origin.is_none() || case.tags.iter().any(|tag| tag == "clean")),
            failure: review.files_with(FileStatus::Failed).find_map(|file| file.reason.clone()),
            found,
            missed,
            false_alarms,
            unmatched,
            turns: review.usage.requests,
            tokens: review.usage.input_tokens + review.usage.output_tokens,
            seconds: time.as_secs_f64(),
        }
    }

    pub(super) fn wrong(&self) -> usize {
        self.false_alarms.len() + self.unmatched.len()
    }
}

impl Label {
    fn matches(&self, finding: &Finding) -> bool {
        let cited = finding.removed.iter().map(|it| (Side::Old, it)).chain([(Side::New, &finding.anchor)]);
        let is_placed = cited.into_iter().any(|(side, anchor)| {
            let lines = anchor.lines.start
                ..anchor.lines.end.clamp(anchor.lines.start + 1, anchor.lines.start + MAX_REACH);
            self.places.iter().any(|place| {
                place.path == anchor.path && place.side == side && overlap(&place.surroundings(), &lines)
            })
        });
        is_placed && self.is_said_by(finding)
    }

    fn is_said_by(&self, finding: &Finding) -> bool {
        let text = format!("{}\n{}", finding.title, finding.body).to_lowercase();
        if !self.words.is_empty() {
            return self
                .words
                .iter()
                .all(|group| group.iter().any(|word| text.contains(&word.to_lowercase())));
        }
        // Anyone can quote the code, so its words prove nothing.
        let code = stems(&finding.snippet);
        let (ours, theirs) = (&stems(&self.about) - &code, &stems(&text) - &code);
        let shared = ours.intersection(&theirs).count();
        shared >= 2 && shared * 4 >= ours.len().min(theirs.len())
    }
}

impl Place {
    fn surroundings(&self) -> Lines {
        let line = self.line.unwrap_or_default();
        line.saturating_sub(1 + SLACK)..self.end_line.unwrap_or(line) + SLACK
    }
}
