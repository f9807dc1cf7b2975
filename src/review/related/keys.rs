//! Config keys and string constants that a unit drops, and where else they stand.

use std::sync::{Arc, LazyLock};

use regex::{Regex, RegexBuilder};

use crate::code::{File, Index, Language, occurrences};
use crate::repo::Side;
use crate::review::excerpt::Excerpt;
use crate::review::source::Source;
use crate::review::unit::Unit;

const SETTINGS_FILES: [&str; 10] =
    ["json", "yaml", "yml", "toml", "ini", "cfg", "conf", "properties", "example", "tfvars"];
const MAX_KEYS: usize = 4;
const MAX_USES: usize = 4;
/// A longer line is a bundle's.
const MAX_LINE_BYTES: usize = 400;
/// A word that stands in more files is no key of this one.
const MAX_FILES: usize = 30;

static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| ascii(r#"(?:["'`]|\benv\.)([A-Za-z_/-][\w./:-]{2,78}\w)(?:["'`,;)]| [|?]|$)"#));
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| ascii(r#"^\s*(import\b|#include|\} from )|^\t(\w+ )?"[\w./-]+"$|require\("#));
static SETTING: LazyLock<Regex> =
    LazyLock::new(|| ascii(r#"^[ \t-]*(?:export )?"?([A-Za-z_][\w.-]{2,78}\w)"?[ \t]*[:=]"#));

fn ascii(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
}

/// Those on removed lines that no added line of the file has. What a test drops was never the program's key.
pub(super) fn dropped(unit: &Unit, parsed: Option<&File>) -> Vec<String> {
    if parsed.is_some_and(|file| file.is_test(unit.file.new_line_near(unit.changed[0]))) {
        return Vec::new();
    }
    let pattern = match unit.path() {
        path if is_settings_file(path) => &SETTING,
        path if Language::of(path).is_some() => &QUOTED,
        _ => return Vec::new(),
    };
    let file = &unit.file;
    let is_back = |key: &str| {
        occurrences(file.new.as_str(), key)
            .any(|at| file.rows[file.row_of(Side::New, file.new.line_at(at))].is_changed())
    };
    let mut keys = Vec::new();
    for (_, [key]) in unit
        .removed_lines()
        .filter(|line| !IMPORT.is_match(line))
        .flat_map(|line| pattern.captures_iter(line))
        .map(|found| found.extract())
    {
        if keys.len() < MAX_KEYS && !keys.iter().any(|known| known == key) && !is_back(key) {
            keys.push(key.to_owned());
        }
    }
    keys
}

pub(super) fn uses(index: &Index<Source>, home: &str, key: &str) -> Vec<Excerpt> {
    let source = index.codebase;
    let mut paths: Vec<&str> = index.mentions.of(key).iter().map(|mention| mention.path).collect();
    paths.sort_by_key(|path| (Language::of(path).is_none(), *path != home));
    let is_plain_word = key.bytes().all(|byte| byte.is_ascii_lowercase());
    let first_use = |path: &&str| {
        let text = source.text(path, Side::New)?;
        // A plain word counts only where it is written as a key, or it would be found in every sentence.
        let is_use = |&at: &usize| {
            let (before, after, line) =
                (&text.as_str()[..at], &text.as_str()[at + key.len()..], text.line(text.line_at(at)));
            let is_quoted = before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']);
            let is_setting =
                is_settings_file(path) && SETTING.captures(line).is_some_and(|found| &found[1] == key);
            let is_member = is_settings_file(home) && before.ends_with('.') && !after.starts_with('(');
            line.len() <= MAX_LINE_BYTES && (!is_plain_word || is_quoted || is_setting || is_member)
        };
        let is_comment = |line: &usize| {
            ["//", "#", "*"].iter().any(|mark| text.line(*line).trim_start().starts_with(mark))
        };
        let line = occurrences(text.as_str(), key)
            .filter(is_use)
            .take(MAX_USES)
            .map(|at| text.line_at(at))
            .min_by_key(is_comment)?;
        Some(Excerpt { path: Arc::from(*path), lines: line..line + 1 })
    };
    paths.iter().filter(|_| paths.len() <= MAX_FILES).filter_map(first_use).take(MAX_USES).collect()
}

fn is_settings_file(path: &str) -> bool {
    path.rsplit('.').next().is_some_and(|ending| SETTINGS_FILES.contains(&ending))
}
