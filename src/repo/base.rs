//! Finding the commit at which the branch's own work starts.

use anyhow::{Context, Result, bail};

use super::{NewSide, Repository, Target};

const HOMES: [&str; 2] = ["refs/remotes/upstream/", "refs/remotes/origin/"];

/// The two ends of a review.
pub(super) struct Span {
    /// A commit, or the empty tree where there is none yet.
    pub base: String,
    /// `None` before the first commit.
    pub head: Option<String>,
}

impl Repository {
    pub(super) fn span(&self, target: &Target) -> Result<Span> {
        let head = match &target.new {
            NewSide::Commit(revision) => Some(self.named_commit(revision)?),
            _ => self.commit("HEAD")?,
        };
        let Some(tip) = &head else {
            return Ok(Span { base: self.git.text(&["hash-object", "-t", "tree", "--stdin"])?, head });
        };
        let mut tips = vec![tip.clone()];
        // What an unfinished merge has brought into the work tree and the index is not the branch's work.
        let is_merging =
            !matches!(target.new, NewSide::Commit(_)) && self.git_dir.join("MERGE_HEAD").exists();
        let others = match (&target.base, &target.new) {
            (Some(revision), _) => vec![self.named_commit(revision)?],
            (None, NewSide::Staged) if !is_merging => return Ok(Span { base: tip.clone(), head }),
            (None, NewSide::Commit(_)) => self.default_branches(false)?,
            (None, NewSide::Staged) => self.default_branches(true).unwrap_or_else(|_| tips.clone()),
            (None, NewSide::WorkTree(_)) => self.default_branches(true)?,
        };
        if is_merging {
            tips.extend(self.commit("MERGE_HEAD")?);
        }
        Ok(Span { base: self.latest_merge_base(&tips, &others)?, head })
    }

    fn named_commit(&self, revision: &str) -> Result<String> {
        self.commit(revision)?.with_context(|| {
            format!("git knows no commit named `{revision}`; check the spelling, or run `git fetch`")
        })
    }

    /// The default branch's local and remote copies, and the branch that the checkout is stacked on.
    fn default_branches(&self, from_checkout: bool) -> Result<Vec<String>> {
        let format = "--format=%(refname) %(symref) %(upstream) %(HEAD)";
        let listing = self.git.text(&["for-each-ref", format, "refs/heads", "refs/remotes"])?;
        let refs: Vec<Vec<&str>> = listing.lines().map(|line| line.split(' ').collect()).collect();
        let branch_of = |full: &str| match full.strip_prefix("refs/remotes/") {
            Some(remote) => remote.split_once('/').map(|(_, branch)| branch.to_owned()),
            None => full.strip_prefix("refs/heads/").map(str::to_owned),
        };
        let remote_heads = HOMES
            .into_iter()
            .chain(["refs/remotes/"])
            .flat_map(|remote| refs.iter().filter(move |row| row[0].starts_with(remote)))
            .filter_map(|row| branch_of(row.get(1)?));
        // A stacked branch tracks the local one below it.
        let current = refs.iter().find(|row| from_checkout && row.get(3) == Some(&"*"));
        let below = current
            .map(|row| row[2])
            .filter(|it| it.starts_with("refs/heads/") && refs.iter().any(|row| row[0] == *it));
        for name in remote_heads.chain(["main", "master", "trunk"].map(String::from)) {
            let mut copies: Vec<_> =
                refs.iter().filter(|row| branch_of(row[0]).as_ref() == Some(&name)).collect();
            // Another remote may be one that the branch is deployed to, as its `main`.
            let tracked = copies
                .iter()
                .find(|row| row[0].starts_with("refs/heads/"))
                .and_then(|row| row.get(2).copied());
            let is_home = |row: &&Vec<&str>| {
                Some(row[0]) == tracked || HOMES.iter().any(|home| row[0].starts_with(home))
            };
            if copies.iter().any(is_home) {
                copies.retain(|row| is_home(row) || row[0].starts_with("refs/heads/"));
            }
            // On the default branch itself, the work is what has not been pushed.
            if from_checkout && copies.len() > 1 {
                copies.retain(|row| row.get(3) != Some(&"*"));
            }
            if !copies.is_empty() {
                return Ok(copies.iter().map(|row| row[0]).chain(below).map(str::to_owned).collect());
            }
        }
        below.map(|branch| vec![branch.to_owned()]).context(
            "found no default branch (a remote's HEAD, main, master or trunk); name it for good with \
             `git remote set-head origin BRANCH`, or once with --base, after `git fetch origin BRANCH:BRANCH` \
             if this clone lacks it",
        )
    }

    fn latest_merge_base(&self, tips: &[String], others: &[String]) -> Result<String> {
        // Given more than two commits, git compares the first with a merge of the rest.
        let merge_base = |first: &str, rest: &[String]| {
            let rest = rest.iter().map(String::as_str);
            self.git.optional(&["merge-base", first].into_iter().chain(rest).collect::<Vec<_>>())
        };
        let mut bases = Vec::new();
        for tip in tips {
            bases.extend(merge_base(tip, others)?);
        }
        match &bases[..] {
            [first, second] if merge_base(first, &bases[1..])?.as_ref() == Some(first) => Ok(second.clone()),
            [first, ..] => Ok(first.clone()),
            [] if self.common_dir.join("shallow").exists() => {
                bail!(
                    "this shallow clone doesn't reach the commit where the branch began; \
                     run `git fetch --unshallow` (in GitHub Actions, check out with `fetch-depth: 0`)"
                )
            }
            [] => bail!("the branch shares no history with {}; name its base with --base", others[0]),
        }
    }
}
