//! The first message of each conversation.

use std::collections::BTreeSet;

use super::excerpt::{self, Excerpt, Marks};
use super::source::Source;
use super::unit::Unit;
use super::{Options, Tests};
use crate::finding::{self, Anchor, Dismissal, Finding};
use crate::repo::Side;
use crate::text::{Digest, clip, count, one_line};

pub(super) const FINDER: &str = include_str!("prompts/finder.md");
pub(super) const VERIFIER: &str = include_str!("prompts/verifier.md");

const MAX_LESSONS: usize = 15;
const MAX_INTENT_BYTES: usize = 2_400;
/// Lines shown around a place that a finding cites.
const MARGIN: usize = 6;

pub(super) fn finder(
    source: &Source,
    options: &Options,
    units: &[&Unit],
    dismissed: &[Dismissal],
    with_related: bool,
) -> String {
    let related: Vec<&Excerpt> =
        units.iter().filter(|_| with_related).flat_map(|unit| &unit.related).collect();
    let paths: BTreeSet<&str> = units.iter().map(|unit| unit.path()).collect();
    let others = match source.snapshot.changes.len() - paths.len() {
        0 => String::new(),
        others => {
            format!(" The change also touches {}, which `get_diff` lists.", count(others, "other file"))
        }
    };
    let code = enclose("code", &excerpt::render(source, units, &related, Marks::OfTheUnits));
    let leads: BTreeSet<String> =
        units.iter().flat_map(|unit| &unit.leads).map(|lead| format!("- {lead}\n")).collect();
    let leads = enclose("leads", &leads.into_iter().collect::<String>());
    let before = [
        checklists(options, &paths),
        rules(source, options, &paths),
        lessons(source, dismissed, &paths),
        intent(source),
    ];
    format!(
        "{}{code}{leads}{}Review the marked lines.{others}",
        before.concat(),
        test_output(source, options)
    )
}

/// `units` are those that may cause the finding, and `earlier` the findings that it may repeat.
pub(super) fn verifier(
    source: &Source,
    options: &Options,
    finding: &Finding,
    units: &[&Unit],
    earlier: &[Finding],
    with_related: bool,
) -> String {
    let edits = finding.fix.iter().flat_map(|fix| &fix.edits).map(|edit| &edit.anchor);
    let around = |anchor: &Anchor| {
        let lines = source.text(&anchor.path, Side::New)?.around(&anchor.lines, MARGIN);
        Some(Excerpt { path: anchor.path.as_str().into(), lines })
    };
    let cited: Vec<Excerpt> = [&finding.anchor]
        .into_iter()
        .chain(&finding.evidence)
        .chain(&finding.also_at)
        .chain(edits)
        .filter_map(around)
        .collect();
    let related: Vec<&Excerpt> =
        units.iter().filter(|_| with_related).flat_map(|unit| &unit.related).chain(&cited).collect();
    let paths = units.iter().map(|unit| unit.path()).chain([finding.path()]).collect();
    let code = enclose("code", &excerpt::render(source, units, &related, Marks::All));

    let listed = earlier.iter().map(|other| format!("{}: {}\n", other.id, one_line(&other.title)));
    let compare = if earlier.is_empty() {
        ""
    } else {
        " If it is one of the earlier findings in other words, give that one's id as `same_as`."
    };
    let earlier = enclose("earlier-findings", &listed.collect::<String>());
    let report = enclose("report", &source.masker.mask("", &report(finding)));
    let (rules, tests) = (rules(source, options, &paths), test_output(source, options));
    format!("{rules}{}{code}{tests}{earlier}{report}Judge this report.{compare}", intent(source))
}

fn report(finding: &Finding) -> String {
    let place = |anchor: &Anchor| match anchor.lines.len() {
        0 | 1 => format!("{}:{}", one_line(&anchor.path), anchor.lines.start + 1),
        _ => format!("{}:{}-{}", one_line(&anchor.path), anchor.lines.start + 1, anchor.lines.end),
    };
    let mut lines = vec![
        format!("Title: {}", finding.title),
        match &finding.removed {
            Some(removed) => format!("Place: {} of the base, which the change removes", place(removed)),
            None => format!("Place: {}", place(&finding.anchor)),
        },
        format!("Severity: {}{}", finding.severity, if finding.pre_existing { ", pre-existing" } else { "" }),
    ];
    lines.extend(finding.also_at.iter().map(|anchor| format!("Also at: {}", place(anchor))));
    lines.push(finding.body.clone());
    if finding.stale {
        lines.push("These lines have been edited since the report was written. Confirm it only if the defect is still there.".into());
    }
    for edit in finding.fix.iter().flat_map(|fix| &fix.edits) {
        lines.push(format!("Proposed fix at {}:", place(&edit.anchor)));
        lines.extend(edit.original.iter().map(|line| format!("- {line}")));
        lines.extend(edit.replacement.iter().map(|line| format!("+ {line}")));
    }
    lines.join("\n")
}

