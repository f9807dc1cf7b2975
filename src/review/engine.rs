//! Runs a plan: takes what earlier reviews settled, and holds conversations about the rest, side by side.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use futures::future::{BoxFuture, FutureExt, join_all};
use rayon::prelude::*;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::docket::{Case, Docket};
use super::memory::{Claim, Read, Record, Verdict};
use super::plan::{Plan, Tie};
use super::source::Source;
use super::{Carry, Earlier, Event, Events, Options, batch, blocking, find, select, verify};
use crate::config::Models;
use crate::finding::{self, Call, Dropped, FileOutcome, Finding, Spend};
use crate::model::{Chain, Gateway};
use crate::text::Digest;

pub(super) struct Engine {
    pub source: Arc<Source>,
    pub options: Arc<Options>,
    pub docket: Arc<Docket>,
    pub plan: Plan,
    pub finders: Chain,
    pub verifiers: Chain,
    events: Events,
    /// Earlier findings that must not vanish by chance, by the unit that they belong to now.
    carried: HashMap<usize, Vec<Finding>>,
    /// Keeps new batches from crowding out the verifiers of those under way.
    slots: Semaphore,
    ended: CancellationToken,
    outcome: Mutex<Outcome>,
}

/// What came of the units, apart from their findings.
#[derive(Default)]
pub(super) struct Outcome {
    /// Why a file is not fully reviewed, by its path.
    pub failures: HashMap<String, String>,
    /// Each with the first unit that it is about.
    pub summaries: Vec<(usize, String)>,
    pub has_old_summary: bool,
    /// A line about each file, by its path.
    pub walkthrough: HashMap<String, String>,
    pub calls: Vec<Call>,
    pub dropped: Vec<Dropped>,
    pub models: Vec<String>,
    pub spend: Spend,
    pub units: usize,
    pub reused: usize,
    pub cancelled: bool,
    finished: HashSet<usize>,
}

pub(super) struct Inputs {
    pub source: Arc<Source>,
    pub options: Arc<Options>,
    pub docket: Arc<Docket>,
    pub earlier: Earlier,
    /// The files that a model is to read.
    pub paths: Vec<String>,
    pub events: Events,
}

pub(super) async fn run(inputs: Inputs, models: &Models, cancel: &CancellationToken) -> Outcome {
    let mut gateway = Gateway::new(models.limits.clone());
    let (finders, verifiers) = (gateway.chain(&models.finders), gateway.chain(&models.verifiers));
    let (paths, batch_bytes) = (inputs.paths.clone(), batch::size(&inputs.options));
    let is_recheck = inputs.earlier.doubted.is_some();
    let prepare = blocking(move || Engine::prepare(inputs, finders, verifiers, batch_bytes));
    let Some((engine, held, batches)) = cancel.run_until_cancelled(prepare).await else {
        let failures = paths.into_iter().map(|path| (path, FileOutcome::CANCELLED.to_owned())).collect();
        return Outcome { failures, cancelled: true, ..Outcome::default() };
    };
    // Verifiers of reports that were never accepted may still be running at the end.
    let _stop_the_rest = engine.ended.clone().drop_guard();
    let reused = held.len();
    *engine.outcome.lock().unwrap() =
        Outcome { reused, has_old_summary: has_old_summary(&held), ..Outcome::default() };
    engine.tell(Event::Progress { done: 0, total: engine.plan.units.len() - reused });
    // Before any finder starts, so that its repeats merge with what is already judged.
    let held: Vec<_> = held.into_iter().map(|(unit, record)| engine.restore(unit, record)).collect();
    let start = |batch| if is_recheck { engine.recheck(batch).boxed() } else { engine.work(batch, true) };
    let work = futures::future::join(join_all(held), join_all(batches.into_iter().map(start)));
    let cancelled = cancel.run_until_cancelled(work).await.is_none();

    let mut outcome = std::mem::take(&mut *engine.outcome.lock().unwrap());
    for unit in engine.plan.all().filter(|unit| !outcome.finished.contains(unit)) {
        outcome
            .failures
            .entry(engine.plan.units[unit].path().to_owned())
            .or_insert_with(|| FileOutcome::CANCELLED.to_owned());
    }
    outcome.calls = engine.plan.units.iter().flat_map(|unit| unit.calls.clone()).collect();
    outcome.models.extend(engine.finders.usage().models);
    Outcome { spend: engine.spend(), units: engine.plan.units.len(), cancelled, ..outcome }
}

