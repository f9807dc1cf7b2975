//! Every finding of a review, filed once. Repeats merge here, before they cost a verifier.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::OnceCell;

use super::memory::Claim;
use super::source::Source;
use crate::finding::{Dismissal, Finding, Likeness, Standing, new_id, titles_agree};
use crate::repo::Side;

pub(super) struct Docket {
    /// The branch's earlier findings, on today's text.
    pub earlier: Vec<Finding>,
    /// On today's text too, and stale where their own is gone.
    dismissed: Vec<Finding>,
    /// As the user made them, with their reasons.
    pub dismissals: Vec<Dismissal>,
    cases: Mutex<Vec<Arc<Case>>>,
}

pub(super) struct Case {
    pub filed: Finding,
    /// The units that were before the finder who filed it.
    pub batch: Vec<usize>,
    /// Findings on the same code in other words, for the verifier to compare.
    pub rivals: Vec<Finding>,
    pub ruling: OnceCell<Claim>,
    pub announced: AtomicBool,
    /// The answer that reported it failed.
    withdrawn: AtomicBool,
    /// The units whose results it is part of. There are none while the turn that reported it may still fail.
    owners: Mutex<Vec<usize>>,
}

impl Docket {
    pub(super) fn new(source: &Source, earlier: &[Finding], dismissed: &[Dismissal]) -> Self {
        let mut follower = source.follower(Side::New);
        let locate = |dismissal: &Dismissal| {
            let finding = dismissal.finding.renamed(&source.snapshot);
            match follower.anchor(&finding.anchor) {
                Standing::Intact(anchor) => Finding { anchor, stale: false, ..finding },
                Standing::Edited(anchor) => Finding { anchor, stale: true, ..finding },
                Standing::Lost => Finding { stale: true, ..finding },
            }
        };
        let (dismissals, dismissed) = (dismissed.to_vec(), dismissed.iter().map(locate).collect());
        Self {
            earlier: source.follow(earlier).into_iter().flatten().collect(),
            dismissed,
            dismissals,
            cases: Mutex::default(),
        }
    }

    /// The case that a finding is or repeats.
    pub(super) fn file(&self, mut finding: Finding, batch: &[usize]) -> Arc<Case> {
        let mut cases = self.cases.lock().unwrap();
        let is_repeat = |case: &&Arc<Case>| {
            case.filed.id == finding.id || case.filed.likeness(&finding) == Likeness::Same
        };
        let mut owners = Vec::new();
        if let Some(at) = cases.iter().position(|case| is_repeat(&case)) {
            if !cases[at].gives_way_to(&finding, batch) {
                cases[at].withdrawn.store(false, Ordering::Relaxed);
                return Arc::clone(&cases[at]);
            }
            owners = std::mem::take(&mut cases.remove(at).owners.lock().unwrap());
        }
        self.identify(&mut finding, |id| cases.iter().any(|case| case.filed.id == id));
        // A finder that reports two things on one line means two.
        let others =
            cases.iter().filter(|case| case.batch != batch && !case.is_withdrawn()).map(|case| &case.filed);
        let is_known = self.earlier.iter().any(|earlier| earlier.id == finding.id);
        let is_rival = |other: &&Finding| !is_known && other.likeness(&finding) != Likeness::Different;
        let mut rivals: Vec<Finding> =
            self.dismissed.iter().chain(&self.earlier).chain(others).filter(is_rival).cloned().collect();
        rivals.retain(|rival| cases.iter().all(|case| case.filed.id != rival.id || case.batch != batch));
        rivals.sort_by(|a, b| a.id.cmp(&b.id));
        rivals.dedup_by(|a, b| a.id == b.id);
        let (ruling, announced, withdrawn) = Default::default();
        cases.push(Arc::new(Case {
            filed: finding,
            batch: batch.to_vec(),
            rivals,
            ruling,
            announced,
            withdrawn,
            owners: owners.into(),
        }));
        Arc::clone(&cases[cases.len() - 1])
    }

    /// Gives a finding the id of the dismissed or earlier one that it repeats, or else its own.
    pub(super) fn identify(&self, finding: &mut Finding, is_taken: impl Fn(&str) -> bool) {
        let is_same = |other: &Finding| other.likeness(finding) == Likeness::Same;
        let was_dismissed = self.dismissed.iter().find(|other| !other.stale && is_same(other));
        let was_found = || self.earlier.iter().find(|other| is_same(other) && !is_taken(&other.id));
        // By its unmasked text, so that one fake key doesn't excuse the next.
        let was_dismissed_elsewhere = || {
            let is_its_text = |(now, made): &(&Finding, &Dismissal)| {
                now.stale
                    && now.path() == finding.path()
                    && made.finding.cited().digest() == finding.cited().digest()
                    && titles_agree(&now.title, &finding.title)
            };
            self.dismissed.iter().zip(&self.dismissals).find(is_its_text).map(|(now, _)| now)
        };
        if let Some(known) = was_dismissed.or_else(was_found).or_else(was_dismissed_elsewhere) {
            finding.id.clone_from(&known.id);
        } else if finding.id.is_empty() {
            finding.id = new_id(finding, |id| {
                is_taken(id) || self.dismissed.iter().chain(&self.earlier).any(|other| other.id == id)
            });
        }
    }

    /// Marks what a batch's finder reported in an answer that then failed.
    pub(super) fn withdraw(&self, batch: &[usize]) {
        for case in self.cases.lock().unwrap().iter().filter(|case| case.batch == batch) {
            case.withdrawn.store(true, Ordering::Relaxed);
        }
    }

    pub(super) fn is_dismissed(&self, id: &str) -> bool {
        self.dismissed.iter().any(|finding| finding.id == id)
    }

    /// The cases that are part of the result of a unit for which `is_meant` holds.
    pub(super) fn owned(&self, is_meant: impl Fn(usize) -> bool) -> Vec<Arc<Case>> {
        let cases = self.cases.lock().unwrap();
        cases.iter().filter(|case| case.owners().into_iter().any(&is_meant)).cloned().collect()
    }
}

impl Case {
    fn is_withdrawn(&self) -> bool {
        self.withdrawn.load(Ordering::Relaxed) && self.owners().is_empty()
    }

    /// Whether a repeat takes its place: the retry of an answer that failed, or its own finder's mended fix.
    fn gives_way_to(&self, repeat: &Finding, batch: &[usize]) -> bool {
        let is_retold =
            self.is_withdrawn() && self.filed != Finding { id: self.filed.id.clone(), ..repeat.clone() };
        let brings_a_fix = self.filed.fix.is_none() && repeat.fix.is_some() && repeat.id.is_empty();
        is_retold
            || brings_a_fix && self.batch == batch && self.owners().iter().all(|unit| batch.contains(unit))
    }

    /// Makes it part of a unit's result. False if it already was part of any.
    pub(super) fn accept(&self, unit: usize) -> bool {
        let mut owners = self.owners.lock().unwrap();
        let is_first = owners.is_empty();
        if !owners.contains(&unit) {
            owners.push(unit);
        }
        is_first
    }

    pub(super) fn owners(&self) -> Vec<usize> {
        self.owners.lock().unwrap().clone()
    }
}
