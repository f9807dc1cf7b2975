//! Times the commands on generated branches. The model is scripted and answers at once, so this
//! measures the harness and says nothing of review quality.

#![allow(clippy::print_stdout)]

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use support::{Bug, Sandbox};

const RUNS: usize = 5;

/// Ten functions, each of which calls its namesake in the next file.
fn module(file: usize, rate: usize) -> String {
    let next = file + 1;
    let function = |at| {
        let rate = if at % 5 == 0 { rate } else { 1 };
        format!(
            "def price_{file}_{at}(items):\n    \"\"\"In cents.\"\"\"\n    total = sum(item.cents for item in items)\n    \
             return total * {rate} + part_{next}.price_{next}_{at}(items[1:])\n\n\n"
        )
    };
    format!("from shop import part_{next}\n\n\n") + &(0..10).map(function).collect::<String>()
}

fn median(mut run: impl FnMut() -> Duration) -> u128 {
    let mut times: Vec<Duration> = std::iter::repeat_with(&mut run).take(RUNS).collect();
    times.sort();
    times[RUNS / 2].as_millis()
}

fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

fn main() {
    println!(
        "| Changed files | First request | Review | Sent | Again | After one edit | Sent again | `findings` | `git status` |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for changed in [5, 50, 500, 5_000] {
        let mut sandbox = Sandbox::new();
        let write = |files: usize, rate| {
            (0..files).for_each(|file| sandbox.write(&format!("shop/part_{file}.py"), module(file, rate)));
        };
        write(changed * 2, 1);
        sandbox.commit(&[]);
        sandbox.git(&["checkout", "--quiet", "-b", "topic"]);
        write(changed, 2);
        sandbox.commit(&[]);
        sandbox.set("PROOFMARK_TOKEN_BUDGET", "100000000");
        let model = sandbox.model([Bug::new(
            "shop/part_0.py",
            7,
            "    return total * 2 + part_1.price_1_0(items[1:])",
            "Doubled",
        )]);
        let run = |command: &str| timed(|| drop(sandbox.run(&[command], 1)));
        let sent = || model.take().iter().map(|ask| ask.bytes).sum::<usize>() / 1000;

        let (mut firsts, mut whole) = (Vec::new(), 0);
        let review = median(|| {
            std::fs::remove_dir_all(sandbox.root.join(".git/proofmark")).ok();
            let (started, time) = (Instant::now(), run("review"));
            firsts.push(model.asks()[0].at - started);
            whole = sent();
            time
        });
        let (first, again, mut rate, mut part) =
            (median(|| firsts.pop().unwrap()), median(|| run("review")), 2, 0);
        let edited = median(|| {
            rate += 1;
            sandbox.replace("shop/part_3.py", &format!("* {}", rate - 1), &format!("* {rate}"));
            let time = run("review");
            part = sent();
            time
        });
        let (findings, status) =
            (median(|| run("findings")), median(|| timed(|| drop(sandbox.git(&["status"])))));
        println!(
            "| {changed} | {first} ms | {review} ms | {whole} kB | {again} ms | {edited} ms | {part} kB | {findings} ms | {status} ms |"
        );
    }
}
