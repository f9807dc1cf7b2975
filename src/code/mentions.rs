//! Which files mention which names, from one pass over their bytes. It decides what is worth parsing.

use std::collections::{BTreeSet, HashMap, HashSet};

use aho_corasick::{AhoCorasick, MatchKind};

use super::codebase::path_words;
use super::{Codebase, File, Language, is_word_byte, words};
use crate::paths::folder;

/// A search for hundreds of names is several times slower than one for a few, so in a large
/// repository most are sought only in so many of the nearest files.
const NEAR_FILES: usize = 1_500;
/// How far along its line a name's surroundings are read.
const REACH: usize = 160;

/// The names to look for, by how far.
#[derive(Debug, Default)]
pub struct Wanted<'a> {
    pub nearby: BTreeSet<&'a str>,
    /// Further off only if nothing nearby uses them.
    pub until_used: BTreeSet<&'a str>,
    pub everywhere: BTreeSet<&'a str>,
    /// In files of any kind, and not only those of the same languages.
    pub keys: BTreeSet<&'a str>,
}

#[derive(Debug, Default)]
pub struct Mentions<'a> {
    /// The files of each name are sorted by path.
    by_name: HashMap<&'a str, Vec<Mention<'a>>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Mention<'a> {
    pub path: &'a str,
    /// The most that any of the file's lines looks like a definition of the name.
    pub look: Look,
    pub is_used: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    Use,
    Either,
    Definition,
}

impl<'a> Mentions<'a> {
    /// Looks around the `origins`. With none, every file is near.
    pub fn gather(codebase: &'a impl Codebase, origins: &[File], wanted: &Wanted<'a>) -> Self {
        let mut mentions = Self::default();
        let all: BTreeSet<&str> = [&wanted.nearby, &wanted.until_used, &wanted.everywhere, &wanted.keys]
            .into_iter()
            .flatten()
            .copied()
            .collect();
        if all.is_empty() {
            return mentions;
        }
        let families: HashSet<&str> = origins.iter().filter_map(File::language).map(|it| it.family).collect();
        let is_kin = |path: &&str| {
            Language::of(path).is_some_and(|it| origins.is_empty() || families.contains(it.family))
        };
        let (mut kin, others): (Vec<&str>, Vec<&str>) = codebase.files().into_iter().partition(is_kin);
        let near = if origins.is_empty() { kin.len() } else { kin.len().min(NEAR_FILES) };
        if near < kin.len() {
            sort_by_nearness(&mut kin, origins);
        }
        mentions.scan(codebase, &kin[..near], all);
        let unused = wanted.until_used.iter().filter(|name| !mentions.of(name).iter().any(|it| it.is_used));
        let afar: BTreeSet<&str> = unused.chain(&wanted.everywhere).chain(&wanted.keys).copied().collect();
        mentions.scan(codebase, &kin[near..], afar);
        mentions.scan(codebase, &others, wanted.keys.clone());
        for files in mentions.by_name.values_mut() {
            files.sort_by_key(|mention| mention.path);
        }
        mentions
    }

    pub fn of(&self, name: &str) -> &[Mention<'a>] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn look(&self, name: &str, path: &str) -> Option<Look> {
        let files = self.of(name);
        Some(files[files.binary_search_by_key(&path, |mention| mention.path).ok()?].look)
    }

    fn scan(&mut self, codebase: &impl Codebase, paths: &[&'a str], names: BTreeSet<&'a str>) {
        let names: Vec<&str> = names.into_iter().collect();
        if names.is_empty() || paths.is_empty() {
            return;
        }
        let searcher = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(&names)
            .expect("names are short");
        let files = codebase.scan(paths, |path, bytes| {
            let mut found = HashMap::new();
            for hit in searcher.find_iter(bytes) {
                let (before, after) = (&bytes[..hit.start()], &bytes[hit.end()..]);
                if !before.last().is_some_and(|&byte| is_word_byte(byte))
                    && !after.first().is_some_and(|&byte| is_word_byte(byte))
                {
                    let mention = found.entry(hit.pattern().as_usize()).or_insert(Mention {
                        path,
                        look: Look::Use,
                        is_used: false,
                    });
                    if mention.look != Look::Definition || !mention.is_used {
                        let look = look(before, after);
                        mention.look = mention.look.max(look);
                        mention.is_used |= look != Look::Definition;
                    }
                }
            }
            (!found.is_empty()).then_some(found)
        });
        for (name, mention) in files.into_iter().flatten() {
            self.by_name.entry(names[name]).or_default().push(mention);
        }
    }
}

/// First the files that an origin seems to import, then by the folders between them and an origin.
fn sort_by_nearness(paths: &mut [&str], origins: &[File]) {
    let imported: HashSet<&str> = origins
        .iter()
        .flat_map(File::imports)
        .flat_map(|(_, statement)| words(statement))
        .map(|(_, word)| word)
        .collect();
    let mut climbs = HashMap::<&str, usize>::new();
    for origin in origins {
        for (steps, above) in folders_up(&origin.path).enumerate() {
            climbs.entry(above).and_modify(|least| *least = steps.min(*least)).or_insert(steps);
        }
    }
    paths.sort_by_cached_key(|path| {
        let steps = folders_up(path).enumerate().find_map(|(down, above)| Some(down + climbs.get(above)?));
        let is_imported = path_words(path).rev().take(2).all(|word| imported.contains(word));
        (steps != Some(0) && !is_imported, steps)
    });
}

fn folders_up(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |above| (!above.is_empty()).then(|| folder(above)))
}

