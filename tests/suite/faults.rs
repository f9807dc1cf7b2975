//! Models fail in many ways, and none of them may look like a clean review.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use proofmark::config::{Config, Environment, Rules};
use proofmark::finding::{FileStatus, Review};
use proofmark::repo::{Repository, Target};
use proofmark::review::{self, Earlier, Options, Reviewer};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::support::samples::*;
use crate::support::{Ask, Bug, Ending, Model, Reply, Role, Wire, close, places, status_of};

/// The model's requests, after a review that must be as if `fault` had not happened.
#[track_caller]
fn recovers(wire: Wire, fault: Reply) -> Vec<Ask> {
    let mut sandbox = library();
    let model = sandbox.model_on(wire, [hourly_fine()]);
    model.first([fault]);
    let review = sandbox.review(&[], 1);
    assert!(places(&review) == [PLACE] && review["status"] == "complete", "{wire:?}: {review:#}");
    model.asks_of(Role::Finder)
}

/// The output and the number of requests, after a review in which `fault` is every answer.
#[track_caller]
fn fails(wire: Wire, fault: Reply) -> (String, usize) {
    let mut sandbox = library();
    let model = sandbox.model_on(wire, []);
    model.script(move |_| Some(fault.clone()));
    let out = sandbox.run(&["review", "--fail-on", "none"], 3).out;
    assert!(out.contains("Incomplete: 1 file not reviewed.") && out.contains(PATH), "{wire:?}: {out}");
    (out, model.asks().len())
}

#[test]
fn a_stream_with_no_proper_end_is_a_failed_attempt() {
    for (wire, ending) in
        Wire::ALL.into_iter().flat_map(|wire| [(wire, Ending::Unclosed), (wire, Ending::Cut)])
    {
        assert_eq!(recovers(wire, Reply::calls([close()]).ending(ending)).len(), 2);
    }
}

#[test]
fn a_capped_answer_is_asked_for_again_with_more_room_and_else_is_incomplete() {
    let inside_a_finding = Reply::calls([hourly_fine().call()]).ending(Ending::Capped);
    let by_reasoning_alone = Reply::default().ending(Ending::Capped);
    for (wire, cap) in
        [(Wire::Messages, "max_tokens"), (Wire::Responses, "max_output_tokens"), (Wire::Chat, "max_tokens")]
    {
        for fault in [&inside_a_finding, &by_reasoning_alone] {
            let asks = recovers(wire, fault.clone());
            assert!(asks[1].body[cap].as_u64() > asks[0].body[cap].as_u64());
            assert!(fails(wire, fault.clone()).0.contains("ran out of room"));
        }
    }
}

#[test]
fn the_servers_wait_is_obeyed_unless_it_is_endless() {
    let limited = Reply::error(429, "rate_limit_error", "Slow down");
    let asks = recovers(Wire::Messages, limited.clone().header("retry-after-ms", "900"));
    assert!(asks[1].at - asks[0].at >= Duration::from_millis(900));
    assert_eq!(fails(Wire::Messages, limited.header("retry-after", "86400")).1, 1);
}

#[test]
fn what_no_retry_can_mend_is_not_retried_and_names_its_remedy() {
    let cases = [
        (Reply::error(401, "authentication_error", "Bad key"), "check OPENAI_API_KEY"),
        (Reply::error(429, "insufficient_quota", "No credit"), "add credit"),
        (Reply::error(404, "not_found_error", "No such model"), "check the model's name"),
        (Reply::default().ending(Ending::Refused), "add another --model"),
    ];
    for (fault, remedy) in cases {
        let (out, requests) = fails(Wire::Responses, fault);
        assert!(out.contains(remedy) && requests == 1, "{out}");
    }
}

#[test]
fn a_silent_model_is_asked_again() {
    let mut sandbox = library();
    sandbox.set("PROOFMARK_TIMEOUT", "1");
    let model = sandbox.model([hourly_fine()]);
    model.first([Reply::calls([close()]).after(Duration::from_mins(1))]);
    assert_eq!(places(&sandbox.review(&[], 1)), [PLACE]);
}

#[test]
fn an_unreadable_report_must_be_mended() {
    let broken = Reply::calls([("report_finding", json!({})), close()]);
    for (second, exit) in [(vec![hourly_fine().call(), close()], 1), (vec![close()], 3)] {
        let mut sandbox = library();
        let model = sandbox.model([hourly_fine()]);
        model.first([broken.clone(), Reply::calls(second)]);
        sandbox.review(&[], exit);
        assert!(model.asks()[1].results[0].contains("missing field `path`"));
    }
}

#[test]
fn one_batch_of_twenty_that_fails_is_named_and_the_rest_kept() {
    let mut sandbox = shelves(100, 6);
    sandbox.set("PROOFMARK_CONTEXT_SIZE", "6000");
    let model = sandbox.model([shelf_bug(0, 0).with("severity", "warning")]);
    model.script(|ask| {
        ask.opening.contains(&shelf_line(50, 0)).then(|| Reply::error(500, "api_error", "Oops"))
    });
    let review = sandbox.review(&[], 3);
    assert!(model.asks_of(Role::Finder).len() > 20 && places(&review) == ["shelves/row_0.py:3"]);
    let failed: Vec<usize> =
        (0..100).filter(|&file| status_of(&review, &shelf_path(file)) == "failed").collect();
    assert!(failed.contains(&50) && failed.len() < 10, "{failed:?}");
}

