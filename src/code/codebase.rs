//! The files in which names are looked up.

use std::sync::Arc;

use super::{Language, Outline, occurrences, words};
use crate::paths::folder;
use crate::text::{Lines, Text};

pub trait Codebase: Sync {
    /// Sorted.
    fn files(&self) -> Vec<&str>;

    /// Runs `look` over the raw bytes of files, in parallel and in order.
    fn scan<'a, T: Send>(
        &self,
        paths: &[&'a str],
        look: impl Fn(&'a str, &[u8]) -> Option<T> + Sync,
    ) -> Vec<T>;

    fn text(&self, path: &str) -> Option<Arc<Text>>;

    fn file(&self, path: &str) -> Option<File>;
}

/// A parsed file. One with no grammar has an empty outline.
#[derive(Debug, Clone)]
pub struct File {
    pub path: Arc<str>,
    pub text: Arc<Text>,
    pub outline: Arc<Outline>,
}

impl File {
    pub fn language(&self) -> Option<&'static Language> {
        Language::of(&self.path)
    }

    /// The import statements, each with its text.
    pub fn imports(&self) -> impl Iterator<Item = (&Lines, &str)> {
        self.outline.imports.iter().map(|lines| (lines, self.text.slice(lines.clone())))
    }

    pub fn import_of(&self, name: &str) -> Option<(&Lines, &str)> {
        self.imports().find(|(_, statement)| occurrences(statement, name).next().is_some())
    }

    /// Each name that is imported `as` another, with that other.
    pub(super) fn aliases(&self) -> impl Iterator<Item = (&str, &str)> {
        self.imports().flat_map(|(_, statement)| {
            let pair =
                |(at, _)| Some((words(&statement[..at]).last()?.1, words(&statement[at + 4..]).next()?.1));
            statement
                .match_indices(" as ")
                .filter(|(at, _)| !statement[..*at].ends_with('*'))
                .filter_map(pair)
        })
    }

    pub fn is_import(&self, line: usize) -> bool {
        self.outline.imports.iter().any(|lines| lines.contains(&line))
    }

    /// By the file's name, or by those of the definitions around the line.
    pub fn is_test(&self, line: usize) -> bool {
        is_test_path(&self.path)
            || self.outline.enclosing(line).any(|it| it.name == "tests" || it.name.starts_with("test_"))
    }
}

pub fn is_test_path(path: &str) -> bool {
    let is_test =
        |part: &str| matches!(part, "test" | "tests" | "spec" | "testdata" | "fixtures" | "conftest");
    path.split(['/', '.', '_', '-'])
        .any(|part| is_test(part) || part.ends_with("Test") || part.ends_with("Tests"))
}

/// The folders and the stem of a path, by which imports name it.
pub(super) fn path_words(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    let parts = path.rsplit_once('.').map_or(path, |(stem, _)| stem).split('/');
    parts.filter(|part| !matches!(*part, "src" | "lib" | "mod" | "index" | "__init__"))
}

/// How many folders up and down it is from one file to another.
pub(super) fn distance(from: &str, to: &str) -> usize {
    let shared = folder(from)
        .split_terminator('/')
        .zip(folder(to).split_terminator('/'))
        .take_while(|(a, b)| a == b)
        .count();
    from.matches('/').count() + to.matches('/').count() - 2 * shared + usize::from(from != to)
}