/// The names that a line looks as if it defines.
pub fn may_define(line: &str) -> impl Iterator<Item = &str> {
    let bytes = line.as_bytes();
    words(line)
        .filter(|(at, word)| look(&bytes[..*at], &bytes[at + word.len()..]) != Look::Use)
        .map(|(_, word)| word)
}

/// Guesses from a name's line, in any of our languages, whether it is defined there.
fn look(before: &[u8], after: &[u8]) -> Look {
    let before = &before[before.len().saturating_sub(REACH)..];
    let line = &before[memchr::memrchr(b'\n', before).map_or(0, |at| at + 1)..];
    let after = &after[..after.len().min(REACH)];
    let rest = after[..memchr::memchr(b'\n', after).unwrap_or(after.len())].trim_ascii();
    let (lead, next) = (line.trim_ascii(), rest.first().copied().unwrap_or(b'\n'));
    if [&b"//"[..], b"/*", b"* ", b"# "].iter().any(|mark| lead.starts_with(mark)) {
        return Look::Use;
    }
    // A method of a TypeScript interface ends so too, after its type.
    let is_statement = rest.ends_with(b";") && memchr::memmem::find(rest, b"): ").is_none();
    match &lead[lead.iter().rposition(|&byte| !is_word_byte(byte)).map_or(0, |at| at + 1)..] {
        b"def" | b"fn" | b"func" | b"function" | b"fun" | b"class" | b"trait" | b"interface" | b"type"
        | b"object" | b"record" | b"module" | b"define" | b"val" | b"typealias" => Look::Definition,
        b"struct" | b"enum" | b"union"
            if b"{<(:;\n".contains(&next) || rest.ends_with(b"{") && !rest.contains(&b'(') =>
        {
            Look::Definition
        }
        b"const" | b"static" | b"let" | b"var" if b"=:".contains(&next) && !line[0].is_ascii_whitespace() => {
            Look::Definition
        }
        b"return" | b"new" | b"await" | b"if" | b"else" | b"in" | b"struct" | b"let" | b"import" => Look::Use,
        _ if lead.ends_with(b"macro_rules!") || lead.ends_with(b"def self.") => Look::Definition,
        _ if lead.ends_with(b".")
            && memchr::memmem::find(lead, b"fun ").is_some()
            && !lead.contains(&b'(') =>
        {
            Look::Definition
        }
        _ if lead.starts_with(b"func (") && lead.ends_with(b")") && next == b'(' => Look::Definition,
        _ if lead.ends_with(b"exports.") || lead.ends_with(b"prototype.") => Look::Either,
        _ if matches!(lead, b"self." | b"this.") && b"=:".contains(&next) => Look::Either,
        _ if lead.iter().any(|byte| b"=.\"'".contains(byte)) || lead.ends_with(b"->") => Look::Use,
        _ if lead.contains(&b'(') && !lead.starts_with(b"pub(") || lead.ends_with(b",") => Look::Use,
        _ if lead.ends_with(b"::") && line[0].is_ascii_whitespace() => Look::Use,
        _ if next == b'(' && lead.is_empty() && is_statement => Look::Use,
        _ if b"(<:=;,?{[\n".contains(&next) || lead.is_empty() && (is_word_byte(next) || next == b'*') => {
            Look::Either
        }
        _ => Look::Use,
    }
}
