//! `proofmark findings`, `fix` and `dismiss`.

use std::fs;

use serde_json::json;

use crate::support::samples::*;
use crate::support::{Bug, Sandbox, places};

fn reviewed(bugs: impl IntoIterator<Item = Bug>) -> (Sandbox, String) {
    let mut sandbox = library();
    let _model = sandbox.model(bugs);
    let id = sandbox.review(&[], 1)["findings"][0]["id"].as_str().unwrap().to_owned();
    (sandbox, id)
}

#[test]
fn a_fix_changes_no_byte_outside_its_lines() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let cases: [(Vec<u8>, Vec<u8>); 6] = [
        (b"if a:\n\tb = 1 / 0\n".into(), b"if a:\n\tif c:\n\t\tb = 1\n".into()),
        (b"if a:\r\n    b = 1 / 0\r\nd\r\n".into(), b"if a:\r\n    if c:\r\n        b = 1\r\nd\r\n".into()),
        (b"if a:\r\n    b = 1 / 0".into(), b"if a:\r\n    if c:\r\n        b = 1".into()),
        (b"if a: # caf\xe9\n    b = 1 / 0\n".into(), b"if a: # caf\xe9\n    if c:\n        b = 1\n".into()),
        ("\u{feff}if a:\n    b = 1 / 0\n".into(), "\u{feff}if a:\n    if c:\n        b = 1\n".into()),
        (
            utf16("\u{feff}if é:\r\n    b = 1 / 0\r\n"),
            utf16("\u{feff}if é:\r\n    if c:\r\n        b = 1\r\n"),
        ),
    ];
    for (before, after) in cases {
        let mut sandbox = Sandbox::branch(&BASE, &[]);
        sandbox.write("a.py", &before);
        let _model = sandbox.model([Bug::new("a.py", 2, "    b = 1 / 0", "Division by zero")
            .with("replacement", "    if c:\n        b = 1")]);
        sandbox.review(&[], 1);
        sandbox.run(&["fix", "--all"], 0);
        assert_eq!(fs::read(sandbox.root.join("a.py")).unwrap(), after);
    }
}

#[test]
fn a_later_fix_lands_right_after_one_that_added_lines() {
    let (sandbox, first) = reviewed([lost_loan(), hourly_fine()]);
    sandbox.run(&["fix", &first[..5]], 0);
    assert_eq!(places(&sandbox.json(&["findings"], 1)), ["library/loans.py:12"]);
    sandbox.run(&["fix", "--all"], 0);
    assert!(
        sandbox
            .read(PATH)
            .ends_with(&format!("        return 0\n    late = today - due_day(loan)\n{RIGHT}\n"))
    );
    assert!(sandbox.run(&["findings"], 0).out.contains("No findings are open"));
}

#[test]
fn a_fix_is_refused_once_its_line_has_changed() {
    let (sandbox, id) = reviewed([hourly_fine()]);
    sandbox.replace(PATH, "* 24", "* 12");
    assert!(sandbox.run(&["fix", &id], 2).err.contains("have changed since the review"));
    assert_eq!(sandbox.json(&["findings"], 0)["findings"][0]["stale"], true);
    assert!(sandbox.read(PATH).contains("* 12"));
}

#[test]
fn a_fix_may_span_files() {
    let other = json!([{"path": "library/rates.py", "line": 1, "quote": "DAILY_CENTS = 20", "replacement": "DAILY_CENTS = 25"}]);
    let (sandbox, id) = reviewed([hourly_fine().with("other_edits", other)]);
    sandbox.run(&["fix", &id], 0);
    assert!(
        sandbox.read(PATH).contains(RIGHT)
            && sandbox.read("library/rates.py").starts_with("DAILY_CENTS = 25\n")
    );
}

#[cfg(unix)]
#[test]
fn a_fixed_file_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    let (sandbox, id) = reviewed([hourly_fine()]);
    fs::set_permissions(sandbox.root.join(PATH), fs::Permissions::from_mode(0o750)).unwrap();
    sandbox.run(&["fix", &id], 0);
    assert_eq!(sandbox.root.join(PATH).metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), format!(" M {PATH}"));
}

#[test]
fn a_dismissal_holds_on_other_branches_until_it_is_undone() {
    let mut sandbox = library();
    let model = sandbox.model([hourly_fine()]);
    let id = sandbox.review(&[], 1)["findings"][0]["id"].as_str().unwrap().to_owned();
    sandbox.run(&["dismiss", &id, "--reason", "Hourly on purpose"], 0);
    assert!(places(&sandbox.json(&["findings"], 0)).is_empty());

    sandbox.git(&["checkout", "--quiet", "-b", "other"]);
    model.knows([hourly_fine().with("title", "Fines are charged by the hour")]);
    assert!(places(&sandbox.review(&["--fresh"], 0)).is_empty());
    sandbox.git(&["checkout", "--quiet", "topic"]);
    sandbox.run(&["dismiss", "--undo", &id], 0);
    assert_eq!(places(&sandbox.json(&["findings"], 1)), [PLACE]);
}

