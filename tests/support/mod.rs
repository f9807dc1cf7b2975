//! What the test suites and the benchmarks share: a throw-away repository, scripted services on
//! loopback, and a language-server client.

// Each program that includes this uses a part of it.
#![allow(dead_code, unreachable_pub, unused_imports)]

mod client;
mod github;
mod http;
mod model;
mod sandbox;
mod wire;

pub mod samples;

pub use client::Client;
pub use github::{GitHub, US};
pub use http::{Exchange, Server};
pub use model::{Ask, Bug, Ending, Model, Reply, Role, close};
pub use sandbox::{KEY, Run, Sandbox, places, status_of};
pub use wire::Wire;

use std::time::{Duration, Instant};

/// Waits for something that another thread or process will do.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
