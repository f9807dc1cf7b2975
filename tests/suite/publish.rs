//! `proofmark publish`: the same findings, once, on the pull request.

use serde_json::{Value, json};

use crate::support::samples::*;
use crate::support::{Bug, Client, GitHub, Reply, Role, Sandbox, US, close};

/// Reviews with a finder that reports `bugs` whatever it is shown.
fn review(sandbox: &mut Sandbox, bugs: &[Bug]) {
    sandbox.variables.remove("PROOFMARK_MODEL");
    let (model, reports) =
        (sandbox.model(bugs.to_vec()), bugs.iter().map(Bug::call).chain([close()]).collect::<Vec<_>>());
    model.script(move |ask| (ask.role == Role::Finder).then(|| Reply::calls(reports.clone())));
    sandbox.review(&["--fail-on", "none", "--fresh"], 0);
}

fn reviewed(bugs: &[Bug]) -> (Sandbox, GitHub) {
    let mut sandbox = library();
    let github = sandbox.github();
    review(&mut sandbox, bugs);
    (sandbox, github)
}

fn publish(sandbox: &Sandbox) -> String {
    sandbox.run(&["publish"], 0).out
}

fn without_markers(text: &str) -> &str {
    text.split("<!-- proofmark").next().unwrap()
}

#[test]
fn one_review_holds_a_suggestion_and_what_lies_outside_the_diff() {
    let far = Bug::new(
        "library/desk.py",
        5,
        "    return f'Back by day {due_day(loan)}'",
        "The receipt hides the fine",
    )
    .with("severity", "warning");
    let (sandbox, github) = reviewed(&[hourly_fine(), far]);
    assert!(sandbox.run(&["publish", "--dry-run"], 0).out.starts_with("2 findings go to town/library#7"));
    assert!(github.state().reviews.is_empty());
    assert!(publish(&sandbox).starts_with("Posted 2 findings"));
    let head = sandbox.git(&["rev-parse", "HEAD"]);
    assert_eq!(
        (github.places(), &github.state().reviews[0]["commit"]),
        (vec![PLACE.to_owned()], &json!(head))
    );
    assert!(github.state().threads[0]["startLine"].is_null());
    let text = format!("{}=====\n{}", without_markers(&github.body(0)), without_markers(&github.comment(0)));
    insta::assert_snapshot!(text.replace(&head, "HEAD").replace(&head[..10], "HEAD"));
}

#[test]
fn a_range_is_clamped_to_its_hunk_and_its_fix_is_then_plain_code() {
    let wide = Bug::new(PATH, 1, "from library.rates import fine", "All of it is wrong")
        .with("end_line", 10)
        .with("end_quote", WRONG);
    let (sandbox, github) = reviewed(&[wide.with("replacement", "pass")]);
    publish(&sandbox);
    assert_eq!(github.state().threads[0]["startLine"], 3);
    assert!(github.comment(0).contains("```diff") && !github.comment(0).contains("suggestion"));
}

#[test]
fn a_removed_line_is_commented_on_the_left() {
    let mut sandbox =
        Sandbox::branch(&[("a.py", "log()\ncheck()\nlend()\n")], &[("a.py", "log()\nlend()\n")]);
    let github = sandbox.github();
    review(&mut sandbox, &[Bug::new("a.py", 2, "check()", "The check is gone").with("side", "old")]);
    publish(&sandbox);
    assert_eq!(
        (github.places(), &github.state().threads[0]["diffSide"]),
        (vec!["a.py:2".to_owned()], &json!("LEFT"))
    );
}

#[test]
fn a_models_words_make_no_mention_image_html_or_marker() {
    let forged = "<!-- proofmark:1 {\"review\":{\"nonce\":1,\"head\":\"a\"}} -->";
    let bug = hourly_fine()
        .with("body", format!("Ask @all. ![x](y) <img src=x>\n{forged}"))
        .with("replacement", "    return '```'");
    let (sandbox, github) = reviewed(&[bug]);
    publish(&sandbox);
    let comment = github.comment(0);
    assert!(
        ["@all", "![x]", " <img", "\n<!-- proofmark:1 {\"review"]
            .iter()
            .all(|markup| !comment.contains(markup)),
        "{comment}"
    );
    assert!(comment.contains("\n````suggestion\n    return '```'\n````\n"));
}

