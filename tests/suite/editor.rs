//! The language server, as an editor drives it.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::samples::*;
use crate::support::{Ask, Bug, Client, Model, Reply, Role, Sandbox, close, eventually};

fn reviewed(sandbox: &mut Sandbox, bugs: impl IntoIterator<Item = Bug>, open: &str) -> (Client, Model) {
    let model = sandbox.model(bugs);
    let mut client = Client::start(sandbox);
    client.open(open);
    assert_eq!(client.review(), "complete");
    (client, model)
}

fn titles(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| action["title"].as_str().unwrap()).collect()
}

#[test]
fn unsaved_text_is_reviewed_and_only_when_asked() {
    let mut sandbox = Sandbox::branch(&BASE, &[]);
    let model = sandbox.model([hourly_fine()]);
    let mut client = Client::start(&sandbox);
    client.open(PATH);
    client.save(PATH);
    client.set_text(PATH, &[LOANS, OWED].concat());
    assert_eq!(client.review(), "complete");
    client.expect(PATH, TITLE, 10);
    assert!(model.asks().len() == 2 && sandbox.read(PATH) == LOANS);
}

#[test]
fn a_finding_has_its_diagnostic_hover_and_actions() {
    let mut sandbox = library();
    let bug = hourly_fine().judged("evidence", json!([{"path": "library/rates.py", "line": 6}]));
    let (mut client, _model) = reviewed(&mut sandbox, [bug, lost_loan()], PATH);
    let diagnostic = client.expect(PATH, TITLE, 10);
    let hover = client.request(
        "textDocument/hover",
        &json!({"textDocument": {"uri": client.uri(PATH)}, "position": {"line": 9, "character": 6}}),
    );
    let actions = client.actions(PATH, &diagnostic);
    let all = format!(
        "{diagnostic:#}\n\n{}\n\n{}",
        hover["contents"]["value"].as_str().unwrap(),
        titles(&actions).join("\n")
    );
    insta::assert_snapshot!(all.replace(&client.uri(""), "ROOT/"));
    assert_eq!(actions.iter().filter(|action| action["isPreferred"] == true).count(), 1);
}

/// One that has confirmed a finding, and never ends.
fn amid_a_review() -> (Sandbox, Client, Model) {
    let mut sandbox = library();
    let model = sandbox.model([hourly_fine()]);
    let never_closes =
        |ask: &Ask| Reply::calls([hourly_fine().call()]).after(Duration::from_secs(60 * ask.turn as u64));
    model.script(move |ask| (ask.role == Role::Finder).then(|| never_closes(ask)));
    let mut client = Client::start(&sandbox);
    client.command("proofmark.review", &Value::Null);
    client.expect(PATH, TITLE, 10);
    (sandbox, client, model)
}

#[test]
fn findings_appear_one_by_one_also_in_closed_files_and_follow_edits_made_meanwhile() {
    let (sandbox, mut client, _model) = amid_a_review();
    sandbox.write(PATH, format!("# On disk.\n{}", sandbox.read(PATH)));
    client.expect(PATH, TITLE, 11);

    client.command("proofmark.cancel", &Value::Null);
    assert_eq!(client.outcome(), "cancelled");
    client.expect(PATH, TITLE, 11);
    let says = |part: &str| {
        client
            .heard_of("$/progress")
            .iter()
            .any(|it| it["value"]["message"].as_str().is_some_and(|it| it.contains(part)))
    };
    assert!(
        says("tokens: report_finding")
            && client.heard_of("$/progress").last().unwrap()["value"]["kind"] == "end"
    );
}

#[test]
fn quitting_during_a_review_keeps_what_it_has_found() {
    let (sandbox, mut client, _model) = amid_a_review();
    client.request("shutdown", &Value::Null);
    drop(client);
    assert!(sandbox.run(&["findings"], 1).out.contains(TITLE));
}

