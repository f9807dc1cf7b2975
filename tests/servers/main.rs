//! Real model servers, which we didn't write. `tests/servers/run` starts them.
//!
//! The model is meant to be far too small to review code: its nonsense must never reach a user.

#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::samples::*;
use support::{KEY, Sandbox, Wire};

fn connect(sandbox: &mut Sandbox, wire: Wire) {
    let server = if wire == Wire::Ollama { "OLLAMA_URL" } else { "LLAMA_URL" };
    let url = std::env::var(server).expect("no server is running; use tests/servers/run");
    let [provider, address, key] = wire.provider();
    sandbox.set(address, &if matches!(wire, Wire::Responses | Wire::Chat) { url + "/v1" } else { url });
    sandbox.set(key, KEY);
    sandbox.set("PROOFMARK_MODEL", &format!("{provider}/tiny"));
    sandbox.set("PROOFMARK_CONCURRENCY", "1");
    sandbox.set("PROOFMARK_TOKEN_BUDGET", "30000");
    sandbox.configure(&format!("[models.'{provider}/tiny']\nmax_output = 300\n"));
}

#[test]
fn nonsense_is_neither_a_finding_on_invented_code_nor_a_clean_review_after_a_failure() {
    for (wire, tools) in Wire::ALL.into_iter().flat_map(|wire| [(wire, "true"), (wire, "false")]) {
        let mut sandbox = library();
        connect(&mut sandbox, wire);
        sandbox.set("PROOFMARK_TOOLS", tools);
        if wire == Wire::Ollama {
            sandbox.set("PROOFMARK_CONTEXT_SIZE", "8192");
        }
        let run = sandbox.try_run(&["review", "--format", "json"]);
        let review: Value = serde_json::from_str(&run.out).unwrap();
        eprintln!(
            "{wire:?}, tools {tools}: exit {}, {}, {}",
            run.exit, review["usage"], review["files"][0]["reason"]
        );
        assert!(
            review["usage"]["input_tokens"].as_u64() > Some(500)
                && review["usage"]["output_tokens"].as_u64() > Some(0)
        );
        assert!(!run.out.contains("broke off") && !run.out.contains("rejected the request"), "{}", run.out);
        assert_eq!(review["status"] == "complete", review["files"][0]["status"] == "reviewed");
        assert!(review["status"] == "complete" || run.exit != 0);
        for finding in review["findings"].as_array().unwrap() {
            assert!(
                sandbox
                    .read(finding["path"].as_str().unwrap())
                    .contains(finding["snippet"].as_str().unwrap())
            );
        }
    }
}

#[test]
fn an_overflow_is_understood_and_never_cut_silently() {
    // One line can't be split, and digits take a token each.
    let line = format!("DIGITS = '{}'\n", "7 ".repeat(9_000));
    for wire in Wire::ALL {
        let mut sandbox = Sandbox::branch(&BASE, &[("digits.py", &line)]);
        connect(&mut sandbox, wire);
        let review = sandbox.review(&[], 3);
        assert!(
            review["files"][0]["reason"].as_str().unwrap().contains("too small a context"),
            "{wire:?}: {review:#}"
        );
        assert!(review["usage"]["requests"].as_u64() > Some(0), "the server said so, not our estimate");
    }
}
