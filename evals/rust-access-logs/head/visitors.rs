use crate::request::Request;

/// The distinct visitors of a log, earliest first.
pub fn distinct(log: &str) -> Vec<&str> {
    let mut visitors = Vec::new();
    for request in log.lines().filter_map(Request::parse) {
        if request.status >= 400 {
            continue;
        }
        if !visitors.contains(&request.visitor) {
            visitors.push(request.visitor);
        }
    }
    visitors
}
