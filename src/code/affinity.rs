//! How likely a reference is to mean a definition of the same name, judged without types.

use super::codebase::path_words;
use super::language::Reach;
use super::{Definition, File, Kind, Receiver, Reference, occurrences};
use crate::paths::folder;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Affinity {
    /// Nothing but the name speaks for it.
    Name,
    /// The two files are neighbours, or one imports the other.
    File,
    /// The file that uses it knows of its type or package.
    Known,
    /// The code around the use points to it.
    Likely,
    /// The rules of the language lead to it.
    Plain,
    /// And nothing else can come in between.
    Local,
}

/// `None` if the reference in `from` can't mean the definition in `to`.
pub(super) fn affinity(
    from: &File,
    reference: &Reference,
    to: &File,
    definition: &Definition,
) -> Option<Affinity> {
    let parent = definition.parent.map(|at| &to.outline.definitions[at]);
    let is_in_view =
        from.path == to.path && parent.is_none_or(|parent| parent.lines.contains(&reference.line));
    if parent.is_some_and(|parent| parent.kind == Kind::Function)
        && !is_in_view
        && reference.receiver == Receiver::None
    {
        return None;
    }
    let Some(owner) = definition.owner.as_deref() else {
        return match reference.receiver {
            Receiver::None if is_in_view => Some(Affinity::Local),
            Receiver::None => unqualified(from, reference, to, definition),
            Receiver::Path("crate" | "super") => Some(Affinity::Known),
            // A method of an object literal has no owner with a name.
            Receiver::Dotted(_) | Receiver::Own if parent.is_some() => Some(Affinity::Name),
            // An extension function is imported by its own name.
            Receiver::Dotted(_) if to.language()?.name == "kotlin" => {
                unqualified(from, reference, to, definition)
            }
            Receiver::Path(module) | Receiver::Dotted(module) => through_module(from, module, to),
            Receiver::Own => None,
        };
    };
    let is_ours = || {
        from.outline
            .enclosing(reference.line)
            .any(|it| it.name == owner || it.owner.as_deref() == Some(owner))
    };
    let knows_owner = || has(from.text.as_str(), owner);
    match reference.receiver {
        Receiver::None if from.language()?.reach == Reach::Imports => {
            (is_in_view && !reference.looks_local()).then_some(Affinity::Known)
        }
        Receiver::None | Receiver::Own if is_ours() => {
            Some(if from.path == to.path { Affinity::Local } else { Affinity::Likely })
        }
        // It may be inherited, or in a namespace that the file opens.
        Receiver::None => {
            (!is_taken_for_a_local(from, reference, definition) && knows_owner()).then_some(Affinity::Known)
        }
        Receiver::Own => Some(if knows_owner() { Affinity::Known } else { Affinity::Name }),
        Receiver::Path(name) | Receiver::Dotted(name) if name == owner => {
            Some(if from.path == to.path { Affinity::Local } else { Affinity::Plain })
        }
        Receiver::Path(_) => None,
        Receiver::Dotted(value) => Some(member(from, reference, value, to, owner)),
    }
}

/// A bare name, and a definition at the top of another file.
fn unqualified(from: &File, reference: &Reference, to: &File, definition: &Definition) -> Option<Affinity> {
    if let Some((_, statement)) = from.import_of(reference.name) {
        return imported(statement, &to.path);
    }
    let is_neighbour = folder(&from.path) == folder(&to.path);
    let by_wildcard =
        || from.imports().filter(|(_, it)| it.contains('*')).find_map(|(_, it)| imported(it, &to.path));
    match from.language()?.reach {
        Reach::Folder if is_neighbour => Some(Affinity::Plain),
        _ if reference.is_macro => Some(Affinity::Known),
        _ if is_taken_for_a_local(from, reference, definition) && definition.kind != Kind::Type => None,
        Reach::Everything if is_imported(from, &to.path) || is_neighbour => Some(Affinity::Likely),
        Reach::Everything => Some(Affinity::Known),
        Reach::Imports | Reach::Folder => by_wildcard().map(|_| Affinity::Known),
    }
}

/// Ruby calls with no parentheses, and C hands functions on by name.
fn is_taken_for_a_local(from: &File, reference: &Reference, definition: &Definition) -> bool {
    let needs_no_import = from.language().is_some_and(|it| it.reach == Reach::Everything);
    reference.looks_local()
        && !(needs_no_import && definition.kind == Kind::Function && reference.name.contains('_'))
}

fn through_module(from: &File, module: &str, to: &File) -> Option<Affinity> {
    let is_named = path_words(&to.path).rev().take(2).any(|word| word == module);
    let statement = from.import_of(module).map(|(_, statement)| statement);
    // Go's standard packages are the ones with no host in their path.
    if from.language()?.name == "go" && statement.is_some_and(|it| it.contains(&format!("\"{module}\""))) {
        return None;
    }
    let by_import = statement.filter(|it| !module.starts_with(char::is_uppercase) || it.contains("* as"));
    if is_named {
        Some(Affinity::Plain)
    } else {
        imported(by_import?, &to.path).map(|it| it.min(Affinity::Known))
    }
}

/// `value.name`, and a member of `owner`.
fn member(from: &File, reference: &Reference, value: &str, to: &File, owner: &str) -> Affinity {
    let squeeze = |word: &str| word.replace('_', "").to_lowercase();
    let is_named_after = value.len() > 2 && squeeze(owner).contains(&squeeze(value));
    let around = from.outline.enclosing(reference.line).find(|it| it.kind == Kind::Function);
    let mut lines = occurrences(from.text.as_str(), owner).map(|at| from.text.line_at(at)).peekable();
    let knows_owner = lines.peek().is_some();
    // As in `cart: Cart` or `cart = Cart()`.
    let is_typed = !value.is_empty() && lines.any(|line| has(from.text.line(line), value));
    if is_typed && is_named_after {
        Affinity::Plain
    } else if is_typed
        || is_named_after
        || around.is_some_and(|it| has(from.text.slice(it.lines.clone()), owner))
    {
        Affinity::Likely
    } else if knows_owner {
        Affinity::Known
    } else if is_imported(from, &to.path) || folder(&from.path) == folder(&to.path) {
        Affinity::File
    } else {
        Affinity::Name
    }
}

/// Whether an import statement may bring something from `path`.
pub(super) fn imported(statement: &str, path: &str) -> Option<Affinity> {
    let mut words = path_words(path).rev();
    let is_relative = || {
        ["from .", "'.", "\".", "crate::", "super::", "self::", "@/", "~/"]
            .iter()
            .any(|mark| statement.contains(mark))
    };
    if words.next().is_some_and(|last| has(statement, last)) {
        Some(Affinity::Plain)
    } else if words.any(|word| {
        statement.contains(word) || word.contains('-') && statement.contains(&word.replace('-', "_"))
    }) {
        Some(Affinity::Likely)
    } else {
        // A module of this repository may hand on what another defines.
        // So may one of its packages or crates, under a name that no path shows.
        let may_be_ours = statement.contains('@') || statement.contains("::") && !statement.contains("std::");
        is_relative().then_some(Affinity::Known).or(may_be_ours.then_some(Affinity::File))
    }
}

/// Whether an import of `from` names the file or, in a language of packages, its folder.
pub(super) fn is_imported(from: &File, path: &str) -> bool {
    let depth = if from.language().is_some_and(|it| it.reach == Reach::Folder) { 2 } else { 1 };
    path_words(path).rev().take(depth).any(|word| from.import_of(word).is_some())
}

fn has(text: &str, word: &str) -> bool {
    occurrences(text, word).next().is_some()
}
