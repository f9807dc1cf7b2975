use std::collections::BTreeSet;

use crate::request::Request;

/// The distinct visitors of a log, sorted.
pub fn distinct(log: &str) -> Vec<&str> {
    let mut visitors = BTreeSet::new();
    for request in log.lines().filter_map(Request::parse) {
        if request.status < 400 {
            visitors.insert(request.visitor);
        }
    }
    visitors.into_iter().collect()
}
