//! The figures of a run over many cases, and how two runs differ.

use serde::{Deserialize, Serialize};

use super::score::Score;
use crate::text::{clip, one_line, thousands};

#[derive(Debug, Serialize, Deserialize)]
pub struct Summary {
    /// `None` where there is nothing to divide by.
    pub recall: Option<f64>,
    pub precision: Option<f64>,
    pub bugs: usize,
    pub found: usize,
    pub findings: usize,
    pub known_false_alarms: usize,
    /// The known ones, and any finding in a clean case.
    pub false_alarms: usize,
    pub clean_cases: usize,
    pub kept_clean: usize,
    pub incomplete: usize,
    pub turns: u64,
    pub tokens: u64,
    pub seconds: f64,
    cases: Vec<Score>,
}

impl Summary {
    pub(super) fn new(cases: Vec<Score>) -> Self {
        let sum = |of: fn(&Score) -> usize| cases.iter().map(of).sum::<usize>();
        let share = |part: usize, whole: usize| {
            Some(
                f64::from(u32::try_from(part).ok()?)
                    / f64::from(u32::try_from(whole).ok().filter(|it| *it > 0)?),
            )
        };
        let (found, bugs, findings) = (
            sum(|it| it.found.len()),
            sum(|it| it.found.len() + it.missed.len()),
            sum(|it| it.found.len() + it.wrong()),
        );
        Self {
            recall: share(found, bugs),
            precision: share(found, findings),
            bugs,
            found,
            findings,
            known_false_alarms: sum(|it| it.false_alarms.len()),
            false_alarms: sum(|it| if it.is_clean_case { it.wrong() } else { it.false_alarms.len() }),
            clean_cases: sum(|it| it.is_clean_case.into()),
            kept_clean: sum(|it| (it.is_clean_case && it.wrong() == 0 && it.failure.is_none()).into()),
            incomplete: sum(|it| it.failure.is_some().into()),
            turns: cases.iter().map(|it| it.turns).sum(),
            tokens: cases.iter().map(|it| it.tokens).sum(),
            seconds: cases.iter().map(|it| it.seconds).sum(),
            cases,
        }
    }

    /// What went wrong in each case, and then the figures.
    pub fn text(&self) -> String {
        let faults = self.cases.iter().flat_map(|case| {
            faults(case).into_iter().map(|fault| format!("{}: {fault}\n", one_line(&case.name)))
        });
        faults
            .chain(["\n".into()])
            .chain(self.figures().map(|(name, figure)| format!("{name:24}{figure}\n")))
            .collect::<String>()
            .trim_start()
            .into()
    }

    /// What has got better or worse since `before`, in the cases that both have, and both runs' figures.
    pub fn compared_with(&self, before: &Self) -> String {
        let mut lines = Vec::new();
        for (now, then) in self
            .cases
            .iter()
            .filter_map(|now| Some((now, before.cases.iter().find(|then| then.name == now.name)?)))
        {
            let outcome = |score: &Score| {
                format!(
                    "{} missed, {} wrong{}",
                    score.missed.len(),
                    score.wrong(),
                    if score.failure.is_some() { ", incomplete" } else { "" }
                )
            };
            if outcome(then) != outcome(now) || then.missed != now.missed {
                lines.push(format!("{}: {} -> {}", one_line(&now.name), outcome(then), outcome(now)));
            }
        }
        let names = |summary: &Self| summary.cases.iter().map(|case| case.name.clone()).collect::<Vec<_>>();
        lines.extend(
            (names(self) != names(before))
                .then(|| "The two runs are of different cases, so their figures don't compare.".into()),
        );
        lines.push(format!("\n{:24}{:20}After", "", "Before"));
        lines.extend(
            before
                .figures()
                .zip(self.figures())
                .map(|((name, then), (_, now))| format!("{name:24}{then:20}{now}")),
        );
        lines.join("\n").trim_start_matches('\n').to_owned() + "\n"
    }

    fn figures(&self) -> impl Iterator<Item = (&'static str, String)> {
        let percent = |share: Option<f64>| share.map_or("-".into(), |share| format!("{:.0}%", share * 100.0));
        [
            ("Cases", format!("{}, {} incomplete", self.cases.len(), self.incomplete)),
            ("Recall", format!("{} ({} of {})", percent(self.recall), self.found, self.bugs)),
            ("Precision", format!("{} ({} of {})", percent(self.precision), self.found, self.findings)),
            ("Known false alarms", self.known_false_alarms.to_string()),
            ("Clean cases kept clean", format!("{} of {}", self.kept_clean, self.clean_cases)),
            ("Model turns", thousands(self.turns)),
            ("Tokens", thousands(self.tokens)),
            ("Time, summed", format!("{:.1} s", self.seconds)),
        ]
        .into_iter()
    }
}

fn faults(score: &Score) -> Vec<String> {
    let kinds = [
        ("incomplete", score.failure.as_slice()),
        ("missed", &score.missed),
        ("known false alarm", &score.false_alarms),
        ("unmatched", &score.unmatched),
    ];
    kinds
        .iter()
        .flat_map(|(kind, texts)| {
            texts.iter().map(move |text| format!("{kind}: {}", one_line(&clip(text, 200))))
        })
        .collect()
}
