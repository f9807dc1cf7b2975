//! How badly a file parses.

use super::Language;

/// The number of syntax errors. `None` for a kind of file that we can't parse.
pub fn syntax_errors(path: &str, source: &str) -> Option<usize> {
    match path.rsplit_once('.')?.1 {
        "json" => return Some(serde_json::from_str::<serde::de::IgnoredAny>(source).is_err().into()),
        "toml" => return Some(source.parse::<toml::Table>().is_err().into()),
        _ => {}
    }
    let language = Language::of_source(path, source)?;
    let Some(tree) = language.parse(source, &[]) else { return Some(usize::MAX) };
    let (mut errors, mut cursor) = (0, tree.walk());
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        errors += usize::from(node.is_error() || node.is_missing());
        if language.name == "python" && node.kind() == "block" {
            // The grammar takes an empty or ragged block, which Python refuses.
            let statements = node.named_children(&mut cursor).filter(|child| !child.is_extra());
            let mut starts: Vec<_> = statements.map(|statement| statement.start_position()).collect();
            starts.dedup_by_key(|start| start.row);
            errors +=
                usize::from(starts.is_empty() || starts.iter().any(|start| start.column != starts[0].column));
        }
        if node.has_error() || language.name == "python" {
            pending.extend(node.children(&mut cursor));
        }
    }
    Some(errors)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn broken_files_have_more_errors_than_whole_ones() {
        let cases = [
            ("a.rs", "fn a() { b(1); }", "fn a() { b(1; }"),
            ("a.py", "def a():\n    b()\n", "def a():\nb()\n"),
            ("a.py", "def a():\n    b()\n    c()\n", "def a():\n    b()\n      c()\n"),
            ("a.json", "[1]", "[1,]"),
            ("a.toml", "a = 1", "a = "),
        ];
        for (path, whole, broken) in cases {
            assert_eq!(syntax_errors(path, whole), Some(0), "{whole}");
            assert!(syntax_errors(path, broken) > Some(0), "{broken}");
        }
        assert_eq!(syntax_errors("notes.txt", "("), None);
    }
}
