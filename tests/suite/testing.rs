//! The tests as evidence: they run only when asked, and confined.

use serde_json::json;

use crate::support::samples::*;
use crate::support::{KEY, Reply, Role, Sandbox, eventually};

fn with_script(script: &str, settings: &str) -> Sandbox {
    let settings = format!("[tests]\ncommand = ['sh', 'check.sh']\n{settings}");
    Sandbox::branch(
        &[
            (".proofmark.toml", &settings),
            ("check.sh", script),
            (".gitignore", "private.txt\nnode_modules\n"),
        ],
        &[("a.py", "a = 1\n")],
    )
}

/// What the model is told when it calls `run_tests` twice.
fn told(sandbox: &mut Sandbox, flags: &[&str]) -> Vec<String> {
    sandbox.variables.remove("PROOFMARK_MODEL");
    let model = sandbox.model([]);
    model.first([Reply::calls([("run_tests", json!({})), ("run_tests", json!({"command": "id"}))])]);
    sandbox.review(flags, 0);
    model.asks().remove(1).results
}

#[test]
fn they_run_once_when_asked_on_a_copy_of_the_code_under_review() {
    let mut sandbox = with_script("cat a.py b.py node_modules/c; mktemp; touch a.out; exit 4", "");
    sandbox.write("a.py", "a = 2\n");
    sandbox.write("b.py", "b = 3\n");
    sandbox.write("node_modules/c", "c = 4\n");
    assert!(told(&mut sandbox, &[])[0].contains("no tool named `run_tests`"));
    let results = told(&mut sandbox, &["--run-tests"]);
    assert!(
        results[0].contains("ended with status 4") && results[0].contains("a = 2\nb = 3\nc = 4\n"),
        "{}",
        results[0]
    );
    assert!(results[0] == results[1] && !sandbox.root.join("a.out").exists());
    let committed = told(&mut sandbox, &["--run-tests", "--head", "HEAD"]);
    assert!(committed[0].contains("a = 1") && !committed[0].contains("b = 3"));
}

#[test]
fn they_can_reach_no_key_credential_file_or_work_tree() {
    let mut sandbox = with_script("", "");
    let (home, root) = (sandbox.home.display(), sandbox.root.display());
    // Reversed, so that no mask hides what was read.
    let script = format!(
        "parent=$(cut -d' ' -f4 /proc/$PPID/stat)
        (env; cat /proc/$parent/environ /proc/$parent/task/*/environ {home}/.netrc {root}/private.txt .env) | tr '\\0' '\\n' | rev
        echo changed > {root}/a.py; echo changed > {root}/.git/hook; echo finished"
    );
    sandbox.write("check.sh", script);
    for path in ["../.netrc", "private.txt", ".env"] {
        sandbox.write(path, "hidden-words\n");
    }
    sandbox.set("DEPLOY_PASSWORD", "hidden-words");
    let output: String = told(&mut sandbox, &["--run-tests"])[0].chars().rev().collect();
    assert!(
        output.contains("PATH=")
            && output.contains("dehsinif")
            && !output.contains("hidden-words")
            && !output.contains(KEY),
        "{output}"
    );
    assert!(sandbox.read("a.py") == "a = 1\n" && !sandbox.root.join(".git/hook").exists());
}

#[test]
fn the_time_limit_ends_the_whole_group_and_only_the_tail_is_kept() {
    let mut sandbox = with_script("seq 100000; sleep 300 & echo child $!; wait", "timeout = 1");
    let output = told(&mut sandbox, &["--run-tests"]).remove(0);
    assert!(
        output.contains("was stopped after 1 second") && output.contains("100000") && output.len() < 13_000
    );
    let stat = format!("/proc/{}/stat", output.trim_end().rsplit(' ').next().unwrap());
    eventually("the child to end", || {
        std::fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z "))
    });
}

#[test]
fn the_output_of_another_job_reaches_finder_and_verifier() {
    let mut sandbox = library();
    sandbox.write("../tests.log", "FAILED test_owed\n");
    let model = sandbox.model([hourly_fine()]);
    sandbox.review(&["--test-output", "../tests.log"], 1);
    assert!(
        [Role::Finder, Role::Verifier]
            .iter()
            .all(|&role| model.asks_of(role)[0].opening.contains("FAILED test_owed"))
    );
    assert!(sandbox.run(&["review", "--run-tests"], 2).err.contains("under [tests] in .proofmark.toml"));
}

#[test]
fn the_copy_has_the_bytes_and_modes_of_the_work_tree_and_no_credential_file() {
    let base =
        [(".proofmark.toml", "[tests]\ncommand = ['./new.sh']\n"), (".env", "A=1\n"), ("was/folder", "a\n")];
    let mut sandbox = Sandbox::branch(&base, &[]);
    sandbox.write("new.sh", "#!/bin/sh\nwc -c < was; ls -A");
    assert!(sandbox.program("sh").args(["-c", "chmod +x new.sh; rm -r was"]).status().unwrap().success());
    sandbox.write("was", "b\r\nc");
    let output = told(&mut sandbox, &["--run-tests"]).remove(0);
    assert!(output.contains("output:\n4\n") && !output.contains(".env"), "{output}");
}

#[test]
fn the_user_hears_when_no_tests_ran() {
    let mut sandbox = library();
    sandbox.write(".proofmark.toml", "[tests]\ncommand = ['no-such-program']\n");
    let model = sandbox.model([]);
    assert!(
        sandbox.run(&["review", "--run-tests"], 0).out.contains("No tests ran: no model asked for them.")
    );
    model.first([Reply::calls([("run_tests", json!({}))])]);
    let out = sandbox.run(&["review", "--run-tests", "--fresh"], 0).out;
    assert!(out.contains("No tests ran") && out.contains("could not run no-such-program"));
}

#[test]
fn the_tests_and_their_copy_end_with_a_review_that_is_killed() {
    let mut sandbox = with_script("sleep 300 & echo $! > pid.new; mv pid.new pid; wait", "");
    let temporary = sandbox.home.join("temporary");
    std::fs::create_dir(&temporary).unwrap();
    sandbox.set("TMPDIR", temporary.to_str().unwrap());
    let model = sandbox.model([]);
    model.first([Reply::calls([("run_tests", json!({}))])]);
    let mut review = sandbox.proofmark(&["review", "--run-tests"]).spawn().unwrap();
    let pid = || {
        temporary
            .read_dir()
            .unwrap()
            .find_map(|it| std::fs::read_to_string(it.ok()?.path().join("code/pid")).ok())
    };
    eventually("the tests to start", || pid().is_some());
    let stat = format!("/proc/{}/stat", pid().unwrap().trim());
    review.kill().and_then(|()| review.wait()).unwrap();
    eventually("the child to end", || {
        std::fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z "))
    });
    assert_eq!(pid(), None);
}
