//! Running the `git` program, which knows every kind of repository that a user can have.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use crate::secret;

const NOT_INSTALLED: &str = "could not run git; install it and put it on PATH";

#[derive(Debug, Clone)]
pub(super) struct Git {
    pub folder: PathBuf,
    pub variables: Vec<(&'static str, OsString)>,
}

impl Git {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder, variables: Vec::new() }
    }

    /// Git with an index of its own that holds a commit, for as long as the folder is kept.
    pub(super) fn with_index_of(&self, commit: &str) -> Result<(Self, TempDir)> {
        let (mut git, folder) = (self.clone(), TempDir::new()?);
        git.variables.push(("GIT_INDEX_FILE", folder.path().join("index").into()));
        git.bytes(&["-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", commit])?;
        Ok((git, folder))
    }

    pub(super) fn command(&self, args: &[&str]) -> Command {
        let mut command = secret::command("git");
        // Optional locks are how a mere `git status` comes to rewrite the index.
        command.arg("--no-optional-locks").arg("-C").arg(&self.folder).args(args);
        command.env("LC_ALL", "C").env("GIT_TERMINAL_PROMPT", "0").envs(self.variables.clone());
        command
    }

    pub(super) fn bytes(&self, args: &[&str]) -> Result<Vec<u8>> {
        succeeded(args, self.command(args).output().context(NOT_INSTALLED)?)
    }

    pub(super) fn text(&self, args: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(args)?).trim_end().to_owned())
    }

    /// For commands that say "there is none" with exit status 1.
    pub(super) fn optional(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.command(args).output().context(NOT_INSTALLED)?;
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        Ok(Some(String::from_utf8_lossy(&succeeded(args, output)?).trim_end().to_owned()))
    }

    /// Runs a `-z --stdin` command on `paths`. Exit status 1 means that none matched.
    pub(super) fn about<'a>(
        &self,
        args: &[&str],
        paths: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<Vec<u8>> {
        let input: Vec<u8> = paths.into_iter().flat_map(|path| [path, b"\0"].concat()).collect();
        let mut command = self.command(args);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context(NOT_INSTALLED)?;
        let mut stdin = child.stdin.take().expect("piped");
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(&input));
            child.wait_with_output()
        })?;
        if output.status.code() == Some(1) { Ok(Vec::new()) } else { succeeded(args, output) }
    }
}

fn succeeded(args: &[&str], output: Output) -> Result<Vec<u8>> {
    if !output.status.success() {
        bail!("`git {}` failed: {}", args[0], String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(output.stdout)
}

/// The fields of `-z` output.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.strip_suffix(b"\0").into_iter().flat_map(|all| all.split(|&byte| byte == 0))
}

/// A path as we name it. Bytes that aren't UTF-8 are spelled `\xE9`, so that names stay distinct.
pub(super) fn name(raw: &[u8]) -> String {
    raw.utf8_chunks()
        .map(|chunk| chunk.valid().to_owned() + &chunk.invalid().escape_ascii().to_string())
        .collect()
}

/// The bytes that [`name`] spelled out.
pub(super) fn raw_name(name: &str) -> Vec<u8> {
    let mut parts = name.split(r"\x");
    let first = parts.next().unwrap_or_default().as_bytes().to_vec();
    let unescape = |part: &str| match part
        .get(..2)
        .and_then(|hex| u8::from_str_radix(hex, 16).ok())
        .filter(|byte| !byte.is_ascii())
    {
        Some(byte) => [&[byte], &part.as_bytes()[2..]].concat(),
        None => [br"\x", part.as_bytes()].concat(),
    };
    first.into_iter().chain(parts.flat_map(unescape)).collect()
}

#[cfg(unix)]
pub(super) fn os_path(raw: &[u8]) -> PathBuf {
    Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(raw)).to_owned()
}

#[cfg(not(unix))]
pub(super) fn os_path(raw: &[u8]) -> PathBuf {
    Path::new(&*String::from_utf8_lossy(raw)).to_owned()
}

/// Reads blobs through long-lived `git cat-file` processes, one for each thread that is reading.
#[derive(Debug)]
pub(super) struct Objects {
    git: Git,
    idle: Mutex<Vec<CatFile>>,
}

impl Objects {
    pub(super) fn new(git: Git) -> Self {
        Self { git, idle: Mutex::default() }
    }

    /// `None` if the blob is longer than `limit`.
    pub(super) fn read(&self, id: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let idle = self.idle.lock().unwrap().pop();
        let mut process = idle.map_or_else(|| CatFile::start(&self.git), Ok)?;
        let blob = process.read(id, limit).with_context(|| {
            format!("git could not read object {id}; run `git fetch`, or `git fsck` if that doesn't help")
        })?;
        // After a blob that was too long, the pipe still holds it.
        if blob.is_some() {
            self.idle.lock().unwrap().push(process);
        }
        Ok(blob)
    }
}

#[derive(Debug)]
struct CatFile {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl CatFile {
    fn start(git: &Git) -> Result<Self> {
        let mut command = git.command(&["cat-file", "--batch=%(objectsize)"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().context(NOT_INSTALLED)?;
        let output = BufReader::new(child.stdout.take().expect("piped"));
        Ok(Self { child, output })
    }

    fn read(&mut self, id: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        self.child.stdin.as_mut().expect("piped").write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        let size: u64 = header.trim().parse().ok().context("it is missing")?;
        if size > limit {
            return Ok(None);
        }
        let mut blob = vec![0; usize::try_from(size)? + 1];
        self.output.read_exact(&mut blob)?;
        blob.pop();
        Ok(Some(blob))
    }
}

impl Drop for CatFile {
    fn drop(&mut self) {
        // Both fail only if the process has already ended.
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
