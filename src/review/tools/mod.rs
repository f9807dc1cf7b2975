//! What a model is offered. No tool writes anything, and all read the masked snapshot alone.

mod read;
mod report;
mod search;

use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub(super) use report::{Citation, Closing, Decision, Place, Report, Ruling};

use super::memory::Read;
use super::source::Source;
use super::{Options, Tests};
use crate::model::{Tool, Usable, parameters};
use crate::repo::Side;
use crate::text::{Text, clip};

pub(super) const LIST_DIRECTORY: &str = "list_directory";
pub(super) const REPORT_FINDING: &str = "report_finding";
pub(super) const RUN_TESTS: &str = "run_tests";
pub(super) const SUBMIT_REVIEW: &str = "submit_review";
pub(super) const SUBMIT_VERDICT: &str = "submit_verdict";

/// A tool that only reads. The type is its arguments.
trait Reader: DeserializeOwned + JsonSchema {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;

    fn run(&self, source: &Source) -> Result<String, String>;

    /// What the answer rests on, where that is less than its staying the same.
    fn rests_on(&self, _source: &Source) -> Option<Read> {
        None
    }
}

type Run = fn(&Source, &str) -> (Result<String, String>, Option<Read>);

static READERS: LazyLock<[(Tool, Run); 5]> = LazyLock::new(|| {
    fn row<R: Reader>() -> (Tool, Run) {
        let run: Run = |source, arguments| match parse::<R>(arguments) {
            Ok(reader) => (reader.run(source), reader.rests_on(source)),
            Err(error) => (Err(error), None),
        };
        (tool::<R>(R::NAME, R::DESCRIPTION, Usable::ForItsResult), run)
    }
    [
        row::<read::ReadFile>(),
        row::<search::Search>(),
        row::<search::FindSymbol>(),
        row::<read::ListDirectory>(),
        row::<read::GetDiff>(),
    ]
});

pub(super) fn for_finder(options: &Options) -> Arc<[Tool]> {
    #[derive(JsonSchema)]
    struct Nothing {}
    let description = "Run the repository's tests on the changed code. They run once, and may take minutes.";
    let tests = matches!(options.tests, Some(Tests::Run(_)))
        .then(|| tool::<Nothing>(RUN_TESTS, description, Usable::ForItsResult));
    with_readers(tests.into_iter().chain([
        tool::<Report>(REPORT_FINDING, "Report one defect.", Usable::AnyNumberOfTimes),
        tool::<Closing>(SUBMIT_REVIEW, "End the review, after any findings.", Usable::OnceAtTheEnd),
    ]))
}

pub(super) fn for_verifier() -> Arc<[Tool]> {
    static TOOLS: LazyLock<Arc<[Tool]>> = LazyLock::new(|| {
        with_readers([tool::<Ruling>(SUBMIT_VERDICT, "Give your verdict, and end.", Usable::OnceAtTheEnd)])
    });
    Arc::clone(&TOOLS)
}

pub(super) fn is_reader(name: &str) -> bool {
    READERS.iter().any(|(tool, _)| tool.name == name)
}

/// Runs a reading tool. Also gives what a result that used the answer rests on.
pub(super) fn run(source: &Source, name: &str, arguments: &str) -> (Result<String, String>, Read) {
    let reader = READERS.iter().find(|(tool, _)| tool.name == name);
    let (answer, read) = reader.map_or_else(
        || (Err(format!("there is no tool named {name}")), None),
        |(_, run)| run(source, arguments),
    );
    let answer = answer.map(|text| {
        if text.len() > source.max_output_bytes {
            format!(
                "{}\nThe output was cut here; ask for less at a time.",
                clip(&text, source.max_output_bytes)
            )
        } else {
            text
        }
    });
    let read = read.unwrap_or_else(|| Read::answer(name, arguments, &answer));
    (answer, read)
}

pub(super) fn parse<T: DeserializeOwned>(arguments: &str) -> Result<T, String> {
    // A call with no arguments may come with no text at all.
    let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
    serde_json::from_str(arguments).map_err(|error| {
        format!("bad arguments: {}. Call it again as its schema says.", clip(&error.to_string(), 300))
    })
}

/// A path as the snapshot names it, from the ways that models write them.
pub(super) fn path(source: &Source, written: &str) -> String {
    let plain = written.trim_start_matches("./").trim_end_matches('/');
    // A name with a control character in it is shown escaped.
    let escaped = plain
        .contains('\\')
        .then(|| source.snapshot.changes.iter().find(|change| crate::text::one_line(&change.path) == plain));
    escaped.flatten().map_or(if plain == "." { "" } else { plain }, |change| &change.path).to_owned()
}

/// A file's text, or why it can't be had.
pub(super) fn text(source: &Source, path: &str, side: Side) -> Result<Arc<Text>, String> {
    source.text(path, side).ok_or_else(|| {
        let change = source.snapshot.change(path);
        let why = match change.map(|change| (change, &change.unreadable)) {
            _ if source.is_withheld(path) => "is a credential file, and is never shown".into(),
            Some((_, Some(cause))) => format!("is not shown: it is {cause}"),
            Some((change, None)) if change.path != path => format!("was renamed to {}", change.path),
            Some(_) if side == Side::New => "was deleted; its text is on side `old`".into(),
            Some(_) => "is new, and has no side `old`".into(),
            None => "is no text file of this repository. Paths are relative to its root; try `search` or `list_directory`".to_owned(),
        };
        format!("{} {why}", clip(path, 200))
    })
}

fn tool<T: JsonSchema>(name: &'static str, description: &'static str, usable: Usable) -> Tool {
    Tool { name, description, parameters: parameters::<T>(), usable }
}

fn with_readers(own: impl IntoIterator<Item = Tool>) -> Arc<[Tool]> {
    READERS.iter().map(|(tool, _)| tool.clone()).chain(own).collect()
}