type Prepared = (Arc<Engine>, Vec<(usize, Record)>, Vec<Vec<usize>>);

impl Engine {
    /// The engine, the units whose results still hold, and batches of the others.
    fn prepare(inputs: Inputs, finders: Chain, verifiers: Chain, batch_bytes: usize) -> Prepared {
        let Inputs { source, options, docket, earlier, paths, events } = inputs;
        let plan = Plan::new(&source, &options, &paths, batch_bytes);
        let held = recall(&source, &plan, &earlier);
        let is_held: HashSet<usize> = held.iter().map(|(unit, _)| *unit).collect();
        let open: Vec<usize> = plan.all().filter(|unit| !is_held.contains(unit)).collect();
        let batches = batch::pack(&source, &plan, &open, batch_bytes);

        let mut carried = HashMap::<usize, Vec<Finding>>::new();
        let is_wanted = |finding: &Finding| match &earlier.carry {
            Carry::Nothing => false,
            Carry::AllBut(ids) => !ids.contains(&finding.id),
            Carry::These(ids) => ids.contains(&finding.id),
        };
        let is_ours = |finding: &&Finding| {
            is_wanted(finding) && finding.source == finding::Source::Model && paths.contains(&finding.cause)
        };
        for finding in docket.earlier.iter().filter(is_ours) {
            // An edited finding in a unit that is known as it stands was about some other text.
            if let Some((_, unit)) = plan.owner(finding, plan.all()).filter(|(_, unit)| {
                !(finding.stale && is_held.contains(unit)) || matches!(earlier.carry, Carry::These(_))
            }) {
                let snippet = source.snippet_of(finding);
                carried.entry(unit).or_default().push(Finding { snippet, ..finding.clone() });
            }
        }
        let slots = Semaphore::new(finders.width());
        let (ended, outcome) = Default::default();
        (
            Arc::new(Self {
                source,
                options,
                docket,
                plan,
                finders,
                verifiers,
                events,
                carried,
                slots,
                ended,
                outcome,
            }),
            held,
            batches,
        )
    }

    pub(super) fn tell(&self, event: Event) {
        if !self.ended.is_cancelled() {
            (self.events)(event);
        }
    }

    pub(super) fn spend(&self) -> Spend {
        let usage = self.finders.usage();
        let cost = (!usage.unpriced).then_some(usage.dollars);
        Spend {
            requests: usage.requests,
            input_tokens: usage.input,
            cached_tokens: usage.cached,
            output_tokens: usage.output,
            cost,
        }
    }

    /// Files a finding, and sets its verifier going.
    pub(super) fn open(self: &Arc<Self>, mut finding: Finding, batch: &[usize]) -> Arc<Case> {
        let is_in_a_unit =
            self.plan.owner(&finding, self.plan.all()).is_some_and(|(tie, _)| tie <= Tie::Inside);
        if let Some((_, unit)) = self.plan.owner(&finding, batch.iter().copied()).filter(|_| !is_in_a_unit) {
            self.plan.units[unit].path().clone_into(&mut finding.cause);
        }
        let case = self.docket.file(finding, batch);
        let (engine, started) = (Arc::clone(self), Arc::clone(&case));
        tokio::spawn(self.ended.clone().run_until_cancelled_owned(async move {
            engine.judge(&started).await;
        }));
        case
    }

