//! Telling the client how a run is going.

use std::sync::Mutex;
use std::time::Duration;

use tower_lsp_server::ls_types as lsp;

use super::outbox::{Outbox, RunState, Status, without_links};
use super::server::Backend;
use crate::review::{Event, Tally};
use crate::text::thousands;

/// A run's progress, in each of the forms that the client takes.
pub(super) struct Progress {
    pub outbox: Outbox,
    token: Option<lsp::ProgressToken>,
    wants_status: bool,
    tally: Mutex<Tally>,
}

impl Progress {
    pub(super) async fn begin(backend: &Backend) -> Self {
        let (outbox, client, wants_status) = {
            let state = backend.state();
            (state.outbox.clone(), state.client.clone(), state.wants_status())
        };
        let mut progress = Self { outbox, token: None, wants_status, tally: Mutex::default() };
        progress.status(RunState::Running, Tally::default().to_string());
        if client.window.and_then(|window| window.work_done_progress) == Some(true) {
            let token = lsp::ProgressToken::String(format!("proofmark-{}", fastrand::u32(..)));
            // A client that doesn't answer must not hold up the review.
            let created = tokio::time::timeout(
                Duration::from_secs(1),
                progress.outbox.client.create_work_done_progress(token.clone()),
            );
            progress.token = matches!(created.await, Ok(Ok(()))).then_some(token);
        }
        let begin = lsp::WorkDoneProgressBegin {
            title: "Proofmark".into(),
            cancellable: Some(true),
            message: None,
            percentage: Some(0),
        };
        progress.send(lsp::WorkDoneProgress::Begin(begin));
        progress
    }

    pub(super) fn report(&self, event: &Event) {
        let tally = {
            let mut tally = self.tally.lock().unwrap();
            tally.add(event);
            tally.clone()
        };
        let counts = format!("[step {}, {} tokens]", tally.steps, thousands(tally.tokens));
        match event {
            Event::Tool { call, outcome: Ok(result) } => {
                self.outbox.log(format!("{counts} {call}: {result}"));
            }
            Event::Tool { call, outcome: Err(error) } => {
                self.outbox.log(format!("{counts} {call}: failed: {error}"));
            }
            Event::Setback(cause) => self.outbox.log(format!("{counts} retrying: {cause}")),
            _ => {}
        }
        let percentage =
            (tally.done * 100).checked_div(tally.total).and_then(|percent| percent.try_into().ok());
        let report = lsp::WorkDoneProgressReport {
            cancellable: Some(true),
            message: Some(without_links(&tally.to_string())),
            percentage,
        };
        self.send(lsp::WorkDoneProgress::Report(report));
        self.status(RunState::Running, tally.to_string());
    }

    pub(super) fn end(&self, (state, message): (RunState, String)) {
        self.send(lsp::WorkDoneProgress::End(lsp::WorkDoneProgressEnd { message: None }));
        self.status(state, message);
    }

    fn send(&self, value: lsp::WorkDoneProgress) {
        if let Some(token) = self.token.clone() {
            let value = lsp::ProgressParamsValue::WorkDone(value);
            self.outbox.notify::<lsp::notification::Progress>(lsp::ProgressParams { token, value });
        }
    }

    fn status(&self, state: RunState, message: String) {
        if self.wants_status {
            let Tally { steps, tokens, .. } = *self.tally.lock().unwrap();
            self.outbox.notify::<Status>(Status { state, message, steps, tokens });
        }
    }
}