#[test]
fn an_edited_finding_is_a_hint_without_a_fix_and_undo_brings_it_back() {
    let mut sandbox = library();
    let (mut client, _model) = reviewed(&mut sandbox, [hourly_fine()], PATH);
    client.replace(PATH, "* 24", "* 12");
    client.until("a hint", |client| {
        client.diagnostic(PATH, TITLE).is_some_and(|it| it["severity"] == 4 && it["data"]["stale"] == true)
    });
    let stale = client.expect(PATH, TITLE, 10);
    assert!(!titles(&client.actions(PATH, &stale)).iter().any(|title| title.starts_with("Fix")));
    client.replace(PATH, "* 12", "* 24");
    client.act(PATH, &stale, "Fix");
    client.expect_gone(PATH, TITLE);
    client.replace(PATH, RIGHT, WRONG);
    assert_eq!(client.expect(PATH, TITLE, 10)["severity"], 1);
}

#[test]
fn fixes_land_right_one_after_another_or_all_at_once() {
    let mut texts = Vec::new();
    for at_once in [false, true] {
        let mut sandbox = library();
        let (mut client, _model) = reviewed(&mut sandbox, [hourly_fine(), lost_loan()], PATH);
        let first = client.expect(PATH, lost_loan().title(), 9);
        client.act(PATH, &first, if at_once { "Proofmark: apply all 2" } else { "Fix" });
        if !at_once {
            let second = client.expect(PATH, TITLE, 12);
            client.act(PATH, &second, "Fix");
        }
        client.expect_gone(PATH, TITLE);
        texts.push(client.text(PATH).to_owned());
    }
    assert!(
        texts[0] == texts[1]
            && texts[0].ends_with(&format!("return 0\n    late = today - due_day(loan)\n{RIGHT}\n"))
    );
}

#[test]
fn a_fix_across_files_is_one_edit_also_for_a_client_that_takes_edits_only_in_actions() {
    for can_edit_late in [true, false] {
        let mut sandbox = library();
        let other = json!([{"path": "library/rates.py", "line": 1, "quote": "DAILY_CENTS = 20", "replacement": "DAILY_CENTS = 25"}]);
        let _model = sandbox.model([hourly_fine().with("other_edits", other)]);
        let mut client = Client::start_with(&sandbox, |params| {
            params["capabilities"]["workspace"]["applyEdit"] = json!(can_edit_late);
        });
        client.open(PATH);
        client.review();
        let diagnostic = client.expect(PATH, TITLE, 10);
        client.act(PATH, &diagnostic, "Fix");
        assert!(client.text(PATH).contains(RIGHT) && client.text("library/rates.py").contains("= 25"));
        assert_eq!(client.heard_of("workspace/applyEdit").len(), usize::from(can_edit_late));
    }
}

#[test]
fn columns_count_in_the_agreed_encoding_and_tabs_and_line_ends_stay() {
    for (encoding, end) in [("utf-8", 20), ("utf-16", 17)] {
        let mut sandbox = Sandbox::branch(&BASE, &[("a.py", "def a(b):\r\n\treturn '🎉é' + b")]);
        let _model = sandbox.model([Bug::new("a.py", 2, "return '🎉é' + b", "No space")
            .with("replacement", "    c = '🎉é '\n    return c + b")]);
        let mut client = Client::start_with(&sandbox, |params| {
            params["capabilities"]["general"] = json!({"positionEncodings": [encoding]});
        });
        client.open("a.py");
        client.review();
        let diagnostic = client.expect("a.py", "No space", 2);
        assert_eq!(diagnostic["range"]["end"]["character"], end);
        client.act("a.py", &diagnostic, "Fix");
        assert_eq!(client.text("a.py"), "def a(b):\r\n\tc = '🎉é '\r\n\treturn c + b");
    }
}

#[test]
fn a_uri_is_answered_in_the_clients_own_spelling() {
    let mut sandbox = Sandbox::branch(&BASE, &[("c:é.py", "a = 1 / 0\n")]);
    let _model = sandbox.model([Bug::new("c:é.py", 1, "a = 1 / 0", "Division by zero")]);
    for name in ["c%3A%C3%A9.py", "c%3a%c3%a9.py", "c:%c3%a9.py"] {
        let mut client = Client::start(&sandbox);
        let uri = client.uri("") + name;
        client.open(&uri);
        client.review();
        client.expect(&uri, "Division by zero", 1);
        assert_eq!(client.diagnostics.values().flatten().count(), 1);
    }
}

