//! Config keys and string constants that a unit drops, and where else they stand.

use std::sync::{Arc, LazyLock};

use regex::{Regex, RegexBuilder};

use crate::code::{Index, Language, occurrences};
use crate::repo::Side;
use crate::review::excerpt::Excerpt;
use crate::review::source::Source;
use crate::review::unit::Unit;

const SETTINGS_FILES: [&str; 10] =
    ["json", "yaml", "yml", "toml", "ini", "cfg", "conf", "properties", "example", "tfvars"];
const MAX_KEYS: usize = 4;
const MAX_USES: usize = 4;
/// A word that stands in more files is no key of this one.
const MAX_FILES: usize = 30;

static QUOTED: LazyLock<Regex> = LazyLock::new(|| ascii(r#"["'`]([A-Za-z_/-][\w./:-]{2,78}\w)["'`]"#));
static SETTING: LazyLock<Regex> =
    LazyLock::new(|| ascii(r#"^[ \t-]*(?:export )?"?([A-Za-z_][\w.-]{2,78}\w)"?[ \t]*[:=]"#));

fn ascii(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
}

/// Those on removed lines that no added line of the file has.
pub(super) fn dropped(unit: &Unit) -> Vec<String> {
    let pattern = match unit.path().rsplit('.').next() {
        Some(ending) if SETTINGS_FILES.contains(&ending) => &SETTING,
        _ if Language::of(unit.path()).is_some() => &QUOTED,
        _ => return Vec::new(),
    };
    let file = &unit.file;
    let is_back = |key: &str| {
        occurrences(file.new.as_str(), key)
            .any(|at| file.rows[file.row_of(Side::New, file.new.line_at(at))].is_changed())
    };
    let mut keys = Vec::new();
    for (_, [key]) in
        unit.removed_lines().flat_map(|line| pattern.captures_iter(line)).map(|found| found.extract())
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
        // A plain word counts only in quotes, or it would be found in every sentence.
        let is_use = |&at: &usize| {
            !is_plain_word
                || text.as_str()[..at].ends_with(['"', '\''])
                    && text.as_str()[at + key.len()..].starts_with(['"', '\''])
        };
        let line = text.line_at(occurrences(text.as_str(), key).find(is_use)?);
        Some(Excerpt { path: Arc::from(*path), lines: line..line + 1 })
    };
    paths.iter().filter(|_| paths.len() <= MAX_FILES).filter_map(first_use).take(MAX_USES).collect()
}
