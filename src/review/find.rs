//! The finder: one conversation about a batch of units.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::agent::{Halt, Role, converse};
use super::engine::Engine;
use super::ground::ground;
use super::malformed::Malformed;
use super::memory::{Read, Record};
use super::tools::{self, Closing, Report};
use super::{Tests, prompt};
use crate::finding::{Dropped, DroppedBy, Finding};
use crate::model::{Call, Conversation, Reserve};
use crate::text::{clip, count, one_line};

/// Holds the conversation. Its findings go to the docket as they come; the rest is returned.
pub(super) async fn find(
    engine: &Arc<Engine>,
    batch: &[usize],
    with_related: bool,
) -> (Record, Result<(), Halt>) {
    let mut reads = Vec::new();
    if let Some(Tests::Run(run)) = engine.options.tests.as_ref().filter(|_| engine.options.is_toolless()) {
        // It can't ask for them, so their output goes in its first message.
        run.clone().await.ok();
        reads.push(Read::Tests);
    }
    let opening = prompt::finder(
        &engine.source,
        &engine.options,
        &engine.plan.select(batch),
        &engine.docket.dismissals,
        with_related,
    );
    let mut conversation =
        Conversation::new(prompt::FINDER.into(), tools::for_finder(&engine.options), opening);
    conversation.can_shrink = with_related || batch.len() > 1;
    let mut finder = Finder {
        engine,
        batch,
        grounded: Mutex::default(),
        dropped: Vec::new(),
        malformed: Malformed::default(),
    };
    let closed = converse(engine, &engine.finders, conversation, &mut finder).await;
    finder.disregard();

    let mut record = Record {
        dropped: finder.dropped,
        batch: (engine.plan.units[batch[0]].key, batch.len()),
        ..Record::default()
    };
    let outcome = closed.and_then(|closed| {
        ((record.summary, record.walkthrough), record.reads, record.models) =
            (closed.outcome, [reads, closed.reads].concat(), vec![closed.model.clone()]);
        let lost = count(finder.malformed.len(), "finding");
        let cause = format!(
            "{} reported {lost} that could not be read, and never mended it; review again",
            closed.model
        );
        if finder.malformed.len() == 0 { Ok(()) } else { Err(Halt { cause, fault: None }) }
    });
    (record, outcome)
}

type Grounded = Result<(Finding, Option<String>), String>;

struct Finder<'a> {
    engine: &'a Arc<Engine>,
    batch: &'a [usize],
    /// By the arguments of the call, so that a report that was overheard is not located twice.
    grounded: Mutex<HashMap<String, Grounded>>,
    dropped: Vec<Dropped>,
    malformed: Malformed,
}

impl Role for Finder<'_> {
    /// The summary, and a line about each file.
    type Outcome = (String, Vec<(String, String)>);
    const MAY_RUN_TESTS: bool = true;
    const CLOSING_TOOL: &'static str = tools::SUBMIT_REVIEW;

    /// Conversations under way come before new ones, and verifying what was found before both.
    fn reserve(turn: usize) -> Reserve {
        Reserve { percent: if turn == 1 { 20 } else { 10 } }
    }

    fn disregard(&self) {
        self.engine.docket.withdraw(self.batch);
    }

    fn overhear(&self, call: &Call) {
        if call.name == tools::REPORT_FINDING
            && let Ok(report) = Report::parse(&call.arguments)
            && let Ok((finding, _)) = self.ground(call, &report)
            && finding.confidence >= self.engine.options.settings.min_confidence
        {
            self.engine.open(finding, self.batch);
        }
    }

    fn act(&mut self, call: &Call, turn: usize) -> Option<Result<String, String>> {
        if call.name != tools::REPORT_FINDING {
            self.malformed.add_if_a_report(call, turn);
            return None;
        }
        let report = Report::parse(&call.arguments).inspect_err(|_| self.malformed.add(call, turn));
        Some(report.and_then(|report| {
            let answer = self.report(call, &report);
            self.malformed.mend(call, turn, matches!(answer, Ok(None)));
            Ok(answer?.unwrap_or_else(|| {
                "Duplicate: this finding is already recorded. Don't report it again.".into()
            }))
        }))
    }

    fn close(&mut self, arguments: &str) -> Result<Self::Outcome, String> {
        let Closing { summary, files } = tools::parse(arguments)?;
        let described = files.as_array().into_iter().flatten().filter_map(|file| {
            Some((
                tools::path(&self.engine.source, file["path"].as_str()?),
                one_line(&clip(file["change"].as_str()?.trim(), 200)),
            ))
        });
        let is_ours = |(path, _): &(String, String)| {
            self.batch.iter().any(|&unit| self.engine.plan.units[unit].path() == path)
        };
        Ok((clip(summary.trim(), 1_000).into(), described.filter(is_ours).collect()))
    }
}

impl Finder<'_> {
    fn ground(&self, call: &Call, report: &Report) -> Grounded {
        let mut grounded = self.grounded.lock().unwrap();
        grounded.entry(call.arguments.clone()).or_insert_with(|| ground(&self.engine.source, report)).clone()
    }

    /// What to tell the model, or `None` for a duplicate.
    fn report(&mut self, call: &Call, report: &Report) -> Result<Option<String>, String> {
        let title = one_line(&clip(report.title.trim(), 300));
        self.dropped.retain(|dropped| dropped.title != title);
        let path = self.engine.plan.units[self.batch[0]].path().to_owned();
        let grounded = self.ground(call, report);
        let dropped = |reason| Dropped { id: String::new(), title, reason, path, by: DroppedBy::Doubt };
        let floor = self.engine.options.settings.min_confidence;
        match grounded {
            Err(error) => {
                self.dropped.push(dropped(format!(
                    "the code that it quotes is not in {}",
                    one_line(&clip(&report.path, 200))
                )));
                Err(error)
            }
            Ok((finding, _)) if finding.confidence < floor => {
                self.dropped
                    .push(dropped(format!("its confidence of {} is below {floor}", finding.confidence)));
                Ok(Some("Recorded.".into()))
            }
            Ok((finding, withheld)) => {
                let is_new = self.engine.accept(&self.engine.open(finding, self.batch), self.batch);
                Ok(is_new.then(|| {
                    withheld.map_or("Recorded.".into(), |why| format!("Recorded without its fix: {why}."))
                }))
            }
        }
    }
}
