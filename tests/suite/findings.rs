//! From what a model reports to what the user is shown: grounding, verifying and selecting.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::support::samples::*;
use crate::support::{Bug, Ending, Model, Reply, Role, Sandbox, close, places};

fn reviewed(bugs: impl IntoIterator<Item = Bug>, exit: i32) -> (Value, Model) {
    let mut sandbox = library();
    let model = sandbox.model(bugs);
    (sandbox.review(&[], exit), model)
}

#[test]
fn of_two_equal_lines_the_one_nearer_the_cited_number_is_meant() {
    let text =
        ["def tally(rows):\n    total += 1\n", &"    rows.pop()\n".repeat(10), "    total += 1\n"].concat();
    let mut sandbox = Sandbox::branch(&BASE, &[("tally.py", &text)]);
    let _model =
        sandbox.model([Bug::new("tally.py", 13, "    total += 1", "Counted twice").with("line", 11)]);
    assert_eq!(places(&sandbox.review(&[], 1)), ["tally.py:13"]);
}

#[test]
fn a_wrong_line_number_gives_way_to_the_quote() {
    for line in [1, 9, 400] {
        assert_eq!(places(&reviewed([hourly_fine().with("line", line)], 1).0), [PLACE]);
    }
}

#[test]
fn a_quote_that_is_nowhere_is_an_error_to_the_model_and_nothing_to_the_user() {
    let mut sandbox = library();
    let model = sandbox.model([]);
    model.first([Reply::calls([hourly_fine().with("quote", "return eval(late)").call(), close()])]);
    let review = sandbox.review(&[], 0);
    assert!(places(&review).is_empty() && review["dropped"][0]["title"] == TITLE);
    assert!(model.asks()[1].results[0].starts_with("Error: the quote is not in library/loans.py"));
}

#[test]
fn two_bugs_on_neighbouring_lines_or_on_one_stay_two() {
    let on_one_line = Bug::new(PATH, 10, WRONG, "Early returns earn a refund");
    let (review, _) = reviewed([hourly_fine(), lost_loan(), on_one_line], 1);
    assert_eq!(places(&review), [PLACE, PLACE, "library/loans.py:9"]);
}

#[test]
fn a_repeat_is_answered_as_a_duplicate_and_verified_once() {
    let mut sandbox = library();
    let model = sandbox.model([hourly_fine()]);
    let reworded = hourly_fine().with("title", "Fines are charged by the hour");
    model.script(move |ask| match (ask.role, ask.turn) {
        (Role::Finder, 0) => Some(Reply::calls([hourly_fine().call(), reworded.call()])),
        _ => None,
    });
    assert_eq!(places(&sandbox.review(&[], 1)), [PLACE]);
    assert!(model.asks_of(Role::Finder)[1].results[1].starts_with("Duplicate"));
    assert_eq!(model.asks_of(Role::Verifier).len(), 1);
}

#[test]
fn everything_dropped_is_listed_with_its_reason() {
    let (review, model) =
        reviewed([hourly_fine().judged("verdict", "rejected"), lost_loan().with("confidence", 0.25)], 0);
    let reasons: Vec<&Value> = review["dropped"].as_array().unwrap().iter().map(|it| &it["reason"]).collect();
    assert_eq!(reasons, ["its confidence of 0.25 is below 0.5", "the verifier rejected it: It is so."]);
    assert_eq!(model.asks_of(Role::Verifier).len(), 1);
}

#[test]
fn a_verifier_must_cite_real_lines_to_confirm() {
    for evidence in
        [json!([]), json!([{"path": PATH, "line": 99}]), json!([{"path": "nowhere.py", "line": 1}])]
    {
        let (review, _) = reviewed([hourly_fine().judged("evidence", evidence)], 3);
        assert_eq!(
            (&review["findings"][0]["verified"], &review["findings"][0]["fix"]),
            (&json!(false), &Value::Null)
        );
    }
}

#[test]
fn the_verifier_starts_afresh_and_sees_the_fix() {
    let (_, model) = reviewed([hourly_fine()], 1);
    let ask = &model.asks_of(Role::Verifier)[0];
    assert!(ask.turn == 0 && ask.opening.contains(&format!("- {WRONG}\n+ {RIGHT}")));
}

#[test]
fn the_verifier_is_shown_what_the_finder_relied_on_and_which_lines_are_new() {
    let mut sandbox =
        Sandbox::branch(&[("limits.txt", "at most 9 loans\n")], &[(&shelf_path(0), &shelf(0, 2))]);
    let model = sandbox.model([shelf_bug(0, 0).with("evidence", json!([{"path": "limits.txt", "line": 1}]))]);
    sandbox.review(&[], 1);
    let opening = &model.asks_of(Role::Verifier)[0].opening;
    assert!(opening.contains("1  at most 9 loans") && opening.contains("6+ def shelf_0_1"), "{opening}");
}

