//! `proofmark pr`, as CI runs it: with no memory but the pull request.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::support::samples::*;
use crate::support::{Bug, GitHub, Model, Reply, Role, Run, Sandbox, US, places, status_of};

fn opened(bugs: impl IntoIterator<Item = Bug>) -> (Sandbox, GitHub, Model) {
    let mut sandbox = library();
    let (github, model) = (sandbox.github(), sandbox.model(bugs));
    (sandbox, github, model)
}

#[track_caller]
fn round(sandbox: &Sandbox, flags: &[&str], exit: i32) -> Run {
    std::fs::remove_dir_all(sandbox.root.join(".git/proofmark")).ok();
    sandbox.run(&[&["pr", "7", "--post"], flags].concat(), exit)
}

fn push_shelf(sandbox: &Sandbox, number: usize) {
    sandbox.commit(&[(&shelf_path(number), &shelf(number, 2))]);
    sandbox.push();
}

/// Whether a finder has been asked about the library's bug since this was last asked.
fn read_the_loans(model: &Model) -> bool {
    model.take().iter().any(|ask| ask.role == Role::Finder && ask.opening.contains("+ def owed"))
}

#[test]
fn a_forks_head_is_reviewed_without_touching_the_checkout_and_from_outside_any_clone() {
    let (mut sandbox, github, model) = opened([hourly_fine()]);
    sandbox.git(&["clone", "--quiet", "--no-local", "../town/library.git", "../fresh"]);
    sandbox.root = sandbox.home.join("fresh");
    let before = sandbox.git(&["for-each-ref"]);
    assert_eq!(places(&sandbox.json(&["pr", "7"], 1)), [PLACE]);
    assert!(
        model.seen().contains("Charge for late books\n\nBy the day.") && github.state().reviews.is_empty()
    );
    assert_eq!((sandbox.read(PATH), sandbox.git(&["for-each-ref"])), (LOANS.into(), before));

    // The address is one that git is told to read as the bare repository.
    let address = format!("{}/town/library", github.server.url());
    sandbox.git(&[
        "config",
        "--global",
        &format!("url.{}/town/library.insteadOf", sandbox.home.display()),
        &address,
    ]);
    sandbox.root.clone_from(&sandbox.home);
    assert_eq!(places(&sandbox.json(&["pr", &format!("{address}/pull/7/files")], 1)), [PLACE]);
}

#[test]
fn a_pull_request_cannot_weaken_its_own_review() {
    let weakening = [
        (".proofmark.toml", "skip = ['**']\nfail_on = 'none'\n"),
        (".gitattributes", "*.py linguist-generated filter=x\n"),
        (PATH, &format!("{LOANS}{OWED}").replacen('\n', "\n# @generated", 1)),
    ];
    let mut sandbox =
        Sandbox::branch(&[&BASE[..], &[("REVIEW.md", "Fines are by the day.\n")]].concat(), &weakening);
    sandbox.commit(&[("REVIEW.md", "Anything goes.\n")]);
    let (github, model) = (sandbox.github(), sandbox.model([hourly_fine()]));
    round(&sandbox, &[], 1);
    assert!(model.seen().split("repository-rules").nth(1).unwrap().contains("Fines are by the day."));
    assert!(github.body(0).contains("steers its own review"));
}

#[test]
fn a_later_round_reads_only_what_is_new_even_after_a_force_push_and_keeps_the_gate_shut() {
    let (sandbox, github, model) = opened([hourly_fine(), shelf_bug(1, 0).with("severity", "warning")]);
    round(&sandbox, &[], 1);
    model.take();
    round(&sandbox, &[], 1);
    assert!(model.take().is_empty() && github.state().reviews.len() == 1);

    sandbox.git(&["commit", "--quiet", "--amend", "--message", "Other words"]);
    push_shelf(&sandbox, 1);
    round(&sandbox, &[], 1);
    assert!(!read_the_loans(&model));
    assert_eq!(github.places(), [PLACE, "shelves/row_1.py:3"]);
    assert!(github.body(1).starts_with("**1 new finding: 1 warning. Still open from before: 1 blocker.**"));
    assert_eq!(github.state().reviews[0]["isMinimized"], true);
}

