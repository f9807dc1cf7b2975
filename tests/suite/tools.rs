//! What a model can and can't get at through its tools.

use serde_json::{Value, json};

use crate::support::samples::*;
use crate::support::{Reply, Sandbox};

/// The result of each call.
fn results(sandbox: &mut Sandbox, calls: impl IntoIterator<Item = (&'static str, Value)>) -> Vec<String> {
    let model = sandbox.model([]);
    model.first([Reply::calls(calls)]);
    sandbox.review(&["--fail-on", "none"], 0);
    model.asks().remove(1).results
}

#[test]
fn each_tool_answers_from_the_snapshot() {
    let calls = [
        ("read_file", json!({"path": "./library/rates.py", "start_line": 4, "end_line": 4})),
        ("read_file", json!({"path": PATH, "start_line": 4, "side": "old"})),
        ("search", json!({"pattern": r"due_day\(", "glob": "*.py"})),
        ("find_symbol", json!({"name": "fine"})),
        ("list_directory", json!({"path": "library/"})),
        ("get_diff", json!({})),
        ("get_diff", json!({"path": PATH})),
    ];
    insta::assert_snapshot!(results(&mut library(), calls).join("\n=====\n"));
}

#[test]
fn a_bad_call_is_told_how_to_mend_it() {
    let calls = [
        ("read_file", json!({})),
        ("read_file", json!({"path": PATH, "start_line": 50})),
        ("search", json!({"pattern": "fine("})),
        ("search", json!({"pattern": "(a{1000}){1000}"})),
        ("write_file", json!({"path": PATH})),
    ];
    let remedies = [
        "missing field `path`",
        "the file has 10",
        "Escape special",
        "make it simpler",
        "no tool named `write_file`",
    ];
    for (result, remedy) in results(&mut library(), calls).iter().zip(remedies) {
        assert!(result.starts_with("Error: ") && result.contains(remedy), "{result}");
    }
}

#[test]
fn long_output_is_cut_between_characters_and_says_so() {
    let mut sandbox = Sandbox::branch(
        &[("long.txt", &format!("{}\n", "汉字".repeat(500)).repeat(100))],
        &[("a.py", "a = 1\n")],
    );
    let calls = [("read_file", json!({"path": "long.txt"})), ("search", json!({"pattern": "汉"}))];
    for result in results(&mut sandbox, calls) {
        assert!(result.len() < 25_000 && result.contains("cut") && !result.contains('\u{fffd}'));
    }
}

#[test]
fn nothing_private_can_be_read() {
    let mut sandbox = Sandbox::branch(
        &[(".gitignore", "mine.txt\nold.txt\n"), (".env", "A=private\n")],
        &[(".gitignore", "mine.txt\n")],
    );
    let mut paths = vec!["../outside.txt", "mine.txt", "old.txt", ".git/note.txt"];
    for path in &paths {
        sandbox.write(path, "private\n");
    }
    paths.push(".env");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(sandbox.home.join("outside.txt"), sandbox.root.join("link.txt")).unwrap();
        std::os::unix::fs::symlink(&sandbox.home, sandbox.root.join("home")).unwrap();
        paths.extend(["link.txt", "home/outside.txt"]);
    }
    let reads = paths
        .iter()
        .flat_map(|path| [("read_file", json!({"path": path})), ("get_diff", json!({"path": path}))]);
    let calls: Vec<_> = reads
        .chain([("search", json!({"pattern": "priv"})), ("list_directory", json!({"path": ".."}))])
        .collect();
    let all = results(&mut sandbox, calls).concat();
    assert!(!all.contains("private") && all.contains("No line matches."), "{all}");
}
