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
