//! From a use to its definition, and from a definition to its uses. Only the likeliest files are parsed.

use std::cmp::Reverse;

use super::affinity::{Affinity, affinity, imported, is_imported};
use super::codebase::{distance, is_test_path, path_words};
use super::mentions::{Look, Mention, Mentions};
use super::{Codebase, Definition, File, Kind, Language, Receiver, Reference, Symbol, occurrences};
use crate::paths::folder;

/// Files parsed in search of one definition.
const MAX_HOMES: usize = 4;
/// Uses of one name that are weighed in one file.
const MAX_USES_IN_A_FILE: usize = 40;
const MAX_FILES_OF_A_RARE_NAME: usize = 8;
/// Members that nearly always belong to a standard library, whatever else has their name.
const COMMON_MEMBERS: &str = "add append as_bytes as_ref as_str clear clone close collect contains default equals error Error extend filter find \
    first format from get Get has index insert into into_iter is_empty items iter join keys last len length map next pop push read \
    remove replace set size split String to_string toString update value values write";

pub struct Index<'a, C> {
    pub codebase: &'a C,
    pub mentions: Mentions<'a>,
}

/// A line that uses a definition.
#[derive(Debug, Clone)]
pub struct Use {
    pub file: File,
    pub line: usize,
    pub affinity: Affinity,
    pub is_call: bool,
}

