//! Real editors against the built server. `tests/editors/run` installs them and runs this.

#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::process::Command;

use support::samples::*;
use support::{Bug, Sandbox, places};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// The editor reviews, types a line at the top, fixes one finding, dismisses another, saves and publishes.
fn triage(editor: impl FnOnce(&mut Sandbox) -> Command) {
    let mut sandbox = library();
    let github = sandbox.github();
    let untested =
        Bug::new(PATH, 8, "def owed(loan, today):", "No test covers what is owed").with("severity", "nit");
    let _model = sandbox.model([hourly_fine(), lost_loan().with("severity", "warning"), untested]);
    let output = editor(&mut sandbox).output().expect("the editor is not installed; use tests/editors/run");
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
    assert_eq!(sandbox.read(PATH), ["# typed\n", LOANS, OWED].concat().replace(WRONG, RIGHT));
    assert_eq!(places(&sandbox.json(&["findings"], 0)), ["library/loans.py:9"]);
    // The typed line is not pushed.
    assert_eq!(github.places(), ["library/loans.py:8"]);
}

#[test]
fn neovim() {
    triage(|sandbox| {
        let programs = Path::new(env!("CARGO_BIN_EXE_proofmark")).parent().unwrap();
        sandbox.set("PATH", &format!("{}:{}", programs.display(), sandbox.variables["PATH"]));
        let mut nvim = sandbox.program("nvim");
        nvim.args(["--headless", "--clean", "-n", "--cmd", &format!("set rtp^={PROJECT}/editors/nvim")]);
        nvim.args(["-l", &format!("{PROJECT}/tests/editors/neovim.lua")]);
        nvim
    });
}

#[test]
fn vs_code() {
    triage(|sandbox| {
        let mut node = sandbox.program("node");
        node.arg(format!("{PROJECT}/editors/vscode/test/triage.mjs"));
        node.envs(std::env::vars().filter(|(name, _)| name.starts_with("EDITOR_TEST_")));
        node
    });
}
