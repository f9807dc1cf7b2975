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