impl<C: Codebase> Index<'_, C> {
    /// The definitions of a name, in the files that look most as if they hold one.
    pub fn named(&self, name: &str) -> Vec<Symbol> {
        let mut homes: Vec<&Mention> =
            self.mentions.of(name).iter().filter(|it| it.look != Look::Use).collect();
        homes.sort_by_key(|it| (is_test_path(it.path), Reverse(it.look)));
        let files = homes.into_iter().take(5 * MAX_HOMES).filter_map(|it| self.codebase.file(it.path));
        files.flat_map(|file| Symbol::such_that(&file, |it| it.name == name).collect::<Vec<_>>()).collect()
    }

    /// What a reference in `from` may mean, the likeliest first.
    pub fn definitions(&self, from: &File, reference: &Reference) -> Vec<(Affinity, Symbol)> {
        let floor = if is_common(reference) { Affinity::Likely } else { self.floor(reference.name, 3) };
        let mut found: Vec<(Affinity, Symbol)> = Vec::new();
        let others = std::iter::once_with(|| self.homes(from, reference))
            .flatten()
            .filter_map(|path| self.codebase.file(path));
        for file in std::iter::once(from.clone()).chain(others) {
            let is_hidden_test = |it: &Definition| {
                !is_test_path(&file.path) && file.is_test(it.signature.start) && file.path != from.path
            };
            for symbol in Symbol::such_that(&file, |it| it.name == reference.name && !is_hidden_test(it)) {
                let is_visible = file.path == from.path || symbol.is_visible_in(&from.path);
                let affinity = affinity(from, reference, &file, symbol.definition())
                    .filter(|it| is_visible && *it >= floor);
                found.extend(affinity.map(|affinity| (affinity, symbol)));
            }
            // A declaration in a header is plain too, but the body is worth looking on for.
            if found.iter().any(|(affinity, symbol)| *affinity >= Affinity::Plain && !symbol.is_declaration())
            {
                break;
            }
        }
        found.sort_by_key(|(affinity, symbol)| {
            (
                Reverse(*affinity),
                reference.is_call && symbol.definition().kind == Kind::Value,
                symbol.arity() != reference.arity,
            )
        });
        found
    }

    /// The least affinity that is worth anything. A name alone says little once more than `most` files define it.
    pub fn floor(&self, name: &str, most: usize) -> Affinity {
        let homes =
            self.mentions.of(name).iter().filter(|it| it.look == Look::Definition && !is_test_path(it.path));
        if homes.count() > most { Affinity::File } else { Affinity::Name }
    }

    /// The other definitions that must keep in step with a function: its prototype, its interface, its implementations.
    pub fn counterparts(&self, symbol: &Symbol) -> Vec<Symbol> {
        let (home, Definition { name, owner, name_at, .. }) = (&symbol.file, symbol.definition());
        let mut homes: Vec<&Mention> = self
            .mentions
            .of(name)
            .iter()
            .filter(|it| it.look != Look::Use && is_kin(&home.path, it.path))
            .collect();
        homes.sort_by_cached_key(|it| {
            let knows_owner =
                owner.as_ref().is_some_and(|owner| self.mentions.look(owner, it.path).is_some());
            (is_test_path(it.path), !knows_owner, !is_imported(home, it.path), distance(&home.path, it.path))
        });
        let extends = |child: &Symbol, parent: &Symbol| {
            let header =
                child.parent().map(|it| it.file.text.slice(it.definition().signature.clone()).to_owned());
            header
                .zip(parent.definition().owner.as_ref())
                .is_some_and(|(header, name)| occurrences(&header, name).next().is_some())
        };
        let is_counterpart = |other: &Symbol| {
            let has_its_owner = other.definition().owner == *owner;
            match home.language().map_or("", |it| it.family) {
                _ if other.file.path == home.path
                    && (other.definition().name_at == *name_at || has_its_owner) =>
                {
                    false
                }
                "go" => {
                    other.is_declaration() != symbol.is_declaration()
                        && owner.is_some()
                        && other.definition().owner.is_some()
                }
                "c" if has_its_owner => other.is_declaration() != symbol.is_declaration(),
                _ => !has_its_owner && (extends(other, symbol) || extends(symbol, other)),
            }
        };
        let files = homes.into_iter().take(MAX_HOMES).filter_map(|it| self.codebase.file(it.path));
        let namesakes =
            files.flat_map(|file| Symbol::such_that(&file, |it| it.name == *name).collect::<Vec<_>>());
        namesakes.filter(is_counterpart).take(3).collect()
    }

    /// The other files that may define what a reference means, the likeliest first.
    fn homes(&self, from: &File, reference: &Reference) -> Vec<&str> {
        let least = if reference.looks_local() && from.import_of(reference.name).is_none() {
            Look::Definition
        } else {
            Look::Either
        };
        let only_here =
            reference.receiver == Receiver::None && from.language().is_some_and(|it| it.family == "go");
        let is_eligible = |it: &&Mention| {
            it.look >= least
                && it.path != &*from.path
                && is_kin(&from.path, it.path)
                && (!is_test_path(it.path) || is_test_path(&from.path))
                && (!only_here || folder(it.path) == folder(&from.path))
        };
        let mut homes: Vec<&Mention> = self
            .mentions
            .of(reference.name)
            .iter()
            .filter(|_| reference.may_be_foreign(from))
            .filter(is_eligible)
            .collect();
        let qualifier = match reference.receiver {
            Receiver::Path(word) | Receiver::Dotted(word) => word,
            Receiver::None | Receiver::Own => "",
        };
        let holds_qualifier = |path: &str| {
            self.mentions.look(qualifier, path) == Some(Look::Definition)
                || path_words(path).any(|word| word == qualifier)
        };
        match reference.receiver {
            Receiver::Path("crate" | "super" | "") | Receiver::None | Receiver::Own => {}
            Receiver::Path(_) => homes.retain(|it| {
                holds_qualifier(it.path)
                    || qualifier.starts_with(char::is_lowercase) && is_imported(from, it.path)
            }),
            Receiver::Dotted(_) => homes
                .retain(|it| !is_common(reference) || holds_qualifier(it.path) || is_imported(from, it.path)),
        }
        // Where a keyword marks definitions, a line that lacks it is not worth a parse.
        let is_marked = reference.is_call && from.language().is_some_and(|it| it.marks_functions);
        if is_marked
            && (from.import_of(reference.name).is_none()
                || homes.iter().any(|it| it.look == Look::Definition))
        {
            homes.retain(|it| it.look == Look::Definition);
        }
        homes.sort_by_cached_key(|it| {
            let hints = 2 * u8::from(holds_qualifier(it.path))
                + 2 * u8::from(is_imported(from, it.path))
                + 3 * u8::from(it.look == Look::Definition);
            (Reverse(hints), distance(&from.path, it.path))
        });
        homes.into_iter().take(MAX_HOMES).map(|it| it.path).collect()
    }

    /// Uses of a symbol, the likeliest first. Files are parsed until `enough` are found, but no more than `most`.
    pub fn uses(&self, symbol: &Symbol, in_tests: bool, enough: usize, most: usize) -> Vec<Use> {
        let (home, definition) = (&symbol.file, symbol.definition());
        let all = self.mentions.of(&definition.name);
        let knows_owner = |path: &str| {
            definition.owner.as_ref().is_none_or(|owner| self.mentions.look(owner, path).is_some())
        };
        let is_eligible = |it: &&Mention| {
            // Of a name that stands everywhere, most uses are some other type's.
            let is_plausible = knows_owner(it.path)
                || all.len() <= MAX_FILES_OF_A_RARE_NAME
                || distance(&home.path, it.path) == 1;
            it.path == &*home.path
                || is_kin(&home.path, it.path)
                    && is_test_path(it.path) == in_tests
                    && is_plausible
                    && symbol.is_visible_in(it.path)
        };
        let mut files: Vec<&Mention> = all.iter().filter(|it| it.is_used).filter(is_eligible).collect();
        files.sort_by_cached_key(|it| {
            let is_namesake = path_words(&home.path).next_back().is_some_and(|stem| it.path.contains(stem));
            (
                it.path != &*home.path,
                !knows_owner(it.path),
                it.look == Look::Definition,
                !is_namesake,
                distance(&home.path, it.path),
            )
        });
        let mut uses: Vec<Use> = Vec::new();
        for file in files.into_iter().take(most).filter_map(|it| self.codebase.file(it.path)) {
            let leads_to = |path: &str| {
                file.import_of(&definition.name).and_then(|(_, statement)| imported(statement, path))
                    == Some(Affinity::Plain)
            };
            if definition.owner.is_none()
                && !leads_to(&home.path)
                && all.iter().any(|it| it.look == Look::Definition && leads_to(it.path))
            {
                continue;
            }
            uses.extend(uses_in(&file, symbol).into_iter().filter(|it| file.is_test(it.line) == in_tests));
            if uses.iter().filter(|it| it.affinity >= Affinity::Likely).count() >= enough {
                break;
            }
        }
        uses.sort_by_key(|it| (Reverse(it.affinity.min(Affinity::Plain)), !it.is_call));
        uses
    }
}

