//! Repositories as people really have them.

use crate::support::samples::*;
use crate::support::{Bug, Sandbox, places, status_of};

/// The review is of the library's one change, and of nothing else.
#[track_caller]
fn finds_the_bug(sandbox: &mut Sandbox) {
    let _model = sandbox.model([hourly_fine()]);
    let review = sandbox.review(&[], 1);
    assert_eq!(
        (places(&review), review["files"].as_array().unwrap().len()),
        (vec![PLACE.to_owned()], 1),
        "{review:#}"
    );
}

fn clone(sandbox: &mut Sandbox, options: &[&str]) {
    sandbox.git(&["config", "uploadpack.allowFilter", "true"]);
    sandbox.git(&["checkout", "--quiet", "main"]);
    let url = format!("file://{}", sandbox.root.display());
    sandbox.git(&[&["clone", "--quiet", "--branch", "topic"], options, &[&url, "../clone"]].concat());
    sandbox.root = sandbox.home.join("clone");
}

#[test]
fn odd_names_are_reviewed_as_they_are() {
    for path in ["données été/计算 器.py", "a \"quoted\".py", "a\ttab.py", "-dash.py", ":(glob)*.py"] {
        let mut sandbox = Sandbox::branch(&BASE, &[(path, "rate = 1 / 0\n")]);
        let _model = sandbox
            .model([Bug::new(path, 1, "rate = 1 / 0", "Division by zero").with("replacement", "rate = 1")]);
        assert_eq!(places(&sandbox.review(&[], 1)), [format!("{path}:1")]);
        sandbox.run(&["fix", "--all"], 0);
        assert_eq!(sandbox.read(path), "rate = 1\n");
    }
}

#[test]
fn of_a_moved_file_only_the_edit_is_reviewed() {
    let mut sandbox = Sandbox::branch(&[("before.py", &shelf(1, 20))], &[]);
    sandbox.git(&["mv", "before.py", "after.py"]);
    let model = sandbox.model([]);
    assert_eq!(status_of(&sandbox.review(&[], 0), "after.py"), "skipped");
    assert!(model.asks().is_empty());
    sandbox.replace("after.py", "* 3\n", "* 333\n");
    sandbox.review(&[], 0);
    assert!(model.seen().contains("* 333") && !model.seen().contains(&shelf_line(1, 15)));
}

#[test]
fn the_users_git_settings_have_no_effect() {
    let mut sandbox = library();
    sandbox.git(&["reset", "--quiet", "main"]);
    for setting in [
        "diff.noprefix=true",
        "diff.mnemonicPrefix=true",
        "status.showUntrackedFiles=no",
        "color.ui=always",
        "core.splitIndex=true",
        "log.showSignature=true",
    ] {
        let (name, value) = setting.split_once('=').unwrap();
        sandbox.git(&["config", name, value]);
    }
    sandbox.root.push("library");
    finds_the_bug(&mut sandbox);
    sandbox.write("loose.py", "loose = 1\n");
    assert_eq!(status_of(&sandbox.review(&["--no-model"], 0), "library/loose.py"), "skipped");
}

#[test]
fn a_linked_worktree_has_findings_of_its_own() {
    let mut sandbox = library();
    sandbox.git(&["worktree", "add", "--quiet", "--force", "../linked", "topic"]);
    let first = std::mem::replace(&mut sandbox.root, sandbox.home.join("linked"));
    finds_the_bug(&mut sandbox);
    sandbox.root = first;
    assert!(sandbox.run(&["findings"], 2).err.contains("no review yet"));
}

#[test]
fn a_shallow_clone_is_told_how_to_deepen() {
    let mut sandbox = library();
    clone(&mut sandbox, &["--depth=1", "--no-single-branch"]);
    assert!(sandbox.run(&["review"], 2).err.contains("git fetch --unshallow"));
}

#[test]
fn other_peoples_commits_are_not_reviewed_when_local_main_is_behind() {
    let mut sandbox = Sandbox::new();
    sandbox.commit(&[("first.py", "first = 1\n")]);
    sandbox.commit(&BASE);
    sandbox.git(&["checkout", "--quiet", "-b", "topic"]);
    sandbox.commit(&[(PATH, &[LOANS, OWED].concat())]);
    clone(&mut sandbox, &[]);
    sandbox.git(&["branch", "main", "origin/main~"]);
    finds_the_bug(&mut sandbox);
}