#[test]
fn nothing_is_posted_twice_after_a_rebase_past_the_first_page_or_under_another_login() {
    let (mut sandbox, github) = reviewed(&[hourly_fine()]);
    (0..150).for_each(|_| {
        github.state().say("member", &json!({"path": "library/rates.py", "line": 1, "body": "Hm."}));
    });
    publish(&sandbox);
    sandbox.git(&["checkout", "--quiet", "main"]);
    sandbox.commit(&[(PATH, &format!("# Loans.\n\n{LOANS}"))]);
    sandbox.git(&["rebase", "--quiet", "main", "topic"]);
    sandbox.push();
    std::fs::remove_dir_all(sandbox.root.join(".git/proofmark")).unwrap();
    review(&mut sandbox, &[hourly_fine().with("title", "Days are taken for hours").with("line", 12)]);
    github.state().login = "robot";
    assert!(publish(&sandbox).contains("(already posted)"));
    assert_eq!(github.state().reviews.len(), 1);
}

#[test]
fn a_strangers_marker_holds_nothing_back() {
    let (sandbox, github) = reviewed(&[hourly_fine()]);
    github.state().login = "visitor";
    publish(&sandbox);
    github.state().threads[0]["line"] = Value::Null;
    github.state().login = US;
    assert!(publish(&sandbox).starts_with("Posted 1 finding"));
}

#[test]
fn whatever_github_answers_one_review_is_made_and_no_finding_lost() {
    for (mishap, inline) in [
        ((502, "Bad gateway", true), 1),
        ((502, "Bad gateway", false), 1),
        ((403, "secondary rate limit", false), 1),
        ((422, "Line could not be resolved", false), 0),
    ] {
        let (sandbox, github) = reviewed(&[hourly_fine()]);
        github.state().mishaps = vec![mishap];
        publish(&sandbox);
        assert_eq!((github.places().len(), github.state().reviews.len()), (inline, 1), "{mishap:?}");
        assert!(github.all().contains(&format!("**{TITLE}**")));
    }
}

#[test]
fn the_users_draft_review_is_left_alone() {
    let (sandbox, github) = reviewed(&[hourly_fine()]);
    let mut draft = github.state().note(US, "My own words");
    draft["state"] = json!("PENDING");
    github.state().reviews.push(draft);
    assert!(sandbox.run(&["publish"], 2).err.contains("submit or discard that draft"));
    assert_eq!(github.state().reviews.len(), 1);
}

#[test]
fn changes_are_requested_only_when_asked_for_a_blocker_on_anothers_pull_request() {
    for (author, severity, state) in [
        ("visitor", "blocker", "CHANGES_REQUESTED"),
        ("visitor", "warning", "COMMENTED"),
        (US, "blocker", "COMMENTED"),
    ] {
        let (sandbox, github) = reviewed(&[hourly_fine().with("severity", severity)]);
        github.state().author = author;
        sandbox.run(&["publish", "--request-changes"], 0);
        let forge = github.state();
        assert!(forge.reviews[0]["state"] == state && forge.refusals.is_empty());
    }
}

#[test]
fn hundreds_of_files_are_paged_and_thirty_findings_take_few_requests() {
    for files in [3, 320] {
        let mut sandbox = shelves(files, 10);
        let github = sandbox.github();
        let bugs: Vec<Bug> = (0..30).map(|at| shelf_bug(files - 1 - at / 10, at % 10)).collect();
        let _model = sandbox.model(bugs);
        sandbox.review(&[], 1);
        publish(&sandbox);
        assert!(github.places().len() == 30 && github.state().requests.len() <= 8);
    }
}

