//! The model supplies judgement and the program supplies facts: a report's lines are found
//! by its quotes, and whatever isn't in the snapshot is refused.

use super::source::Source;
use super::tools::{self, Citation, Place, Report};
use crate::checks::MASK;
use crate::code::{occurrences, syntax_errors};
use crate::finding::{self, Anchor, Edit, Finding, Fix};
use crate::repo::Side;
use crate::text::{CUT, Layout, Lines, Text, clip, decode, indentation, overlap};

const MAX_CITED_LINES: usize = 200;
const MAX_PLACES: usize = 30;
/// A piece of a line this short is in too many lines to name one.
const MIN_FRAGMENT: usize = 8;

/// A located finding, and why it lost its fix if it did.
pub(super) fn ground(source: &Source, report: &Report) -> Result<(Finding, Option<String>), String> {
    let cited = report.citation();
    let asked = report.side.unwrap_or_default();
    let other = if asked == Side::New { Side::Old } else { Side::New };
    let found =
        locate(source, &cited, asked).or_else(|error| locate(source, &cited, other).map_err(|_| error))?;
    let found = if found.side == Side::Old { survivor(source, &found).unwrap_or(found) } else { found };
    let Located { path, side, lines, .. } = &found;

    let own = source.anchor(path, *side, lines.clone());
    let (anchor, removed) = match side {
        Side::New => (own, None),
        Side::Old => (source.successor(path, lines.start), Some(own)),
    };
    // Other places come with no quote. If this one was miscounted, those in its file can't be trusted.
    let is_trusted = |place: &&Place| place.path != cited.path || lines.start + 1 == cited.line;
    let elsewhere = |places: &Option<Vec<Place>>| -> Vec<Anchor> {
        let places = places.iter().flatten().filter(is_trusted).take(MAX_PLACES);
        places
            .filter_map(|place| self::place(source, place, None).ok())
            .filter(|place| *place != anchor)
            .collect()
    };
    let (also_at, evidence) = (elsewhere(&report.also_at), elsewhere(&report.evidence));
    let (fix, withheld) = fix(source, report, &found).map_or_else(|why| (None, Some(why)), |fix| (fix, None));
    let finding = Finding {
        id: String::new(),
        title: clip(&report.title.split_whitespace().collect::<Vec<_>>().join(" "), 300).into(),
        body: clip(report.body.trim(), 4_000).into(),
        severity: report.severity,
        category: report.category,
        confidence: report.confidence,
        source: finding::Source::Model,
        verified: false,
        pre_existing: report.pre_existing.unwrap_or_default(),
        snippet: source.snippet(path, *side, lines),
        cause: anchor.path.clone(),
        anchor,
        removed,
        evidence,
        also_at,
        fix,
        stale: false,
        is_mended_by_edit: false,
    };
    Ok((finding, withheld))
}

/// A cited line, which must exist and hold something. One in the base is given as where it is now.
pub(super) fn place(source: &Source, place: &Place, default_side: Option<Side>) -> Result<Anchor, String> {
    let path = tools::path(source, &place.path);
    let is_deleted = source.snapshot.change(&path).is_some_and(|change| change.new.is_none());
    let side = place.side.or(default_side).unwrap_or(if is_deleted { Side::Old } else { Side::New });
    let text = tools::text(source, &path, side)?;
    match place.line.checked_sub(1).filter(|&line| line < text.len() && !text.line(line).trim().is_empty()) {
        Some(line) if side == Side::Old => Ok(source.successor(&path, line)),
        Some(line) => Ok(source.anchor(&path, side, line..line + 1)),
        None => Err(format!("{path} has no code on line {}; cite a line that you have seen", place.line)),
    }
}

struct Located {
    path: String,
    side: Side,
    lines: Lines,
    /// Both ends were found by their quotes.
    is_exact: bool,
}

fn locate(source: &Source, cited: &Citation, side: Side) -> Result<Located, String> {
    let path = tools::path(source, cited.path);
    let text = tools::text(source, &path, side)?;
    let path = source.snapshot.change(&path).map_or(path, |change| change.path.clone());
    let quoted: Vec<&str> = cited.quote.lines().skip_while(|line| line.trim().is_empty()).collect();
    let cited_line = cited.line.saturating_sub(1);
    let (start, is_whole) = quoted.first().and_then(|quote| nearest(&text, quote, cited_line, 0..text.len())).ok_or_else(|| {
        let there = (cited_line < text.len()).then(|| format!(" Line {} reads: {}", cited.line, clip(text.line(cited_line), 200)));
        format!("the quote is not in {path}. Copy one line exactly, or leave the finding out if the code isn't there.{}", there.unwrap_or_default())
    })?;
    let within = start..(start + MAX_CITED_LINES).min(text.len());
    let span = cited.end_line.map_or(quoted.len() - 1, |end| end.saturating_sub(cited.line));
    let expected = start.saturating_add(span).min(within.end - 1);
    let end_quote = cited.end_quote.and_then(|quote| quote.lines().rfind(|line| !line.trim().is_empty()));
    let quotes_all = quoted.len() == span.saturating_add(1)
        && quoted.iter().copied().map(squeeze).eq(text.lines().skip(start).take(quoted.len()).map(squeeze));
    let end = match end_quote {
        Some(quote) => {
            nearest(&text, quote, expected, within).filter(|(_, is_whole)| *is_whole).map(|(line, _)| line)
        }
        None => (span == 0 || quotes_all).then_some(expected),
    };
    Ok(Located { path, side, lines: start..end.unwrap_or(expected) + 1, is_exact: is_whole && end.is_some() })
}

