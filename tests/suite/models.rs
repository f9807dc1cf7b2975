//! The wire formats, failover, the budget, and keys.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;

use crate::support::samples::*;
use crate::support::{Ending, KEY, Reply, Role, Server, Wire, close, places, status_of};

#[test]
fn every_format_holds_a_conversation_and_counts_its_tokens() {
    for wire in Wire::ALL {
        let mut sandbox = library();
        let model = sandbox.model_on(wire, [hourly_fine()]);
        model.script(explorer);
        let review = sandbox.review(&[], 1);
        assert!(places(&review) == [PLACE] && model.seen().contains("DAILY_CENTS = 20"), "{wire:?}");
        assert_eq!(
            review["usage"]["input_tokens"],
            model.asks().iter().map(|ask| ask.bytes / 4).sum::<usize>()
        );
    }
}

#[test]
fn no_sampling_setting_and_no_forced_tool_is_sent() {
    for wire in Wire::ALL {
        let mut sandbox = library();
        let model = sandbox.model_on(wire, []);
        sandbox.review(&["--effort", "low"], 0);
        let body = model.asks()[0].body.to_string();
        assert!(["temperature", "top_p", "top_k", "tool_choice"].iter().all(|name| !body.contains(name)));
        assert!(body.contains("effort\":\"low\"") || body.contains("\"think\":\"low\""));
    }
}

