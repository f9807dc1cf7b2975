//! Real editors against the built server. `tests/editors/run` installs them and runs this.

#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::process::Command;

use support::samples::*;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

#[track_caller]
fn succeeds(command: &mut Command) {
    let output = command.output().expect("the editor is not installed; use tests/editors/run");
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn neovim() {
    let mut sandbox = library();
    let _model = sandbox.model([hourly_fine()]);
    let programs = Path::new(env!("CARGO_BIN_EXE_proofmark")).parent().unwrap();
    sandbox.set("PATH", &format!("{}:{}", programs.display(), sandbox.variables["PATH"]));
    let (plugin, script) =
        (format!("set rtp^={PROJECT}/editors/nvim"), format!("{PROJECT}/tests/editors/neovim.lua"));
    succeeds(sandbox.program("nvim").args(["--headless", "--clean", "-n", "--cmd", &plugin, "-l", &script]));
    assert_eq!(sandbox.read(PATH), [LOANS, OWED].concat().replace(WRONG, RIGHT));
}