    /// Makes a case part of the result of one of `batch`. False if it repeats one that is part of the review.
    pub(super) fn accept(&self, case: &Case, batch: &[usize]) -> bool {
        let (_, unit) = self.plan.owner(&case.filed, batch.iter().copied()).expect("a batch is never empty");
        let is_new = case.accept(unit);
        self.announce(case);
        is_new
    }

    async fn judge<'a>(&self, case: &'a Case) -> &'a Claim {
        let claim = case.ruling.get_or_init(|| verify::verify(self, case).boxed()).await;
        self.announce(case);
        claim
    }

    fn announce(&self, case: &Case) {
        if let Some(Claim { finding, verdict: Verdict::Confirmed, .. }) = case.ruling.get()
            && !case.owners().is_empty()
            && !self.docket.is_dismissed(&finding.id)
            && select::is_sure_to_show(&self.options.settings, finding)
            && !case.announced.swap(true, Ordering::Relaxed)
        {
            self.tell(Event::Finding(Box::new(finding.clone())));
        }
    }

    /// Files an earlier result's findings now. The future asks again about those that need it.
    fn restore(self: &Arc<Self>, unit: usize, mut record: Record) -> impl Future<Output = ()> {
        let mut is_settled = true;
        for claim in std::mem::take(&mut record.claims) {
            let case = self.docket.file(claim.finding.clone(), &[unit]);
            if matches!(claim.verdict, Verdict::Open(_)) {
                is_settled = false;
            } else {
                let finding = Finding { id: case.filed.id.clone(), ..claim.finding };
                // It fails only if another unit's record has already settled the case.
                case.ruling.set(Claim { finding, ..claim }).ok();
            }
            self.accept(&case, &[unit]);
        }
        async move {
            let has_strays = self.carry(&[unit]);
            self.finish(&[unit], record, !is_settled || has_strays).await;
        }
    }

    /// Sends the earlier findings that nobody has repeated back to the verifier. True if there were any.
    fn carry(self: &Arc<Self>, batch: &[usize]) -> bool {
        let findings = batch.iter().filter_map(|unit| self.carried.get(unit)).flatten();
        findings.filter(|&finding| self.accept(&self.open(finding.clone(), batch), batch)).count() > 0
    }

    /// No finder reads the batch, so nothing is recorded of it.
    async fn recheck(self: &Arc<Self>, batch: Vec<usize>) {
        self.carry(&batch);
        self.claims(&batch).await;
        self.progress(&mut self.outcome.lock().unwrap(), &batch);
    }

    fn work(self: &Arc<Self>, batch: Vec<usize>, with_related: bool) -> BoxFuture<'_, ()> {
        async move {
            let with_related =
                with_related && batch.iter().any(|&unit| !self.plan.units[unit].related.is_empty());
            let slot = self.slots.acquire().await;
            let (record, found) = find::find(self, &batch, with_related).await;
            drop(slot);
            let Err(halt) = found else {
                self.carry(&batch);
                return self.finish(&batch, record, true).await;
            };
            if halt.is_too_much() && batch.len() > 1 {
                join_all(batch.chunks(batch.len().div_ceil(2)).map(|half| self.work(half.to_vec(), true)))
                    .await;
            } else if halt.is_too_much() && with_related {
                self.work(batch, false).await;
            } else {
                self.claims(&batch).await;
                let mut outcome = self.outcome.lock().unwrap();
                outcome.failures.extend(
                    batch.iter().map(|&unit| (self.plan.units[unit].path().to_owned(), halt.cause.clone())),
                );
                outcome.dropped.extend(record.dropped);
                self.progress(&mut outcome, &batch);
            }
        }
        .boxed()
    }

    /// Waits for the verdicts on a batch's findings. Each comes with the units that own it.
    async fn claims(&self, batch: &[usize]) -> Vec<(Vec<usize>, Claim)> {
        let cases = self.docket.owned(|unit| batch.contains(&unit));
        join_all(cases.iter().map(async |case| (case.owners(), self.judge(case).await.clone()))).await
    }

    /// Closes the account of a batch that was read to the end. `record` is what its units share.
    async fn finish(&self, batch: &[usize], record: Record, is_news: bool) {
        let claims = self.claims(batch).await;
        if is_news {
            let record_of = |&unit: &usize| {
                let claims = claims
                    .iter()
                    .filter(|(owners, _)| owners.contains(&unit))
                    .map(|(_, claim)| claim.clone())
                    .collect();
                let dropped = if unit == batch[0] { record.dropped.clone() } else { Vec::new() };
                let walkthrough = record
                    .walkthrough
                    .iter()
                    .filter(|(path, _)| path == self.plan.units[unit].path())
                    .cloned()
                    .collect();
                (self.plan.units[unit].key, Record { claims, dropped, walkthrough, ..record.clone() })
            };
            self.tell(Event::Finished(batch.iter().map(record_of).collect()));
        }
        let mut outcome = self.outcome.lock().unwrap();
        outcome.summaries.push((batch[0], record.summary));
        outcome.dropped.extend(record.dropped);
        outcome.models.extend(record.models);
        outcome.walkthrough.extend(record.walkthrough);
        self.progress(&mut outcome, batch);
    }

    fn progress(&self, outcome: &mut Outcome, batch: &[usize]) {
        outcome.finished.extend(batch);
        if let Some(done) = outcome.finished.len().checked_sub(outcome.reused) {
            self.tell(Event::Progress { done, total: self.plan.units.len() - outcome.reused });
        }
    }
}