#[test]
fn an_overflowing_batch_is_split() {
    let mut sandbox = shelves(30, 6);
    let model = sandbox.model([shelf_bug(29, 5)]);
    model.script(|ask| {
        (ask.bytes > 14_000).then(|| Reply::error(400, "invalid_request_error", "prompt is too long"))
    });
    assert_eq!(sandbox.review(&[], 1)["status"], "complete");
    assert!(model.asks()[0].bytes > 14_000);
}

fn random_fault(random: &mut fastrand::Rng, usual: Reply) -> Reply {
    match random.u8(..24) {
        0..3 => Reply::error(429, "rate_limit_error", "Slow down"),
        3..6 => Reply::error(500, "api_error", "Oops"),
        6..8 => Reply::error(529, "overloaded_error", "Busy"),
        8..10 => Reply::calls([close()]).ending(Ending::Cut),
        10..12 => Reply::calls([close()]).ending(Ending::Unclosed),
        12 => usual.ending(Ending::Cut),
        13..15 => usual.ending(Ending::Capped),
        15 => Reply::calls([close()]).ending(Ending::Refused),
        16..18 => Reply::error(400, "invalid_request_error", "prompt is too long"),
        18..20 => Reply::text("No issues."),
        20 => Reply::calls([("report_finding", json!({})), close()]),
        21 => Reply::calls([close()]).ending(Ending::Cut).after(Duration::from_millis(50)),
        22 => Reply::error(401, "authentication_error", "Bad key"),
        _ => Reply::error(429, "insufficient_quota", "No credit"),
    }
}

/// Each request's fate depends on the seed and the request alone, whatever order they come in.
fn sabotage(model: &Model, bugs: Vec<Bug>, seed: u64, percent: u8) {
    let attempts = Mutex::new(HashMap::<String, u64>::new());
    model.script(move |ask| {
        let attempt =
            *attempts.lock().unwrap().entry(ask.text.clone()).and_modify(|it| *it += 1).or_default();
        let mut random = fastrand::Rng::with_seed(xxhash_rust::xxh3::xxh3_64_with_seed(
            ask.text.as_bytes(),
            seed << 16 | attempt,
        ));
        let usual = Reply::usual(&Ask { turn: 0, ..ask.clone() }, &bugs);
        Some(if random.u8(..100) < percent { random_fault(&mut random, usual) } else { usual })
    });
}

#[tokio::test(flavor = "multi_thread")]
async fn under_random_faults_a_review_is_exact_or_names_what_it_missed() {
    let mut sandbox = shelves(6, 12);
    sandbox.set("PROOFMARK_CONTEXT_SIZE", "6000");
    let models = Wire::ALL.map(|wire| sandbox.model_on(wire, []));
    let bugs = vec![
        shelf_bug(0, 1),
        shelf_bug(3, 0),
        shelf_bug(5, 11),
        shelf_bug(3, 7).judged("verdict", "rejected"),
    ];
    let snapshot =
        Arc::new(Repository::discover(&sandbox.root).unwrap().snapshot(&Target::default()).unwrap());
    let config = Config::load(&Environment(sandbox.variables.clone()), &[], None).unwrap();
    let run = async |seed: u8, percent: u8| {
        let mut options = Options::new(&config, Rules::default(), true).unwrap();
        let Reviewer::Models(chain) = &mut options.reviewer else { unreachable!() };
        chain.limits.backoff = Duration::ZERO;
        chain.finders.rotate_left(usize::from(seed % 4));
        chain.finders.truncate(usize::from(seed / 4 % 2 + 1));
        chain.verifiers.clone_from(&chain.finders);
        for model in &models {
            model.take();
            sabotage(model, bugs.clone(), seed.into(), percent);
        }
        review::review(
            Arc::clone(&snapshot),
            options,
            Earlier::default(),
            Arc::new(drop),
            &CancellationToken::new(),
        )
        .await
    };
    let faultless: Review = run(0, 0).await;
    assert!(faultless.is_complete() && faultless.findings.len() == 3);

    let mut complete = 0;
    for seed in 0..200 {
        let review = run(seed, 10 + seed % 5 * 12).await;
        let failed: Vec<&str> = review.files_with(FileStatus::Failed).map(|file| &*file.path).collect();
        assert_eq!(review.files.len(), 6, "seed {seed}");
        for finding in review.findings.iter().filter(|it| !faultless.findings.contains(it)) {
            assert!(
                !finding.verified && failed.contains(&finding.path()),
                "seed {seed} invented {finding:?}"
            );
        }
        for finding in faultless.findings.iter().filter(|it| !review.findings.contains(it)) {
            assert!(failed.contains(&finding.path()), "seed {seed} lost {finding:?}");
        }
        complete += usize::from(review.is_complete());
    }
    assert!(
        (40..160).contains(&complete),
        "{complete} reviews were complete, so one of the two outcomes is hardly tried"
    );
}
