//! Times the language server, through its pipes, on a file of 10,000 lines with 100 findings.

#![allow(clippy::print_stdout)]

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::samples::{shelf, shelf_bug, shelf_path, shelves};
use support::{Client, Reply, close};

const FUNCTIONS: usize = 2_000;

/// `work` gives the moment at which it was done.
fn report(what: &str, runs: usize, mut work: impl FnMut(usize) -> Instant) {
    let time = |run| {
        // People pause between keys, and the server's caches go cold meanwhile.
        std::thread::sleep(Duration::from_millis(5));
        let started = Instant::now();
        work(run) - started
    };
    let mut times: Vec<Duration> = (0..runs).map(time).collect();
    times.sort();
    println!("| {what} | {:.1?} | {:.1?} |", times[runs / 2], times[runs * 99 / 100]);
}

fn type_and_ask(client: &mut Client, when: &str) {
    let path = shelf_path(0);
    let (uri, diagnostic) = (client.uri(&path), client.diagnostics[&client.uri(&path)][50].clone());
    report(&format!("Keystroke to diagnostics{when}"), 500, |run| {
        // Twenty keys in each of 25 places. Each tenth is Enter, which moves the findings below it.
        let place = json!({"line": run / 20 * 400 + run / 10 + 4, "character": 0});
        let change =
            json!({"range": {"start": place, "end": place}, "text": if run % 10 == 9 { "\n" } else { " " }});
        let version = json!(run + 1_000 * (when.len() + 1));
        client.notify(
            "textDocument/didChange",
            &json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]}),
        );
        client.until("diagnostics", |client| {
            client.pushed.as_ref().is_some_and(|(pushed, _)| *pushed == version)
        });
        client.pushed.take().unwrap().1
    });
    report(&format!("Code actions{when}"), 500, |_| {
        client.actions(&path, &diagnostic).first().map(|_| Instant::now()).unwrap()
    });
    let position =
        json!({"textDocument": {"uri": uri}, "position": client.diagnostics[&uri][50]["range"]["start"]});
    report(&format!("Hover{when}"), 500, |_| {
        client.request("textDocument/hover", &position).as_object().map(|_| Instant::now()).unwrap()
    });
}

/// Resident memory and the part of it that is no mapped file, in MB, and CPU time in ms.
fn usage(client: &Client) -> Option<[u64; 3]> {
    let read = |name: &str| std::fs::read_to_string(format!("/proc/{}/{name}", client.server.id())).ok();
    let size = |field| read("status")?.split(field).nth(1)?.split_whitespace().next()?.parse::<u64>().ok();
    let ticks: u64 = read("stat")?.split(' ').skip(13).take(2).flat_map(str::parse::<u64>).sum();
    Some([size("VmRSS:")? / 1000, size("RssAnon:")? / 1000, ticks * 10])
}

fn idle(client: &Client, what: &str) {
    let before = usage(client);
    std::thread::sleep(Duration::from_secs(5));
    if let Some(([.., start], [resident, private, end])) = before.zip(usage(client)) {
        println!(
            "| Idle for 5 s, {what} | {resident} MB, {private} MB private | {} ms of CPU |",
            end - start
        );
    }
}

fn main() {
    let mut sandbox = shelves(1, FUNCTIONS);
    let model =
        sandbox.model((0..100).map(|at| shelf_bug(0, at * 20).with("replacement", "    return height")));
    println!("| | Median | p99 |\n|---|---|---|");
    let mut clients = Vec::new();
    report("Start to `initialize` answered", 20, |_| {
        clients.push(Client::start(&sandbox));
        Instant::now()
    });
    idle(&clients[0], "just started");
    clients.clear();
    sandbox.review(&[], 1);

    let mut client = Client::start(&sandbox);
    client.open(&shelf_path(0));
    client.request("textDocument/hover", &json!({"textDocument": {"uri": client.uri(&shelf_path(0))}, "position": {"line": 0, "character": 0}}));
    client.expect(&shelf_path(0), shelf_bug(0, 0).title(), 3);
    type_and_ask(&mut client, "");
    idle(&client, "after the typing");

    // A review of many batches, which are answered all through the typing.
    (1..400).for_each(|file| sandbox.write(&shelf_path(file), shelf(file, 100)));
    model.script(|_| Some(Reply::calls([close()]).after(Duration::from_millis(fastrand::u64(2_000..4_000)))));
    client.set_text(&shelf_path(0), &shelf(0, FUNCTIONS));
    client.command("proofmark.review", &Value::Null);
    type_and_ask(&mut client, ", during a review");
    assert_eq!(client.outcome(), "complete");
    idle(&client, "after a review of 200,000 lines");
}