fn uses_in(file: &File, symbol: &Symbol) -> Vec<Use> {
    let definition = symbol.definition();
    let namesakes: Vec<Symbol> = Symbol::such_that(file, |it| it.name == definition.name).collect();
    // A removed definition comes with the text of the base, in which it alone stands.
    let is_home = std::sync::Arc::ptr_eq(&file.text, &symbol.file.text);
    let aliases = file.aliases().filter(|(name, _)| *name == definition.name).map(|(_, alias)| alias);
    let spellings = aliases.chain([definition.name.as_str()]);
    let offsets =
        spellings.flat_map(|word| occurrences(file.text.as_str(), word).map(move |at| (at, word))).filter(
            |&(at, _)| file.outline.is_code(at) && namesakes.iter().all(|it| it.definition().name_at != at),
        );
    let weigh = |reference: Reference| {
        let is_recursion =
            is_home && definition.kind == Kind::Function && definition.lines.contains(&reference.line);
        let ours = affinity(file, &reference, &symbol.file, definition).filter(|it| {
            !is_recursion
                && !file.is_import(reference.line)
                && (*it >= Affinity::Known || !is_common(&reference))
        })?;
        let is_shadowed = namesakes.iter().any(|other| {
            !other.is_declaration() && affinity(file, &reference, file, other.definition()) > Some(ours)
        });
        (!is_shadowed).then(|| Use {
            file: file.clone(),
            line: reference.line,
            affinity: ours,
            is_call: reference.is_call,
        })
    };
    offsets
        .take(MAX_USES_IN_A_FILE)
        .map(|(at, word)| Reference::at(file, at, word).unaliased(file))
        .filter_map(weigh)
        .collect()
}

fn is_common(reference: &Reference) -> bool {
    matches!(reference.receiver, Receiver::Dotted(_))
        && COMMON_MEMBERS.split(' ').any(|it| it == reference.name)
}

fn is_kin(a: &str, b: &str) -> bool {
    Language::of(a).map(|it| it.family) == Language::of(b).map(|it| it.family)
}