#[test]
fn a_wrong_id_or_a_missing_review_names_the_remedy() {
    let (sandbox, _) = reviewed([hourly_fine()]);
    assert!(sandbox.run(&["dismiss", "zzz"], 2).err.contains("`proofmark findings` lists"));
    sandbox.git(&["checkout", "--quiet", "main"]);
    assert!(sandbox.run(&["findings"], 2).err.contains("run `proofmark review`"));
}

#[test]
fn a_fix_that_deletes_is_applied_once() {
    let text = "def pay(card):\n    check(card)\n    charge(card)\n    charge(card)\n    log(card)\n    return card\n";
    let delete = |line, quote| Bug::new("a.py", line, quote, "One line too many").with("replacement", "");
    let beside =
        Bug::new("a.py", 6, "    return card", "Wrong result").with("replacement", "    return True");
    for bug in [delete(3, "    charge(card)"), delete(4, "    charge(card)"), delete(5, "    log(card)")] {
        let mut sandbox = Sandbox::branch(&BASE, &[("a.py", text)]);
        let _model = sandbox.model([bug, beside.clone()]);
        sandbox.review(&[], 1);
        sandbox.run(&["fix", "--all"], 0);
        assert!(
            places(&sandbox.json(&["findings"], 0)).is_empty() && sandbox.read("a.py").lines().count() == 5
        );
    }
}

#[test]
fn a_finding_stays_with_its_function_when_that_swaps_places_with_its_twin() {
    let function = |name| format!("def {name}(x):\n    total = load(x)\n    return total / 100\n\n\n");
    let mut sandbox = Sandbox::branch(&BASE, &[("a.py", &(function("cents") + &function("rate")))]);
    let _model = sandbox.model([Bug::new("a.py", 3, "    return total / 100", "Not in cents")]);
    sandbox.review(&[], 1);
    sandbox.write("a.py", function("rate") + &function("cents"));
    assert_eq!(places(&sandbox.json(&["findings"], 1)), ["a.py:8"]);
}

#[test]
fn findings_and_dismissals_follow_a_new_file_that_is_renamed() {
    let mut sandbox = shelves(1, 2);
    let model = sandbox.model([shelf_bug(0, 0), shelf_bug(0, 1)]);
    let review = sandbox.review(&[], 1);
    sandbox.run(&["dismiss", review["findings"][0]["id"].as_str().unwrap()], 0);
    sandbox.git(&["mv", &shelf_path(0), "row.py"]);
    assert_eq!(places(&sandbox.json(&["findings"], 1)), ["row.py:8"]);
    model
        .knows([0, 1].map(|at| Bug::new("row.py", at * 5 + 3, &shelf_line(0, at), shelf_bug(0, at).title())));
    assert_eq!(places(&sandbox.review(&[], 1)), ["row.py:8"]);
}

#[test]
fn a_fix_keeps_the_spaces_of_a_makefile_and_the_encoding_of_a_legacy_file() {
    let mut sandbox = Sandbox::branch(&BASE, &[("Makefile", "all:\n\tcc a.c\nFLAGS = -g\n")]);
    sandbox.write("a.py", b"a = 'caf\xe9'\nb = 'the'\n");
    let _model = sandbox.model([
        Bug::new("Makefile", 3, "FLAGS = -g", "Always debugs")
            .with("replacement", "ifdef DEBUG\n  FLAGS = -g\nendif"),
        Bug::new("a.py", 2, "b = 'the'", "No accent").with("replacement", "b = 'thé'"),
    ]);
    sandbox.review(&[], 1);
    sandbox.run(&["fix", "--all"], 0);
    assert!(
        sandbox.read("Makefile").contains("\n  FLAGS")
            && fs::read(sandbox.root.join("a.py")).unwrap().ends_with(b"'the'\n")
    );
}

#[test]
fn an_edit_that_only_looks_like_a_deletion_resolves_nothing() {
    let text =
        "def pay(card):\n    # To debug.\n    print('card', card)\n    charge(card)\n    charge(card)\n";
    let mut sandbox = Sandbox::branch(&BASE, &[("a.py", text)]);
    let delete = |line, quote| {
        Bug::new("a.py", line, quote, &format!("Line {line} is one too many")).with("replacement", "")
    };
    let _model = sandbox.model([delete(3, "    print('card', card)"), delete(4, "    charge(card)")]);
    sandbox.review(&[], 1);
    sandbox
        .write("a.py", "def pay(card):\n    print(card)\n    charge(card)\n    # Again.\n    charge(card)\n");
    assert_eq!(places(&sandbox.json(&["findings"], 1)).len(), 2);
}

#[test]
fn a_dismissal_does_not_pass_to_a_file_that_is_merely_alike() {
    let mut sandbox = shelves(1, 3);
    let model = sandbox.model([shelf_bug(0, 0)]);
    let review = sandbox.review(&[], 1);
    sandbox.run(&["dismiss", review["findings"][0]["id"].as_str().unwrap()], 0);
    sandbox.git(&["checkout", "--quiet", "-b", "other", "main"]);
    sandbox.write("a.py", shelf(0, 3).replace("shelf_0_", "stack_"));
    model.knows([Bug::new("a.py", 3, &shelf_line(0, 0), shelf_bug(0, 0).title())]);
    sandbox.review(&[], 1);
}