/// The line nearest to `near` that holds the quote, and whether the quote is all of it.
fn nearest(text: &Text, quote: &str, near: usize, within: Lines) -> Option<(usize, bool)> {
    let unnumbered = quote.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    let unmarked = unnumbered.strip_prefix(['+', '-', ':', '|']).unwrap_or(unnumbered);
    [quote, unmarked]
        .into_iter()
        .map(|quote| quote.trim_end_matches(CUT))
        .filter(|quote| !quote.trim().is_empty())
        .find_map(|written| {
            let (quote, indent) = (squeeze(written), indentation(written));
            let candidates = within.clone().filter_map(|line| {
                let (there, squeezed) = (text.line(line), squeeze(text.line(line)));
                let is_whole = squeezed == quote;
                let is_part = (line == near || quote.len() >= MIN_FRAGMENT) && squeezed.contains(&quote);
                // `total += 1` is a part of `subtotal += 10`, and no quote of it.
                let is_as_cited =
                    line == near && (is_whole || occurrences(there, written.trim()).next().is_some());
                let is_indented_otherwise = !indent.is_empty() && indentation(there) != indent;
                (is_whole || is_part).then_some((
                    !is_as_cited,
                    !is_whole,
                    is_indented_otherwise,
                    line.abs_diff(near),
                    line,
                ))
            });
            candidates.min().map(|(_, is_part, .., line)| (line, !is_part))
        })
}

fn squeeze(line: &str) -> String {
    line.split_whitespace().collect()
}

/// Lines of the base that the change leaves alone are lines of the new side.
fn survivor(source: &Source, old: &Located) -> Option<Located> {
    let hunks = source.snapshot.change(&old.path).map_or(&[][..], |change| &change.hunks);
    let is_touched = hunks.iter().any(|hunk| overlap(&hunk.old, &old.lines));
    let start = source.successor(&old.path, old.lines.start).lines.start;
    (!is_touched).then(|| Located {
        path: old.path.clone(),
        side: Side::New,
        lines: start..start + old.lines.len(),
        is_exact: old.is_exact,
    })
}

fn fix(source: &Source, report: &Report, found: &Located) -> Result<Option<Fix>, String> {
    let mut edits = Vec::new();
    edits.extend(
        report.replacement.as_deref().map(|replacement| edit(source, found, replacement)).transpose()?,
    );
    for other in report.other_edits.iter().flatten() {
        let found = locate(source, &other.citation(&report.path), Side::New)?;
        edits.push(edit(source, &found, &other.replacement)?);
    }
    edits.retain(|edit| edit.original != edit.replacement);
    let fix = Fix { edits };
    for (path, edits) in fix.by_file() {
        if edits.windows(2).any(|pair| overlap(&pair[0].0, &pair[1].0)) {
            return Err("its edits overlap".into());
        }
        let before = tools::text(source, path, Side::New)?;
        let after = Layout::new(before.as_str()).apply(&edits);
        let errors = syntax_errors(path, &decode(&after));
        if errors > Some(0) && errors > syntax_errors(path, before.as_str()) {
            return Err(format!("{path} would no longer parse"));
        }
    }
    Ok((!fix.edits.is_empty()).then_some(fix))
}

fn edit(source: &Source, found: &Located, replacement: &str) -> Result<Edit, String> {
    if found.side == Side::Old {
        return Err("removed lines can't be replaced".into());
    }
    if !found.is_exact {
        return Err("its first and last lines must both be quoted whole".into());
    }
    let text = tools::text(source, &found.path, Side::New)?;
    // The model never saw what stands behind these, so it can't have kept it.
    let hides = |code: &str| [MASK, CUT, "\u{fffd}"].iter().any(|stand_in| code.contains(stand_in));
    if hides(replacement) || hides(text.slice(found.lines.clone())) {
        return Err("it touches masked or undecodable text".into());
    }
    if !replacement.is_ascii() && text.as_str().contains('\u{fffd}') {
        return Err("the file is not in UTF-8, so only ASCII can be written to it".into());
    }
    if replacement.contains(|c: char| c.is_control() && !c.is_ascii_whitespace())
        || replacement.replace("\r\n", "").contains('\r')
    {
        return Err("it holds control characters".into());
    }
    Ok(Edit::new(source.anchor(&found.path, Side::New, found.lines.clone()), &text, replacement))
}