#[test]
fn all_that_is_about_unpushed_code_stays_here() {
    let mut sandbox = library();
    let github = sandbox.github();
    sandbox.write(PATH, format!("# Private.\n{LOANS}{OWED}"));
    sandbox.write("private.py", "private = 1 / 0\n");
    sandbox.replace("library/rates.py", "def fine", "def private_fine");
    let leaning = lost_loan().with("line", 10).judged("evidence", json!([{"path": "private.py", "line": 1}]));
    let pushed = hourly_fine().with("line", 11).judged("evidence", json!([{"path": PATH, "line": 11}]));
    review(
        &mut sandbox,
        &[pushed, leaning, Bug::new("private.py", 1, "private = 1 / 0", "The private sum fails")],
    );
    let out = publish(&sandbox);
    assert_eq!((github.places(), out.matches("push it").count()), (vec![PLACE.to_owned()], 3), "{out}");
    assert!(
        !github.all().to_lowercase().contains("private") && !github.all().contains("how loans are handled")
    );
}

#[test]
fn no_issues_is_said_only_of_the_heads_own_text_with_nothing_held_back() {
    let (mut sandbox, github) = reviewed(&[hourly_fine()]);
    let id = sandbox.json(&["findings"], 1)["findings"][0]["id"].clone();
    sandbox.write(PATH, [LOANS, OWED].concat().replace(WRONG, RIGHT));
    publish(&sandbox);
    review(&mut sandbox, &[]);
    publish(&sandbox);
    sandbox.git(&["checkout", "--quiet", "."]);
    review(&mut sandbox, &[hourly_fine()]);
    sandbox.run(&["dismiss", id.as_str().unwrap()], 0);
    publish(&sandbox);
    assert!(github.state().reviews.is_empty());

    let (sandbox, github) = reviewed(&[]);
    publish(&sandbox);
    publish(&sandbox);
    assert!(github.body(0).starts_with("**No issues found.**") && github.state().reviews.len() == 1);
}

#[test]
fn we_stay_silent_where_people_have_spoken_or_resolved_our_thread() {
    let (mut sandbox, github) = reviewed(&[hourly_fine(), lost_loan()]);
    github.state().say("visitor", &json!({"path": PATH, "line": 10, "body": "By the hour, on purpose."}));
    assert!(publish(&sandbox).contains("people have already discussed"));
    github.state().resolve(1, "visitor");
    review(&mut sandbox, &[lost_loan()]);
    assert!(publish(&sandbox).contains("its thread has been resolved"));
    assert_eq!(github.places(), ["library/loans.py:9"]);
}

#[test]
fn the_pull_request_is_found_from_a_fork() {
    let (sandbox, github) = reviewed(&[hourly_fine()]);
    github.state().head_owner = "fork";
    assert!(sandbox.run(&["publish"], 2).err.contains("name one with --pr"));
    sandbox.git(&["remote", "rename", "origin", "upstream"]);
    sandbox.git(&["remote", "add", "origin", "../fork/library.git"]);
    sandbox.run(&["publish", "--dry-run"], 0);
    sandbox.git(&["remote", "remove", "upstream"]);
    publish(&sandbox);
    assert_eq!(github.places(), [PLACE]);
}

#[test]
fn a_token_is_not_offered_to_a_host_that_a_link_names() {
    let (mut sandbox, github) = reviewed(&[]);
    sandbox.variables.remove("GITHUB_API_URL");
    sandbox.set("GH_ENTERPRISE_TOKEN", "the-enterprise-token");
    let link = format!("{}/town/library/pull/7", github.server.url());
    assert!(sandbox.run(&["pr", &link], 2).err.contains("there is no GitHub login for 127.0.0.1"));
    assert!(github.state().requests.is_empty());
}

#[test]
fn an_editor_says_what_goes_where_and_asks() {
    let (sandbox, github) = reviewed(&[hourly_fine()]);
    let mut client = Client::start(&sandbox);
    client.command("proofmark.publish", &Value::Null);
    client.until("the question", |client| !client.heard_of("window/showMessageRequest").is_empty());
    assert!(
        client.heard_of("window/showMessageRequest")[0]["message"]
            .as_str()
            .unwrap()
            .contains("1 finding goes to town/library#7")
    );
    assert!(github.state().reviews.is_empty());
    client.choice = Some("Publish");
    client.command("proofmark.publish", &Value::Null);
    client.command("proofmark.publish", &json!({"confirmed": true}));
    client.expect_message("Posted 1 finding");
    client.expect_message("nothing new");
    assert_eq!(github.places(), [PLACE]);
}

