//! One live line on standard error while a review runs. It shows only on a terminal.

use std::io::IsTerminal;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::review::{Event, Events, Tally};
use crate::text::one_line;

pub(super) struct Progress(ProgressBar);

impl Progress {
    pub(super) fn start() -> (Self, Events) {
        if !std::io::stderr().is_terminal() {
            return (Self(ProgressBar::hidden()), Arc::new(drop));
        }
        let style =
            ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("the template is valid");
        let bar = ProgressBar::new_spinner().with_style(style).with_message(Tally::default().to_string());
        bar.enable_steady_tick(Duration::from_millis(100));
        let (shown, tally) = (bar.clone(), Mutex::new(Tally::default()));
        let events = move |event: Event| {
            match &event {
                Event::Finding(finding) => {
                    shown.println(one_line(&format!(
                        "{}: {}:{}: {}",
                        finding.severity,
                        finding.path(),
                        finding.lines().start + 1,
                        finding.title
                    )));
                }
                Event::Setback(cause) => shown.println(format!("retrying: {cause}")),
                _ => {}
            }
            let mut tally = tally.lock().unwrap();
            tally.add(&event);
            shown.set_message(tally.to_string());
        };
        (Self(bar), Arc::new(events))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
