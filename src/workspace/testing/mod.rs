//! Running the repository's tests for a review: in a copy of the code under review, confined, and for a limited time.

mod confine;

use std::collections::VecDeque;
use std::io::Read;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::FutureExt;
use tokio::process::Command;

pub use confine::{Cell, confine};

use super::Workspace;
use crate::checks::is_credential_file;
use crate::code::is_test_path;
use crate::config::{self, Config};
use crate::repo::Snapshot;
use crate::review::{Tests, blocking};
use crate::text;

const TAIL_BYTES: usize = 12_000;
/// Installed packages, which git doesn't track and the copy is lent.
const PACKAGE_FOLDERS: [&str; 4] = ["node_modules", ".venv", "venv", "vendor"];
const KEPT_VARIABLES: [&str; 10] = [
    "PATH",
    "LANG",
    "LC_ALL",
    "TZ",
    "JAVA_HOME",
    "GOROOT",
    "VIRTUAL_ENV",
    "SYSTEMROOT",
    "PATHEXT",
    "COMSPEC",
];
/// Where toolchains are found once `HOME` is another folder.
const TOOLCHAINS: [(&str, &str); 5] = [
    ("CARGO_HOME", ".cargo"),
    ("RUSTUP_HOME", ".rustup"),
    ("GOMODCACHE", "go/pkg/mod"),
    ("PYENV_ROOT", ".pyenv"),
    ("RBENV_ROOT", ".rbenv"),
];

/// What a review is to know of the tests. The user decides that for each run.
#[derive(Debug, Clone, Default)]
pub enum Testing {
    #[default]
    None,
    Run,
    /// What a run elsewhere printed.
    Output(Vec<u8>),
}

impl Workspace {
    pub(super) fn tests(
        &self,
        testing: &Testing,
        config: &Config,
        snapshot: &Arc<Snapshot>,
    ) -> Result<Option<Tests>> {
        match testing {
            Testing::None => Ok(None),
            Testing::Output(bytes) => Ok(Some(Tests::Output(tail(&text::decode(bytes), TAIL_BYTES / 2)))),
            Testing::Run => {
                let settings = config.settings.tests.clone();
                ensure!(
                    !settings.command.is_empty(),
                    "no test command is set; add `command = [\"PROGRAM\", \"ARGUMENT\"]` under [tests] in .proofmark.toml"
                );
                let (workspace, snapshot) = (self.clone(), Arc::clone(snapshot));
                let run = async move {
                    workspace
                        .run_tests(snapshot, &settings)
                        .await
                        .map_err(|error| format!("the tests could not be run: {error:#}"))
                };
                Ok(Some(Tests::Run(run.boxed().shared())))
            }
        }
    }

    async fn run_tests(&self, snapshot: Arc<Snapshot>, settings: &config::Tests) -> Result<String> {
        let scratch = tempfile::TempDir::with_prefix("proofmark-tests-")?;
        let (code, home) = (scratch.path().join("code"), scratch.path().join("home"));
        std::fs::create_dir(&home)?;
        let copy = code.clone();
        blocking(move || snapshot.export(&copy, |path| !is_credential_file(path) || is_test_path(path)))
            .await?;

        let mut command = Command::new(std::env::current_exe()?);
        command.args(["confine", "--write"]).arg(scratch.path()).env_clear();
        let user_home = self.environment.get("HOME").unwrap_or_default();
        command.args(["--home", &user_home]).arg("--shun").arg(self.repository.root());
        for name in PACKAGE_FOLDERS {
            let folder = self.repository.root().join(name);
            if folder.symlink_metadata().is_ok_and(|it| it.is_dir()) && lend(&folder, &code.join(name)) {
                command.arg("--read").arg(folder);
            }
        }
        command.envs(KEPT_VARIABLES.iter().filter_map(|name| Some((name, self.environment.get(name)?))));
        command.envs(TOOLCHAINS.map(|(name, usual)| {
            (name, self.environment.get(name).map_or(Path::new(&user_home).join(usual), Into::into))
        }));
        command
            .envs(["HOME", "TMPDIR", "TEMP"].map(|name| (name, &home)))
            .envs([("CI", "1"), ("NO_COLOR", "1")]);
        // An editable install would otherwise import the work tree, which may be other code.
        command.env("PYTHONPATH", std::env::join_paths([code.join("src"), code.clone()])?);
        command.arg("--").args(&settings.command).current_dir(&code);
        let (ending, output) = watch(command, Duration::from_secs(settings.timeout.get().into())).await?;
        Ok(format!("`{}` {ending}. The end of its output:\n{output}", settings.command.join(" ")))
    }
}

/// How the command ended, and the end of what it printed.
async fn watch(mut command: Command, limit: Duration) -> Result<(String, String)> {
    let (mut reader, writer) = std::io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).kill_on_drop(true);
    #[cfg(unix)]
    command.process_group(0);
    let mut child = command.spawn().context("it did not start")?;
    drop(command);
    let group = Group(child.id());
    let kept = Arc::new(Mutex::new(VecDeque::new()));
    let shared = Arc::clone(&kept);
    let reading = blocking(move || {
        let mut chunk = [0; 8192];
        while let Ok(length @ 1..) = reader.read(&mut chunk) {
            let mut kept = shared.lock().unwrap();
            kept.extend(&chunk[..length]);
            let excess = kept.len().saturating_sub(2 * TAIL_BYTES);
            kept.drain(..excess);
        }
    });
    let reading = tokio::spawn(reading);
    let ending = match tokio::time::timeout(limit, child.wait()).await {
        Ok(status) => status?.code().map_or("was killed".into(), |code| format!("ended with status {code}")),
        Err(_) => format!("was stopped after {}", text::count(limit.as_secs().try_into()?, "second")),
    };
    drop(group);
    // A process that has left the group may hold the pipe open for ever.
    tokio::time::timeout(Duration::from_secs(1), reading).await.ok();
    let output = tail(&String::from_utf8_lossy(kept.lock().unwrap().make_contiguous()), TAIL_BYTES);
    Ok((ending, output))
}

/// Ends every process that the tests started, also when the review is cancelled.
struct Group(#[cfg_attr(not(unix), expect(dead_code, reason = "there are no process groups"))] Option<u32>);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(leader) = self.0.and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?)) {
            // It fails only if they have all ended.
            rustix::process::kill_process_group(leader, rustix::process::Signal::KILL).ok();
        }
    }
}

/// False if the copy has a folder of that name already.
fn lend(folder: &Path, link: &Path) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(folder, link).is_ok();
    #[cfg(windows)]
    return std::os::windows::fs::symlink_dir(folder, link).is_ok();
}

/// Whole lines, so that no credential is cut to a shape that the masks miss.
fn tail(output: &str, bytes: usize) -> String {
    let rest = &output[output.ceil_char_boundary(output.len().saturating_sub(bytes))..];
    if rest.len() == output.len() {
        rest.into()
    } else {
        format!("…\n{}", rest.split_once('\n').map_or(rest, |(_, lines)| lines))
    }
}