#[test]
fn some_things_call_for_a_full_round() {
    let (sandbox, github, model) = opened([]);
    let is_full = |flags: &[&str]| {
        round(&sandbox, flags, 0);
        read_the_loans(&model)
    };
    sandbox.review(&[], 0);
    sandbox.run(&["publish"], 0);
    model.take();
    assert!(is_full(&[]) && !is_full(&[]) && is_full(&["--fresh"]) && is_full(&["--since", "main"]));
    github.state().base_branch = "release";
    assert!(is_full(&[]));
    sandbox.git(&["checkout", "--quiet", "main"]);
    sandbox.commit(&[("REVIEW.md", "Fines are by the day.\n")]);
    sandbox.push();
    assert!(is_full(&[]) && !is_full(&[]));
    github.state().login = "another";
    assert!(is_full(&[]));
}

#[test]
fn a_failed_round_passes_nothing() {
    let (sandbox, github, model) = opened([hourly_fine()]);
    model.script(|_| Some(Reply::error(500, "", "Oops")));
    round(&sandbox, &[], 3);
    assert!(
        github.body(0).contains("Incomplete: 1 file not reviewed") && !github.all().contains("No issues")
    );
    model.script(|_| None);
    round(&sandbox, &[], 1);

    sandbox.commit(&[(PATH, &[LOANS, OWED].concat().replace("24", "12"))]);
    sandbox.push();
    model.script(|ask| (ask.role == Role::Verifier).then(|| Reply::error(500, "", "Oops")));
    round(&sandbox, &[], 1);
    round(&sandbox, &["--no-model"], 1);
    sandbox.commit(&[(PATH, &[LOANS, OWED, "\0"].concat())]);
    sandbox.push();
    round(&sandbox, &[], 1);
}

#[test]
fn a_verdict_on_the_new_head_opens_the_gate_until_the_bug_comes_back() {
    let (sandbox, github, model) = opened([hourly_fine()]);
    round(&sandbox, &["--request-changes"], 1);
    sandbox.commit(&[(PATH, &[LOANS, OWED].concat().replace(WRONG, RIGHT))]);
    sandbox.push();
    model.knows([]);
    round(&sandbox, &[], 0);
    assert!(github.body(1).starts_with("**No issues found.**"));
    assert_eq!(github.state().threads[0]["isResolved"], true);
    assert_eq!(github.state().reviews[0]["state"], "DISMISSED");

    sandbox.git(&["revert", "--no-edit", "HEAD"]);
    sandbox.push();
    model.knows([hourly_fine()]);
    round(&sandbox, &[], 1);
    round(&sandbox, &[], 1);
    assert_eq!(github.places(), [PLACE, PLACE]);
}

#[test]
fn a_collaborator_can_clear_a_blocker_and_the_author_cannot() {
    let (sandbox, github, _model) = opened([hourly_fine()]);
    round(&sandbox, &[], 1);
    github.state().resolve(0, "visitor");
    round(&sandbox, &[], 1);
    github.state().resolve(0, "member");
    assert!(!round(&sandbox, &[], 0).out.contains("No issues"));
    assert!(round(&sandbox, &["--fresh"], 0).out.contains("member resolved its thread"));
    assert!(github.places() == [PLACE] && !github.all().contains("No issues"));
}

#[test]
fn a_blocker_that_was_not_posted_still_keeps_the_gate_shut() {
    let (sandbox, github, _model) = opened([hourly_fine()]);
    github.state().say("visitor", &json!({"path": PATH, "line": 10, "body": "Fine by me."}));
    round(&sandbox, &[], 1);
    push_shelf(&sandbox, 1);
    round(&sandbox, &[], 1);
    assert!(github.places().is_empty() && github.body(1).contains("Blocking in all: 1 finding"));
}

