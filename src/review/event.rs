//! What the engine tells of a review while it runs.

use std::fmt;
use std::sync::Arc;

use super::Record;
use crate::finding::{Finding, Spend};
use crate::text::{Digest, count, thousands};

#[derive(Debug, Clone)]
pub enum Event {
    /// Of the units that a model must read, so many are finished.
    Progress { done: usize, total: usize },
    /// A model has taken a turn, and this is the spending so far.
    Turn(Spend),
    /// A tool call, in words, and how it went.
    Tool { call: String, outcome: Result<String, String> },
    /// A request failed, and is being tried again or handed on.
    Setback(String),
    /// A finding that will be in the review.
    Finding(Box<Finding>),
    /// Results to keep for later reviews.
    Finished(Vec<(Digest, Record)>),
}

pub type Events = Arc<dyn Fn(Event) + Send + Sync>;

/// The events so far, as a line of progress.
#[derive(Debug, Clone, Default)]
pub struct Tally {
    pub done: usize,
    pub total: usize,
    pub steps: u64,
    pub tokens: u64,
    last_call: Option<String>,
}

impl Tally {
    pub fn add(&mut self, event: &Event) {
        match event {
            Event::Progress { done, total } => (self.done, self.total) = (*done, *total),
            Event::Turn(spend) => {
                (self.steps, self.tokens) = (spend.requests, spend.input_tokens + spend.output_tokens);
            }
            Event::Tool { call, .. } => self.last_call = Some(call.clone()),
            Event::Setback(_) | Event::Finding(_) | Event::Finished(_) => {}
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.total == 0 && self.steps == 0 {
            return f.write_str("reading the change");
        }
        write!(f, "{} of {}", self.done, count(self.total, "unit"))?;
        match &self.last_call {
            Some(call) => write!(f, ", step {}, {} tokens: {call}", self.steps, thousands(self.tokens)),
            None => f.write_str(", waiting for the model"),
        }
    }
}