#[test]
fn a_finding_about_a_deleted_check_is_shown_where_the_check_was() {
    let old = "def lend(card):\n    log(card)\n    require_valid(card)\n    hand_over()\n";
    let mut sandbox =
        Sandbox::branch(&[("a.py", old)], &[("a.py", &old.replace("    require_valid(card)\n", ""))]);
    let bug = Bug::new("a.py", 3, "    require_valid(card)", "Any card will do").with("side", "old");
    let (mut client, _model) = reviewed(&mut sandbox, [bug], "a.py");
    client.expect("a.py", "Any card will do (about removed code)", 3);
    client.set_text("a.py", old);
    client.expect_gone("a.py", "Any card");
}

#[test]
fn findings_and_dismissals_are_shared_with_the_terminal_and_belong_to_their_branch() {
    let mut sandbox = library();
    let _model = sandbox.model([hourly_fine(), lost_loan()]);
    let mut client = Client::start(&sandbox);
    sandbox.review(&[], 1);
    let id = client.expect(PATH, TITLE, 10)["data"]["id"].clone();
    sandbox.run(&["dismiss", id.as_str().unwrap()], 0);
    client.expect_gone(PATH, TITLE);
    sandbox.git(&["checkout", "--quiet", "-b", "other"]);
    client.expect_gone(PATH, lost_loan().title());
    sandbox.git(&["checkout", "--quiet", "topic"]);

    let mut restarted = Client::start(&sandbox);
    restarted.open(PATH);
    let other = restarted.expect(PATH, lost_loan().title(), 9);
    assert!(restarted.diagnostic(PATH, TITLE).is_none());
    restarted.act(PATH, &other, "Dismiss");
    sandbox.run(&["findings"], 0);
}

#[test]
fn checking_again_asks_only_the_verifier_about_todays_text() {
    let mut sandbox = library();
    let (mut client, model) = reviewed(&mut sandbox, [hourly_fine()], PATH);
    client.replace(PATH, "* 24", "* 1");
    model.take();
    model.knows([]);
    let diagnostic = client.expect(PATH, TITLE, 10);
    client.act(PATH, &diagnostic, "Check again");
    client.expect_message("is gone");
    client.expect_gone(PATH, TITLE);
    assert!(model.asks_of(Role::Finder).is_empty() && model.seen().contains("fine(late * 1)"));
    client.replace(PATH, "* 1", "* 24");
    client.expect(PATH, TITLE, 10);
}

#[test]
fn a_failed_file_says_so_and_the_message_names_the_remedy() {
    let sandbox = library();
    let mut client = Client::start(&sandbox);
    assert_eq!(client.review(), "incomplete");
    client.expect(PATH, "This file was not reviewed", 1);
    client.expect_message("ANTHROPIC_API_KEY");
    client.notify("workspace/didChangeConfiguration", &json!({"settings": {"proofmark": {"modle": "a/b"}}}));
    assert_eq!(client.review(), "failed");
    client.expect_message("the nearest is `model`");
}

#[test]
fn asking_twice_does_not_double_the_cost() {
    let mut sandbox = library();
    let model = sandbox.model([]);
    model.first([Reply::calls([close()]).after(Duration::from_millis(300))]);
    let mut client = Client::start(&sandbox);
    client.command("proofmark.review", &Value::Null);
    assert_eq!((client.review(), model.asks().len()), ("complete".into(), 1));
}

#[test]
fn a_burst_of_saves_is_one_review_where_that_is_switched_on() {
    let mut sandbox = library();
    let model = sandbox.model([]);
    let mut client = Client::start_with(&sandbox, |params| {
        params["initializationOptions"] = json!({"review_on_save": true});
    });
    client.open(PATH);
    for (old, new) in [("* 24", "* 23"), ("* 23", "* 22")] {
        client.replace(PATH, old, new);
        client.save(PATH);
    }
    assert_eq!(client.outcome(), "complete");
    assert!(model.asks().len() == 1 && model.seen().contains("* 22"));
}

