//! A second review pays only for what changed, and gives what a fresh one would.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::samples::*;
use crate::support::{Ask, Bug, Model, Reply, Role, Sandbox, close, eventually, places};

fn reviewed() -> (Sandbox, Model, Value) {
    let mut sandbox = library();
    let model = sandbox.model([hourly_fine()]);
    let review = sandbox.review(&[], 1);
    model.take();
    (sandbox, model, review)
}

#[test]
fn a_rebase_costs_nothing_and_findings_keep_their_ids() {
    let (sandbox, model, before) = reviewed();
    sandbox.git(&["checkout", "--quiet", "main"]);
    sandbox.commit(&[(PATH, &format!("# Loans.\n\n{LOANS}"))]);
    sandbox.git(&["rebase", "--quiet", "main", "topic"]);
    let after = sandbox.review(&[], 1);
    assert!(model.asks().is_empty() && places(&after) == ["library/loans.py:12"]);
    assert_eq!(after["findings"][0]["id"], before["findings"][0]["id"]);
    assert!(sandbox.run(&["review"], 1).out.contains("reused 1 of 1 unit; 0 requests"));
}

#[test]
fn whatever_a_result_rested_on_reopens_it() {
    let edits = [
        ("library/rates.py", RATES.replace("max(days, 0)", "days")),
        (
            "library/bill.py",
            "from library.loans import owed\n\n\ndef bill(loan):\n    return owed(loan, 1)\n".into(),
        ),
        ("library/REVIEW.md", "Fines are in cents.\n".into()),
        ("../.config/proofmark/config.toml", "effort = 'high'\n".into()),
    ];
    for (path, text) in edits {
        let (sandbox, model, _) = reviewed();
        sandbox.write(path, text);
        sandbox.review(&[], 1);
        assert!(
            model.asks_of(Role::Finder).iter().any(|ask| ask.opening.contains(&format!("10+ {WRONG}"))),
            "{path}"
        );
    }
}

#[test]
fn a_finding_that_is_not_repeated_goes_back_to_the_verifier() {
    let (sandbox, model, before) = reviewed();
    model.script(|ask| (ask.role == Role::Finder).then(|| Reply::calls([close()])));
    sandbox.replace(PATH, "today - due", "today + 1 - due");
    assert_eq!(sandbox.review(&[], 1)["findings"][0]["id"], before["findings"][0]["id"]);
    model.knows([]);
    sandbox.replace(PATH, "today + 1", "today + 2");
    assert!(places(&sandbox.review(&[], 0)).is_empty());
}

#[test]
fn the_verifier_says_whether_other_words_are_the_same_finding() {
    let (sandbox, model, before) = reviewed();
    let id = &before["findings"][0]["id"];
    model.knows([
        hourly_fine(),
        hourly_fine().with("title", "Days are multiplied needlessly").judged("same_as", id.clone()),
    ]);
    model.first([Reply::calls([
        hourly_fine().with("title", "Days are multiplied needlessly").call(),
        close(),
    ])]);
    sandbox.replace(PATH, "today - due", "today + 1 - due");
    let after = sandbox.review(&[], 1);
    assert_eq!((places(&after).len(), &after["findings"][0]["id"]), (1, id));
}

#[test]
fn a_review_of_one_file_leaves_the_rest_of_the_stored_review() {
    let mut sandbox = shelves(2, 1);
    let _model = sandbox.model([shelf_bug(0, 0), shelf_bug(1, 0)]);
    sandbox.review(&[], 1);
    assert_eq!(places(&sandbox.review(&[&shelf_path(1), "--fresh"], 1)).len(), 1);
    assert_eq!(places(&sandbox.json(&["findings"], 1)).len(), 2);
}

