//! Reports that could not be read. Each makes the review incomplete, until a later one takes its place.

use serde_json::Value;

use super::tools::REPORT_FINDING;
use crate::finding::titles_agree;
use crate::model::Call;

/// Each report's turn, and as much of it as is JSON.
#[derive(Default)]
pub(super) struct Malformed(Vec<(usize, Value)>);

impl Malformed {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// A second bad try at one finding is still one finding.
    pub(super) fn add(&mut self, call: &Call, turn: usize) {
        self.mend(call, turn, false);
        self.0.push((turn, arguments(call)));
    }

    /// Models garble the tool's name too.
    pub(super) fn add_if_a_report(&mut self, call: &Call, turn: usize) {
        if call.name.contains(REPORT_FINDING) || arguments(call)["quote"].is_string() {
            self.add(call, turn);
        }
    }

    /// Takes a report as the mend of an earlier one. One that names no place may have meant anything but a repeat.
    pub(super) fn mend(&mut self, call: &Call, turn: usize, is_repeat: bool) {
        let (report, earlier) = (arguments(call), self.0.partition_point(|(its_turn, _)| *its_turn < turn));
        let find =
            |is_meant: &dyn Fn(&Value) -> bool| self.0[..earlier].iter().position(|(_, bad)| is_meant(bad));
        let is_placeless = |bad: &Value| !is_repeat && bad["quote"].is_null() && bad["line"].is_null();
        if let Some(at) = find(&|bad| titles_match(bad, &report) || !is_repeat && places_match(bad, &report))
            .or_else(|| find(&is_placeless))
        {
            self.0.remove(at);
        }
    }
}

fn arguments(call: &Call) -> Value {
    serde_json::from_str(&call.arguments).unwrap_or_default()
}

fn titles_match(a: &Value, b: &Value) -> bool {
    a["title"].as_str().zip(b["title"].as_str()).is_some_and(|(a, b)| titles_agree(a, b))
}

fn places_match(a: &Value, b: &Value) -> bool {
    let is_same = |field: &str| !a[field].is_null() && a[field] == b[field];
    is_same("quote") || is_same("path") && is_same("line")
}
