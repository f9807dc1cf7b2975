//! Conflict markers and credentials, which need no model.

use serde_json::json;

use crate::support::samples::*;
use crate::support::{Bug, Reply, Sandbox, places, status_of};

const CONFLICT: &str = "<<<<<<< HEAD\nDAYS = 14\n=======\nDAYS = 21\n>>>>>>> main\n";

fn token() -> String {
    ["ghp", "_Vt4Nq8Ls1Xb6Rk3Mw9Hc2Jd7Pf5Gy0Ze8Ua"].concat() + "4"
}

fn alarms(path: &str, text: &str) -> Vec<String> {
    places(&Sandbox::branch(&BASE, &[(path, text)]).review(&["--no-model", "--fail-on", "none"], 0))
}

#[test]
fn a_conflict_is_found_unless_it_is_quoted() {
    assert_eq!(alarms("days.py", CONFLICT), ["days.py:1"]);
    assert_eq!(alarms("yarn.lock", &CONFLICT.replace('\n', "\r\n")), ["yarn.lock:1"]);
    assert!(alarms("days.py", &format!("SAMPLE = '''\n{CONFLICT}'''\n")).is_empty());
    assert!(alarms("guide.md", &format!("Title\n=======\n\n```\n{CONFLICT}```\n")).is_empty());
    assert!(alarms("merge.sh", &format!("cat > expected <<\\EOF\n{CONFLICT}EOF\n")).is_empty());
    assert_eq!(alarms("merge.sh", &format!("cat <<EOF\nEOF\n{CONFLICT}")), ["merge.sh:3"]);
    assert_eq!(alarms("a.sh", &format!("read a <<< $LINE\n{CONFLICT}{CONFLICT}")), ["a.sh:2", "a.sh:7"]);
}

#[test]
fn words_and_references_that_stand_in_for_a_key_are_no_alarm() {
    assert!(alarms("README.md", "glpat-your-personal-access-token ASIAPACIFICSOUTHEAST\n").is_empty());
    assert!(
        alarms(".env", "DB_PASSWORD= # ask the ops team\nAPI_KEY=op://dev/stripe/credential\n").is_empty()
    );
}

#[test]
fn dismissing_one_key_excuses_no_other_in_its_place() {
    let sandbox = Sandbox::branch(&BASE, &[("a.py", &format!("TOKEN = '{}'\n", token()))]);
    let review = sandbox.review(&["--no-model"], 1);
    sandbox.run(&["dismiss", review["findings"][0]["id"].as_str().unwrap()], 0);
    sandbox.replace("a.py", "Vt4N", "Wu5P");
    sandbox.review(&["--no-model"], 1);
}

#[test]
fn a_fake_key_can_be_allowed() {
    let line = format!("TOKEN = '{}'", token());
    assert_eq!(alarms("a.py", &line), ["a.py:1"]);
    assert!(alarms("a.py", &format!("{line}  # proofmark:allow-secret")).is_empty());
    let sandbox =
        Sandbox::branch(&[(".proofmark.toml", "allow_secrets = ['fakes']")], &[("tests/fakes/a.py", &line)]);
    assert!(places(&sandbox.review(&["--no-model"], 0)).is_empty());
}

#[test]
fn a_private_key_is_an_alarm_except_among_tests() {
    let body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj";
    let key = format!("-----BEGIN PRIVATE {0}-----\n{body}\n-----END PRIVATE {0}-----\n", "KEY");
    assert_eq!(alarms("deploy/server.key", &key), ["deploy/server.key:2"]);
    assert!(alarms("tests/certs/server.key", &key).is_empty());
}

#[test]
fn a_credential_is_masked_on_every_way_out() {
    let line = format!("TOKEN = '{}'\n", token());
    let mut sandbox = Sandbox::branch(
        &[("old.py", &line), ("kept.py", &line)],
        &[("old.py", "TOKEN = None\n"), ("new.txt", &format!("a\n{line}"))],
    );
    sandbox.git(&["commit", "--quiet", "--allow-empty", "--message", &line]);
    let model = sandbox.model([]);
    model.first([Reply::calls([
        ("read_file", json!({"path": "kept.py"})),
        ("search", json!({"pattern": "ghp_V|TOKEN"})),
    ])]);
    let out = sandbox.run(&["review"], 1).out;
    assert!(out.contains("new.txt:2") && model.seen().contains("TOKEN = '[MASKED]'"));
    assert!(!(out + &model.seen()).contains(&token()[4..]));
}

#[test]
fn a_fix_over_a_mask_is_withheld() {
    let mut sandbox = Sandbox::branch(&BASE, &[("a.py", "connect(password='plum-tree-row', retries=-1)\n")]);
    let quote = "connect(password='[MASKED]', retries=-1)";
    let _model =
        sandbox
            .model([Bug::new("a.py", 1, quote, "Retries are negative")
                .with("replacement", quote.replace("-1", "1"))]);
    assert!(sandbox.review(&[], 1)["findings"][0]["fix"].is_null());
}

#[test]
fn a_committed_credential_file_is_checked_here_and_never_sent() {
    let mut sandbox =
        Sandbox::branch(&BASE, &[(".env", "DB_PASSWORD=k8s-plum-tree-9\n"), ("a.py", "a = 1\n")]);
    let model = sandbox.model([]);
    let review = sandbox.review(&[], 1);
    assert_eq!((places(&review), status_of(&review, ".env")), (vec![".env:1".to_owned()], "skipped"));
    assert!(!(model.seen() + &review.to_string()).contains("plum"));
}

#[test]
fn a_model_reports_the_credentials_that_the_checks_are_not_sure_of() {
    let token = ["ghp", "_Qm3Xv8Lk2Pw9Rt5Yn1Bc7Hd4Jf6Gs0Za8Ue2"].concat();
    let mut sandbox =
        Sandbox::branch(&[], &[("a.py", &format!("TOKEN = '{token}'\nPASSWORD = 'plum-tree-row'\n"))]);
    let _model = sandbox.model([
        Bug::new("a.py", 1, "TOKEN = '[MASKED]'", "The token is hard-coded"),
        Bug::new("a.py", 2, "PASSWORD = '[MASKED]'", "The password is hard-coded"),
    ]);
    assert_eq!(places(&sandbox.review(&[], 1)), ["a.py:1", "a.py:2"]);
}
