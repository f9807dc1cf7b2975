//! Definitions that the branch removes, renames or gives a new signature, and whose importers it leaves behind.
//!
//! Only what the imports prove is reported. The rest is a lead for the model.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::Alarm;
use crate::code::{Codebase, Definition, Import, Kind, Language, Mentions, Module, Wanted};
use crate::finding::Category;
use crate::paths::{folder, is_within, join, split};
use crate::repo::Change;
use crate::text::{Hunk, indentation, overlap};

/// A changed module, and the names that mean something else now.
struct Suspect<'a> {
    change: &'a Change,
    before: Module,
    names: Vec<String>,
}

/// The files of each side, sorted.
struct Listing<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    /// A deleted file may then be one that is built, and no longer tracked.
    ignores_more: bool,
}

/// `changes` are those to check, and `all` every one of the branch.
pub fn broken_importers(codebase: &impl Codebase, changes: &[&Change], all: &[Change]) -> Vec<Alarm> {
    let suspects: Vec<Suspect> =
        changes.par_iter().filter_map(|change| Suspect::of(codebase, change)).collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    let words: BTreeSet<&str> =
        suspects.iter().map(|suspect| module_word(suspect.change.old_path())).collect();
    let names = suspects.iter().flat_map(|suspect| &suspect.names).map(String::as_str);
    let mentions = Mentions::gather(
        codebase,
        &[],
        &Wanted { everywhere: names.chain(words).collect(), ..Wanted::default() },
    );
    let mut importers = BTreeSet::new();
    for Suspect { change, names, .. } in &suspects {
        // A default import doesn't spell its name, and a module that is gone breaks them all.
        let is_unnamed = is_gone(change) || names.iter().any(|name| name == "default");
        let words = names
            .iter()
            .map(String::as_str)
            .filter(|_| !is_unnamed)
            .chain(is_unnamed.then(|| module_word(change.old_path())));
        importers.extend(
            words
                .flat_map(|word| mentions.of(word))
                .map(|mention| mention.path)
                .filter(|path| Module::resolver(path).is_some()),
        );
    }
    let new = codebase.files();
    let mut old: Vec<&str> = new
        .iter()
        .copied()
        .filter(|path| all.binary_search_by(|it| it.path.as_str().cmp(path)).is_err())
        .collect();
    old.extend(all.iter().filter(|change| change.old.is_some()).map(Change::old_path));
    old.sort_unstable();
    let listing =
        Listing { old, new, ignores_more: all.iter().any(|change| split(&change.path).1 == ".gitignore") };
    let by_path: HashMap<&str, &Suspect> =
        suspects.iter().map(|suspect| (suspect.change.old_path(), suspect)).collect();
    importers
        .par_iter()
        .flat_map_iter(|path| check(codebase, &listing, &by_path, path).unwrap_or_default())
        .collect()
}

impl<'a> Suspect<'a> {
    fn of(codebase: &impl Codebase, change: &'a Change) -> Option<Self> {
        Module::resolver(change.old_path())?;
        let old = change.old.as_ref()?;
        if !is_gone(change) && change.hunks.iter().all(|hunk| leaves_the_interface(codebase, change, hunk)) {
            return None;
        }
        let before = Module::of(change.old_path(), old.as_str())?;
        let after = if is_gone(change) {
            Module::default()
        } else {
            Module::of(&change.path, change.new.as_ref()?.as_str())?
        };
        let differing = before.exports.iter().filter(|(name, was)| {
            after
                .exports
                .get(*name)
                .is_none_or(|now| now.signature.is_some() && now.signature != was.signature)
        });
        let names: Vec<String> = differing.map(|(name, _)| name.clone()).collect();
        (!names.is_empty()).then_some(Self { change, before, names })
    }
}

/// Most hunks are inside a function or only add to a file, and are not worth two more parses.
fn leaves_the_interface(codebase: &impl Codebase, change: &Change, hunk: &Hunk) -> bool {
    let (Some(file), Some(old)) = (codebase.file(&change.path), &change.old) else { return false };
    let around = hunk.new.start.saturating_sub(1)..hunk.new.end + 1;
    let mut functions =
        file.outline.enclosing(hunk.new.start).filter(|it| it.kind == Kind::Function).peekable();
    let is_inside = functions.peek().is_some()
        && old.slice(hunk.old.clone()).lines().all(|line| line.is_empty() || !indentation(line).is_empty());
    let is_in_signature = |it: &Definition| {
        overlap(&it.signature, &hunk.new)
            || it.signature.contains(&around.start) && it.signature.contains(&hunk.new.end)
    };
    (hunk.old.is_empty() || is_inside)
        && !functions
            .any(|it| is_in_signature(it) && !(hunk.old.is_empty() && hunk.new.contains(&it.signature.start)))
}

fn check(
    codebase: &impl Codebase,
    listing: &Listing,
    suspects: &HashMap<&str, &Suspect>,
    path: &str,
) -> Option<Vec<Alarm>> {
    let (module, resolve) = (Module::of(path, codebase.text(path)?.as_str())?, Module::resolver(path)?);
    let mut alarms: Vec<Alarm> = Vec::new();
    for import in
        module.imports.iter().flat_map(|import| [Some(import.clone()), as_submodule(import, path)]).flatten()
    {
        let [was] = &resolve(&import.from, path, &listing.old)[..] else { continue };
        let Some(suspect) = suspects.get(was.as_str()) else { continue };
        let link = Link { path, module: &module, import: &import, suspect };
        match &resolve(&import.from, path, &listing.new)[..] {
            [] if listing.proves_gone(codebase, &link) => alarms.push(link.missing_module()),
            [now] => {
                let after = codebase.text(now).and_then(|text| Module::of(now, text.as_str()));
                alarms.extend(after.into_iter().flat_map(|after| link.broken_names(listing, now, &after)));
            }
            _ => {}
        }
    }
    // The names of one statement all fail for the same reason.
    alarms.dedup_by(|a, b| a.title == b.title && a.title.starts_with("Import of"));
    Some(alarms)
}