#[test]
fn a_killed_review_keeps_its_finished_batches() {
    let mut sandbox = shelves(20, 6);
    sandbox.set("PROOFMARK_CONTEXT_SIZE", "8000");
    sandbox.set("PROOFMARK_CONCURRENCY", "1");
    let model = sandbox.model([]);
    model.script(|ask| {
        ask.opening.contains(&shelf_line(9, 5)).then(|| Reply::default().after(Duration::from_mins(1)))
    });
    let mut review = sandbox.proofmark(&["review"]).spawn().unwrap();
    eventually("the last batch", || model.seen().contains(&shelf_line(9, 5)));
    review.kill().and_then(|()| review.wait()).unwrap();
    model.script(|_| None);
    assert!(sandbox.review(&[], 0)["units"]["reused"].as_u64() > Some(60));
}

const FUNCTIONS: usize = 6;

/// Function `at` calls the next one. Each has a digit that its callers see, and one that its callee sees.
fn chain_file(at: usize, [padding, own, argument]: [u8; 3]) -> String {
    let (next, padding) = (at + 1, "# A note.\n".repeat(padding.into()));
    format!(
        "{padding}from link_{next} import step_{next}\n\n\ndef step_{at}(seed):\n    own_{at} = {own}\n    return step_{next}(seed + {argument})  # tail_{at}\n"
    )
}

/// A finder whose answer for each function depends on it, its callee, its caller and a file that it reads.
fn judge_the_chain(ask: &Ask) -> Reply {
    let digit = |before: &str| {
        let mut lines =
            ask.opening.lines().filter(|line| !line.trim_start_matches(char::is_numeric).starts_with('-'));
        lines.find_map(|line| line.split_once(before)?.1.chars().next()?.to_digit(10)).unwrap_or(0)
    };
    let bug = |at: usize| {
        let (number, quote) = ask
            .opening
            .lines()
            .find(|line| line.contains(&format!("+     own_{at} = ")))?
            .split_once("+ ")?;
        let inputs = [
            digit(&format!("own_{at} = ")),
            digit(&format!("own_{} = ", at + 1)),
            digit(&format!("step_{at}(seed + ")),
        ];
        let sum = inputs.iter().sum::<u32>() + u32::from(ask.results.first()?.contains("strict"));
        (sum % 2 == 1).then(|| {
            Bug::new(&format!("link_{at}.py"), number.parse().unwrap(), quote, &format!("Step {at} is odd"))
        })
    };
    match (ask.role, ask.turn) {
        (_, 0) => Reply::calls([("read_file", json!({"path": "policy.txt"}))]),
        (Role::Finder, _) => {
            Reply::calls((0..FUNCTIONS).filter_map(bug).map(|bug| bug.call()).chain([close()]))
        }

        (Role::Verifier, _) => {
            let bug =
                (0..FUNCTIONS).filter(|at| ask.opening.contains(&format!("Title: Step {at} "))).find_map(bug);
            Reply::usual(ask, bug.as_slice())
        }
    }
}

#[test]
fn after_random_edits_a_review_with_reuse_equals_a_fresh_one() {
    let (mut reused, mut found) = (0, 0);
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut sandbox = Sandbox::branch(&[("policy.txt", "lax\n")], &[]);
        let model = sandbox.model([]);
        model.script(|ask| Some(judge_the_chain(ask)));
        let mut links = [[0; 3]; FUNCTIONS];
        for step in 0..12 {
            match random.u8(..8) {
                0 => sandbox.write("policy.txt", if random.bool() { "strict\n" } else { "lax\n" }),
                _ => links[random.usize(..FUNCTIONS)][random.usize(..3)] = random.u8(..4),
            }
            for (at, link) in links.iter().enumerate() {
                sandbox.write(&format!("link_{at}.py"), chain_file(at, *link));
            }
            let with_reuse = sandbox.review(&["--fail-on", "none"], 0);
            // The fresh review must leave no trace in the store that the next step reuses.
            let (store, aside) = (sandbox.root.join(".git/proofmark"), sandbox.home.join("aside"));
            std::fs::rename(&store, &aside).unwrap();
            let fresh = sandbox.review(&["--fail-on", "none"], 0);
            std::fs::remove_dir_all(&store).and_then(|()| std::fs::rename(aside, store)).unwrap();
            assert_eq!(places(&with_reuse), places(&fresh), "seed {seed}, step {step}");
            reused += with_reuse["units"]["reused"].as_u64().unwrap();
            found += places(&fresh).len();
        }
    }
    assert!(reused > 100 && found > 30, "{reused} units reused and {found} findings try too little");
}