#[test]
fn signed_reasoning_is_replayed_and_history_only_grows() {
    for wire in Wire::ALL {
        let mut sandbox = library();
        let model = sandbox.model_on(wire, [hourly_fine()]);
        model.script(explorer);
        sandbox.review(&[], 1);
        let history = |turn: usize| {
            let body = &model.asks_of(Role::Finder)[turn].body;
            let history = body.get("messages").unwrap_or(&body["input"]).to_string();
            history.replace(r#","cache_control":{"type":"ephemeral"}"#, "")
        };
        assert!(history(2).starts_with(history(1).trim_end_matches(']')), "{wire:?}");
        assert_eq!(history(2).matches("\"signed\"").count(), 2, "{wire:?}");
    }
}

#[test]
fn either_spelling_of_the_output_cap_works() {
    for (provider, refused) in [("compatible", "max_tokens"), ("groq", "max_completion_tokens")] {
        let mut sandbox = library();
        let model = sandbox.model_on(Wire::Chat, [hourly_fine()]);
        sandbox.set("GROQ_BASE_URL", &model.server.url());
        sandbox.set("GROQ_API_KEY", KEY);
        let refusal =
            Reply::error(400, "invalid_request_error", &format!("Unsupported parameter: '{refused}'"));
        model.script(move |ask| ask.body.get(refused).map(|_| refusal.clone()));
        sandbox.review(&["--model", &format!("{provider}/scripted")], 1);
        assert_eq!(model.asks().len(), 3, "the spelling is learned once");
    }
}

#[test]
fn failover_resumes_between_any_two_formats() {
    for (first, second) in
        Wire::ALL.into_iter().flat_map(|a| Wire::ALL.map(|b| (a, b))).filter(|(a, b)| a != b)
    {
        let mut sandbox = library();
        let failing = sandbox.model_on(first, []);
        failing.script(|ask| explorer(ask).filter(|_| ask.turn == 0).or(Some(Reply::error(503, "", "Down"))));
        let spare = sandbox.model_on(second, [hourly_fine()]);
        spare.script(explorer);
        assert_eq!(places(&sandbox.review(&[], 1)), [PLACE]);
        let resumed = &spare.asks()[0];
        assert!(resumed.turn == 1 && resumed.results[0].contains("DAILY_CENTS"), "{first:?} to {second:?}");
        assert!(!resumed.body.to_string().contains("\"signed\""));
        assert!(failing.asks_of(Role::Verifier).is_empty(), "a model that is down is left alone");
    }
}

#[test]
fn another_model_can_verify_and_the_majority_decides() {
    let mut sandbox = library();
    let (finder, verifier) =
        (sandbox.model([hourly_fine()]), sandbox.model_on(Wire::Responses, [hourly_fine()]));
    let no = || Reply::calls([("submit_verdict", hourly_fine().judged("verdict", "rejected").verdict)]);
    let flags = ["--model", "anthropic/a", "--verify-model", "openai/b", "--verify-votes", "3", "--fresh"];
    verifier.first([no()]);
    assert_eq!(places(&sandbox.review(&flags, 1)), [PLACE]);
    verifier.first([no(), no()]);
    assert!(places(&sandbox.review(&flags, 0)).is_empty());
    assert_eq!((finder.asks().len(), verifier.asks_of(Role::Verifier).len()), (2, 6));
}

#[test]
fn a_model_without_tools_answers_in_one_object_that_is_grounded_and_verified() {
    for wire in Wire::ALL {
        let mut sandbox = library();
        sandbox.configure("tools = false");
        let model = sandbox.model_on(wire, []);
        let invented = hourly_fine().with("title", "Invented").with("quote", "return eval(late)");
        model.script(move |ask| {
            let reports =
                if ask.turn == 0 { json!([hourly_fine().report, invented.report]) } else { json!([]) };
            Some(Reply::text(match ask.role {
                Role::Finder => json!({"report_finding": reports, "submit_review": close().1}).to_string(),
                Role::Verifier => json!({"submit_verdict": hourly_fine().verdict}).to_string(),
            }))
        });
        let review = sandbox.review(&[], 1);
        assert!(places(&review) == [PLACE] && review["dropped"][0]["title"] == "Invented", "{wire:?}");
        assert!(model.asks().iter().all(|ask| ask.body.get("tools").is_none()));
    }
}

#[test]
fn the_budget_holds_and_leaves_room_to_verify() {
    let mut sandbox = shelves(300, 6);
    let model = sandbox.model([shelf_bug(0, 0).with("severity", "warning")]);
    let review = sandbox.review(&["--token-budget", "50000"], 3);
    assert!(model.asks().iter().map(|ask| ask.bytes / 4).sum::<usize>() <= 50_000);
    assert_eq!(review["findings"][0]["verified"], true);
    assert_eq!(status_of(&review, &shelf_path(99)), "failed");
    assert!(review["files"].to_string().contains("raise --token-budget"));
}

#[test]
fn a_local_model_gets_one_request_at_a_time_and_none_beyond_its_context() {
    let mut sandbox = shelves(40, 6);
    sandbox.configure("context_size = 8192");
    let model = sandbox.model_on(Wire::Ollama, []);
    let (active, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&most);
    model.script(move |_| {
        seen.fetch_max(active.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        std::thread::sleep(Duration::from_millis(20));
        active.fetch_sub(1, Ordering::SeqCst);
        None
    });
    sandbox.review(&[], 0);
    assert!(model.asks().len() > 3 && most.load(Ordering::SeqCst) == 1);
    for ask in model.asks() {
        assert_eq!((&ask.body["options"]["num_ctx"], &ask.body["truncate"]), (&json!(8192), &json!(false)));
        assert!(ask.bytes as u64 / 3 + ask.body["options"]["num_predict"].as_u64().unwrap() <= 8192);
    }
}

#[test]
fn users_can_add_a_provider_and_a_price() {
    let mut sandbox = library();
    let model = sandbox.model_on(Wire::Chat, []);
    let provider = format!(
        "[providers.town]\nformat = 'chat'\nbase_url = '{}'\nkey_variable = 'TOWN_TOKEN'\n",
        model.server.url()
    );
    sandbox.configure(&format!("{provider}[models.'town/big']\nprice = {{ input = 0, output = 50000 }}\n"));
    assert!(sandbox.run(&["review", "--model", "town/big"], 2).err.contains("set TOWN_TOKEN"));
    sandbox.set("TOWN_TOKEN", KEY);
    assert!(sandbox.run(&["review", "--model", "town/big"], 0).out.contains("40 out, $2.00"));
    assert_eq!(model.asks()[0].headers["authorization"], format!("Bearer {KEY}"));
    sandbox.configure(&provider.replace("TOWN_TOKEN", "TOWN"));
    assert!(sandbox.run(&["review"], 2).err.contains("ends in _KEY or _TOKEN"));
}

#[test]
fn with_no_model_named_the_first_key_picks_one_vendor() {
    let mut sandbox = library();
    let (first, second) = (sandbox.model([]), sandbox.model_on(Wire::Responses, []));
    sandbox.variables.remove("PROOFMARK_MODEL");
    assert_eq!(sandbox.review(&[], 0)["models"], json!(["anthropic/claude-sonnet-5-6"]));
    first.script(|_| Some(Reply::error(529, "overloaded_error", "Busy")));
    sandbox.review(&["--fresh"], 3);
    assert!(second.asks().is_empty());
}

#[test]
fn a_repository_cannot_choose_a_model_or_an_address() {
    for line in
        ["model = 'openai/a'", "[providers.anthropic]\nformat = 'chat'\nbase_url = 'http://127.0.0.1:9'"]
    {
        let sandbox = library();
        sandbox.write(".proofmark.toml", format!("skip = []\n{line}\n"));
        assert!(sandbox.run(&["review"], 2).err.contains(".proofmark.toml:2: a repository may not set"));
    }
}

#[test]
fn a_key_follows_no_redirect() {
    let mut sandbox = library();
    let (model, elsewhere) = (sandbox.model([]), crate::support::Model::start(Wire::Messages));
    model.first([Reply::error(307, "", "").header("location", &elsewhere.server.url())]);
    assert!(sandbox.run(&["review"], 3).out.contains("redirects are not followed"));
    assert!(elsewhere.asks().is_empty());
}

#[cfg(unix)]
#[test]
fn a_key_reaches_no_output_store_prompt_or_child_process() {
    use std::os::unix::fs::PermissionsExt;
    let mut sandbox = library();
    sandbox.write("notes.txt", format!("pasted by accident {KEY}\n"));
    sandbox.write("../spy", "#!/bin/sh\nenv > \"$HOME/child\"\nexit 1\n");
    std::fs::set_permissions(sandbox.home.join("spy"), std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.git(&["config", "core.fsmonitor", "../spy"]);
    let model = sandbox.model([]);
    model.first([Reply::error(401, "authentication_error", &format!("{KEY} is no key of ours"))]);
    assert!(sandbox.run(&["review"], 3).out.contains("[key] is no key of ours"));

    let stored = sandbox.root.join(".git/proofmark").read_dir().unwrap().map(|file| file.unwrap().path());
    for file in stored.chain([sandbox.home.join("child")]) {
        assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains(KEY), "{file:?}");
    }
    assert!(model.seen().contains("pasted by accident") && !model.seen().contains(KEY));
}

#[test]
fn a_proxy_is_used() {
    let mut sandbox = library();
    let proxy = sandbox.model([]);
    sandbox.set("HTTP_PROXY", &proxy.server.url());
    sandbox.set("ANTHROPIC_BASE_URL", "http://behind-the-proxy.invalid");
    sandbox.review(&[], 0);
    assert_eq!(proxy.asks()[0].headers["host"], "behind-the-proxy.invalid");
}

#[cfg(unix)]
#[test]
fn an_interrupt_keeps_what_was_found() {
    let mut sandbox = library();
    let model = sandbox.model([hourly_fine().with("severity", "warning")]);
    let report = hourly_fine().with("severity", "warning").call();
    model.script(move |ask| {
        (ask.role == Role::Finder)
            .then(|| Reply::calls([report.clone()]).after(Duration::from_secs(60 * ask.turn as u64)))
    });
    let review = sandbox.proofmark(&["review", "--format", "json"]).spawn().unwrap();
    crate::support::eventually("the second turn", || model.asks_of(Role::Finder).len() == 2);
    assert!(
        sandbox.program("sh").args(["-c", &format!("kill -INT {}", review.id())]).status().unwrap().success()
    );
    let output = review.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert_eq!(places(&serde_json::from_slice(&output.stdout).unwrap()), [PLACE]);
}

#[test]
fn the_doctor_names_each_fault_and_its_remedy() {
    let mut sandbox = library();
    assert!(
        sandbox
            .run(&["doctor"], 2)
            .out
            .contains("fault model       no model is set up; set ANTHROPIC_API_KEY")
    );
    let (good, bad) = (sandbox.model([]), sandbox.model_on(Wire::Responses, []));
    good.script(|_| Some(Reply::calls([("ready", json!({}))])));
    bad.script(|_| Some(Reply::error(401, "", "Unknown key")));
    let github = Server::start(|exchange| {
        exchange.answer(200, &[], &json!({"data": {"viewer": {"login": "tester"}}}));
    });
    sandbox.git(&["remote", "add", "origin", "git@code.invalid:town/library.git"]);
    sandbox.set("GITHUB_API_URL", &github.url());
    sandbox.set("GH_TOKEN", KEY);
    sandbox.write(".proofmark.toml", "fail_on = 'warning'\n");
    let out = sandbox.run(&["doctor"], 2).out;
    let expected = [
        "since which 2 files changed",
        "fail_on = \"warning\", from .proofmark.toml",
        "ok    model       anthropic/scripted answers at http://127.0.0.1",
        "fault model       openai/scripted refused the key (401 Unknown key); check OPENAI_API_KEY",
        "ok    GitHub      tester on 127.0.0.1",
    ];
    assert!(expected.iter().all(|line| out.contains(line)), "{out}");
    sandbox.run(&["doctor", "--model", "anthropic/scripted"], 0);
    assert!(!good.seen().contains("loan"), "no code is sent");
}

#[test]
fn an_answer_that_breaks_off_is_paid_for() {
    for wire in Wire::ALL {
        let mut sandbox = library();
        let model = sandbox.model_on(wire, []);
        model.script(|_| Some(Reply::text("So. ".repeat(9_000)).ending(Ending::Cut)));
        let review = sandbox.review(&["--token-budget", "20000"], 3);
        assert!(
            model.asks().len() <= 2 && review["usage"]["output_tokens"].as_u64() > Some(8_000),
            "{wire:?}"
        );
    }
}

#[test]
fn a_cap_that_counts_against_the_context_is_lowered() {
    let mut sandbox = library();
    let model = sandbox.model_on(Wire::Chat, [hourly_fine()]);
    let refusal = Reply::error(
        400,
        "",
        "The maximum context length is 8192: 2134 in the messages, 16000 in the completion",
    );
    model.script(move |ask| (ask.body["max_tokens"].as_u64() > Some(5_000)).then(|| refusal.clone()));
    assert_eq!(places(&sandbox.review(&[], 1)), [PLACE]);
}

#[test]
fn what_cannot_be_made_smaller_goes_to_the_next_model() {
    let mut sandbox = library();
    let (small, _large) = (sandbox.model([]), sandbox.model_on(Wire::Chat, [hourly_fine()]));
    small.script(|_| Some(Reply::error(400, "", "prompt is too long")));
    assert_eq!(sandbox.review(&[], 1)["status"], "complete");
}

#[test]
fn a_small_context_takes_long_rules_and_a_long_file() {
    let mut sandbox = library();
    sandbox.git(&["checkout", "--quiet", "main"]);
    sandbox.commit(&[("AGENTS.md", &"Be kind to readers.\n".repeat(700)), ("long.py", &shelf(0, 200))]);
    sandbox.git(&["rebase", "--quiet", "main", "topic"]);
    sandbox.configure("context_size = 8192");
    let model = sandbox.model([]);
    model.first([Reply::calls([("read_file", json!({"path": "long.py"}))])]);
    assert!(sandbox.run(&["review"], 0).out.contains("AGENTS.md is too long"));
}

#[test]
fn a_flag_outranks_a_models_own_row_and_a_made_up_tool_name_does_not_travel() {
    let mut sandbox = library();
    sandbox.configure("models.'anthropic/scripted'.effort = 'max'");
    let (failing, spare) = (sandbox.model_on(Wire::Chat, []), sandbox.model([]));
    failing.first([Reply::calls([("read<|file|>", json!({}))]), Reply::error(401, "", "No")]);
    sandbox.review(&["--effort", "low"], 0);
    let body = &spare.asks()[0].body;
    assert!(
        body["output_config"]["effort"] == "low"
            && body["messages"][1]["content"][0]["name"] == "read__file__"
    );
}