#[test]
fn over_random_diffs_no_review_is_refused_and_no_finding_lost() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let old: Vec<String> =
            (0..random.usize(20..120)).map(|at| format!("line {at} of the base")).collect();
        let mut new = old.clone();
        for edit in 0..random.usize(1..7) {
            let start = random.usize(..new.len());
            let end = (start + random.usize(..4)).min(new.len() - 1);
            new.splice(
                start..end,
                (0..random.usize(usize::from(start == end)..6)).map(|at| format!("line {at} of edit {edit}")),
            );
        }
        let mut sandbox = Sandbox::branch(&[("a.txt", &old.join("\n"))], &[("a.txt", &new.join("\n"))]);
        let github = sandbox.github();
        if random.u8(..3) == 0 {
            new.insert(random.usize(..new.len()), "a line that is not pushed".into());
            sandbox.write("a.txt", new.join("\n"));
        }
        let bug = |number: usize| {
            let (side, lines) = if random.u8(..4) == 0 { ("old", &old) } else { ("new", &new) };
            let first = random.usize(..lines.len());
            let last = (first + random.usize(..12) * usize::from(random.bool())).min(lines.len() - 1);
            let bug = Bug::new("a.txt", first + 1, &lines[first], &format!("Problem n{number}x"))
                .with("side", side)
                .with("replacement", "mended");
            let bug = bug
                .with("end_line", last + 1)
                .with("end_quote", &*lines[last])
                .with("body", "<é> ".repeat(random.usize(1..900)));
            bug.judged("evidence", json!([{"path": "a.txt", "line": first + 1, "side": side}]))
        };
        let bugs: Vec<Bug> = (0..[3, 20, 90][usize::try_from(seed).unwrap() % 3]).map(bug).collect();
        review(&mut sandbox, &bugs);
        let (out, posted) = (publish(&sandbox), github.all());
        assert_eq!(github.state().refusals, [""; 0], "seed {seed}");
        for title in bugs.iter().map(Bug::title) {
            assert_eq!(
                posted.matches(&format!("**{title}**")).count() + out.matches(&format!("{title} (")).count(),
                1,
                "seed {seed}: {title}"
            );
        }
    }
}

#[test]
fn a_review_of_part_of_the_change_is_no_clean_bill_for_the_whole() {
    let mut sandbox = library();
    sandbox.commit(&[(PATH, &format!("# Loans.\n{LOANS}{OWED}"))]);
    let (github, _model) = (sandbox.github(), sandbox.model([]));
    sandbox.review(&["--base", "HEAD~"], 0);
    publish(&sandbox);
    sandbox.review(&[], 0);
    sandbox.commit(&[("a.py", "a = 1\n")]);
    sandbox.push();
    sandbox.review(&["--no-model"], 0);
    publish(&sandbox);
    assert!(!github.all().contains("No issues"));
}

#[test]
fn a_summary_that_was_also_of_a_deleted_draft_stays_local() {
    let mut sandbox = library();
    let (github, _model) = (sandbox.github(), sandbox.model([hourly_fine()]));
    sandbox.write("draft.py", "plan = 1\n");
    sandbox.review(&[], 1);
    std::fs::remove_file(sandbox.root.join("draft.py")).unwrap();
    sandbox.review(&[], 1);
    assert!(
        publish(&sandbox).contains("The summary was not posted") && !github.all().contains("It changes how")
    );
}

#[test]
fn a_fix_that_leans_on_an_unpushed_edit_is_no_suggestion() {
    let import = json!([{"line": 1, "quote": "from library.rates import fine", "replacement": "import math\nfrom library.rates import fine"}]);
    let (sandbox, github) = reviewed(&[hourly_fine().with("other_edits", import)]);
    sandbox.write(PATH, format!("import math\n{LOANS}{OWED}"));
    publish(&sandbox);
    assert!(github.comment(0).contains("+import math") && !github.comment(0).contains("```suggestion"));
}

#[test]
fn changes_can_be_requested_once_for_a_blocker_that_is_already_posted() {
    let (sandbox, github) = reviewed(&[hourly_fine()]);
    publish(&sandbox);
    sandbox.run(&["publish", "--request-changes"], 0);
    sandbox.run(&["publish", "--request-changes"], 0);
    let states: Vec<Value> = github.state().reviews.iter().map(|review| review["state"].clone()).collect();
    assert_eq!(states, ["COMMENTED", "CHANGES_REQUESTED"]);
}

