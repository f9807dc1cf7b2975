//! `proofmark eval` and `feedback`.

use serde_json::{Value, json};

use crate::support::samples::*;
use crate::support::{Bug, Reply, Role, Sandbox, close};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// A case with the library's bug, and one without.
fn cases() -> Sandbox {
    let sandbox = Sandbox::new();
    let label = |kind: &str| {
        format!(
            "[[{kind}]]\nabout = 'Hours for days'\nwords = [['hour', '24 times']]\nplaces = [{{ path = '{PATH}', quote = 'return fine' }}]"
        )
    };
    for (name, last_line, kind) in [("buggy", WRONG, "bug"), ("sound", RIGHT, "false_alarm")] {
        for (path, text) in BASE {
            sandbox.write(&format!("evals/{name}/base/{path}"), text);
        }
        sandbox.write(&format!("evals/{name}/head/{PATH}"), [LOANS, OWED].concat().replace(WRONG, last_line));
        sandbox.write(&format!("evals/{name}/case.toml"), label(kind));
    }
    sandbox
}

fn figures(summary: &Value) -> Value {
    ["recall", "precision", "known_false_alarms", "kept_clean"]
        .iter()
        .map(|name| summary[name].clone())
        .collect()
}

#[test]
fn a_match_needs_the_place_and_the_substance_and_the_figures_can_be_a_gate() {
    let mut sandbox = cases();
    let model = sandbox.model([hourly_fine()]);
    let good = sandbox.json(&["eval", "--min-recall", "1", "--max-false-alarms", "0"], 0);
    assert_eq!(figures(&good), json!([1.0, 1.0, 0, 1]));

    model.knows([Bug::new(PATH, 10, "    return fine(late", "Charged by the hour")]);
    assert_eq!(figures(&sandbox.json(&["eval", "--max-false-alarms", "0"], 1)), json!([1.0, 0.5, 1, 0]));
    model.knows([Bug::new(PATH, 1, "from library.rates import fine", "Charged by the hour"), lost_loan()]);
    let bad = sandbox.json(&["eval", "--min-recall", "0.5"], 1);
    assert_eq!(figures(&bad), json!([0.0, 0.0, 0, 0]));

    sandbox.write("good.json", good.to_string());
    sandbox.write("bad.json", bad.to_string());
    assert!(
        sandbox
            .run(&["eval", "--compare", "good.json", "bad.json"], 0)
            .out
            .starts_with("buggy: 0 missed, 0 wrong -> 1 missed, 2 wrong")
    );
    model.script(|_| Some(Reply::error(401, "", "Bad key")));
    assert_eq!(sandbox.json(&["eval"], 3)["kept_clean"], 0);
}

#[test]
fn a_broken_case_is_named_before_any_other_is_paid_for() {
    let mut sandbox = cases();
    let model = sandbox.model([]);
    sandbox.replace("evals/sound/case.toml", "return fine", "return fee");
    assert!(
        sandbox.run(&["eval", "--jobs", "1"], 2).err.contains("the case sound") && model.asks().is_empty()
    );
}

#[test]
fn commenting_on_every_changed_line_of_our_own_cases_scores_badly() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.model([]);
    model.script(|ask| {
        let place = || ask.opening.split("\nPlace: ").nth(1)?.split_whitespace().next()?.rsplit_once(':');
        if let Some((path, line)) = place().filter(|_| ask.role == Role::Verifier) {
            return Some(Reply::calls([(
                "submit_verdict",
                Bug::new(path, line.parse().unwrap(), "", "").verdict,
            )]));
        }
        let remarks = ask.opening.split("\n## ").skip(1).flat_map(|file| {
            let path = file.split(" (").next().unwrap();
            let added = file.lines().filter_map(|line| {
                line.split_once("+ ").and_then(|(number, code)| Some((number.parse().ok()?, code)))
            });
            added.filter(|(_, code)| !code.contains("MASKED")).map(move |(line, code)| {
                Bug::new(path, line, code, "This might go wrong; please look again").call()
            })
        });
        Some(Reply::calls(remarks.filter(|_| ask.turn == 0).chain([close()])))
    });
    let summary = sandbox.json(&["eval", &format!("{PROJECT}/evals")], 0);
    assert!(summary["bugs"].as_u64() >= Some(25) && summary["findings"].as_u64() > Some(100), "{summary:#}");
    assert!(summary["recall"].as_f64() < Some(0.1) && summary["kept_clean"] == 0, "{summary:#}");
}