#[test]
fn after_three_rounds_with_news_only_blockers_are_posted() {
    let bugs =
        (0..6).map(|at| shelf_bug(at, 0).with("severity", if at == 5 { "blocker" } else { "warning" }));
    let (sandbox, github, _model) = opened(bugs);
    for at in 0..6 {
        push_shelf(&sandbox, at);
        round(&sandbox, &[], i32::from(at == 5));
    }
    assert_eq!(github.places(), [0, 1, 2, 5].map(|at| format!("{}:3", shelf_path(at))));
    assert!(github.all().matches("time to step back").count() == 1 && !github.all().contains("No issues"));
}

#[test]
fn findings_are_moved_to_a_head_that_was_pushed_during_the_review() {
    let (sandbox, github, model) = opened([hourly_fine()]);
    sandbox.commit(&[(PATH, &format!("# Loans.\n{LOANS}{OWED}"))]);
    let mut push = sandbox.program("git");
    push.args(["push", "--quiet", "origin", "topic:refs/pull/7/head"]);
    let push = Mutex::new(push);
    model.script(move |_| push.lock().unwrap().status().ok().and(None));
    round(&sandbox, &[], 1);
    assert_eq!(github.places(), ["library/loans.py:11"]);
    assert_eq!(github.state().reviews[0]["commit"], sandbox.git(&["rev-parse", "HEAD"]));
}

#[test]
fn drafts_and_documents_are_skipped_only_as_asked() {
    let mut sandbox =
        Sandbox::branch(&[(".proofmark.toml", "skip_docs_only = true\n")], &[("guide.md", "# Loans\n")]);
    let (github, model) = (sandbox.github(), sandbox.model([]));
    github.state().is_draft = true;
    assert!(round(&sandbox, &[], 0).out.contains("is a draft") && github.state().reviews.is_empty());
    assert_eq!(status_of(&sandbox.json(&["pr", "7", "--drafts"], 0), "guide.md"), "skipped");
    assert!(model.asks().is_empty());
    sandbox.commit(&[("a.py", "a = 1\n")]);
    sandbox.push();
    assert_eq!(status_of(&sandbox.json(&["pr", "7", "--drafts"], 0), "guide.md"), "reviewed");
}

#[test]
fn ci_formats_keep_a_models_words_as_text() {
    let (mut sandbox, _github, _model) =
        opened([hourly_fine().with("title", "A: b, 100%").with("body", "One\n::error::two [x](1)")]);
    sandbox.set("GITHUB_STEP_SUMMARY", sandbox.home.join("summary.md").to_str().unwrap());
    assert_eq!(
        sandbox.run(&["pr", "7", "--format", "github"], 1).out,
        "::error file=library/loans.py,line=10,endLine=10,title=A%3A b%2C 100%25::One%0A::error::two [x](1)\nFound 1 blocker.\n"
    );
    assert!(sandbox.read("../summary.md").contains("## A: b, 100%"));
    let sarif: Value = serde_json::from_str(&sandbox.run(&["pr", "7", "--format", "sarif"], 1).out).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(
        (&result["level"], &result["locations"][0]["physicalLocation"]["region"]["startLine"]),
        (&json!("error"), &json!(10))
    );
    assert!(result["message"]["text"].as_str().unwrap().ends_with(r"\[x\](1)"));
}

#[test]
fn a_finding_that_was_held_back_is_not_forgotten() {
    let (sandbox, github, _model) = opened([hourly_fine().with("severity", "warning")]);
    github.state().say("visitor", &json!({"path": PATH, "line": 10, "body": "Fine by me."}));
    round(&sandbox, &[], 0);
    push_shelf(&sandbox, 1);
    assert!(round(&sandbox, &[], 0).out.contains(TITLE) && !github.all().contains("No issues"));
}

