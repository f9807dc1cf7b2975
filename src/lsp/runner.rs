//! Running reviews, one at a time.

use std::collections::{BTreeMap, VecDeque};
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use futures::FutureExt;
use tokio_util::sync::CancellationToken;
use tower_lsp_server::ls_types::{MessageType, Uri};

use super::diagnostics;
use super::outbox::RunState;
use super::progress::Progress;
use super::server::Backend;
use crate::finding::{FileStatus, Review};
use crate::repo::{NewSide, Target};
use crate::report::{self, Age};
use crate::review::{Event, Events};
use crate::workspace::{Job, Testing};

/// Saves come in bursts, and each review of a half-made edit is paid for.
const QUIET_AFTER_SAVE: Duration = Duration::from_millis(1500);
/// Editors kill a server that takes much longer.
const PATIENCE_AT_SHUTDOWN: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Request {
    pub root: PathBuf,
    pub task: Task,
    /// Nobody asked for it just now, so its success needs no message.
    pub is_quiet: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Task {
    /// Reviews a file or folder. The empty path is the whole branch.
    Review { path: String, with_tests: bool },
    /// Asks the verifier again about the finding with this id.
    Recheck(String),
}

/// The work under way.
pub(super) struct Run {
    cancel: CancellationToken,
    current: Option<Request>,
    /// Each with whether it repeats the current one.
    waiting: VecDeque<(Request, bool)>,
}

/// Starts on the requests, or has them wait. One that repeats the review under way follows it, because
/// files may have changed meanwhile, and then costs only what has.
pub(super) fn request(backend: &Backend, requests: Vec<Request>) {
    let mut state = backend.state();
    let is_idle = state.run.is_none();
    let run = state.run.get_or_insert_with(|| Run {
        cancel: CancellationToken::new(),
        current: None,
        waiting: VecDeque::new(),
    });
    if run.cancel.is_cancelled() {
        (run.cancel, run.current) = (CancellationToken::new(), None);
    }
    for request in requests {
        let is_repeat = run.current.as_ref().is_some_and(|current| current.answers(&request));
        let is_free = !is_repeat || matches!(request.task, Task::Review { with_tests: false, .. });
        if is_free && !run.waiting.iter().any(|(other, _)| other.answers(&request)) {
            run.waiting.push_back((request, is_repeat));
        }
    }
    if is_idle {
        backend.spawn_in_background(work(backend.clone()));
    }
}

pub(super) fn cancel(backend: &Backend) {
    if let Some(run) = &mut backend.state().run {
        run.waiting.clear();
        run.cancel.cancel();
    }
}

/// Cancels the review, and gives it a moment to store what it has found.
pub(super) async fn wind_up(backend: &Backend) {
    cancel(backend);
    let deadline = Instant::now() + PATIENCE_AT_SHUTDOWN;
    while backend.state().run.is_some() && Instant::now() < deadline {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

pub(super) fn after_save(backend: &Backend, uri: &Uri) {
    let mut state = backend.state();
    // A file of some other repository may be open too, and that code was never offered for review.
    let real = |uri: &Uri| uri.to_file_path()?.canonicalize().ok();
    let holds =
        |folder: &Uri| real(uri).zip(real(folder)).is_some_and(|(file, folder)| file.starts_with(folder));
    let is_ours = state.locate(uri).is_some_and(|(project, _)| {
        project.is_folder || state.folders.is_empty() || state.folders.iter().any(holds)
    });
    let is_wanted = is_ours && state.reviews_on_save();
    let Some((root, _)) = state.discover(uri).filter(|_| is_wanted) else { return };
    let save = state.saves.entry(root.clone()).or_default();
    *save += 1;
    let (this_save, waiter) = (*save, backend.clone());
    backend.spawn(async move {
        tokio::time::sleep(QUIET_AFTER_SAVE).await;
        let is_the_last = waiter.state().saves[&root] == this_save;
        if is_the_last {
            request(&waiter, vec![Request { root, task: Task::BRANCH, is_quiet: true }]);
        }
    });
}

impl Task {
    const BRANCH: Self = Self::Review { path: String::new(), with_tests: false };
}

impl Request {
    fn answers(&self, other: &Self) -> bool {
        let is_wider =
            self.task == Task::BRANCH && matches!(other.task, Task::Review { with_tests: false, .. });
        self.root == other.root && (is_wider || self.task == other.task)
    }
}

async fn work(backend: Backend) {
    let progress = Arc::new(Progress::begin(&backend).await);
    let mut outcomes = BTreeMap::new();
    loop {
        let (request, is_repeat, cancel) = {
            let mut state = backend.state();
            let run = state.run.as_mut().expect("only this task ends the run");
            let Some((request, is_repeat)) = run.waiting.pop_front() else {
                // Under the lock, so that the next run's start can't overtake this one's end.
                state.run = None;
                return progress.end(overall(&outcomes));
            };
            run.current = Some(request.clone());
            (request, is_repeat, run.cancel.clone())
        };
        let done = AssertUnwindSafe(perform(&backend, &request, &progress, &cancel)).catch_unwind().await;
        let done =
            done.unwrap_or_else(|_| Err(anyhow!("the review crashed; the server's log has the cause")));
        let (outcome, message) = done.unwrap_or_else(|error| (RunState::Failed, format!("{error:#}")));

        let mut state = backend.state();
        if let Some(project) = state.projects.get_mut(&request.root) {
            let caught_up = project.catch_up();
            project.live.clear();
            diagnostics::refresh(project, &progress.outbox);
            caught_up.inspect_err(|error| progress.outbox.error(error)).ok();
        }
        let before = outcomes.insert(request.root, (outcome, message.clone()));
        match outcome {
            _ if is_repeat && before.is_some_and(|(_, said)| said == message) => {}
            RunState::Failed => progress.outbox.show(MessageType::ERROR, &message),
            RunState::Incomplete => progress.outbox.show(MessageType::WARNING, &message),
            _ if !request.is_quiet => progress.outbox.show(MessageType::INFO, &message),
            _ => {}
        }
    }
}

/// From the latest outcome in each repository. With none, it was cancelled before it began.
fn overall(outcomes: &BTreeMap<PathBuf, (RunState, String)>) -> (RunState, String) {
    let Some(worst) = outcomes.values().map(|(state, _)| *state).max() else {
        return (RunState::Cancelled, "Cancelled.".into());
    };
    let said = |(root, (_, message)): (&PathBuf, &(_, String))| match root
        .file_name()
        .filter(|_| outcomes.len() > 1)
    {
        Some(name) => format!("{}: {message}", name.display()),
        None => message.clone(),
    };
    (worst, outcomes.iter().map(said).collect::<Vec<_>>().join(" "))
}

async fn perform(
    backend: &Backend,
    request: &Request,
    progress: &Arc<Progress>,
    cancel: &CancellationToken,
) -> Result<(RunState, String)> {
    let (workspace, config, buffers, branch) = {
        let mut state = backend.state();
        state.attach_the_rest();
        state.catch_up();
        let project = state.projects.get(&request.root).context("the folder has been closed")?;
        (
            project.workspace.clone(),
            state.config(project)?,
            project.unsaved(),
            project.branch().map(str::to_owned),
        )
    };
    let events = events(backend.clone(), request.root.clone(), branch, Arc::clone(progress));
    let started = Instant::now();
    match &request.task {
        Task::Review { path, with_tests } => {
            let paths = if path.is_empty() { Vec::new() } else { vec![path.clone()] };
            let job = Job {
                target: Target { base: None, new: NewSide::WorkTree(buffers), paths, trusted: None },
                testing: if *with_tests { Testing::Run } else { Testing::None },
                ..Job::default()
            };
            let review = workspace.review(job, config, events, cancel).await?;
            progress.outbox.log(format!(
                "{}; {:.1} s",
                report::spend(&review.usage),
                started.elapsed().as_secs_f64()
            ));
            Ok(outcome(&review, Age::Fresh(started.elapsed())))
        }
        Task::Recheck(id) => Ok(match workspace.recheck(id, buffers, config, events, cancel).await? {
            Some(verdict) => (RunState::Complete, verdict),
            None => (RunState::Cancelled, "Cancelled.".into()),
        }),
    }
}

fn outcome(review: &Review, age: Age) -> (RunState, String) {
    let cause = review
        .files_with(FileStatus::Failed)
        .find_map(|file| file.reason.as_ref())
        .filter(|_| !review.cancelled);
    let sentences = [report::headline(review, age)]
        .into_iter()
        .chain(cause.map(|cause| format!("Cause: {cause}.")))
        .chain(review.remarks().cloned());
    let state = match (review.cancelled, review.is_complete()) {
        (true, _) => RunState::Cancelled,
        (_, true) => RunState::Complete,
        (_, false) => RunState::Incomplete,
    };
    (state, sentences.collect::<Vec<_>>().join(" "))
}

fn events(backend: Backend, root: PathBuf, branch: Option<String>, progress: Arc<Progress>) -> Events {
    Arc::new(move |event| {
        progress.report(&event);
        if let Event::Finding(finding) = event
            && let Some(project) = backend
                .state()
                .projects
                .get_mut(&root)
                .filter(|project| project.branch() == branch.as_deref())
        {
            project.live.retain(|other| other.id != finding.id);
            project.live.push(*finding);
            project.has_news = true;
            // Left to the protocol's thread, which then takes a burst of findings as one.
            backend.wake.notify_one();
        }
    })
}
