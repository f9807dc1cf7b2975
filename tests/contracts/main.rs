//! What we send, against what the services publish. `tests/contracts/run` installs their packages.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use support::samples::*;
use support::{Reply, Wire};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/contracts");

/// First and later turns, with and without tools, and a history taken over from another vendor.
fn bodies(wire: Wire) -> Vec<String> {
    let mut sandbox = library();
    let other = sandbox.model_on(if wire == Wire::Chat { Wire::Messages } else { Wire::Chat }, []);
    other.script(|ask| explorer(ask).filter(|_| ask.turn == 0).or(Some(Reply::error(401, "", "Bad key"))));
    let model = sandbox.model_on(wire, [hourly_fine()]);
    model.script(explorer);
    sandbox.review(&["--effort", "high"], 1);
    sandbox.configure("tools = false");
    model.script(|_| Some(Reply::text("{}")));
    sandbox.try_run(&["review", "--fresh"]);
    // A field that a server adds to its own turns goes back to it, and is in no published type.
    model
        .asks()
        .iter()
        .map(|ask| ask.body.to_string().replace(r#","reasoning_content":"signed""#, ""))
        .collect()
}

#[test]
fn model_requests_have_the_vendors_types() {
    let types = [
        (Wire::Messages, "import('@anthropic-ai/sdk/resources/messages').MessageCreateParamsStreaming"),
        (Wire::Responses, "import('openai/resources/responses/responses').ResponseCreateParamsStreaming"),
        (Wire::Chat, "import('openai/resources/chat/completions').ChatCompletionCreateParamsStreaming"),
    ];
    let check = |(wire, name): (Wire, &str)| format!("[{}] satisfies {name}[];\n", bodies(wire).join(",\n"));
    fs::write(Path::new(HERE).join("node_modules/requests.ts"), types.map(check).concat()).unwrap();
    let flags = "--no tsc -- --noEmit --strict --skipLibCheck --module preserve --target esnext node_modules/requests.ts";
    let output = Command::new("npx").current_dir(HERE).args(flags.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn github_requests_and_sarif_fit_their_published_descriptions() {
    let mut sandbox = library();
    let range = lost_loan()
        .with("end_line", 10)
        .with("end_quote", WRONG)
        .with("also_at", json!([{"path": "library/desk.py", "line": 5}]));
    let (github, model) = (sandbox.github(), sandbox.model([hourly_fine(), range]));
    let sarif: Value = serde_json::from_str(&sandbox.run(&["review", "--format", "sarif"], 1).out).unwrap();
    sandbox.run(&["publish", "--request-changes"], 0);
    sandbox.run(&["doctor", "--no-model"], 0);
    // A round in which the problems are gone, so that every mutation is sent.
    model.knows([]);
    sandbox.run(&["pr", "7", "--post", "--fresh"], 0);
    let recorded = json!({"requests": github.state().requests, "sarif": sarif}).to_string();
    assert!(
        ["resolveReviewThread", "minimizeComment", "dismissPullRequestReview", "start_line"]
            .iter()
            .all(|it| recorded.contains(it))
    );

    sandbox.write("../recorded.json", recorded);
    let input = fs::File::open(sandbox.home.join("recorded.json")).unwrap();
    let output = Command::new("node").current_dir(HERE).arg("github.mjs").stdin(input).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