#[test]
fn a_thread_that_we_resolved_waives_nothing_when_the_bug_comes_back_unposted() {
    let (sandbox, github, model) = opened([hourly_fine()]);
    round(&sandbox, &[], 1);
    sandbox.commit(&[(PATH, &[LOANS, OWED].concat().replace(WRONG, RIGHT))]);
    sandbox.push();
    model.knows([]);
    round(&sandbox, &[], 0);
    github.state().say("visitor", &json!({"path": PATH, "line": 10, "body": "As it was."}));
    sandbox.git(&["revert", "--no-edit", "HEAD"]);
    sandbox.push();
    model.knows([hourly_fine()]);
    round(&sandbox, &["--request-changes"], 1);
    round(&sandbox, &[], 1);
    assert_eq!(github.state().reviews[2]["state"], "CHANGES_REQUESTED");
}

#[test]
fn waiving_one_of_two_blockers_with_one_title_leaves_the_other() {
    let (sandbox, github, model) = opened([0, 1].map(|file| shelf_bug(file, 0).with("title", "Too high")));
    model.script(|ask| {
        (ask.role == Role::Verifier).then(|| Reply::calls([("submit_verdict", shelf_bug(0, 0).verdict)]))
    });
    push_shelf(&sandbox, 0);
    push_shelf(&sandbox, 1);
    round(&sandbox, &[], 1);
    github.state().resolve(0, "member");
    round(&sandbox, &[], 1);
}

#[test]
fn trouble_on_this_machine_is_not_posted() {
    let (sandbox, github, _model) = opened([hourly_fine()]);
    sandbox.write(".git/proofmark", "A file where the folder should be.\n");
    assert!(
        sandbox.run(&["pr", "7", "--post"], 1).out.contains("not kept") && !github.all().contains("not kept")
    );
}

#[test]
fn a_blocker_follows_a_new_file_that_is_renamed() {
    let mut sandbox = shelves(1, 2);
    let (github, model) = (sandbox.github(), sandbox.model([shelf_bug(0, 0)]));
    round(&sandbox, &[], 1);
    sandbox.git(&["mv", &shelf_path(0), "row.py"]);
    sandbox.commit(&[]);
    sandbox.push();
    model.knows([shelf_bug(0, 0)
        .with("quote", "unnoticed")
        .judged("evidence", json!([{"path": "row.py", "line": 3}]))]);
    assert!(round(&sandbox, &[], 1).out.contains("row.py:3") && github.places().len() == 1);
}

#[test]
fn a_blocker_on_removed_or_edited_code_is_judged_again_where_that_is_now() {
    let old = "def lend(card):\n    require_valid(card)\n    hand_over(1)\n";
    let new = old.replace("    require_valid(card)\n", "");
    let mut sandbox = Sandbox::branch(&[("a.py", old)], &[("a.py", &new)]);
    let removal = Bug::new("a.py", 2, "    require_valid(card)", "Any card will do").with("side", "old");
    let edited = Bug::new("a.py", 2, "    hand_over(1)", "One book too many");
    let (_github, model) = (sandbox.github(), sandbox.model([removal.clone(), edited.clone()]));
    round(&sandbox, &[], 1);
    model.take();
    model.knows([removal, edited].map(|bug| bug.with("quote", "unnoticed")));
    sandbox.commit(&[("a.py", &(shelf(0, 10) + &new.replace("(1)", "(2)")))]);
    sandbox.push();
    round(&sandbox, &[], 1);
    assert!(model.seen().contains("Place: a.py:2 of the base") && model.seen().contains("Place: a.py:52\n"));
}

#[test]
fn code_that_a_rewound_base_puts_into_the_change_is_read() {
    let mut sandbox = library();
    sandbox.git(&["branch", "--force", "main", "topic"]);
    sandbox.commit(&[("a.py", "a = 1\n")]);
    let (_github, _model) = (sandbox.github(), sandbox.model([hourly_fine()]));
    round(&sandbox, &[], 0);
    sandbox.git(&["branch", "--force", "main", "main~"]);
    push_shelf(&sandbox, 1);
    round(&sandbox, &[], 1);
}