#[test]
fn several_repositories_are_served_and_a_plain_folder_is_left_alone() {
    let (mut sandbox, second) = (library(), library());
    sandbox.write("../plain/notes.txt", "Notes\n");
    let _model = sandbox.model([hourly_fine()]);
    let (other, plain) =
        (format!("file://{}", second.root.display()), format!("file://{}/plain", sandbox.home.display()));
    let mut client = Client::start_with(&sandbox, |params| {
        params["workspaceFolders"]
            .as_array_mut()
            .unwrap()
            .extend([&other, &plain].map(|uri| json!({"uri": uri, "name": ""})));
    });
    client.open(&format!("{plain}/notes.txt"));
    assert_eq!(client.review(), "complete");
    client.expect(PATH, TITLE, 10);
    client.expect(&format!("{other}/{PATH}"), TITLE, 10);
    assert!(client.heard_of("window/showMessage").iter().all(|message| message["type"] == 3));
    client.notify(
        "workspace/didChangeWorkspaceFolders",
        &json!({"event": {"added": [], "removed": [{"uri": other, "name": ""}]}}),
    );
    client.expect_gone(&format!("{other}/{PATH}"), TITLE);
}

#[test]
fn the_report_opens_outside_the_work_tree() {
    let mut sandbox = library();
    let (mut client, _model) = reviewed(&mut sandbox, [hourly_fine()], PATH);
    client.command("proofmark.report", &Value::Null);
    client.until("the report", |client| !client.heard_of("window/showDocument").is_empty());
    insta::assert_snapshot!(sandbox.read(".git/proofmark/review.md").split("---").next().unwrap());
}

#[test]
fn the_server_and_its_model_calls_end_when_the_editor_dies() {
    let mut sandbox = library();
    let model = sandbox.model([]);
    model.first([Reply::default().after(Duration::from_mins(5))]);
    let mut client = Client::start(&sandbox);
    client.command("proofmark.review", &Value::Null);
    eventually("the request", || !model.asks().is_empty());
    drop(client.server.stdin.take());
    eventually("the server to end", || client.server.try_wait().unwrap().is_some());
}

#[test]
fn after_random_edits_a_fix_is_withheld_or_replaces_exactly_the_reviewed_text() {
    const CITED: &str = "naïve = '🎉'\nlimit = 1 / 0";
    const FIX: &str = "limit = 'mended'";
    let pieces = ["é", "🎉", "\n", "\r\n", " ", "x = 1\n", "limit = 1 / 0\n", "naïve = '🎉'\n", ""];
    let original = format!("top = 'é'\nlimit = 1 / 0\nmiddle = 2\n{CITED}\nbottom = 3\nlast = 4");
    let mut sandbox = Sandbox::branch(&BASE, &[("a.txt", &original)]);
    let bug = Bug::new("a.txt", 4, "naïve = '🎉'", "Division by zero")
        .with("end_line", 5)
        .with("end_quote", "limit = 1 / 0");
    let (mut client, _model) = reviewed(&mut sandbox, [bug.with("replacement", FIX)], "a.txt");
    let (mut random, mut applied, mut withheld) = (fastrand::Rng::with_seed(5), 0, 0);
    for _ in 0..300 {
        let mut history = vec![if random.bool() { original.clone() } else { original.replace('\n', "\r\n") }];
        client.set_text("a.txt", &history[0]);
        for _ in 0..random.usize(1..6) {
            let text = client.text("a.txt").to_owned();
            let stops: Vec<usize> = (0..=text.len())
                .filter(|&at| text.is_char_boundary(at) && !text[..at].ends_with('\r'))
                .collect();
            let start = random.usize(..stops.len());
            let end = (start + random.usize(..12) * usize::from(random.u8(..3) == 0)).min(stops.len() - 1);
            if random.u8(..6) == 0 {
                client.set_text("a.txt", &history[random.usize(..history.len())]);
            } else {
                client.splice("a.txt", stops[start]..stops[end], random.choice(pieces).unwrap());
            }
            history.push(client.text("a.txt").to_owned());
        }
        let before = client.text("a.txt").to_owned();
        let everywhere = json!({"range": {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}, "message": ""});
        if !titles(&client.actions("a.txt", &everywhere)).iter().any(|title| title.starts_with("Fix")) {
            withheld += 1;
            continue;
        }
        client.act("a.txt", &everywhere, "Fix");
        let (head, tail) = client.text("a.txt").split_once(FIX).unwrap();
        let replaced = before.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail)).unwrap();
        assert_eq!(replaced.replace('\r', ""), CITED, "{before:?}");
        assert!(
            (head.is_empty() || head.ends_with('\n')) && (tail.is_empty() || tail.starts_with(['\r', '\n'])),
            "{before:?}"
        );
        applied += 1;
    }
    assert!(applied > 50 && withheld > 50, "{applied} applied and {withheld} withheld try too little");
}

