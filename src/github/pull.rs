//! Finding a pull request, and getting its commits.

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::api::Refusal;
use super::{Api, Host, Remote};
use crate::config::Environment;
use crate::repo::{NewSide, Repository, Snapshot, Target};

#[derive(Clone)]
pub struct Pull {
    pub api: Api,
    /// The repository that it is to be merged into.
    pub remote: Remote,
    pub facts: Facts,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Facts {
    pub number: u64,
    pub title: String,
    pub body: Option<String>,
    pub html_url: String,
    pub state: String,
    #[serde(default)]
    pub draft: bool,
    pub head: End,
    pub base: End,
    user: Option<User>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct End {
    pub sha: String,
    #[serde(rename = "ref")]
    pub branch: String,
    /// `OWNER:BRANCH`.
    label: Option<String>,
    repo: Option<Home>,
}

#[derive(Debug, Clone, Deserialize)]
struct Home {
    clone_url: String,
    parent: Option<Box<Home>>,
}

#[derive(Debug, Clone, Deserialize)]
struct User {
    login: String,
}

impl Pull {
    /// In the first of `remotes` that has one of that number.
    pub async fn numbered(remotes: Vec<Remote>, number: u64, environment: &Environment) -> Result<Self> {
        let mut error = None;
        for (remote, api) in connect(remotes, environment)? {
            match api.get(&format!("repos/{remote}/pulls/{number}"), &[]).await {
                Ok(facts) => return Self::new(api, remote, facts),
                Err(missing) if Refusal::status_of(&missing) == Some(404) => error = error.or(Some(missing)),
                Err(other) => return Err(other),
            }
        }
        Err(error.expect("there is a remote").context(format!("found no pull request {number}")))
    }

    /// The open one of the checked-out branch.
    pub async fn of_branch(repository: &Repository, environment: &Environment) -> Result<Self> {
        let branch =
            repository.branch()?.context("no branch is checked out; name the pull request with --pr")?;
        let setting = |name: &str| repository.run(&["config", &format!("branch.{branch}.{name}")]).ok();
        let (remotes, upstream) = (Remote::all(repository)?, setting("merge").unwrap_or_default());
        if let Some(number) =
            upstream.strip_prefix("refs/pull/").and_then(|rest| rest.strip_suffix("/head")?.parse().ok())
        {
            let tracked = setting("remote").and_then(|name| {
                remotes.iter().find(|it| it.source == name).cloned().or(Remote::parse(&name))
            });
            return Self::numbered(tracked.map_or(remotes, |remote| vec![remote]), number, environment).await;
        }
        // A branch of another name is its own only if it is pushed there, and not merely cut from it.
        let pushes_there =
            matches!(repository.run(&["config", "push.default"]).as_deref(), Ok("upstream" | "tracking"));
        let is_pushed =
            pushes_there || repository.commit("@{upstream}").ok().flatten() == repository.commit("HEAD")?;
        let renamed = upstream
            .strip_prefix("refs/heads/")
            .filter(|name| is_pushed && ![&branch, "main", "master", "trunk"].contains(name));
        let pushed_to = setting("pushRemote").or_else(|| setting("remote"));
        let mut forks: Vec<Remote> =
            pushed_to.as_deref().and_then(Remote::parse).into_iter().chain(remotes.clone()).collect();
        forks.sort_by_key(|fork| (Some(&fork.source) != pushed_to.as_ref(), fork.source != "origin"));
        let heads = [&*branch]
            .into_iter()
            .chain(renamed)
            .flat_map(|name| forks.iter().map(move |fork| format!("{}:{name}", fork.owner)));
        let mut heads: Vec<String> = heads.collect();
        heads.dedup();

        let homes = connect(remotes, environment)?;
        for (remote, api) in &homes {
            if let Some(pull) = Self::with_head(api, remote, &heads).await? {
                return Ok(pull);
            }
        }
        // A clone of a fork need not have a remote for the original.
        let (fork, api) = &homes[0];
        let home: Home = api.get(&format!("repos/{fork}"), &[]).await?;
        if let Some(parent) = home.parent.and_then(|parent| Remote::parse(&parent.clone_url))
            && let Some(pull) = Self::with_head(api, &parent, &heads).await?
        {
            return Ok(pull);
        }
        bail!("{branch} has no open pull request in {fork}; push it and open one, or name one with --pr")
    }

    /// As it is now.
    pub async fn refreshed(&self) -> Result<Self> {
        Self::new(self.api.clone(), self.remote.clone(), self.api.get(&self.path(""), &[]).await?)
    }

    pub fn author(&self) -> Option<&str> {
        self.facts.user.as_ref().map(|user| user.login.as_str())
    }

    /// "owner/name#7".
    pub fn name(&self) -> String {
        format!("{}#{}", self.remote, self.facts.number)
    }

    /// The pull request up to `head`, fetched if need be. No ref is made, and the checkout is left alone.
    pub fn snapshot(&self, repository: &Repository, head: &str) -> Result<Snapshot> {
        let Facts { number, base, title, body, .. } = &self.facts;
        let wanted =
            [(head, format!("refs/pull/{number}/head")), (&base.sha, format!("refs/heads/{}", base.branch))];
        for (commit, reference) in wanted {
            // A commit that was pushed over is on no ref, but GitHub still gives it out by its id.
            let mut outcome = Ok(());
            for name in [&reference, commit] {
                if repository.commit(commit)?.is_none() {
                    outcome = self.fetch(repository, name);
                }
            }
            outcome.with_context(|| format!("could not fetch {commit} from {}", self.remote))?;
        }
        let trusted = Some(base.sha.clone());
        let mut snapshot = repository.snapshot(&Target {
            base: trusted.clone(),
            new: NewSide::Commit(head.into()),
            paths: Vec::new(),
            trusted,
        })?;
        snapshot.description = format!("{title}\n\n{}", body.as_deref().unwrap_or_default());
        Ok(snapshot)
    }

    pub(super) fn path(&self, rest: &str) -> String {
        format!("repos/{}/pulls/{}{rest}", self.remote, self.facts.number)
    }

    fn new(api: Api, remote: Remote, facts: Facts) -> Result<Self> {
        let is_id = |sha: &str| sha.len() >= 40 && sha.bytes().all(|byte| byte.is_ascii_hexdigit());
        anyhow::ensure!(
            is_id(&facts.head.sha) && is_id(&facts.base.sha),
            "GitHub named no commits for this pull request"
        );
        Ok(Self { api, remote, facts })
    }

    async fn with_head(api: &Api, remote: &Remote, heads: &[String]) -> Result<Option<Self>> {
        for head in heads {
            let mut open: Vec<Facts> =
                match api.get(&format!("repos/{remote}/pulls"), &[("head", head), ("state", "open")]).await {
                    Err(error) if Refusal::status_of(&error) == Some(404) => return Ok(None),
                    other => other?,
                };
            // GitHub ignores a filter whose owner it doesn't know.
            open.retain(|facts| {
                facts.head.label.as_ref().is_some_and(|label| label.eq_ignore_ascii_case(head))
            });
            match &open[..] {
                [] => {}
                [only] => return Self::new(api.clone(), remote.clone(), only.clone()).map(Some),
                [first, second, ..] => bail!(
                    "the branch has several pull requests, such as {} and {}; choose one with --pr",
                    first.number,
                    second.number
                ),
            }
        }
        Ok(None)
    }

    /// With the user's own git login, or else with the token, which a CI checkout doesn't keep.
    fn fetch(&self, repository: &Repository, name: &str) -> Result<()> {
        repository.fetch(&self.remote.source, name, None).or_else(|error| {
            let address = self.facts.base.repo.as_ref().map(|home| &home.clone_url);
            let address = address
                .filter(|address| Remote::parse(address).is_some_and(|it| it.host == self.api.host.name));
            repository.fetch(address.ok_or(error)?, name, Some(&self.api.host.token))
        })
    }
}

/// The remotes for which there is a login. There is at least one.
fn connect(remotes: Vec<Remote>, environment: &Environment) -> Result<Vec<(Remote, Api)>> {
    let (mut connected, mut error) = (Vec::<(Remote, Api)>::new(), None);
    for remote in remotes {
        let known = connected.iter().find(|(other, _)| other.host == remote.host).map(|(_, api)| api.clone());
        match known.map_or_else(|| Host::new(&remote.host, environment).and_then(Api::new), Ok) {
            Ok(api) => connected.push((remote, api)),
            Err(cause) => error = error.or(Some(cause)),
        }
    }
    if connected.is_empty() {
        return Err(error.context("this repository has no remote on GitHub; add one with `git remote add`")?);
    }
    Ok(connected)
}