fn rules(source: &Source, options: &Options, paths: &BTreeSet<&str>) -> String {
    let files = options.rules.files.iter().filter(|file| paths.iter().any(|path| file.covers(path)));
    let texts = files.map(|file| {
        format!("{}{}\n", excerpt::heading(&file.path, "for its folder and those below"), file.text)
    });
    let focus = options
        .settings
        .focus
        .iter()
        .map(|focus| format!("{}{focus}\n", excerpt::heading("The user's rule", "for this review")));
    enclose("repository-rules", &source.masker.mask("", &texts.chain(focus).collect::<String>()))
}

fn checklists(options: &Options, paths: &BTreeSet<&str>) -> String {
    let applied = options.rules.checklists.iter().filter(|it| paths.iter().any(|path| it.covers(path)));
    let mut lines: Vec<String> = applied
        .map(|it| format!("Typical mistakes in {}: {}\n\n", it.checklist.name, it.checklist.text))
        .collect();
    lines.dedup();
    lines.concat()
}

/// Dismissals in these files, and then those in files of their kind that came with a reason.
fn lessons(source: &Source, dismissed: &[Dismissal], paths: &BTreeSet<&str>) -> String {
    let is_here = |it: &&Dismissal| paths.contains(it.finding.path());
    let is_alike = |it: &&Dismissal| {
        it.reason.is_some()
            && paths.iter().any(|path| path.rsplit('.').next() == it.finding.path().rsplit('.').next())
    };
    let chosen =
        dismissed.iter().filter(is_here).chain(dismissed.iter().filter(|it| !is_here(it) && is_alike(it)));
    let line = |Dismissal { finding, reason }: &Dismissal| {
        let reason =
            reason.as_ref().map(|reason| format!(" Reason: {}", clip(reason, 300))).unwrap_or_default();
        one_line(&format!("- {}: {}.{reason}", finding.path(), finding.title)) + "\n"
    };
    let lines: String =
        chosen.filter(|it| it.finding.source == finding::Source::Model).take(MAX_LESSONS).map(line).collect();
    let lead = if lines.is_empty() {
        ""
    } else {
        "The user dismissed these findings. Don't raise them, or others to which the same reason applies.\n"
    };
    format!("{lead}{}", enclose("dismissed", &source.masker.mask("", &lines)))
}

/// What the tests printed, if they have run.
fn test_output(source: &Source, options: &Options) -> String {
    let output = match &options.tests {
        Some(Tests::Output(output)) => Some(output),
        Some(Tests::Run(run)) => run.peek().and_then(|result| result.as_ref().ok()),
        None => None,
    };
    enclose("test-output", &source.masker.mask("", output.map_or("", String::as_str)))
}

/// The messages share one allowance, so a long branch gives little more than its subject lines.
fn intent(source: &Source) -> String {
    let messages = &source.snapshot.intent;
    let each = MAX_INTENT_BYTES / messages.len().max(1);
    let item = |message: &String| {
        let message = source.masker.mask("", message);
        let subject = message.lines().next().unwrap_or_default();
        let shown = if each < 2 * subject.len() { subject } else { &message };
        format!("- {}\n", clip(shown, each).replace('\n', "\n  "))
    };
    let description = source.masker.mask("", &source.snapshot.description);
    enclose(
        "stated-intent",
        &format!(
            "{}\n\n{}",
            clip(&description, MAX_INTENT_BYTES),
            messages.iter().map(item).collect::<String>()
        ),
    )
}

/// The tag ends in a hash of what it encloses, which therefore can't hold the closing tag.
fn enclose(name: &str, content: &str) -> String {
    let content = content.trim_matches('\n');
    let tag = format!("{name}-{}", &Digest::of([content]).to_string()[..16]);
    if content.is_empty() { String::new() } else { format!("<{tag}>\n{content}\n</{tag}>\n\n") }
}