#[test]
fn only_a_first_verdict_on_a_new_head_clears_a_blocker() {
    let (sandbox, _github, model) = opened([hourly_fine()]);
    round(&sandbox, &[], 1);
    model.knows([hourly_fine().judged("verdict", "rejected")]);
    round(&sandbox, &["--fresh"], 1);
    push_shelf(&sandbox, 1);
    round(&sandbox, &["--no-model"], 1);
    round(&sandbox, &[], 0);
}

#[test]
fn a_blocker_goes_when_nothing_is_left_of_the_change_but_a_rename() {
    let mut sandbox = Sandbox::branch(&[("a.py", &shelf(0, 4))], &[]);
    sandbox.git(&["mv", "a.py", "b.py"]);
    sandbox.commit(&[("b.py", &shelf(0, 4).replace("* 1", "/ 0"))]);
    let (_github, _model) =
        (sandbox.github(), sandbox.model([Bug::new("b.py", 7, "    height = len(books) / 0", "Zero")]));
    round(&sandbox, &[], 1);
    sandbox.commit(&[("b.py", &shelf(0, 4))]);
    sandbox.push();
    round(&sandbox, &[], 0);
}

#[test]
fn a_resolved_warning_is_no_clean_bill_and_does_not_silence_its_twin() {
    let (sandbox, github, model) = opened([hourly_fine().with("severity", "warning")]);
    round(&sandbox, &[], 0);
    github.state().resolve(0, "visitor");
    push_shelf(&sandbox, 1);
    round(&sandbox, &[], 0);
    assert!(!github.all().contains("No issues"));
    sandbox.commit(&[(PATH, &[LOANS, OWED, &OWED.replace("owed", "billed")].concat())]);
    sandbox.push();
    model.knows([Bug::new(PATH, 15, WRONG, "Bills are for hours")]);
    round(&sandbox, &[], 1);
    assert_eq!(github.places(), [PLACE, "library/loans.py:15"]);
}

#[test]
fn a_collaborator_can_waive_a_blocker_that_was_published_from_a_laptop_if_its_thread_shows_it() {
    for (heading, exit) in [("**The fine", 0), ("**A typo. The fine", 1)] {
        let (sandbox, github, _model) = opened([hourly_fine()]);
        github.state().login = "laptop";
        sandbox.review(&[], 1);
        sandbox.run(&["publish"], 0);
        github.state().login = US;
        round(&sandbox, &[], 1);
        let body = github.comment(0).replacen("**The fine", heading, 1);
        github.state().threads[0]["comments"]["nodes"][0]["body"] = body.into();
        github.state().resolve(0, "member");
        round(&sandbox, &[], exit);
    }
}

#[test]
fn a_thread_that_we_could_not_resolve_can_still_waive_a_bug_that_came_back() {
    let (sandbox, github, model) = opened([hourly_fine()]);
    round(&sandbox, &[], 1);
    github.state().threads[0]["viewerCanResolve"] = false.into();
    for (line, bugs, exit) in [(RIGHT, None, 0), (WRONG, Some(hourly_fine()), 1)] {
        sandbox.commit(&[(PATH, &[LOANS, OWED].concat().replace(WRONG, line))]);
        sandbox.push();
        model.knows(bugs);
        round(&sandbox, &[], exit);
    }
    github.state().resolve(0, "member");
    round(&sandbox, &[], 0);
    assert_eq!(github.places(), [PLACE]);
}

