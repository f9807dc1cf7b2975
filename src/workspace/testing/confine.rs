//! The step between us and the tests. It is a process of its own, which has none of our environment,
//! since a confined process can still read the memory of those confined with it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Mutex;

use anyhow::{Context, Result};

/// The exit status of a command that could not be started, as in a shell.
pub const COULD_NOT_RUN: u8 = 127;

/// Held while we end the tests, whose first process may give up before the others are killed.
static ENDING: Mutex<()> = Mutex::new(());

/// A command, and the folders that concern it.
#[derive(clap::Args)]
pub struct Cell {
    #[arg(long)]
    write: PathBuf,
    #[arg(long)]
    read: Vec<PathBuf>,
    /// The user's, of which only the toolchains can be read.
    #[arg(long)]
    home: OsString,
    /// The work tree, which holds ignored files and the git directory.
    #[arg(long)]
    shun: PathBuf,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub fn confine(cell: &Cell) -> Result<ExitStatus> {
    #[cfg(target_os = "linux")]
    linux::restrict(cell)?;
    // Only now, so that no thread of this process is outside the sandbox.
    #[cfg(unix)]
    std::thread::spawn({
        let scratch = cell.write.clone();
        move || end_with_the_review(&scratch)
    });
    let status = Command::new(&cell.command[0]).args(&cell.command[1..]).stdin(Stdio::null()).status();
    let _not_before_the_rest = ENDING.lock();
    status.with_context(|| format!("could not run {}", cell.command[0].display()))
}

/// A review that is killed can neither keep the time limit nor tidy up. Its end closes our standard input.
#[cfg(unix)]
fn end_with_the_review(scratch: &std::path::Path) {
    use rustix::process::{Signal, getpid, kill_process_group};

    // There is nobody left to tell of a failure.
    std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).ok();
    let _until_the_end = ENDING.lock();
    if scratch.file_name().is_some_and(|name| name.to_string_lossy().starts_with(super::SCRATCH_PREFIX)) {
        std::fs::remove_dir_all(scratch).ok();
    }
    kill_process_group(getpid(), Signal::KILL).ok();
}

#[cfg(target_os = "linux")]
mod linux {
    use std::path::{Path, PathBuf};

    use anyhow::{Result, ensure};
    use landlock::{
        ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
        path_beneath_rules,
    };

    use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

    use super::Cell;

    /// Landlock keeps other processes' environments and memory in `/proc` closed by itself.
    const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix /snap /proc /sys";
    const DEVICES: &str = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/shm";
    /// Programs and package caches, without the files beside them that hold logins.
    const IN_HOME: &str = ".nvm .volta .bun/bin .asdf .sdkman .local/lib .local/share/uv/python .local/share/mise \
        .m2/repository .gradle/caches .gradle/wrapper";
    const BY_VARIABLE: &str = "RUSTUP_HOME GOMODCACHE GOROOT PYENV_ROOT RBENV_ROOT JAVA_HOME VIRTUAL_ENV";

    pub(super) fn restrict(cell: &Cell) -> Result<()> {
        // Root could read any process's environment, whatever Landlock says, and most containers run as root.
        let none = CapabilitySet::empty();
        set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
        let (abi, home) = (ABI::V6, Path::new(&cell.home));
        let programs: Vec<PathBuf> =
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        let named = BY_VARIABLE.split(' ').filter_map(std::env::var_os).map(PathBuf::from);
        let toolchains =
            IN_HOME.split(' ').map(|folder| home.join(folder)).chain(programs).chain(named).chain(of_cargo());
        let private: Vec<PathBuf> = [home, &cell.shun].iter().flat_map(|it| it.canonicalize()).collect();
        let wanted = SYSTEM.split(' ').map(PathBuf::from).chain(toolchains).filter(|it| it.is_absolute());
        let readable = wanted
            .flat_map(|folder| folder.canonicalize())
            .flat_map(|folder| without(folder, &private))
            .chain(cell.read.clone());
        let writable = DEVICES.split(' ').map(PathBuf::from).chain([cell.write.clone()]);
        let ruleset = Ruleset::default()
            .handle_access(AccessFs::from_all(abi))?
            .scope(Scope::from_all(abi))?
            .create()?;
        let ruleset = ruleset.add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?;
        let status =
            ruleset.add_rules(path_beneath_rules(writable, AccessFs::from_all(abi)))?.restrict_self()?;
        ensure!(
            status.ruleset != RulesetStatus::NotEnforced,
            "this kernel has no Landlock, so the tests were not run; run them yourself, and pass --test-output"
        );
        Ok(())
    }

    /// Cargo won't start if it can't read its settings, which are allowed unless they may hold a login.
    fn of_cargo() -> impl Iterator<Item = PathBuf> {
        let home = PathBuf::from(std::env::var_os("CARGO_HOME").unwrap_or_default());
        let may_hold_login = |path: &PathBuf| {
            std::fs::read_to_string(path).is_ok_and(|text| text.contains("token") || text.contains('@'))
        };
        ["bin", "registry", "git", "config.toml"]
            .map(|name| home.join(name))
            .into_iter()
            .filter(move |path| !may_hold_login(path))
    }

    /// Landlock can only allow, so a folder that holds a private one is allowed piece by piece.
    fn without(folder: PathBuf, private: &[PathBuf]) -> Vec<PathBuf> {
        if private.contains(&folder) {
            Vec::new()
        } else if private.iter().any(|it| it.starts_with(&folder)) {
            let inside = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            inside.filter(|path| !path.is_symlink()).flat_map(|path| without(path, private)).collect()
        } else {
            vec![folder]
        }
    }
}