#[test]
fn what_cannot_be_read_is_named_and_crowds_out_nothing() {
    let mut sandbox = library();
    sandbox.write(".git/info/attributes", "vault.txt filter=crypt\n");
    sandbox.write("vault.txt", "hidden words\n");
    sandbox.write("huge.js", "var hidden = 1;\n".repeat(330_000));
    sandbox.write("logo.png", b"\x89PNG\0hidden");
    sandbox.git(&["init", "--quiet", "nested"]);
    sandbox.write("nested/inner.py", "hidden = 1\n");
    sandbox.git(&[
        "update-index",
        "--add",
        "--cacheinfo",
        &format!("160000,{},module", sandbox.git(&["rev-parse", "HEAD"])),
    ]);
    std::fs::create_dir(sandbox.root.join("module")).unwrap();
    let model = sandbox.model([hourly_fine()]);
    let review = sandbox.review(&[], 1);
    for path in ["vault.txt", "huge.js", "logo.png", "nested", "module"] {
        assert_eq!(status_of(&review, path), "skipped", "{path}");
    }
    assert!(places(&review) == [PLACE] && !model.seen().contains("hidden"));
}

#[test]
fn a_review_changes_neither_the_work_tree_nor_the_index() {
    let mut sandbox = library();
    std::fs::File::open(sandbox.root.join(PATH)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let index = std::fs::read(sandbox.root.join(".git/index")).unwrap();
    finds_the_bug(&mut sandbox);
    assert_eq!(std::fs::read(sandbox.root.join(".git/index")).unwrap(), index);
    assert_eq!(sandbox.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn partial_sparse_and_windows_style_clones_are_reviewed() {
    for options in [&["--filter=blob:none"][..], &["--config", "core.autocrlf=true"]] {
        let mut sandbox = Sandbox::branch(
            &[&BASE[..], &[("guide/a.md", "A\n")]].concat(),
            &[(PATH, &[LOANS, OWED].concat())],
        );
        clone(&mut sandbox, options);
        sandbox.git(&["sparse-checkout", "set", "--sparse-index", "library"]);
        finds_the_bug(&mut sandbox);
    }
}

#[test]
fn sha_256_and_reftable_repositories_are_reviewed() {
    let mut sandbox = Sandbox::new();
    std::fs::remove_dir_all(sandbox.root.join(".git")).unwrap();
    sandbox.set("GIT_DEFAULT_HASH", "sha256");
    // A git from before 2.45 ignores this, and can't meet such a repository either.
    sandbox.set("GIT_DEFAULT_REF_FORMAT", "reftable");
    sandbox.git(&["init", "--quiet"]);
    sandbox.commit(&BASE);
    sandbox.git(&["checkout", "--quiet", "-b", "topic"]);
    sandbox.commit(&[(PATH, &[LOANS, OWED].concat())]);
    finds_the_bug(&mut sandbox);
}

#[test]
fn the_default_branch_itself_is_reviewed_with_no_commit_one_or_unpushed_ones() {
    let mut sandbox = Sandbox::new();
    sandbox.write(PATH, [LOANS, OWED].concat());
    finds_the_bug(&mut sandbox);
    sandbox.commit(&BASE);
    sandbox.write(PATH, [LOANS, OWED].concat());
    finds_the_bug(&mut sandbox);
    sandbox.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    sandbox.commit(&[]);
    finds_the_bug(&mut sandbox);
}

#[test]
fn in_a_merge_or_rebase_the_conflict_is_found_and_the_other_side_left_out() {
    for operation in ["merge", "rebase"] {
        let sandbox = library();
        sandbox.git(&["checkout", "--quiet", "main"]);
        sandbox.commit(&[(PATH, &format!("{LOANS}\n\ndef theirs():\n    pass\n")), ("theirs.py", "a = 1\n")]);
        sandbox.git(&["checkout", "--quiet", "topic"]);
        assert!(!sandbox.program("git").args([operation, "main"]).output().unwrap().status.success());
        let review = sandbox.review(&["--no-model"], 1);
        assert_eq!(
            (places(&review), status_of(&review, "theirs.py")),
            (vec!["library/loans.py:8".to_owned()], "absent")
        );
    }
}

#[test]
fn a_stacked_branch_is_compared_with_the_one_that_it_tracks() {
    let mut sandbox = Sandbox::branch(&BASE, &[("below.py", "below = 1\n")]);
    sandbox.git(&["checkout", "--quiet", "--track", "-b", "above"]);
    sandbox.commit(&[(PATH, &[LOANS, OWED].concat())]);
    finds_the_bug(&mut sandbox);
    assert_eq!(status_of(&sandbox.review(&["--no-model", "--base", "main"], 0), "below.py"), "skipped");
}

#[cfg(target_os = "linux")]
#[test]
fn links_modes_pipes_and_names_that_are_not_utf_8_are_accounted_for() {
    use std::os::unix::ffi::OsStrExt;
    let mut sandbox = Sandbox::branch(&BASE, &[]);
    let setup =
        "chmod +x library/desk.py; ln -s ../.gitconfig link; rm library/rates.py; mkfifo library/rates.py";
    assert!(sandbox.program("sh").args(["-c", setup]).status().unwrap().success());
    let latin = sandbox.root.join(std::ffi::OsStr::from_bytes(b"caf\xe9.py"));
    std::fs::write(&latin, "rate = 1 / 0\n").unwrap();
    let _model =
        sandbox
            .model([Bug::new(r"caf\xe9.py", 1, "rate = 1 / 0", "Division by zero")
                .with("replacement", "rate = 1")]);
    let review = sandbox.review(&[], 1);
    let statuses =
        ["library/desk.py", "link", "library/rates.py", r"caf\xe9.py"].map(|path| status_of(&review, path));
    assert_eq!(statuses, ["skipped", "skipped", "reviewed", "reviewed"]);
    sandbox.run(&["fix", "--all"], 0);
    assert_eq!(std::fs::read_to_string(latin).unwrap(), "rate = 1\n");
}

#[test]
fn files_that_change_or_vanish_during_a_review_do_not_disturb_it() {
    let mut sandbox = library();
    sandbox.git(&["reset", "--quiet", "main"]);
    let (model, folder) = (sandbox.model([hourly_fine()]), sandbox.root.join("library"));
    model.script(move |ask| {
        std::fs::remove_dir_all(&folder).ok();
        explorer(ask)
    });
    assert_eq!(places(&sandbox.review(&[], 1)), [PLACE]);
    assert!(model.seen().contains("DAILY_CENTS = 20"));
}

#[test]
fn a_remote_that_the_branch_was_deployed_to_is_no_base() {
    let mut sandbox = library();
    sandbox.git(&["update-ref", "refs/remotes/origin/main", "main"]);
    sandbox.git(&["update-ref", "refs/remotes/staging/main", "topic"]);
    finds_the_bug(&mut sandbox);
}

#[test]
fn text_in_place_of_a_binary_is_reviewed() {
    let mut sandbox = Sandbox::branch(&[(PATH, "\0")], &[(PATH, &[LOANS, OWED].concat())]);
    finds_the_bug(&mut sandbox);
}

#[test]
fn a_staged_change_is_judged_against_the_index_alone() {
    let sandbox = Sandbox::branch(&BASE, &[]);
    sandbox.replace(PATH, "due_day", "last_day");
    sandbox.git(&["add", "--all"]);
    sandbox.write("library/desk.py", DESK.replace("due_day", "last_day"));
    assert_eq!(places(&sandbox.review(&["--staged", "--no-model"], 1)), ["library/desk.py:1"]);
}

#[test]
fn a_stacked_branch_needs_no_default_branch() {
    let mut sandbox = library();
    sandbox.git(&["branch", "--move", "main", "develop"]);
    assert!(sandbox.run(&["review"], 2).err.contains("git remote set-head"));
    sandbox.git(&["branch", "--set-upstream-to", "develop"]);
    finds_the_bug(&mut sandbox);
}

#[test]
fn what_a_merge_has_staged_is_not_the_branchs_work() {
    let sandbox = library();
    sandbox.git(&["checkout", "--quiet", "main"]);
    sandbox.commit(&[("theirs.py", "a = 1\n")]);
    sandbox.git(&["checkout", "--quiet", "topic"]);
    sandbox.git(&["merge", "--no-commit", "main"]);
    assert_eq!(status_of(&sandbox.review(&["--no-model", "--staged"], 0), "theirs.py"), "absent");
    sandbox.git(&["branch", "--move", "main", "develop"]);
    sandbox.review(&["--no-model", "--staged"], 0);
}

#[test]
fn a_renamed_branch_keeps_its_review() {
    let mut sandbox = library();
    finds_the_bug(&mut sandbox);
    for name in ["second", "third"] {
        sandbox.git(&["branch", "--move", name]);
    }
    assert_eq!(places(&sandbox.json(&["findings"], 1)), [PLACE]);
    sandbox.git(&["checkout", "--quiet", "-b", "another"]);
    sandbox.run(&["findings"], 2);
}

#[test]
fn a_file_that_a_sparse_checkout_leaves_out_is_not_gone() {
    let workflow = (".github/workflows/proofmark.yml", "name: Ours\n");
    let mut sandbox = Sandbox::branch(&[&BASE[..], &[workflow]].concat(), &[(PATH, &[LOANS, OWED].concat())]);
    sandbox.git(&["sparse-checkout", "set", "--sparse-index", "guide"]);
    finds_the_bug(&mut sandbox);
    assert_eq!(places(&sandbox.json(&["findings"], 1)), [PLACE]);
    let id = sandbox.json(&["findings"], 1)["findings"][0]["id"].clone();
    sandbox.run(&["fix", "--all"], 0);
    assert!(sandbox.run(&["fix", id.as_str().unwrap()], 2).err.contains("it is not checked out"));
    assert!(sandbox.run(&["init"], 0).out.contains("Kept .github"));
}
