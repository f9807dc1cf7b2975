//! Git: the base, the changed files and their contents, as an immutable [`Snapshot`].

mod base;
mod capture;
mod change;
mod export;
mod git;
mod ignored;
mod listing;
mod renames;
mod snapshot;

use std::collections::HashMap;
use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};

pub use change::{Change, MAX_FILE_BYTES, Unreadable};
use git::Git;
pub use snapshot::{Side, Snapshot, Tree};

use crate::secret::Secret;

/// A git work tree.
#[derive(Debug, Clone)]
pub struct Repository {
    git: Git,
    /// This work tree's own git directory.
    pub git_dir: PathBuf,
    /// The git directory that all its linked work trees share.
    pub common_dir: PathBuf,
}

/// Which two versions to compare.
#[derive(Debug, Clone, Default)]
pub struct Target {
    /// Compare with where the branch left this revision, not the default branch.
    pub base: Option<String>,
    pub new: NewSide,
    /// Files and folders to review, relative to the root. Empty means all.
    pub paths: Vec<String>,
    /// Set where the branch is a stranger's: the commit whose attributes hold, in place of the work tree's.
    pub trusted: Option<String>,
}

#[derive(Debug, Clone)]
pub enum NewSide {
    /// Commits, staged, unstaged and untracked work, under the given unsaved buffers.
    WorkTree(HashMap<String, String>),
    /// The index. With no base it is compared with `HEAD`, as in `git diff --staged`, except during a merge.
    Staged,
    Commit(String),
}

impl Default for NewSide {
    fn default() -> Self {
        Self::WorkTree(HashMap::new())
    }
}

impl Repository {
    /// The repository that holds `folder`.
    pub fn discover(folder: &Path) -> Result<Self> {
        let ask = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
        let output = match Git::new(folder.to_owned()).bytes(&ask) {
            Err(error) if error.to_string().contains("not a git repository") => {
                bail!("{} is not in a git repository; run this inside one", folder.display())
            }
            other => other?,
        };
        let mut paths = output.split(|&byte| byte == b'\n').map(git::os_path);
        let mut next = || paths.next().context("git is too old; install version 2.31 or later");
        Ok(Self { git: Git::new(next()?), git_dir: next()?, common_dir: next()? })
    }

    /// Makes an empty repository in `folder`.
    pub fn create(folder: &Path) -> Result<Self> {
        Git::new(folder.to_owned()).bytes(&["init", "--quiet", "--initial-branch=main"])?;
        Self::discover(folder)
    }

    /// Commits the whole work tree of a repository that we made up.
    pub fn commit_all(&self, message: &str) -> Result<()> {
        self.run(&["add", "--all", "--force"])?;
        // The user's identity, signing key and hooks have no business here.
        let settings = [
            "user.name=Proofmark",
            "user.email=proofmark@example.invalid",
            "commit.gpgSign=false",
            "core.hooksPath=.git/no-hooks",
        ];
        let command = settings.into_iter().flat_map(|setting| ["-c", setting]).chain([
            "commit",
            "--quiet",
            "--allow-empty",
            "--message",
            message,
        ]);
        self.run(&command.collect::<Vec<_>>()).map(drop)
    }

    pub fn root(&self) -> &Path {
        &self.git.folder
    }

    /// Runs git here and returns what it printed.
    pub fn run(&self, args: &[&str]) -> Result<String> {
        self.git.text(args)
    }

    /// The files of a commit.
    pub fn tree(&self, commit: &str) -> Tree {
        Tree::new(self.clone(), commit.to_owned())
    }

    /// Gets a ref's or a commit's objects, and writes no ref. `token` is offered to `source` alone.
    pub fn fetch(&self, source: &str, name: &str, token: Option<&Secret>) -> Result<()> {
        let mut git = self.git.clone();
        if let Some(token) = token {
            let helper = "!f() { echo username=x-access-token; echo \"password=$PROOFMARK_PASSWORD\"; }; f";
            let variables = [
                ("PROOFMARK_PASSWORD", token.expose()),
                ("GIT_CONFIG_COUNT", "2"),
                // The empty helper clears the user's own, which would store the token.
                ("GIT_CONFIG_KEY_0", "credential.helper"),
                ("GIT_CONFIG_VALUE_0", ""),
                ("GIT_CONFIG_KEY_1", &format!("credential.{source}.helper")),
                ("GIT_CONFIG_VALUE_1", helper),
            ];
            git.variables = variables.map(|(name, value)| (name, value.into())).into();
        }
        let quietly = [
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            "--no-auto-gc",
            "--refmap=",
        ];
        git.bytes(&[&["fetch"], &quietly[..], &["--end-of-options", source, name]].concat()).map(drop)
    }

