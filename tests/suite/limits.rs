//! Past a limit there is a named skip or refusal, and no input ends in a panic.

use serde_json::{Value, json};

use crate::support::samples::*;
use crate::support::{Reply, Role, Sandbox, close, status_of};

#[test]
fn awkward_files_are_reviewed_or_named() {
    let mut sandbox = Sandbox::branch(&[("turned.txt", &shelf(0, 4_000))], &[]);
    let cases = [
        ("deep.py", format!("a = {}1{}\n", "[\n".repeat(20_000), "]\n".repeat(20_000)), "reviewed"),
        ("open.ts", "function a() {\n".repeat(5_000), "reviewed"),
        ("noise.rs", "<< }{ '\" fn (\n".repeat(2_000), "reviewed"),
        ("turned.txt", shelf(0, 4_000).lines().rev().flat_map(|line| [line, "\n"]).collect(), "reviewed"),
        ("wide.py", format!("a = '{}'\n", "b".repeat(30_000)), "skipped"),
        ("huge.py", "a = 1\n".repeat(800_000), "skipped"),
    ];
    for (path, text, _) in &cases {
        sandbox.write(path, text);
    }
    let _model = sandbox.model([]);
    let review = sandbox.review(&[], 0);
    assert_eq!(
        cases.each_ref().map(|(path, ..)| status_of(&review, path)),
        cases.each_ref().map(|(.., status)| *status)
    );
}

#[test]
fn too_many_changed_files_are_refused_with_a_remedy() {
    let sandbox = Sandbox::branch(&BASE, &[]);
    let blob = sandbox.git(&["rev-parse", &format!("HEAD:{PATH}")]);
    sandbox.write(
        "../entries",
        (0..=50_000)
            .flat_map(|at| ["100644 ".into(), blob.clone(), format!("\tbuild/{at}.py\n")])
            .collect::<String>(),
    );
    let entries = std::fs::File::open(sandbox.home.join("entries")).unwrap();
    assert!(
        sandbox
            .program("git")
            .args(["update-index", "--index-info"])
            .stdin(entries)
            .status()
            .unwrap()
            .success()
    );
    assert!(
        sandbox
            .run(&["review", "--staged"], 2)
            .err
            .contains("50,001 files have changed, 50,001 of them under build/")
    );
}

#[test]
fn no_arguments_make_a_tool_panic() {
    let odd = [
        json!(0),
        json!(1),
        json!(u64::MAX),
        json!(-1),
        json!(""),
        json!("\n\n"),
        json!("é"),
        json!(PATH),
        json!("old"),
        json!("**{"),
        Value::Null,
        json!([{}]),
    ];
    let place = json!({"path": PATH, "line": 9, "quote": "    late = today - due_day(loan)", "end_line": 10, "end_quote": WRONG, "replacement": "", "side": "new"});
    let mut report = lost_loan()
        .with("also_at", json!([place]))
        .with("evidence", json!([place]))
        .with("other_edits", json!([place]))
        .report;
    report.as_object_mut().unwrap().extend(place.as_object().unwrap().clone());
    let calls = [
        ("report_finding", report),
        ("read_file", json!({"path": PATH, "start_line": 1, "end_line": 2, "side": "new"})),
        ("search", json!({"pattern": "a", "glob": "*"})),
        ("find_symbol", json!({"name": "a"})),
        ("list_directory", json!({"path": "."})),
        ("get_diff", json!({"path": PATH})),
    ];
    let mut mutated = Vec::new();
    for (name, arguments) in &calls {
        let nested = ["/also_at/0", "/other_edits/0", ""]
            .into_iter()
            .filter_map(|at| Some((at, arguments.pointer(at)?.as_object()?)));
        for (pointer, value) in nested
            .flat_map(|(at, object)| object.keys().map(move |key| format!("{at}/{key}")))
            .flat_map(|it| odd.iter().map(move |value| (it.clone(), value)))
        {
            let mut arguments = arguments.clone();
            *arguments.pointer_mut(&pointer).unwrap() = value.clone();
            mutated.push((*name, arguments));
        }
    }
    let mut sandbox = library();
    let model = sandbox.model([]);
    for calls in mutated.chunks(16).map(<[_]>::to_vec) {
        model.script(move |ask| {
            (ask.role == Role::Finder)
                .then(|| Reply::calls(if ask.turn == 0 { calls.clone() } else { vec![close()] }))
        });
        let run = sandbox.try_run(&["review", "--fresh"]);
        assert!(matches!(run.exit, 0 | 3) && run.err.is_empty(), "{}", run.err);
    }
}

#[test]
fn an_endless_event_is_a_failure() {
    let mut sandbox = library();
    let model = sandbox.model([]);
    model.first([Reply { text: "a".repeat(17 << 20), ..Reply::calls([close()]) }]);
    sandbox.review(&[], 0);
    assert_eq!(model.asks().iter().map(|ask| ask.turn).collect::<Vec<_>>(), [0, 0]);
}