#[test]
fn aacr_labels_are_read_against_the_merge_base() {
    let mut sandbox = library();
    let head = sandbox.git(&["rev-parse", "HEAD"]);
    sandbox.git(&["checkout", "--quiet", "main"]);
    sandbox.commit(&[("later.py", "later = 1\n")]);
    let comment = |note: &str, line: usize, category: &str| json!({"note": note, "path": PATH, "side": "right", "from_line": line, "to_line": line, "category": category});
    let sample = |home: &str, comments: Value| json!({"githubPrUrl": format!("https://github.invalid/{home}/pull/1"), "source_commit": "main", "target_commit": head, "comments": comments});
    let right = json!([
        comment("Late books get charged for each hour, not each day.", 10, "Code Defect"),
        comment("Add a docstring.", 8, "Maintainability and Readability")
    ]);
    let mut force_pushed = sample("town/library", json!([]));
    force_pushed["target_commit"] = "1".repeat(40).into();
    sandbox.write(
        "../set/positive_samples.json",
        json!([sample("town/library", right), sample("town/absent", json!([])), force_pushed]).to_string(),
    );
    sandbox.write(
        "../set/negative_samples.json",
        json!([sample("town/library", json!([comment("It crashes if one is missing.", 9, "Code Defect")]))])
            .to_string(),
    );
    sandbox.git(&["clone", "--quiet", ".", "../clones/town/library"]);
    let model = sandbox.model([hourly_fine(), lost_loan()]);
    assert_eq!(
        figures(&sandbox.json(&["eval", "--aacr", "../set", "--clones", "../clones"], 0)),
        json!([1.0, 0.5, 1, 0])
    );
    assert!(!model.seen().contains("later.py"));
}

#[test]
fn feedback_records_each_findings_fate_once_and_makes_cases() {
    let mut sandbox = shelves(1, 6);
    let (github, model) = (sandbox.github(), sandbox.model((0..5).map(|at| shelf_bug(0, at))));
    sandbox.run(&["pr", "7", "--post"], 1);
    {
        let mut forge = github.state();
        for (thread, words) in
            [(1, "False positive."), (2, "> is wrong\n\nThat’s on purpose."), (3, "Later.")]
        {
            let reply = forge.note("visitor", words);
            forge.threads[thread]["comments"]["nodes"].as_array_mut().unwrap().push(reply);
        }
        forge.say(
            "member",
            &json!({"path": shelf_path(0), "line": 28, "body": "An empty row makes it topple."}),
        );
    }
    sandbox.replace(&shelf_path(0), &shelf_line(0, 0), "    return height");
    sandbox.commit(&[]);
    sandbox.push();
    sandbox.run(&["feedback", "7"], 0);
    let out = sandbox.run(&["feedback", "7", "--cases"], 0).out;
    let log = sandbox.read(".git/proofmark/feedback.jsonl");
    let outcomes: Vec<Value> =
        log.lines().map(|line| line.parse::<Value>().unwrap()["outcome"].clone()).collect();
    assert_eq!(outcomes, ["fixed", "disputed", "intentional", "acknowledged", "ignored"]);
    assert!(
        out.contains("bug                     3 of 5") && out.contains("visitor                 3 of 5"),
        "{out}"
    );

    model.knows([shelf_bug(0, 1), shelf_bug(0, 5).with("title", "It topples when the row is empty")]);
    assert_eq!(figures(&sandbox.json(&["eval"], 0)), json!([1.0, 0.5, 1, 0]));
}
