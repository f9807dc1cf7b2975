//! Nothing is lost: the store under crashes, damage, other versions and other processes.

use std::fs;
use std::time::Instant;

use crate::support::samples::*;
use crate::support::{Sandbox, places};

const STORE: &str = ".git/proofmark/store.sqlite";

fn reviewed() -> (Sandbox, crate::support::Model) {
    let mut sandbox = library();
    let model = sandbox.model([hourly_fine()]);
    sandbox.review(&[], 1);
    (sandbox, model)
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let sandbox = library();
    fs::create_dir(sandbox.root.join(".git/proofmark")).unwrap();
    rusqlite::Connection::open(sandbox.root.join(STORE))
        .unwrap()
        .execute_batch(include_str!("format-1.sql"))
        .unwrap();
    assert_eq!(places(&sandbox.json(&["findings"], 1)), [PLACE]);
    sandbox.run(&["dismiss", "--undo", "69b2d4ed"], 0);
    sandbox.run(&["fix", "--all"], 0);
    assert!(sandbox.read(PATH).contains("if loan is None") && sandbox.read(PATH).contains(RIGHT));
}

#[test]
fn a_newer_store_is_refused_unharmed() {
    let (sandbox, _model) = reviewed();
    rusqlite::Connection::open(sandbox.root.join(STORE))
        .unwrap()
        .pragma_update(None, "user_version", 2)
        .unwrap();
    let before = fs::read(sandbox.root.join(STORE)).unwrap();
    assert!(sandbox.run(&["review"], 2).err.contains("upgrade Proofmark"));
    assert_eq!(fs::read(sandbox.root.join(STORE)).unwrap(), before);
}

#[test]
fn a_damaged_store_is_set_aside_and_the_user_told_by_any_command() {
    for (command, exit) in [("review", 1), ("findings", 2)] {
        let (sandbox, _model) = reviewed();
        sandbox.write(STORE, "not a database ".repeat(500));
        let run = sandbox.run(&[command], exit);
        assert!((run.out + &run.err).contains("The store was damaged"), "{command}");
        let files = sandbox.root.join(".git/proofmark").read_dir().unwrap();
        assert!(files.flatten().any(|file| fs::read(file.path()).unwrap().starts_with(b"not a database")));
    }
}

#[test]
fn a_review_that_cannot_be_stored_is_still_shown() {
    let mut sandbox = library();
    sandbox.write(".git/proofmark", "A file where the folder should be.\n");
    let _model = sandbox.model([hourly_fine()]);
    let out = sandbox.run(&["review"], 1).out;
    assert!(out.contains(TITLE) && out.contains("This review was not saved"));
}

#[test]
fn reviews_at_once_lose_nothing() {
    let mut sandbox = library();
    let _model = sandbox.model([hourly_fine()]);
    let reviews: Vec<_> = (0..6).map(|_| sandbox.proofmark(&["review"]).spawn().unwrap()).collect();
    for output in reviews.into_iter().map(|review| review.wait_with_output().unwrap()) {
        assert!(output.status.code() == Some(1) && !String::from_utf8_lossy(&output.stdout).contains("Note"));
    }
    assert_eq!(places(&sandbox.json(&["findings"], 1)), [PLACE]);
}

#[test]
fn after_200_kills_the_store_opens_with_every_dismissal_and_no_file_is_half_written() {
    let mut sandbox = shelves(1, 80);
    let _model = sandbox.model((0..80).map(|at| shelf_bug(0, at).with("replacement", "    return height")));
    sandbox.set("PROOFMARK_CONCURRENCY", "4");
    let (path, original, mut random) = (shelf_path(0), shelf(0, 80), fastrand::Rng::with_seed(9));
    let ids = |sandbox: &Sandbox| {
        let findings = sandbox.json(&["findings"], 1)["findings"].take();
        findings
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["id"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let timed = |arguments: &[&str], exit| {
        let started = Instant::now();
        sandbox.run(arguments, exit);
        started.elapsed()
    };
    // Each kill falls somewhere in the time that its command takes on this machine.
    let (slow, quick) = (timed(&["review"], 1), timed(&["findings"], 1));
    let (mut open, mut killed) = (ids(&sandbox), 0);
    for round in 0..200 {
        let id = open[0].clone();
        let (arguments, time) = match round % 10 {
            0 => (vec!["review", "--fresh"], slow),
            1..5 => (vec!["fix", &id], quick),
            _ => (vec!["dismiss", &id], quick),
        };
        let mut process = sandbox.proofmark(&arguments).stdout(std::process::Stdio::null()).spawn().unwrap();
        std::thread::sleep(time.mul_f64(random.f64() * if open.len() > 10 { 1.3 } else { 0.0 }));
        let has_ended = process.kill().and_then(|()| process.wait()).unwrap().success();
        killed += usize::from(!has_ended);

        let text = sandbox.read(&path);
        let changed: Vec<&str> = text
            .lines()
            .zip(original.lines())
            .filter(|(now, then)| now != then)
            .map(|(now, _)| now)
            .collect();
        assert!(
            text.lines().count() == original.lines().count()
                && (changed.is_empty() || changed == ["    return height"])
        );
        sandbox.write(&path, &original);
        let now = ids(&sandbox);
        assert!(now.iter().all(|it| open.contains(it)), "a dismissal is gone");
        assert!(open[1..].iter().all(|it| now.contains(it)), "a finding is gone");
        assert!(!(has_ended && arguments[0] == "dismiss" && now.contains(&id)));
        open = now;
    }
    assert!(killed > 20, "only {killed} kills came in time");
}