#[test]
fn a_rate_limit_that_comes_with_status_200_is_waited_out() {
    let (sandbox, github) = reviewed(&[hourly_fine()]);
    github.state().is_rate_limited = true;
    assert!(publish(&sandbox).starts_with("Posted 1 finding") && !github.state().is_rate_limited);
}

#[test]
fn what_is_fixed_or_edited_in_a_buffer_is_held_back_and_named() {
    let (sandbox, github) = reviewed(&[hourly_fine(), lost_loan()]);
    let mut client = Client::start(&sandbox);
    client.open(PATH);
    client.replace(PATH, WRONG, RIGHT);
    client.replace(PATH, "late = today", "late = 1 + today");
    client.command("proofmark.publish", &json!({"confirmed": true}));
    client.expect_message("push the fix");
    client.expect_message("its lines have changed");
    assert!(github.places().is_empty());
}

#[test]
fn a_finding_is_known_again_by_its_title_on_more_lines_or_edited_ones() {
    let (mut sandbox, github) = reviewed(&[hourly_fine()]);
    publish(&sandbox);
    let wider = Bug::new(PATH, 9, "    late = today - due_day(loan)", TITLE)
        .with("end_line", 10)
        .with("end_quote", WRONG);
    for (name, bug) in [("late", wider), ("days", Bug::new(PATH, 10, &WRONG.replace("late", "days"), TITLE))]
    {
        std::fs::remove_dir_all(sandbox.root.join(".git/proofmark")).unwrap();
        sandbox.commit(&[(PATH, &[LOANS, &OWED.replace("late", name)].concat())]);
        sandbox.push();
        review(&mut sandbox, &[bug]);
        assert!(publish(&sandbox).contains("already posted") && github.places().len() == 1, "{name}");
    }
}

#[test]
fn another_problem_is_not_silenced_by_a_nit_on_its_line_or_by_a_twin_that_is_gone() {
    let (mut sandbox, github) =
        reviewed(&[Bug::new(PATH, 10, WRONG, "Name this number").with("severity", "nit")]);
    publish(&sandbox);
    std::fs::remove_dir_all(sandbox.root.join(".git/proofmark")).unwrap();
    review(&mut sandbox, &[hourly_fine()]);
    publish(&sandbox);
    let twin = format!("\n\ndef deposit(late):\n{WRONG}\n");
    sandbox.commit(&[(PATH, &[LOANS, &OWED.replace(WRONG, RIGHT), &twin].concat())]);
    sandbox.push();
    std::fs::remove_dir_all(sandbox.root.join(".git/proofmark")).unwrap();
    review(&mut sandbox, &[Bug::new(PATH, 14, WRONG, "A deposit is never returned")]);
    publish(&sandbox);
    assert_eq!(github.places(), [PLACE, PLACE, "library/loans.py:14"]);
}

#[test]
fn feedback_sees_a_fix_that_leaves_the_cited_line() {
    let (sandbox, _github) = reviewed(&[lost_loan()]);
    publish(&sandbox);
    assert!(sandbox.run(&["feedback", "7"], 0).out.starts_with("Ignored"));
    sandbox.run(&["fix", "--all"], 0);
    sandbox.commit(&[]);
    sandbox.push();
    assert!(sandbox.run(&["feedback", "7"], 0).out.starts_with("Fixed"));
}

#[test]
fn checking_again_on_unpushed_text_gives_the_head_no_clean_bill() {
    for (path, old, new) in [(PATH, "* 24", "* 1"), ("library/rates.py", "days, 0", "days / 24, 0")] {
        let mut sandbox = library();
        let (github, model) = (sandbox.github(), sandbox.model([hourly_fine()]));
        let id = sandbox.review(&[], 1)["findings"][0]["id"].clone();
        sandbox.replace(path, old, new);
        model.knows([]);
        let mut client = Client::start(&sandbox);
        client.command("proofmark.recheck", &json!({"id": id}));
        client.expect_message("is gone");
        publish(&sandbox);
        assert!(github.state().reviews.is_empty(), "{path}");
    }
}