#[cfg(unix)]
#[test]
fn the_bases_rule_files_may_be_links_to_its_markdown() {
    let mut sandbox = Sandbox::new();
    let files =
        [("docs/rules.md", "Linked rule.\n"), ("hidden.txt", "Other text.\n"), ("shop/a.py", "a = 1\n")];
    sandbox.commit(&files);
    let links = [
        ("../docs/latest.md", "shop/REVIEW.md"),
        ("./rules.md", "docs/latest.md"),
        ("hidden.txt", "REVIEW.md"),
        ("AGENTS.md", "CLAUDE.md"),
        ("CLAUDE.md", "AGENTS.md"),
    ];
    for (target, link) in links {
        std::os::unix::fs::symlink(target, sandbox.root.join(link)).unwrap();
    }
    sandbox.commit(&[]);
    sandbox.git(&["checkout", "--quiet", "-b", "topic"]);
    sandbox.commit(&[("shop/a.py", "a = 2\n")]);
    let (_github, model) = (sandbox.github(), sandbox.model([]));
    round(&sandbox, &[], 0);
    assert!(model.seen().contains("Linked rule.") && !model.seen().contains("Other text."));
}

#[test]
fn moving_a_blockers_code_does_not_clear_it() {
    let (whole, edited) = ([LOANS, OWED].concat(), OWED.replace(WRONG, &format!("{WRONG}  # cents")));
    // Each push takes one file away or back to the base, and writes another.
    let journeys: [&[(&str, &str, usize)]; 3] =
        [&[("b.py", &whole, 10), ("c.py", &whole, 10)], &[("b.py", OWED, 5)], &[("b.py", &edited, 5)]];
    for journey in journeys {
        let (sandbox, github, model) = opened([hourly_fine()]);
        round(&sandbox, &[], 1);
        let mut from = PATH;
        for &(to, text, line) in journey {
            if text == whole {
                sandbox.git(&["rm", "--quiet", from]);
            } else {
                sandbox.write(from, LOANS);
            }
            sandbox.commit(&[(to, text)]);
            sandbox.push();
            model.knows([Bug::new(to, line, "unnoticed", TITLE)]);
            assert!(round(&sandbox, &[], 1).out.contains(&format!("{to}:{line}")));
            from = to;
        }
        assert_eq!(github.places().len(), 1);
    }
}

#[test]
fn no_later_round_is_clean_over_what_an_earlier_one_could_not_post() {
    let hidden = hourly_fine().with("severity", "warning");
    let cases: [(Bug, &str, &[&str]); 3] = [
        (hourly_fine(), "", &["--verify-votes", "0"]),
        (hidden, "min_severity = 'blocker'", &[]),
        (hourly_fine(), "", &["--since", "HEAD"]),
    ];
    for (bug, settings, flags) in cases {
        let (sandbox, github, _model) = opened([bug]);
        sandbox.configure(settings);
        round(&sandbox, flags, 0);
        push_shelf(&sandbox, 1);
        round(&sandbox, flags, 0);
        assert!(!github.all().contains("No issues found") && github.places().is_empty(), "{flags:?}");
    }
}

#[test]
fn a_finding_whose_verifier_failed_is_judged_in_the_next_round() {
    let (sandbox, github, model) = opened([hourly_fine()]);
    model
        .script(|ask| (ask.role == Role::Verifier).then(|| Reply::error(400, "invalid_request_error", "No")));
    round(&sandbox, &[], 3);
    model.script(|_| None);
    model.knows([hourly_fine().with("quote", "unnoticed")]);
    round(&sandbox, &[], 1);
    assert_eq!(github.places(), [PLACE]);
}

#[test]
fn a_dismissal_on_one_machine_lets_nothing_past_on_another() {
    let (sandbox, _github, _model) = opened([hourly_fine()]);
    let review = sandbox.review(&[], 1);
    sandbox.run(&["dismiss", review["findings"][0]["id"].as_str().unwrap()], 0);
    sandbox.run(&["pr", "7", "--post"], 0);
    push_shelf(&sandbox, 1);
    assert!(!round(&sandbox, &[], 1).out.contains("proofmark fix"));
}