#[test]
fn a_doubtful_fix_is_withheld_and_its_finding_kept() {
    let range = || lost_loan().with("end_line", 10).with("replacement", "    return 0");
    let elsewhere = |quote: &str| json!([{"path": "library/rates.py", "line": 1, "quote": quote, "replacement": "DAILY_CENTS = 2"}]);
    let cases = [
        (range().with("end_quote", WRONG), true),
        (range(), false),
        (range().with("end_quote", "    return nothing"), false),
        (hourly_fine().judged("fix_ok", false), false),
        (hourly_fine().with("replacement", "    return fine(late"), false),
        (hourly_fine().with("quote", "fine(late * 24)"), false),
        (hourly_fine().with("other_edits", elsewhere("DAILY_CENTS = 20")), true),
        (hourly_fine().with("other_edits", elsewhere("WEEKLY_CENTS = 20")), false),
    ];
    for (bug, has_fix) in cases {
        assert_eq!(reviewed([bug.clone()], 1).0["findings"][0]["fix"].is_object(), has_fix, "{bug:?}");
    }
}

#[test]
fn a_class_of_bug_is_one_finding_with_every_place() {
    let also_at = json!([{"path": "library/desk.py", "line": 5}, {"path": "library/desk.py", "line": 50}]);
    let (review, _) = reviewed([hourly_fine().with("also_at", also_at)], 1);
    assert_eq!(review["findings"][0]["also_at"], json!([{"path": "library/desk.py", "line": 5}]));
}

#[test]
fn a_quote_lands_neither_inside_a_word_nor_on_a_line_indented_otherwise() {
    let text = "def a(total):\n    subtotal += 10\n    total += 1\n    if total:\n        return None\n    log()\n    return None\n";
    let mut sandbox = Sandbox::branch(&BASE, &[("a.py", text)]);
    let _model = sandbox.model([
        Bug::new("a.py", 2, "    total += 1", "Off by one"),
        Bug::new("a.py", 6, "    return None", "Nothing comes back"),
    ]);
    assert_eq!(places(&sandbox.review(&[], 1)), ["a.py:3", "a.py:7"]);
}

#[test]
fn two_long_titles_that_differ_in_one_word_are_two_findings() {
    let bug = |name| {
        Bug::new(
            PATH,
            10,
            WRONG,
            &format!("Unchecked request parameter `{name}` allows a wrong fine in the yearly report"),
        )
    };
    assert_eq!(places(&reviewed([bug("loan"), bug("today")], 1).0), [PLACE, PLACE]);
}

#[test]
fn only_its_own_mend_makes_up_for_a_malformed_report() {
    let bad = |severity| hourly_fine().with("severity", severity).call();
    let cases = [
        (vec![bad("high"), bad("major"), hourly_fine().call()], "complete"),
        (vec![bad("high"), lost_loan().call()], "incomplete"),
        (vec![("report_finding<|channel|>", hourly_fine().report), lost_loan().call()], "incomplete"),
    ];
    for (calls, status) in cases {
        let mut sandbox = library();
        let model = sandbox.model([hourly_fine(), lost_loan()]);
        model.script(move |ask| {
            calls.get(ask.turn).filter(|_| ask.role == Role::Finder).map(|call| Reply::calls([call.clone()]))
        });
        assert_eq!(sandbox.review(&[], 1)["status"], status);
    }
}

#[test]
fn a_retried_answer_and_a_mended_fix_take_the_place_of_what_came_before() {
    let draft = hourly_fine().with("severity", "nit").with("replacement", "    return 0");
    let unquoted = hourly_fine().with("quote", "fine(late * 24)");
    for first in
        [Reply::calls([draft.call(), close()]).ending(Ending::Capped), Reply::calls([unquoted.call()])]
    {
        let mut sandbox = library();
        let (model, first) = (sandbox.model([hourly_fine()]), Mutex::new(Some(first)));
        model.script(move |ask| {
            let then = || Reply::calls([hourly_fine().call(), close()]);
            (ask.role == Role::Finder).then(|| first.lock().unwrap().take().unwrap_or_else(then))
        });
        let review = sandbox.review(&[], 1);
        assert!(
            places(&review) == [PLACE] && review["findings"][0]["fix"]["edits"][0]["replacement"][0] == RIGHT
        );
    }
}