    /// Whether a work-tree file is under a git filter. If git can't say, it may be.
    pub fn is_filtered(&self, path: &str) -> bool {
        !self.git.attributes([path.as_bytes()], None).is_ok_and(|all| all.values().all(|it| !it.filtered))
    }

    /// The checked-out branch, or `None` on a detached head.
    pub fn branch(&self) -> Result<Option<String>> {
        let name = self.git.optional(&["symbolic-ref", "--quiet", "HEAD"])?;
        Ok(name.map(|name| name.trim_start_matches("refs/heads/").to_owned()))
    }

    /// The names that a branch had before it was renamed, the latest first.
    pub fn former_names(&self, branch: &str) -> Vec<String> {
        let log = self.run(&["log", "--walk-reflogs", "--format=%gs", &format!("refs/heads/{branch}"), "--"]);
        let name = |line: &str| {
            Some(line.strip_prefix("Branch: renamed refs/heads/")?.split(' ').next()?.to_owned())
        };
        log.unwrap_or_default().lines().filter_map(name).collect()
    }

    /// Differs whenever the checked-out branch may have. Cheap enough to poll.
    pub fn head_stamp(&self) -> Vec<u8> {
        ["HEAD", "reftable/tables.list"]
            .iter()
            .flat_map(|name| fs::read(self.git_dir.join(name)))
            .flatten()
            .collect()
    }

    /// The commit that a revision names, if there is one.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        self.git.optional(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])
    }

    /// Our name for an absolute path, which need not exist. `None` outside the repository.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let (real, rest) = path.ancestors().find_map(|folder| {
            let is_link_itself = folder == path && folder.is_symlink() && !folder.is_dir();
            Some((folder.canonicalize().ok().filter(|_| !is_link_itself)?, path.strip_prefix(folder).ok()?))
        })?;
        let inside = real.strip_prefix(self.root().canonicalize().ok()?).ok()?.join(rest);
        let names = inside.components().map(|component| match component {
            Component::Normal(part) => Some(git::name(part.as_encoded_bytes())),
            _ => None,
        });
        Some(names.collect::<Option<Vec<_>>>()?.join("/"))
    }

    /// The file that one of our names stands for, relative to the root.
    pub fn file_of(&self, path: &str) -> PathBuf {
        let is_spelled_out = path.contains(r"\x") && self.root().join(path).symlink_metadata().is_err();
        if is_spelled_out { git::os_path(&git::raw_name(path)) } else { path.into() }
    }

    /// A work-tree file's bytes, or `None` if it isn't there. Never reads through a symlink.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>, Unreadable> {
        self.read_file(&self.file_of(path))
    }

    /// The same, or for a file that a sparse checkout leaves out, the index's copy.
    pub fn read_even_if_sparse(&self, path: &str) -> Option<Vec<u8>> {
        let from_the_index = || {
            let ask = ["--literal-pathspecs", "ls-files", "-t", "--", path];
            let is_left_out = self.git_dir.join("info/sparse-checkout").exists()
                && self.run(&ask).is_ok_and(|listing| listing.starts_with("S "));
            is_left_out.then(|| self.git.bytes(&["cat-file", "blob", &format!(":0:{path}")]).ok())?
        };
        self.read(path).ok()?.or_else(from_the_index)
    }

    fn read_file(&self, path: &Path) -> Result<Option<Vec<u8>>, Unreadable> {
        if !path.components().all(|component| matches!(component, Component::Normal(_))) {
            return Ok(None);
        }
        let mut folders = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        if folders.any(|folder| self.root().join(folder).is_symlink()) {
            return Ok(None);
        }
        let file = self.root().join(path);
        let read = || {
            let metadata = file.symlink_metadata()?;
            if metadata.is_symlink() {
                return Ok(Err(Unreadable::Symlink));
            }
            if !metadata.is_file() {
                return Ok(Ok(None));
            }
            if metadata.len() > MAX_FILE_BYTES {
                return Ok(Err(Unreadable::TooLarge));
            }
            let mut bytes = Vec::new();
            fs::File::open(&file)?.read_to_end(&mut bytes)?;
            Ok(Ok(Some(bytes)))
        };
        read().unwrap_or_else(|error: std::io::Error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Ok(None),
            _ => Err(Unreadable::Failed(error.to_string())),
        })
    }
}