#[test]
fn a_file_that_was_opened_before_there_was_a_repository_is_followed() {
    let mut sandbox = library();
    let _model = sandbox.model([hourly_fine()]);
    std::fs::rename(sandbox.root.join(".git"), sandbox.home.join("later")).unwrap();
    let mut client = Client::start(&sandbox);
    client.open(PATH);
    client.splice(PATH, 0..0, "# Loans.\n");
    client.command("proofmark.cancel", &Value::Null);
    std::fs::rename(sandbox.home.join("later"), sandbox.root.join(".git")).unwrap();
    client.review();
    client.expect(PATH, TITLE, 11);
}

#[cfg(unix)]
#[test]
fn a_file_that_is_open_under_two_names_is_followed_under_the_one_that_is_edited() {
    let mut sandbox = library();
    std::os::unix::fs::symlink("library", sandbox.root.join("current")).unwrap();
    let (mut client, _model) = reviewed(&mut sandbox, [hourly_fine()], PATH);
    client.open("current/loans.py");
    client.expect("current/loans.py", TITLE, 10);
    client.splice(PATH, 0..0, "# Loans.\n");
    client.expect(PATH, TITLE, 11);
}

#[test]
fn a_lone_carriage_return_ends_a_line_as_the_client_thinks() {
    for (name, line) in [("Neovim", 2), ("Other", 3)] {
        let mut sandbox = Sandbox::branch(&BASE, &[("a.py", "a = 'x\ry'\nb = 1 / 0\n")]);
        let _model = sandbox.model([Bug::new("a.py", 2, "b = 1 / 0", "Division by zero")]);
        let mut client = Client::start_with(&sandbox, |params| params["clientInfo"] = json!({"name": name}));
        client.review();
        client.expect("a.py", "Division by zero", line);
    }
}

#[test]
fn a_legacy_encoding_that_the_editor_reads_is_no_edit() {
    for (saved, shown) in
        [(&b"caf\xe9"[..], "café"), (b"\x83e\x83X\x83g", "テスト"), (b"\xd6\xd0\xce\xc4", "中文")]
    {
        let mut sandbox = Sandbox::branch(&BASE, &[]);
        sandbox.write("a.py", [b"a = 1 / 0  # ", saved, b"\n"].concat());
        let _model = sandbox.model([Bug::new("a.py", 1, "a = 1 / 0", "Division by zero")]);
        let mut client = Client::start(&sandbox);
        let text = format!("a = 1 / 0  # {shown}\n");
        let document = json!({"uri": client.uri("a.py"), "languageId": "python", "version": 1, "text": text});
        client.notify("textDocument/didOpen", &json!({"textDocument": document}));
        client.review();
        assert_eq!(client.expect("a.py", "Division by zero", 1)["data"]["stale"], false, "{shown}");
    }
}

