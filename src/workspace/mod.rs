//! What a user does in a repository: review, list, fix and dismiss. Front ends only translate.

mod fix;
mod merge;
mod publish;
mod recheck;
mod round;
mod run;
mod store;
mod teach;
mod testing;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

pub use fix::Fixed;
pub use round::{Brief, RoundOutcome};
pub use run::Job;
pub use teach::RULE_FILE;
pub use testing::{COULD_NOT_RUN, Cell, Testing, confine};

use crate::config::{Config, Environment, Layer, REPOSITORY_FILE};
use crate::finding::{Dismissal, DroppedBy, Finding, Follower, Review};
use crate::repo::{Repository, Target};
use crate::text::{Text, Version};
use store::{Place, Store};

#[derive(Clone)]
pub struct Workspace {
    pub repository: Repository,
    environment: Environment,
    store: Arc<Store>,
}

impl Workspace {
    /// The repository that holds `folder`.
    pub fn open(folder: &Path, environment: Environment) -> Result<Self> {
        let repository = Repository::discover(folder)?;
        let store = Arc::new(Store::new(repository.common_dir.join("proofmark")));
        Ok(Self { repository, environment, store })
    }

    /// The settings in force here, under the `given` flags or editor settings.
    pub fn config(&self, given: &[Layer]) -> Result<Config> {
        let bytes = self
            .repository
            .read(REPOSITORY_FILE)
            .map_err(|cause| anyhow!("{REPOSITORY_FILE} must be a plain file, but is {cause}"))?;
        let text = bytes.map(|bytes| {
            Text::decode(&bytes).with_context(|| format!("{REPOSITORY_FILE} is not text; save it as UTF-8"))
        });
        Config::load(&self.environment, given, text.transpose()?.as_ref())
    }

    /// The branch's stored review, on the text that was reviewed, less what has been dismissed.
    pub fn stored(&self) -> Result<Option<Review>> {
        let Some(saved) = self.store.review(&self.place()?)? else {
            return self
                .store
                .take_notice()
                .map_or(Ok(None), |notice| Err(anyhow!("{notice} Review the branch again.")));
        };
        let mut review = without_dismissed(saved.review, &self.dismissed_ids()?);
        // Only a missing file is worth a look at the whole branch.
        let is_missing =
            |it: &Finding| !it.anchor.lines.is_empty() && !self.repository.root().join(it.path()).exists();
        if review.findings.iter().any(is_missing)
            && let Ok(snapshot) =
                self.repository.snapshot(&Target { base: Some(review.base.clone()), ..Target::default() })
        {
            review.findings = review.findings.iter().map(|finding| finding.renamed(&snapshot)).collect();
        }
        Ok(Some(review))
    }

    /// The stored review, moved onto today's files.
    pub fn findings(&self) -> Result<Option<Review>> {
        let mut follower = self.follower();
        let follow =
            |review: Review| Review { findings: follower.findings(review.findings.iter()), ..review };
        Ok(self.stored()?.map(follow))
    }

    pub fn dismissed_ids(&self) -> Result<Vec<String>> {
        self.store.dismissed_ids()
    }

    /// Hides a finding for good, in every branch and work tree.
    pub fn dismiss(&self, finding: Finding, reason: Option<String>) -> Result<()> {
        self.store.dismiss(Dismissal { finding, reason })
    }

    pub fn dismissals(&self) -> Result<Vec<Dismissal>> {
        self.store.dismissals()
    }

    /// Takes a dismissal back, with its rule. True if it had one.
    pub fn restore(&self, id: &str) -> Result<(Finding, bool)> {
        let mut dismissals = self.dismissals()?;
        dismissals.retain(|it| !id.is_empty() && it.finding.id.starts_with(id));
        let [dismissal] = &dismissals[..] else {
            bail!("`{id}` is not the id of one dismissal; `proofmark dismiss --list` lists them")
        };
        let had_rule = self.remove_rule(dismissal)?;
        self.store.undismiss(&dismissal.finding.id)?;
        Ok((dismissal.finding.clone(), had_rule))
    }

    /// Puts a report where an editor can open it, outside the work tree.
    pub fn write_report(&self, markdown: &str) -> Result<PathBuf> {
        let folder = self.repository.git_dir.join("proofmark");
        let path = folder.join("review.md");
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, markdown))
            .with_context(|| format!("could not write {}", path.display()))?;
        Ok(path)
    }

    /// Differs whenever [`Workspace::stored`] may. Cheap enough to poll.
    pub fn stamp(&self) -> Vec<u8> {
        [self.repository.head_stamp(), self.store.stamp()].concat()
    }

    /// Findings belong to their branch and work tree.
    fn place(&self) -> Result<Place> {
        let Repository { git_dir, common_dir, .. } = &self.repository;
        let work_tree = git_dir.strip_prefix(common_dir).unwrap_or(git_dir).to_string_lossy().into_owned();
        let place = Place { work_tree, branch: self.repository.branch()?.unwrap_or_default() };
        let known = self.store.branches(&place.work_tree)?;
        if !known.is_empty() && !known.contains(&place.branch) {
            // Another branch may have taken the old name since.
            let is_gone =
                |name: &String| matches!(self.repository.commit(&format!("refs/heads/{name}")), Ok(None));
            let former =
                self.repository.former_names(&place.branch).into_iter().find(|it| known.contains(it));
            if let Some(former) = former.filter(is_gone) {
                self.store.rename(&former, &place)?;
            }
        }
        Ok(place)
    }

    /// Onto the files on disk.
    fn follower(&self) -> Follower<impl FnMut(&str) -> Option<Version>> {
        Follower::new(|path: &str| self.version(path))
    }

    fn version(&self, path: &str) -> Option<Version> {
        Some(Text::decode(&self.repository.read_even_if_sparse(path)?)?.version().clone())
    }

    fn text(&self, path: &str) -> Option<Text> {
        Text::decode(&self.repository.read(path).ok()??)
    }
}

/// The finding with an id, or with the only id that starts so.
pub fn pick<'a>(findings: &'a [Finding], id: &str) -> Result<&'a Finding> {
    match findings.iter().filter(|finding| !id.is_empty() && finding.id.starts_with(id)).collect::<Vec<_>>()[..]
    {
        [finding] => Ok(finding),
        [] => bail!("there is no finding `{id}`; `proofmark findings` lists the open ones"),
        _ => bail!("several findings start with `{id}`; give more of the id"),
    }
}

fn without_dismissed(mut review: Review, dismissed: &[String]) -> Review {
    review.findings.retain(|finding| !dismissed.contains(&finding.id));
    // A dismissal may have been taken back since.
    review
        .dropped
        .retain(|it| it.by != DroppedBy::Dismissal || review.findings.iter().all(|shown| shown.id != it.id));
    review
}