#[test]
fn a_run_that_does_not_see_a_findings_code_leaves_it() {
    for flags in [&["--head", "HEAD"][..], &["--base", "HEAD"], &["--staged"]] {
        let is_committed = flags[0] != "--head";
        let mut sandbox = if is_committed {
            library()
        } else {
            Sandbox::branch(&BASE, &[(PATH, &format!("# Old.\n{LOANS}"))])
        };
        sandbox.write(PATH, format!("# New.\n{LOANS}{OWED}"));
        sandbox.git(&["add", "--all"]);
        let _model = sandbox.model([hourly_fine()]);
        sandbox.review(&[], 1);
        sandbox.review(flags, 0);
        sandbox.review(flags, 0);
        assert_eq!(places(&sandbox.json(&["findings"], 1)), ["library/loans.py:11"], "{flags:?}");
    }
}

#[test]
fn a_verifier_that_fails_takes_no_verdict_back() {
    let (sandbox, model, _) = reviewed();
    sandbox.replace(PATH, "today - due_day(loan)", "today - due_day(loan) - 1");
    model.script(|ask| (ask.role == Role::Verifier).then(|| Reply::error(400, "", "No")));
    sandbox.review(&[], 3);
    assert!(sandbox.json(&["findings"], 1)["findings"][0]["fix"].is_object());
}

#[test]
fn a_run_that_ends_later_leaves_what_a_newer_one_has_found() {
    let mut sandbox = Sandbox::branch(&BASE, &[("a.py", "a = 1\n")]);
    let (model, (go, gate)) = (sandbox.model([hourly_fine()]), std::sync::mpsc::channel::<()>());
    let gate = std::sync::Mutex::new(gate);
    model.script(move |ask| {
        (!ask.opening.contains("def owed")).then(|| gate.lock().unwrap().recv()).and(None)
    });
    let slow = sandbox.proofmark(&["review"]).spawn().unwrap();
    eventually("the first request", || !model.asks().is_empty());
    sandbox.write(PATH, [LOANS, OWED].concat());
    sandbox.review(&[], 1);
    drop(go);
    assert!(slow.wait_with_output().unwrap().status.success());
    assert_eq!(places(&sandbox.json(&["findings"], 1)), [PLACE]);
}

#[test]
fn other_test_output_reopens_a_result_and_so_does_what_a_verifier_read_to_reject() {
    let mut sandbox = library();
    let model = sandbox.model([hourly_fine()]);
    model.script(|ask| match (ask.role, ask.results.first()) {
        (Role::Finder, _) => None,
        (_, None) => Some(Reply::calls([("read_file", json!({"path": "unit.txt"}))])),
        (_, Some(unit)) => unit.contains("hours").then(|| Reply::usual(ask, &[])),
    });
    sandbox.write("unit.txt", "hours");
    sandbox.review(&[PATH], 0);
    sandbox.write("unit.txt", "days");
    sandbox.review(&[PATH], 1);
    for output in ["3 passed", "1 failed"] {
        sandbox.write("../output.txt", output);
        sandbox.review(&["--test-output", "../output.txt"], 1);
    }
    assert!(model.seen().contains("1 failed"));
}

#[test]
fn a_named_base_that_has_moved_is_still_the_same_base() {
    let mut sandbox = library();
    let model = sandbox.model([hourly_fine()]);
    sandbox.review(&["--base", "main"], 1);
    sandbox.git(&["checkout", "--quiet", "main"]);
    sandbox.commit(&[(PATH, &format!("# Loans.\n{LOANS}"))]);
    sandbox.git(&["rebase", "--quiet", "main", "topic"]);
    sandbox.replace(PATH, "today - due_day(loan)", "today - due_day(loan) - 1");
    model.knows([hourly_fine().with("quote", "unnoticed")]);
    sandbox.review(&["--base", "main"], 1);
}