#[cfg(unix)]
#[test]
fn the_buffer_of_a_link_is_its_targets() {
    let mut sandbox = library();
    sandbox.write(".git/info/exclude", ".env\nsettings.conf\n");
    sandbox.write(".env", "PIN=zebra\n");
    sandbox.git(&["checkout", "--quiet", "main"]);
    for (target, link) in [(".env", "settings.conf"), (PATH, "loans.py")] {
        std::os::unix::fs::symlink(target, sandbox.root.join(link)).unwrap();
        sandbox.git(&["add", "--force", link]);
    }
    sandbox.commit(&[]);
    sandbox.git(&["rebase", "--quiet", "main", "topic"]);
    let model = sandbox.model([hourly_fine()]);
    let mut client = Client::start(&sandbox);
    for (link, text) in [("settings.conf", "PIN=zebra2\n".into()), ("loans.py", ["\n", LOANS, OWED].concat())]
    {
        client.open(link);
        client.set_text(link, &text);
    }
    client.review();
    client.expect("loans.py", TITLE, 11);
    assert!(!model.seen().contains("zebra"));
}

#[cfg(unix)]
#[test]
fn saving_through_a_link_does_not_review_another_repository() {
    let (mut sandbox, other) = (library(), shelves(1, 1));
    std::os::unix::fs::symlink(&other.root, sandbox.root.join("linked")).unwrap();
    let model = sandbox.model([]);
    sandbox.configure("review_on_save = true");
    let mut client = Client::start(&sandbox);
    for path in [&format!("linked/{}", shelf_path(0)), PATH] {
        client.open(path);
        client.save(path);
    }
    assert_eq!(client.outcome(), "complete");
    assert!(model.seen().contains(WRONG) && !model.seen().contains("shelf"));
}

#[test]
fn a_buffer_that_is_as_it_was_saved_is_no_part_of_another_branch() {
    let mut sandbox = shelves(1, 1);
    let (mut client, _model) = reviewed(&mut sandbox, [shelf_bug(0, 0)], &shelf_path(0));
    client.replace(&shelf_path(0), "books", "book");
    client.replace(&shelf_path(0), "book", "books");
    sandbox.git(&["checkout", "--quiet", "main"]);
    client.review();
    client.expect_message("There are no changes");
}

#[test]
fn a_request_during_a_review_sees_what_was_written_meanwhile() {
    let mut sandbox = Sandbox::branch(&BASE, &[("a.py", "a = 1\n")]);
    let (model, (go, gate)) = (sandbox.model([hourly_fine()]), std::sync::mpsc::channel::<()>());
    let gate = std::sync::Mutex::new(gate);
    model.script(move |_| gate.lock().unwrap().recv().ok().and(None));
    let mut client = Client::start(&sandbox);
    client.notify("workspace/didChangeConfiguration", &json!({"settings": {"another": {"server": true}}}));
    client.command("proofmark.review", &Value::Null);
    eventually("the first request", || !model.asks().is_empty());
    sandbox.write(PATH, [LOANS, OWED].concat());
    client.command("proofmark.review", &Value::Null);
    drop(go);
    assert_eq!(client.outcome(), "complete");
    client.expect(PATH, TITLE, 10);
}

#[test]
fn a_dismissal_reaches_a_store_that_was_replaced_under_the_editor() {
    let mut sandbox = library();
    let (mut client, _model) = reviewed(&mut sandbox, [hourly_fine()], PATH);
    std::fs::create_dir(sandbox.home.join("new")).unwrap();
    rusqlite::Connection::open(sandbox.root.join(".git/proofmark/store.sqlite"))
        .unwrap()
        .execute("VACUUM INTO ?", [sandbox.home.join("new/store.sqlite").to_str()])
        .unwrap();
    std::fs::rename(sandbox.root.join(".git/proofmark"), sandbox.home.join("old")).unwrap();
    std::fs::rename(sandbox.home.join("new"), sandbox.root.join(".git/proofmark")).unwrap();
    let diagnostic = client.expect(PATH, TITLE, 10);
    client.act(PATH, &diagnostic, "Dismiss");
    client.expect_gone(PATH, TITLE);
    sandbox.run(&["findings"], 0);
}
