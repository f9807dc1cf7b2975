//! The review for a terminal, in the manner of a compiler. It is always styled: the
//! stream that prints it takes the colours out where they aren't wanted.

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Patch, Renderer, Snippet};

use super::{Age, by_reason, dropped, headline, place, qualifiers, spend};
use crate::finding::{Edit, FileStatus, Finding, Review, Severity};
use crate::text::{count, indentation, one_line, printable};

const WIDTH: usize = 100;
/// Skipped files are counted past this many for one reason. Failed ones are all named.
const MAX_SKIPPED_NAMES: usize = 10;
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn text(review: &Review, age: Age) -> String {
    let mut blocks: Vec<String> =
        review.findings.iter().map(|it| finding(it, !review.is_elsewhere)).collect();
    if !review.summary.is_empty() {
        blocks.insert(0, wrap(&review.summary, "", ""));
    }
    if dropped(review).next().is_some() {
        let items = dropped(review)
            .map(|dropped| wrap(&format!("{}: {}", dropped.title, dropped.reason), "  - ", "    "));
        blocks.push(format!("{DIM}Dropped:\n{}{DIM:#}", items.collect::<Vec<_>>().join("\n")));
    }
    let colour = match review.findings.first() {
        None if review.is_complete() => AnsiColor::Green,
        Some(worst) if review.is_complete() && worst.severity != Severity::Blocker => AnsiColor::Yellow,
        _ => AnsiColor::Red,
    };
    let style = colour.on_default().bold();
    let mut ending = vec![format!("{style}{}{style:#}", headline(review, age))];
    ending.extend(unread(review, FileStatus::Failed, "Not reviewed", usize::MAX));
    ending.extend(unread(review, FileStatus::Skipped, "Skipped", MAX_SKIPPED_NAMES));
    ending.extend(review.remarks().map(|note| format!("{BOLD}Note:{BOLD:#} {}", one_line(note))));
    if let Age::Fresh(elapsed) = age {
        let models = (!review.models.is_empty()).then(|| one_line(&review.models.join(", ")));
        let reused = (review.reused > 0)
            .then(|| format!("reused {} of {}", review.reused, count(review.units, "unit")));
        let facts: Vec<String> = [models, reused, Some(spend(&review.usage))].into_iter().flatten().collect();
        ending.push(format!("{DIM}{}; {:.1} s{DIM:#}", facts.join("; "), elapsed.as_secs_f64()));
    }
    blocks.push(ending.join("\n"));
    blocks.join("\n\n") + "\n"
}

fn unread(review: &Review, status: FileStatus, label: &str, most: usize) -> Vec<String> {
    let group = |(reason, paths): (&str, Vec<&str>)| {
        let mut names: Vec<String> = paths.iter().take(most).map(|path| one_line(path)).collect();
        names.extend((paths.len() > most).then(|| format!("and {} more", paths.len() - most)));
        format!("{BOLD}{label}:{BOLD:#} {}\n{}", one_line(reason), wrap(&names.join(", "), "  ", "  "))
    };
    by_reason(review, status).into_iter().map(group).collect()
}

fn finding(finding: &Finding, can_be_fixed_here: bool) -> String {
    let level = match finding.severity {
        Severity::Blocker => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Nit => Level::INFO,
    };
    let source = printable(&finding.snippet);
    let label = [finding.category.to_string().as_str()]
        .into_iter()
        .chain(qualifiers(finding))
        .collect::<Vec<_>>()
        .join(", ");
    let cited = AnnotationKind::Primary
        .span(indentation(&source).len()..source.trim_end().len().max(indentation(&source).len()))
        .label(label);
    let excerpt = Snippet::source(&source)
        .line_start(finding.lines().start + 1)
        .path(one_line(finding.path()))
        .annotation(cited);
    let title =
        level.with_name(finding.severity.to_string()).primary_title(one_line(&finding.title)).id(&finding.id);
    let mut main = title.element(excerpt).element(Level::NOTE.no_name().message(wrap(&finding.body, "", "")));
    for (name, anchors) in [("also at", &finding.also_at), ("evidence", &finding.evidence)] {
        let places: Vec<String> =
            anchors.iter().filter(|anchor| !finding.anchor.contains(anchor)).map(place).collect();
        if !places.is_empty() {
            main = main.element(Level::NOTE.with_name(name).message(wrap(&places.join(", "), "", "")));
        }
    }
    let fix = finding.fix.iter().map(|fix| {
        let title = Level::HELP.secondary_title(if can_be_fixed_here {
            format!("`proofmark fix {}` makes this change", finding.id)
        } else {
            "this change fixes it".into()
        });
        Group::with_title(title).elements(fix.edits.iter().map(patch))
    });
    Renderer::styled().term_width(WIDTH + 40).render(&std::iter::once(main).chain(fix).collect::<Vec<_>>())
}

fn patch(edit: &Edit) -> Snippet<'static, Patch<'static>> {
    let (original, replacement) =
        (printable(&edit.original.join("\n")), printable(&edit.replacement.join("\n")));
    let whole = Patch::new(0..original.len(), replacement);
    Snippet::source(original)
        .line_start(edit.anchor.lines.start + 1)
        .path(one_line(&edit.anchor.path))
        .patch(whole)
}

fn wrap(text: &str, first: &str, rest: &str) -> String {
    let options =
        textwrap::Options::new(WIDTH - 12).initial_indent(first).subsequent_indent(rest).break_words(false);
    let wrapped =
        textwrap::fill(&printable(text), options.word_splitter(textwrap::WordSplitter::NoHyphenation));
    // A CI runner obeys a line of its log that starts with two colons, and `##[` anywhere.
    let defuse = |line: &str| {
        if line.trim_start().starts_with("::") { line.replacen("::", ": :", 1) } else { line.to_owned() }
    };
    wrapped.lines().map(defuse).collect::<Vec<_>>().join("\n").replace("##[", "## [")
}
