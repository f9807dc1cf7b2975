//! Running the real pipeline over cases with known answers.

mod aacr;
mod case;
mod discussion;
mod score;
mod summary;

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt};
use tokio_util::sync::CancellationToken;

pub use case::{Case, Label, Origin, Place};
pub use summary::Summary;

use crate::config::{Config, Rules};
use crate::repo::Side;
use crate::review::{self, Earlier, Events, Options, blocking};
use score::Score;

/// Reviews `jobs` cases at a time, each afresh and with nothing stored.
pub async fn run(
    cases: Vec<Case>,
    config: &Config,
    use_model: bool,
    jobs: usize,
    events: &Events,
    cancel: &CancellationToken,
) -> Result<Summary> {
    let prepare = async |case: Case| {
        let name = case.name.clone();
        blocking(move || case.prepare()).await.with_context(|| format!("the case {name} can't be run"))
    };
    // A broken case ends the run, so it must show before the others have cost anything.
    futures::stream::iter(cases.clone())
        .map(Ok)
        .try_for_each_concurrent(jobs, async |case| prepare(case).await.map(drop))
        .await?;
    let judge = async |case: Case| {
        let (case, snapshot, _scratch) = prepare(case).await?;
        let (snapshot, started) = (Arc::new(snapshot), Instant::now());
        let rules = Rules::load(snapshot.changes.iter().map(|it| it.path.as_str()), |path| {
            snapshot.read(path, Side::New)
        });
        let options = Options::new(config, rules, use_model)?;
        let review = review::review(snapshot, options, Earlier::default(), Arc::clone(events), cancel).await;
        anyhow::Ok(Score::of(&case, &review, started.elapsed()))
    };
    Ok(Summary::new(futures::stream::iter(cases).map(judge).buffered(jobs).try_collect().await?))
}