/// Whether some unit that a reused summary was written of is no longer as it was.
fn has_old_summary(held: &[(usize, Record)]) -> bool {
    let mut left = HashMap::new();
    for (_, Record { batch, .. }) in held.iter().filter(|(_, record)| !record.summary.is_empty()) {
        *left.entry(batch).or_insert(0) += 1;
    }
    left.iter().any(|((_, size), count)| count != size)
}

/// The records that still hold, with their findings on today's text. A verdict whose grounds
/// have changed is open again.
fn recall(source: &Source, plan: &Plan, earlier: &Earlier) -> Vec<(usize, Record)> {
    let keys: Vec<Digest> = plan.units.iter().map(|unit| unit.key).collect();
    let mut records = (earlier.records)(&keys);
    let planned: HashSet<Digest> = keys.iter().copied().collect();
    let evidence = records.values().flat_map(|record| &record.claims).flat_map(|claim| &claim.evidence);
    let reads: HashSet<&Read> = records.values().flat_map(|record| &record.reads).chain(evidence).collect();
    let broken: HashSet<Read> = reads.into_par_iter().filter(|read| !read.holds(source)).cloned().collect();

    let mut held: Vec<(usize, Record)> =
        keys.iter().enumerate().filter_map(|(unit, key)| Some((unit, records.remove(key)?))).collect();
    let mut followed = source
        .follow(held.iter().flat_map(|(_, record)| &record.claims).map(|claim| &claim.finding))
        .into_iter();
    held.retain_mut(|(_, record)| {
        let mut holds = !record.reads.iter().any(|read| broken.contains(read));
        for (claim, now) in record.claims.iter_mut().zip(&mut followed) {
            match now.filter(|now| !now.stale && now.fix.is_some() == claim.finding.fix.is_some()) {
                Some(now) => claim.finding = now,
                None => holds = false,
            }
            let is_doubted = earlier.doubted.as_ref() == Some(&claim.finding.id);
            if is_doubted
                || claim.evidence.iter().any(|read| broken.contains(read))
                || !claim.units.iter().all(|key| planned.contains(key))
            {
                claim.verdict = Verdict::Open(None);
            }
        }
        holds
    });
    held
}