/// In Python, `from a import b` may import the module `a.b`.
fn as_submodule(import: &Import, importer: &str) -> Option<Import> {
    let name =
        import.name.as_ref().filter(|_| Language::of(importer).is_some_and(|it| it.name == "python"))?;
    let dot = if import.from.ends_with('.') { "" } else { "." };
    Some(Import { from: format!("{}{dot}{name}", import.from), name: None, ..import.clone() })
}

impl Listing<'_> {
    /// A package may now be installed and not kept here, be built, or hand on the name itself.
    fn proves_gone(&self, codebase: &impl Codebase, link: &Link) -> bool {
        let (was, from) = (link.suspect.change.old_path(), &link.import.from);
        let package = split(was.trim_end_matches("/__init__.py")).0;
        let holds = |folder: &str| self.new.iter().any(|file| is_within(file, folder));
        let Suspect { change, names, .. } = link.suspect;
        let uses = |name: &String| {
            link.import
                .name
                .as_ref()
                .map_or_else(|| !link.module.calls(link.import, Some(name)).is_empty(), |it| it == name)
        };
        let has_a_new_name = module_word(&change.path) != module_word(was) && names.iter().any(uses);
        let is_ours = from.starts_with('.') || from.contains('.') && holds(package) || has_a_new_name;
        // Such as `Button.ios.js`, or the source of a compiled module.
        let stem = was.rsplit_once('.').map_or(was, |(stem, _)| stem);
        let is_built = ["ios.", "android.", "native.", "web.", "pyi", "pyx", "c"].iter().any(|kind| {
            let start = format!("{stem}.{kind}");
            self.new
                .iter()
                .any(|file| file.starts_with(&start) && (kind.ends_with('.') || file.len() == start.len()))
        });
        let is_namespace =
            was.ends_with("__init__.py") && holds(folder(was)) || holds(was.trim_end_matches(".py"));
        let is_handed_on = codebase
            .text(&join(package, "__init__.py"))
            .filter(|_| link.path != join(package, "__init__.py"))
            .is_some_and(|text| {
                Module::of(was, text.as_str()).is_none_or(|it| {
                    it.is_open || link.import.name.is_none() && it.exports.contains_key(module_word(was))
                })
            });
        is_ours && !is_namespace && !is_handed_on && !is_built && !self.ignores_more
    }
}

/// An import of a changed module.
struct Link<'a> {
    path: &'a str,
    module: &'a Module,
    import: &'a Import,
    suspect: &'a Suspect<'a>,
}

impl Link<'_> {
    fn missing_module(&self) -> Alarm {
        let change = self.suspect.change;
        let fate =
            if change.new.is_some() { format!("renames it to {}", change.path) } else { "deletes it".into() };
        let body = format!(
            "The import means {}, and this branch {fate}. Update the import, or keep the file.",
            change.old_path()
        );
        self.alarm(
            self.import.line,
            format!("Import of `{}`, which no longer exists", self.import.from),
            body,
            None,
        )
    }

    /// `now` is the file that the import has come to mean, and `after` what it holds.
    fn broken_names(&self, listing: &Listing, now: &str, after: &Module) -> Vec<Alarm> {
        let (Self { import, suspect, .. }, mut alarms) = (self, Vec::new());
        for name in
            suspect.names.iter().filter(|name| import.name.as_ref().is_none_or(|imported| imported == *name))
        {
            let calls = self.module.calls(import, import.name.is_none().then_some(name));
            let Some(export) = after.exports.get(name) else {
                let is_submodule = now.ends_with("__init__.py")
                    && listing.new.iter().any(|it| it.starts_with(&now.replace("__init__.py", name)));
                let is_strict = import.name.is_some() && !import.is_lenient;
                let lines =
                    if is_strict { vec![import.line] } else { calls.iter().map(|call| call.line).collect() };
                let body = format!(
                    "This branch removes or renames `{name}`, but this line still uses it, and now fails. Update it, or keep the old name."
                );
                let alarm =
                    |line| self.alarm(line, format!("`{name}` is no longer in {now}"), body.clone(), None);
                alarms.extend(lines.into_iter().filter(|_| !after.is_open && !is_submodule).map(alarm));
                continue;
            };
            let (Some(old), Some(new)) = (&suspect.before.exports[name].signature, &export.signature) else {
                continue;
            };
            for call in calls {
                if let Some(why) = call
                    .arguments
                    .as_ref()
                    .filter(|it| old.refuses(it).is_none())
                    .and_then(|it| new.refuses(it))
                {
                    let body = format!(
                        "This branch changes the signature of `{name}` in {now}. The call {why}. Update the call, or keep the old signature working."
                    );
                    let definition = (now == suspect.change.path).then_some(export.line);
                    alarms.push(self.alarm(
                        call.line,
                        format!("The call no longer fits `{name}`"),
                        body,
                        definition,
                    ));
                }
            }
        }
        alarms
    }

    fn alarm(&self, line: usize, title: String, body: String, cause_line: Option<usize>) -> Alarm {
        let cause = (self.suspect.change.path.clone(), cause_line);
        Alarm {
            path: self.path.into(),
            lines: line..line + 1,
            category: Category::Regression,
            title,
            body,
            cause,
        }
    }
}

fn is_gone(change: &Change) -> bool {
    change.new.is_none() || change.renamed_from.is_some()
}

/// The word that any import of a module holds.
fn module_word(path: &str) -> &str {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    split(stem.trim_end_matches("/index").trim_end_matches("/__init__")).1
}
