//! Running the repository's tests for a review: in a copy of the code under review, confined, and for a limited time.

mod confine;

use std::collections::VecDeque;
use std::io::Read;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures::FutureExt;
use tokio::process::Command;

pub use confine::{COULD_NOT_RUN, Cell, confine};

use super::Workspace;
use crate::checks::is_credential_file;
use crate::code::is_test_path;
use crate::config::{self, Config};
use crate::repo::Snapshot;
use crate::review::{Tests, blocking};
use crate::text;

const SCRATCH_PREFIX: &str = "proofmark-tests-";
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
                        .map_err(|error| format!("the command failed to start: {error:#}"))
                };
                Ok(Some(Tests::Run(run.boxed().shared())))
            }
        }
    }

    async fn run_tests(&self, snapshot: Arc<Snapshot>, settings: &config::Tests) -> Result<String> {
        let scratch = tempfile::TempDir::with_prefix(SCRATCH_PREFIX)?;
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
    command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).kill_on_drop(true);
    #[cfg(unix)]
    command.process_group(0);
    let mut child = command.spawn().context("it did not start")?;
    drop(command);
    // It closes however we end, and that tells the child to end the tests.
    let _lifeline = child.stdin.take();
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
    let status = tokio::time::timeout(limit, child.wait()).await.ok().transpose()?;
    drop(group);
    // A process that has left the group may hold the pipe open for ever.
    tokio::time::timeout(Duration::from_secs(1), reading).await.ok();
    let output = tail(&String::from_utf8_lossy(kept.lock().unwrap().make_contiguous()), TAIL_BYTES);
    let ending = match status.map(|status| status.code()) {
        // A script gives the same status when a late step is missing, but has more to say.
        Some(Some(code)) if code == i32::from(COULD_NOT_RUN) && output.lines().count() == 1 => {
            bail!("{}", output.trim().trim_start_matches("error: "))
        }
        Some(Some(code)) => format!("ended with status {code}"),
        Some(None) => "was killed".into(),
        None => format!("was stopped after {}", text::count(limit.as_secs().try_into()?, "second")),
    };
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

/// No credential is cut to a shape that the masks miss.
fn tail(output: &str, bytes: usize) -> String {
    let rest = &output[output.ceil_char_boundary(output.len().saturating_sub(bytes))..];
    if rest.len() == output.len() {
        return rest.into();
    }
    let end_of_a_part = rest.trim_end().find('\n').or_else(|| rest.find(','));
    let whole = end_of_a_part.map_or("", |at| &rest[at + 1..]);
    let before_any_key = whole.split("-----BEGIN").next().unwrap_or_default();
    format!("…\n{}", &whole[before_any_key.find("-----END").unwrap_or(0)..])
}

#[cfg(test)]
mod tests {
    use super::tail;

    #[test]
    fn a_cut_leaves_no_part_of_a_line_field_or_key() {
        assert_eq!(tail("first line\nsecond\n", 10), "…\nsecond\n");
        assert_eq!(tail("{\"token\":\"abcdef\",\"failed\":1}\n", 17), "…\n\"failed\":1}\n");
        for bytes in [24, 39] {
            assert_eq!(
                tail("key: -----BEGIN\nMIIE\nvQIB\n-----END\nfailed\n", bytes),
                "…\n-----END\nfailed\n"
            );
        }
    }
}