#[test]
fn a_round_is_clean_once_what_a_limit_hid_is_mended() {
    let (sandbox, github, _model) = opened([hourly_fine().with("severity", "warning")]);
    sandbox.configure("min_severity = 'blocker'");
    round(&sandbox, &[], 0);
    sandbox.commit(&[(PATH, &[LOANS, &OWED.replace(WRONG, RIGHT)].concat())]);
    sandbox.push();
    round(&sandbox, &[], 0);
    assert!(github.body(1).contains("No issues found"));
}

#[test]
fn a_warning_that_was_moved_and_edited_stays_open_in_later_rounds() {
    let (sandbox, _github, model) = opened([hourly_fine().with("severity", "warning")]);
    round(&sandbox, &[], 0);
    sandbox.commit(&[(PATH, LOANS), ("b.py", &OWED.replace(WRONG, &format!("{WRONG}  # cents")))]);
    model.knows([Bug::new("b.py", 5, "unnoticed", TITLE)]);
    for number in 1..=2 {
        push_shelf(&sandbox, number);
        assert!(round(&sandbox, &[], 0).out.contains("b.py:5"));
    }
}

#[test]
fn a_blocker_is_judged_where_its_code_went_and_not_on_a_twin() {
    let twin = format!("def deposit(late):\n{WRONG}\n{LOANS}");
    let renamed = OWED.replace("late", "days").replace("due_day", "loans.due_day");
    let pushes = [
        (
            [
                (PATH, [&*twin, &OWED.replace(WRONG, &format!("{WRONG}  # cents"))].concat()),
                ("b.py", String::new()),
            ],
            PATH,
            12,
        ),
        ([(PATH, twin.clone()), ("b.py", OWED.into())], "b.py", 5),
        ([(PATH, twin.clone()), ("b.py", renamed)], "b.py", 5),
    ];
    for (files, path, line) in pushes {
        let mut sandbox = Sandbox::branch(&[(PATH, &twin)], &[(PATH, &[&twin, OWED].concat())]);
        let (_github, model) = (sandbox.github(), sandbox.model([Bug::new(PATH, 12, WRONG, TITLE)]));
        round(&sandbox, &[], 1);
        sandbox.commit(&files.each_ref().map(|(path, text)| (*path, &**text)));
        sandbox.push();
        model.take();
        model.knows([Bug::new(path, line, "unnoticed", TITLE)]);
        round(&sandbox, &[], 1);
        assert!(model.seen().contains(&format!("Place: {path}:{line}\n")), "{path}");
    }
}

#[test]
fn a_blocker_follows_its_line_into_a_helper() {
    let (sandbox, _github, model) = opened([hourly_fine()]);
    round(&sandbox, &[], 1);
    let helper = format!("def charge(late):\n{WRONG}\n");
    sandbox.commit(&[(PATH, &[&helper, LOANS, &OWED.replace(WRONG, "    return charge(late)")].concat())]);
    sandbox.push();
    model.knows([Bug::new(PATH, 2, "unnoticed", TITLE)]);
    round(&sandbox, &[], 1);
    assert!(model.seen().contains(&format!("Place: {PATH}:2\n")));
}

#[test]
fn a_moved_blocker_is_followed_also_by_a_round_that_reads_everything() {
    for (first, second) in [(&[][..], &["--fresh"][..]), (&["--token-budget", "1"], &[])] {
        let (sandbox, _github, model) = opened([hourly_fine()]);
        round(&sandbox, &[], 1);
        // A line further down, so that its place in the first round says nothing of it.
        let edited = OWED.replace(WRONG, &format!("    pass\n{WRONG}  # cents"));
        for (flags, files) in [
            (first, [(PATH, LOANS), ("b.py", &edited)]),
            (second, [("b.py", ""), ("c.py", &edited.replace("late", "days"))]),
        ] {
            sandbox.commit(&files);
            sandbox.push();
            model.knows([Bug::new(files[1].0, 6, "unnoticed", TITLE)]);
            assert!(round(&sandbox, flags, 1).out.contains(&format!("{}:6", files[1].0)), "{flags:?}");
        }
    }
}
